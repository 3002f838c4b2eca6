"""Tuning from Python. unittests/Measure has the tests of the tuner itself."""

import io
import json
import pickle
import signal

import numpy as np
import pytest
from ranks import assert_all_raised, on_ranks
from support import PRELUDES, run_python

import kjit

# A WORK of 1 is hundreds of times as fast as the others.
SOURCE = """
    #ifndef WORK
    #define WORK 0
    #endif
    int work(int n, const float x[n], float y[n]) {
      for (volatile int i = 0; i < (WORK - 1) * 20000; ++i) {}
      for (int i = 0; i < n; ++i) y[i] += 2 * x[i];
      return WORK;
    }
"""
SAME_RESULT = SOURCE.replace("return WORK", "return 7")


def vectors(n=8):
    return [n, np.arange(n, dtype="f4"), np.ones(n, "f4")]


def statuses(tuning):
    return [variant.status for variant in tuning.results]


def test_the_fastest_wins_and_the_arguments_stay():
    args = vectors()
    params = {"WORK": np.array([3, 1, 2, 4])}
    tuning = kjit.tune(SAME_RESULT, args, params, where="WORK != 4")
    assert [variant.params["WORK"] for variant in tuning.results] == [3, 1, 2]
    assert (tuning.best.params, tuning.best.flags) == ({"WORK": 1}, ["-DWORK=1"])
    assert repr(tuning).startswith("<kjit.Tuning: 3 ok; the best is WORK=1: ")
    assert json.loads(tuning.format("json"))["best"]["params"] == {"WORK": 1}
    assert len(json.loads(tuning.format("kernel-tuner"))["cache"]) == 3
    assert len(json.loads(tuning.format("t4"))["results"]) == 3
    assert (args[2] == 1).all()


def test_expectations_take_python_s_values():
    expect = {"y": [1 + 2 * i for i in range(8)], "return": 2}
    tuning = kjit.tune(SOURCE, vectors(), {"WORK": ["oops", 1, 2]}, expect=expect)
    assert statuses(tuning) == ["compile-error", "wrong", "ok"]
    assert tuning.results[1].message == "return is 1, expected 2"
    assert tuning.results[1].median is None


def test_structs_rows_loans_variables_and_fixed_values():
    source = """
        typedef struct { int n; float *v; } Span;
        static float scale, total;
        void sum(int count, Span s, const float **rows, float *lent) {
          for (int i = 0; i < s.n; ++i)
            total += s.v[i] = scale * rows[i][count] + lent[0] + (BAD == 1);
          total += BAD == 2;
        }
    """
    held = []
    lent = kjit.Loan(
        np.ones(1, "f4"), lambda a, _: held.append(a) or a, lambda *_: held.pop()
    )
    rows = [np.array([0, 1], "f4"), np.array([0, 2, 0], "f4")]
    tuning = kjit.tune(
        source,
        {"s": {"n": 2, "v": np.zeros(2, "f4")}, "rows": rows, "lent": lent},
        {"BAD": [0, 1, 2]},
        globals={"scale": 10},
        fixed={"count": 1},
        expect={"s.v": [11, 21], "total": 32},
    )
    assert [variant.message.split(" (")[0] for variant in tuning.results] == [
        "",
        "s.v[0] is 12.0, expected 11.0",
        "total is 33.0, expected 32.0",
    ]
    assert not held


def test_arrays_of_each_device(device):
    source = """
        KERNEL void add(int n, GLOBAL const float *x, GLOBAL float *y) {
          EACH(i, n) y[i] += x[i] + BAD;
        }
    """
    x, y = (kjit.array(np.ones(64, "f4"), device) for _ in range(2))
    tuning = kjit.tune(
        PRELUDES[device] + source,
        [64, x, y],
        {"BAD": [True, False]},
        device=device,
        size=None if device == "cpu" else 64,
        expect={"y": np.full(64, 2.0)},
    )
    assert statuses(tuning) == ["wrong", "ok"]
    assert tuning.best.params["BAD"] is False


