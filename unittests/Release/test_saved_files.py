"""Files that releases have written still open, and run.

Never make one again: if a test fails, it is kjit that has to change. These gave
those of Inputs/, in that folder:

    kjit-tune WORDS_OF_TUNING --results v1-tuning.jsonl
    kjit-run WORDS_OF_BENCHMARK --json > v1-baseline.json
    python -c 'import kjit, pickle, sys; sys.stdout.buffer.write(pickle.dumps((
      kjit.compile("int f(int a, int b, int c) { return 100 * a + 10 * b + c; }",
      flags="-march=x86-64").f.specialize(a=1).bind(b=2).using(wait=True),
      kjit.array([1, 2]), kjit.device("cpu"), kjit.local(4), kjit.omitted(3))))
      ' > v1-objects.pickle
    python -c 'import kjit, pathlib, pickle, sys; sys.stdout.buffer.write(pickle.dumps((
      report := kjit.Report.load("v1-baseline.json"), report[1],
      report[1].compare(report[0]), kjit.compile_all(["?"])[0],
      kjit.find_tuning("v1-tuning.jsonl", pathlib.Path("variants.c")))))
      ' > v1-findings.pickle
"""

import json
import pickle
import shlex
import shutil

import pytest
import samples
from tree import HERE, KJIT_RUN, KJIT_TUNE, output_of, run

import kjit

WORDS_OF_TUNING = shlex.split(
    "variants.c --param MODE=0,1,2,3,4,wrong --timeout 0.5 --args 7"
)
WORDS_OF_BENCHMARK = shlex.split(
    "variants.c -DMODE=0 --versus -O1 --sweep n=1,2 --samples 6 --no-outputs"
)


def test_every_artifact_is_run():
    files = sorted(path.name for path in samples.FOLDER.glob("*.kjit"))
    assert files == sorted(sample.name for sample in samples.SAMPLES)


@pytest.mark.parametrize("n_is", ["--args", "--const"])
@pytest.mark.parametrize("sample", samples.SAMPLES, ids=lambda sample: sample.name)
def test_artifact_runs(sample, n_is):
    words = *shlex.split(sample.run_by), n_is, "n=3"
    status, output = run(KJIT_RUN, samples.FOLDER / sample.name, *words)
    for kind in "CUDA", "OpenCL":
        is_absent = all(kind.lower() not in each.name for each in kjit.devices())
        if is_absent and f"no {kind} " in output:
            pytest.skip(f"no {kind} device")
    assert (status, sample.prints in output) == (sample.status, True), output


def contains(whole, part):
    """Whether it has all that `part` has. Objects may have gained members."""
    if isinstance(part, dict):
        return all(key in whole and contains(whole[key], part[key]) for key in part)
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(contains, whole, part))
    return whole == (pytest.approx(part, 1e-4, 1e-4) if type(part) is float else part)


@pytest.fixture
def here(tmp_path, monkeypatch):
    """A copy of Inputs/, as if this machine had written it."""
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.delenv("KJIT_NUM_THREADS", raising=False)
    folder = shutil.copytree(HERE / "Inputs", tmp_path / "Inputs")
    monkeypatch.chdir(folder)
    nothing_known = kjit.find_tuning("absent", "void f(void) {}")
    machine = json.loads(nothing_known.format("json"))["machine"]

    def moved(members):
        return members | {"machine": machine} if "machine" in members else members

    for path in folder.glob("*.json*"):
        lines = path.read_text().splitlines()
        objects = (json.loads(line, object_hook=moved) for line in lines)
        path.write_text("".join(f"{json.dumps(each)}\n" for each in objects))
    return folder


def test_tuning_results_are_resumed_whole(here):
    results = here / "v1-tuning.jsonl"
    lines = [json.loads(line) for line in results.read_text().splitlines()]
    saved = {v["params"]["MODE"]: v for v in lines if v.get("type") == "variant"}
    words = *WORDS_OF_TUNING, "--results", results, "--export", "json=now.json"
    output_of(KJIT_TUNE, *words)
    now = json.loads((here / "now.json").read_text())
    statuses = ["ok", "ok", "wrong", "crash", "timeout", "compile-error"]
    assert [variant["status"] for variant in now["results"]] == statuses
    for variant in now["results"]:
        then = saved[str(variant["params"]["MODE"])]
        assert variant["resumed"]
        assert (variant["message"] or "") == then.get("message", "")
        assert contains(variant["samples_ns"], [1e9 * s for s in then["samples"]])
    assert str(now["best"]["params"]["MODE"]) == lines[-1]["params"]["MODE"]


@pytest.mark.usefixtures("here")
def test_tuning_results_give_their_winner():
    words = "variants.c", "--tuned", "v1-tuning.jsonl", "--args", "7"
    assert output_of(KJIT_RUN, *words).endswith("return = 7\n")


def test_baseline_is_read_whole():
    path = HERE / "Inputs/v1-baseline.json"
    then = json.loads(path.read_text())["cases"]
    now = json.loads(kjit.Report.load(path).format("json"))["cases"]
    assert len(then) == 4
    assert contains(now, then), now
    assert not contains(now, [*then[:3], then[3] | {"batch": 0}])


def test_baseline_is_held_against(here):
    # So large a share that no time decides.
    gate = "--baseline", "v1-baseline.json", "--max-slowdown", "1e15%"
    words = *WORDS_OF_BENCHMARK, *gate, "--time-only", "--json"
    now = json.loads(output_of(KJIT_RUN, *words).splitlines()[-1])["baseline"]
    then = json.loads((here / "v1-baseline.json").read_text())["cases"]
    medians = [row["baseline_median_ns"] for row in now["rows"]]
    assert contains(medians, [row["median_ns"] for row in then])


def test_pickles_load():
    saved = (HERE / "Inputs/v1-objects.pickle").read_bytes()
    kernel, array, device, local, omitted = pickle.loads(saved)
    assert kernel(c=3) == 123
    assert (array.get().tolist(), device.name) == ([1, 2], "cpu")
    assert (type(local), type(omitted)) == (type(kjit.local(1)), type(kjit.omitted))


def test_pickled_findings_load():
    saved = (HERE / "Inputs/v1-findings.pickle").read_bytes()
    report, row, change, error, tuning = pickle.loads(saved)
    baseline = kjit.Report.load(HERE / "Inputs/v1-baseline.json")
    assert [each.median for each in report] == [each.median for each in baseline]
    assert (row.samples, change) == (baseline[1].samples, row.compare(report[0]))
    assert (type(error), error.diagnostics[0].line) == (kjit.CompileError, 1)
    assert [variant.status for variant in tuning.results][1:3] == ["ok", "wrong"]
    assert json.loads(tuning.format("json"))["best"]["params"] == tuning.best.params
