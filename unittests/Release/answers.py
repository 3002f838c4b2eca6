"""What scripts read from kjit-run and kjit-tune: exit statuses and JSON keys."""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from tree import BUILD, HERE

CALL = "scale.c --args n=2 x=[1,2]"
BRIEF = "--samples 6 --time-only"
VARIANTS = "variants.c --samples 6 --args 7 --param MODE="

# They run in this order, in one folder. None may depend on the machine.
QUESTIONS = {
    "kjit-run": {
        "run": CALL,
        "describe": "scale.c --describe",
        "explain": f"{CALL} --explain",
        "explain-grid": "- --lang opencl --device cpu --explain --grid 2 --block 2",
        "emit": "scale.c --emit ir",
        "artifact": "scale.c -o scale.kjit",
        "devices": "--devices",
        "cache-info": "--cache-info",
        "compare": f"{CALL} --device cpu,cpu",
        "bench": f"{CALL} --samples 6",
        "versus": f"{CALL} {BRIEF} --versus -O1",
        "baseline": f"{CALL} {BRIEF} --baseline bench.json --max-slowdown 1e15%",
        "unmet": f"{CALL} --expect y=[0,0]",
        "bad-option": "scale.c --absent",
        "bad-argument": "scale.c --args n=3 x=[1,2]",
        "bad-file": "absent.c",
        "bad-source": "variants.c --args 7",
        "bad-symbol": f"{CALL} -labsent",
        "bad-device": f"{CALL} --device cuda:99",
        "fault": "variants.c -DMODE=3 --args 7",
        "timeout": "variants.c -DMODE=4 --timeout 0.1 --args 7",
        "clear-cache": "--clear-cache",
    },
    "kjit-tune": {
        "tune": f"{VARIANTS}0,2",
        "no-winner": f"{VARIANTS}3",
        "bad-option": f"{VARIANTS}0 --absent",
        "bad-file": "absent.c --param MODE=0",
        "bad-device": f"{VARIANTS}0 --device cuda:99",
    },
}
#: Whether these are objects, or have items, depends on the machine or the times.
UNSTEADY = {"peak", "warnings"}


def keys_of(value, path=""):
    """Give `.a`, `.a[].b` and so on."""
    if isinstance(value, list):
        for item in value:
            yield from keys_of(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, member in value.items():
            yield f"{path}.{key}"
            if key not in UNSTEADY:
                yield from keys_of(member, f"{path}.{key}")


def ask(program, name, words, folder):
    done = subprocess.run(
        [program, "--json", *shlex.split(words)],
        input="kernel void f() {}",
        env=os.environ | {"KJIT_CACHE_DIR": str(folder / "cache")},
        cwd=folder,
        capture_output=True,
        text=True,
        check=False,
    )
    (folder / f"{name}.json").write_text(done.stdout)
    answer, label = json.loads(done.stdout), f"{program.name} {name}"
    found = {f"{label} {key}": "" for key in keys_of(answer)}
    if "error" in answer:
        found[f"{label} .error.kind"] = answer["error"]["kind"]
    return found | {f"{label} exits with": str(done.returncode)}


def read(programs=BUILD / "bin"):
    found = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(HERE / "Inputs", Path(scratch, "Inputs"))
        for program, questions in QUESTIONS.items():
            for name, words in questions.items():
                found |= ask(programs / program, name, words, folder)
    return found