def test_a_later_compile_gets_the_best(tmp_path):
    path = tmp_path / "results"
    for n, values in (8, [2, 1]), (4096, [100, 2]):
        args = vectors(n)
        expect = {"y": 1 + 2 * args[1]}
        last = kjit.tune(SOURCE, args, {"WORK": values}, expect=expect, results=path)
    assert kjit.best_params(path, SOURCE, vectors(10)) == {"WORK": 1}
    assert kjit.best_params(path, SOURCE) == {"WORK": 2}
    assert kjit.compile(SOURCE, tuned=path).work(*vectors()) == 2
    assert kjit.compile(SOURCE, tuned=last).work(*vectors()) == 2
    edited = SOURCE.replace("2 * x", "3 * x")
    assert kjit.best_params(path, edited) is None
    assert kjit.compile(edited, tuned=path).work(*vectors()) == 0


def test_every_way_to_compile_takes_a_tuning(tmp_path):
    path = tmp_path / "results"
    tuning = kjit.tune(SOURCE, vectors(), {"WORK": [1]}, results=path)
    edited = SOURCE.replace("2 * x", "3 * x")
    for tuned, of_edited in (path, 0), (tuning, 1):
        job = kjit.compile_async(SOURCE, tuned=tuned)
        *others, failed = kjit.compile_all([SOURCE, edited, "?"], tuned=tuned)
        found = [mod.work(*vectors()) for mod in (job.result(), *others)]
        assert found == [1, 1, of_edited]
        assert isinstance(failed, kjit.CompileError)


def test_options_may_be_iterators(tmp_path):
    source, path = "static int f(void) { return A + B; }", tmp_path / "results"

    def options():
        return {"kernels": iter(["f"]), "flags": iter(["-DB=10"])}

    assert kjit.tune(source, [], {"A": [1]}, results=path, **options()).best
    modules = kjit.compile_all([source, source], tuned=path, **options())
    modules.append(kjit.compile(source, tuned=path, **options()))
    assert [mod.f() for mod in modules] == [11, 11, 11]


@pytest.mark.parametrize("values", [[1, "?"], ["?"]])
def test_a_tuning_pickles(values):
    tuning = kjit.tune(SOURCE, vectors(), {"WORK": values})
    again = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(tuning))))
    assert (again.results, again.best) == (tuning.results, tuning.best)
    for name in "table", "json", "csv", "kernel-tuner":
        assert again.format(name) == tuning.format(name)
    assert len(json.loads(again.format("t4"))["results"]) == len(values)
    assert kjit.compile(SOURCE, tuned=again).work(*vectors()) == values.count(1)


def test_a_parameter_overrides_a_default_among_the_flags(tmp_path):
    path, flags = tmp_path / "results", "-DWORK=9 -Werror"
    source = SAME_RESULT + "int which(void) { return WORK; }"
    options = {"kernel": "work", "flags": flags, "results": path}
    assert statuses(kjit.tune(source, vectors(), {"WORK": [1]}, **options)) == ["ok"]
    assert kjit.compile(source, flags=flags, tuned=path).which() == 1


def test_an_instance_of_a_template(tmp_path):
    source = "template <class T> T k(T x) { return x + A - A; } int a() { return A; }"
    options = {"lang": "c++", "results": tmp_path / "results"}
    assert kjit.tune(source, [1], {"A": [3]}, kernel="k<float>", **options).best
    assert kjit.compile(source, lang="c++", tuned=options["results"]).a() == 3


def test_progress_goes_to_a_function_or_a_terminal(monkeypatch):
    seen = []

    def until_two(now):
        seen.append(now)
        return np.int64(now.done) < 2

    params = {"WORK": range(1, 40)}
    tuning = kjit.tune(SAME_RESULT, vectors(), params, progress=until_two)
    assert len(tuning.results) == 2
    assert (seen[-1].total, seen[-1].best.params) == (39, {"WORK": 1})

    for is_terminal in True, False:
        stream = io.StringIO()
        stream.isatty = lambda answer=is_terminal: answer
        monkeypatch.setattr("sys.stderr", stream)
        kjit.tune(SAME_RESULT, vectors(), {"WORK": [1, 2]})
        assert ("/2" in stream.getvalue()) == is_terminal


