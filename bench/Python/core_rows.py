"""The cost of a call, of a launch, and of importing the package."""

import ctypes
import importlib.util
import subprocess
import sys
import sysconfig
import tempfile
import threading
from functools import partial
from pathlib import Path
from types import ModuleType

import numpy as np

import kjit
from harness import (
    Contest,
    Sampler,
    Suite,
    Target,
    agree,
    batched,
    require,
    require_device,
)

_ADD = "{ for (int i = 0; i < n; ++i) y[i] += x[i]; }"
_ADD_POINTERS = f"void add(int n, const double *x, double *y) {_ADD}"
_ADD_SHAPES = f"void add(int n, const double x[n], double y[n]) {_ADD}"
_ADD_ON_GPU = """
extern "C" __global__ void add(int n, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    y[i] += x[i];
}
"""
_EXTENSION = f"""
#include <Python.h>
#include <numpy/ndarraytypes.h>

__attribute__((noinline)) {_ADD_POINTERS}

#define CALL(name, before, after)                                              \\
  static PyObject *name(PyObject *self, PyObject *const *args, Py_ssize_t n) {{ \\
    int count = PyLong_AsLong(args[0]);                                        \\
    before add(count, PyArray_DATA((PyArrayObject *)args[1]),                  \\
               PyArray_DATA((PyArrayObject *)args[2]));                        \\
    after Py_RETURN_NONE;                                                      \\
  }}
CALL(holding, , )
CALL(releasing, Py_BEGIN_ALLOW_THREADS, Py_END_ALLOW_THREADS)

static PyMethodDef methods[] = {{
    {{"holding", (PyCFunction)holding, METH_FASTCALL}},
    {{"releasing", (PyCFunction)releasing, METH_FASTCALL}},
    {{0}}}};
static PyModuleDef module = {{PyModuleDef_HEAD_INIT, "by_hand", 0, -1, methods}};
PyMODINIT_FUNC PyInit_by_hand(void) {{ return PyModule_Create(&module); }}
"""


def _call(source: str) -> Contest:
    ours = kjit.compile(source).add
    doubles = ctypes.POINTER(ctypes.c_double)
    # The peer calls the same machine code, so that only the call differs.
    theirs = ctypes.CFUNCTYPE(None, ctypes.c_int, doubles, doubles)(ours.address)

    x, y, expected = np.arange(4.0), np.ones(4), np.ones(4)
    ours(4, x, y)
    theirs(4, x.ctypes.data_as(doubles), expected.ctypes.data_as(doubles))
    agree(y, expected)

    with_data_as = "add(4, x.ctypes.data_as(doubles), y.ctypes.data_as(doubles))"
    return Contest(
        kjit=batched("add(4, x, y)", add=ours, x=x, y=y),
        peer=batched(with_data_as, add=theirs, x=x, y=y, doubles=doubles),
    )


def _build_extension() -> ModuleType:
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "by_hand.so")
        includes = [f"-I{sysconfig.get_path('include')}", f"-I{np.get_include()}"]
        flags = ["-O3", "-march=native", "-shared", "-fPIC", *includes]
        flags += ["-DNPY_NO_DEPRECATED_API=NPY_1_7_API_VERSION"]
        command = ["gcc", *flags, "-x", "c", "-", "-o", str(library)]
        subprocess.run(command, input=_EXTENSION, text=True, check=True)
        spec = importlib.util.spec_from_file_location("by_hand", library)
        assert spec is not None
        return importlib.util.module_from_spec(spec)


def _beside_a_thread(sampler: Sampler) -> Sampler:
    """Sample while another thread exists, for whose sake kjit releases the GIL."""

    def sample() -> float:
        done = threading.Event()
        idler = threading.Thread(target=done.wait)
        idler.start()
        try:
            return sampler()
        finally:
            done.set()
            idler.join()

    return sample


def _call_beside_extension(source: str, function: str) -> Contest:
    ours, theirs = kjit.compile(source).add, getattr(_build_extension(), function)
    x, y, expected = np.arange(4.0), np.ones(4), np.ones(4)
    ours(4, x, y)
    theirs(4, x, expected)
    agree(y, expected)
    sample = partial(batched, "add(4, x, y)", x=x, y=y)
    kjit_side, peer = sample(add=ours), sample(add=theirs)
    if function == "releasing":
        kjit_side, peer = _beside_a_thread(kjit_side), _beside_a_thread(peer)
    return Contest(kjit=kjit_side, peer=peer)


def _launch(*, geometry_each_time: bool) -> Contest:
    require_device("cuda")
    cupy = require("cupy")
    ours = kjit.compile(_ADD_ON_GPU, device="cuda").add
    theirs = cupy.RawKernel(_ADD_ON_GPU, "add")

    # RawKernel would pass a Python int as 64 bits.
    n = np.int32(256)
    x = cupy.arange(256, dtype=np.float32)
    y, expected = cupy.ones_like(x), cupy.ones_like(x)
    ours[1, 256](256, x, y)
    theirs((1,), (256,), (n, x, expected))
    agree(y.get(), expected.get())

    sample = partial(batched, settle=cupy.cuda.runtime.deviceSynchronize, x=x, y=y)
    return Contest(
        kjit=sample("add[1, 256](256, x, y)", add=ours)
        if geometry_each_time
        else sample("add(256, x, y)", add=ours[1, 256]),
        peer=sample("add((1,), (256,), (n, x, y))", add=theirs, n=n),
    )


def _importing(module: str) -> Sampler:
    """Sample the import alone, each time in a new interpreter."""
    script = (
        "from time import perf_counter as now\n"
        f"start = now(); import {module}; print(now() - start)"
    )
    return lambda: float(subprocess.check_output([sys.executable, "-c", script]))


def add_rows(suite: Suite) -> None:
    """Add the rows of the package itself."""
    row = suite.add_row(
        "call",
        title="A checked call, with two NumPy arrays and an int",
        peer="ctypes with data_as, unchecked",
        target=Target.each(8),
        rounds=501,
    )
    row.add_case("pointers", partial(_call, _ADD_POINTERS))
    row.add_case("shapes", partial(_call, _ADD_SHAPES))

    for how, where in ("holding", ""), ("releasing", ", beside an idle thread"):
        row = suite.add_row(
            f"extension-{how}",
            title=f"The same call{where}",
            peer=f"a hand-written C extension, unchecked and {how} the GIL",
            target=Target.each(0.5),
            rounds=501,
        )
        row.add_case("pointers", partial(_call_beside_extension, _ADD_POINTERS, how))
        row.add_case("shapes", partial(_call_beside_extension, _ADD_SHAPES, how))

    row = suite.add_row(
        "launch",
        title="Enqueueing a GPU kernel, with two CuPy arrays and an int",
        peer="CuPy's RawKernel",
        target=Target.each(1),
        rounds=501,
    )
    row.add_case("grid-each-time", partial(_launch, geometry_each_time=True))
    row.add_case("grid-once", partial(_launch, geometry_each_time=False))

    row = suite.add_row(
        "import",
        title="import kjit, in a new interpreter",
        peer="import numpy",
        target=Target.each(1),
        rounds=21,
    )
    row.add_case("kjit", lambda: Contest(_importing("kjit"), _importing("numpy")))
