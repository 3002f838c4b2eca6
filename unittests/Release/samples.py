"""Artifacts that releases have saved, and all that each says of itself.

To add one, add its line and record. A file that is there is never made again.
"""

# ruff: noqa: E501

import hashlib
import shlex
from typing import NamedTuple

from tree import KJIT_RUN, ROOT, output_of

import kjit

FOLDER = ROOT / "unittests/Artifact/Inputs"


class Sample(NamedTuple):
    name: str
    #: The words of the kjit-run that made it, in FOLDER.
    made_by: str
    #: Those of a run with n=3, and a part of what that prints.
    run_by: str
    prints: str
    status: int = 0


LINE, CALL = "--args line={2,10} x=[1,2,3]", "--args slope=2 x=[1,2,3]"
APPLY, Y = f"--kernel apply {CALL}", "y = [112.0, 114.0, 116.0]"
SHAPES = "--kernel measure --args kind=Square body={2,{3,1+2i}} x=[1,4,9]"
BEYOND = "checked.c:6: read of x[3], but x has 3 elements"
ANY_CPU, ANY_GPU = "-march=x86-64", "--arch sm_75"

# fmt: off
SAMPLES = [
    # Version1Test.cpp has the symbol that this one needs, and calls it.
    Sample("v1-cpu.kjit", f"cpu.c {ANY_CPU}", "--args node={null,0.5,-2} x=[1,2,3]", "host_offset", 3),
    Sample("v1-cuda.kjit", f"cuda.cu {ANY_GPU}", LINE, Y),
    Sample("v1-opencl.kjit", "opencl.cl", LINE, Y),
    Sample("v2-checked.kjit", f"checked.c --check -fopenmp {ANY_CPU}", "--args x=[1,2,3]", BEYOND, 4),
    Sample("v2-checked-offload.kjit", f"checked.c --check --device cuda {ANY_GPU}", "--args x=[1,2,3]", BEYOND, 4),
    Sample("v2-cpu.kjit", f"shapes.cpp -fopenmp -Wall -lm {ANY_CPU}", SHAPES, "y = [102.0, 104.0, 106.0]\nreturn = 317.0"),
    Sample("v2-cuda.kjit", f"cuda.cu {ANY_GPU}", LINE, Y),
    Sample("v2-cuda-fixed.kjit", f"cuda.cu {ANY_GPU} --const line={{2,10}}", "--args x=[1,2,3]", Y),
    Sample("v2-fixed.kjit", f"offload.c --kernel apply --const slope=2 {ANY_CPU}", "--args x=[1,2,3]", "return = 313.0"),
    Sample("v2-grid.kjit", f"grid.cu --device cpu {ANY_CPU}", APPLY, "y = [102.0, 104.0, 106.0]"),
    Sample("v2-grid-opencl.kjit", f"opencl.cl --device cpu {ANY_CPU}", LINE, Y),
    Sample("v2-offload.kjit", f"offload.c --device cuda {ANY_GPU}", APPLY, "return = 313.0"),
    Sample("v2-opencl.kjit", f"opencl.cl {LINE} n=3", LINE, Y),
    Sample("v2-solitary.kjit", f"offload.c --kernel reverse {ANY_CPU}", "--args x=[1,2,3]", "y = [3.0, 2.0, 1.0]"),
]
# fmt: on


def make_missing():
    for sample in SAMPLES:
        if not (FOLDER / sample.name).exists():
            words = shlex.split(sample.made_by)
            output_of(KJIT_RUN, *words, "-o", sample.name, cwd=FOLDER)


def read_type(ctype, found):
    key = f"type {ctype.name}"
    if key not in found:
        parts = [f"{ctype.kind} of {ctype.size} bytes, aligned to {ctype.align}"]
        parts += [f"{f.name} at bit {f.bit_offset}:{f.bit_width}" for f in ctype.fields]
        parts += [f"{name} is {value}" for name, value in ctype.enumerators.items()]
        found[key] = "; ".join(parts)
        for inner in filter(None, [ctype.element, *(f.type for f in ctype.fields)]):
            read_type(inner, found)
    return ctype.name


def read_artifact(path):
    module = kjit.load_artifact(path, output="signatures")
    found = {"sha256": hashlib.sha256(path.read_bytes()).hexdigest()}
    for kernel in module.kernels:
        found[f"kernel {kernel.name}"] = f"{kernel.signature}; {kernel.contract}"
        if kernel.is_solitary:
            found[f"kernel {kernel.name} is solitary"] = ""
        read_type(kernel.return_type, found)
        for param in kernel.params:
            traits = [read_type(param.type, found), param.direction]
            traits += ["fixed"] * param.is_fixed
            found[f"kernel {kernel.name}({param.name})"] = "; ".join(
                filter(None, traits)
            )
    for name, variable in module.globals.items():
        found[f"variable {name}"] = read_type(variable.type, found)
    for each in module.diagnostics:
        found[f"{each.severity} at {each.file}:{each.line}"] = each.message
    return found


def read(folder=FOLDER):
    return {
        f"{path.name} {key}": value
        for path in folder.glob("*.kjit")
        for key, value in read_artifact(path).items()
    }