def test_ctrl_c_ends_a_variant_that_hangs():
    def arm(now):
        if now.latest:
            signal.setitimer(signal.ITIMER_REAL, 0.1)

    source = "void f(void) { for (volatile int i = 0; HANGS; ++i) {} }"
    old = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt) as caught:
            kjit.tune(source, [], {"HANGS": [0, 1]}, timeout=1e4, progress=arm)
    finally:
        signal.signal(signal.SIGALRM, old)
    assert statuses(caught.value.tuning) == ["ok"]


def test_that_no_variant_compiles_is_a_result(monkeypatch):
    tuning = kjit.tune(SOURCE, vectors(), {"WORK": ["a", "b"]}, expect={"y": [1]})
    assert (statuses(tuning), tuning.best) == (["compile-error"] * 2, None)
    assert "undeclared identifier 'b'" in tuning.results[1].message
    # A sample cannot show it.
    monkeypatch.setattr("kjit._tune._MOST_PROBES", 2)
    with pytest.raises(kjit.CompileError, match="none of 2 variants"):
        kjit.tune(SOURCE, vectors(), {"WORK": ["a", "b", "c"]})


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"params": {"WORK": 3}}, kjit.UsageError, "'WORK' is a list of values"),
        ({"params": {"WORK": []}}, kjit.UsageError, "'WORK' has no values"),
        ({"args": [8, "x", None]}, kjit.ArgumentError, "parameter 2"),
        ({"max_trials": 0}, kjit.UsageError, "max_trials is from 1"),
        ({"strategy": "luck"}, kjit.UsageError, "luck"),
        ({"kernel": "other"}, kjit.Error, "other"),
        ({"expect": {"z": 1}}, kjit.UsageError, "cannot check 'z'"),
        ({"progress": lambda _: 1 / 0}, ZeroDivisionError, "division"),
    ],
)
def test_what_is_refused(options, error, message):
    given = {"args": vectors(), "params": {"WORK": [1]}} | options
    with pytest.raises(error, match=message):
        kjit.tune(SOURCE, **given)


def test_importing_kjit_loads_none_of_this():
    script = """
        import kjit, sys
        print({"kjit._bench", "kjit._tune", "dataclasses"} & set(sys.modules))
    """
    assert run_python(script) == "set()\n"


def test_ranks_share_the_space():
    tables, best, shares, refused = on_ranks(
        """
        import numpy as np
        source = '''
            #include <stdio.h>
            void f(const char *log, int y[1]) {
              static int has_run;
              if (!has_run++) {
                FILE *file = fopen(log, "a");
                fprintf(file, "%d ", WORK);
                fclose(file);
              }
              for (volatile int i = 0; i < (WORK != 7) * 20000; ++i) {}
              *y = WORK == 2 ? 0 : WORK == 4 ? *(volatile int *)0 : 1;
            }
        '''
        args = [f"log-{rank}", np.zeros(1, "i4")]
        tuning = kjit.tune(source, args, {"WORK": range(1, 13)}, comm=comm)
        report([[v.status, v.median] for v in tuning.results])
        report(tuning.best.params)
        report(sorted(set(pathlib.Path(args[0]).read_text().split())))
        attempt(kjit.tune, source, 3 if rank == 1 else args, {"WORK": [1]}, comm=comm)
        """,
        size=3,
    )
    assert tables == [tables[0]] * 3
    assert [s for s, _ in tables[0]] == ["ok", "wrong", "ok", "crash"] + ["ok"] * 8
    assert best == [{"WORK": 7}] * 3
    assert len(set().union(*shares)) == 12
    assert all(1 < len(share) < 12 for share in shares)
    assert_all_raised([refused[0], refused[2]], "UsageError", "args is a list")
    assert refused[1][0] == "UsageError"
