"""Timing kernels. The kernels that are compared differ a hundredfold."""

import ctypes
import json
import pickle
import resource
import signal

import numpy as np
import pytest
from support import VECTORS, portable

import kjit

BRIEF = {"time_only": True, "min_seconds": 0.002, "max_seconds": 0.02}
CHAIN = """
    double chain(int n, double x) {
      for (int i = 0; i < n * STEPS; ++i) x = x * 0.999 + 0.5;
      return x;
    }
"""


def chain(steps, n=100):
    return kjit.compile(CHAIN, flags=[f"-DSTEPS={steps}"]).chain.bind(n, 1.0)


def test_a_call_is_measured_and_leaves_its_arrays_alone():
    x, y = np.ones(1000, "f4"), np.ones(1000, "f4")
    found = portable(VECTORS, "cpu").saxpy.bench(a=2.0, x=x, y=y)
    assert (found.label, found.kernel, found.device) == ("saxpy", "saxpy", "cpu")
    assert 0 < found.minimum == min(found.samples) <= found.median
    assert (found.bytes, found.flops, found.registers) == (12000, 2000, None)
    assert found.flops_per_second == 2000 / found.median
    assert any(loop.is_vectorized for loop in found.loops)
    assert "GB/s" in repr(found)
    assert str(found) == str(found.report)
    assert (y == 1).all()


def test_a_note_says_why_a_figure_is_missing():
    y = np.ones(4, "f4")
    source = "void bump(float *y) { y[0] = 2; }"
    found = kjit.compile(source).bump.bench(y.ctypes.data_as(ctypes.c_void_p))
    assert found.bytes is None
    assert any("'y'" in note for note in found.notes)


def test_arrays_of_each_device(device):
    x, y = (kjit.array(np.ones(64, "f4"), device) for _ in range(2))
    saxpy = portable(VECTORS, device).saxpy.bind(a=2.0, x=x, y=y)
    (found,) = kjit.benchmark(saxpy, restore=True, **BRIEF)
    assert found.device.startswith(device)
    assert found.median > 0
    assert (y.get() == 1).all()


def test_cases_side_by_side():
    report = kjit.benchmark({"fast": chain(1), "slow": chain(100)}, **BRIEF)
    change = report["slow"].compare(report["fast"])
    assert change.is_interleaved
    assert change.is_slower_by(1)
    assert [row.label for row in report] == ["fast", "slow"]
    with pytest.raises(KeyError, match="the labels are fast, slow"):
        report["other"]
    assert pickle.loads(pickle.dumps(report[1])).label == "slow"
    names = json.loads(report.format("google-benchmark"))["benchmarks"]
    assert "fast" in names[0]["name"]


def test_the_gate(tmp_path):
    fast, slow = (kjit.benchmark(chain(steps), **BRIEF) for steps in (1, 100))
    fast.save(tmp_path / "fast.json")
    with pytest.raises(kjit.SlowdownError, match="chain takes .* times as long"):
        slow.check(tmp_path / "fast.json")
    fast.check(slow)
    assert fast.against(slow)[0].ratio < 0.5
    with pytest.raises(kjit.UsageError):
        kjit.benchmark(chain(1, n=7), **BRIEF).check(fast)
    with pytest.raises(kjit.UsageError, match=r"cannot read .*none\.json"):
        fast.check(tmp_path / "none.json")
    with pytest.raises(kjit.UsageError, match="a share such as 0.05"):
        fast.check(slow, "5%")
    with pytest.raises(kjit.UsageError, match="a path or a kjit.Report"):
        fast.check(slow[0])
    with pytest.raises(kjit.UsageError, match="a kjit.Measurement"):
        fast[0].compare(slow)


def test_a_failed_save_keeps_the_old_file(tmp_path):
    report, path = kjit.benchmark(chain(1), **BRIEF), tmp_path / "old.json"
    path.write_text("old")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (8, usual[1]))
    try:
        with pytest.raises(kjit.UsageError, match=r"cannot write .*old\.json"):
            report.save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_sweep(tmp_path):
    report = kjit.sweep("n", [10, 10_000], lambda n: chain(1, n), **BRIEF)
    assert [(row.sweep, row.at) for row in report] == [("n", "10"), ("n", "10000")]
    assert report[0].median < report[1].median
    report.save(tmp_path / "plot.svg")
    assert "<svg" in (tmp_path / "plot.svg").read_text()


def test_each_case_may_have_loans():
    events = []

    def loan(name):
        return kjit.Loan(
            np.zeros(4, "i4"),
            lambda owner, _: events.append(f"+{name}") or owner,
            lambda *_: events.append(f"-{name}"),
        )

    bump = kjit.compile("void bump(int x[4]) { ++x[0]; }").bump
    kjit.benchmark([bump.bind(loan("a")), bump.bind(loan("b"))], **BRIEF)
    assert set(events) == {"+a", "-a", "+b", "-b"}
    assert events.count("+b") == events.count("-b")


def test_a_harness_of_one_s_own():
    timer, seconds = kjit.with_timer(chain(1), lambda t: (t, t.run(10)))
    assert seconds > 0
    with pytest.raises(kjit.UsageError, match="only inside"):
        timer.run()
    with pytest.raises(ZeroDivisionError):
        kjit.with_timer(chain(1), lambda _: 1 / 0)
    cell = ctypes.c_int()
    bare = kjit.compile("int get(int *p) { return *p; }").get.bind(ctypes.byref(cell))
    assert kjit.with_timer(bare, lambda t: t.bytes) is None


def test_a_signal_stops_it():
    old = signal.signal(signal.SIGALRM, signal.default_int_handler)
    kernel = chain(1)
    signal.setitimer(signal.ITIMER_REAL, 0.05)
    try:
        with pytest.raises(KeyboardInterrupt):
            kjit.benchmark(kernel, min_seconds=1e4, max_seconds=1e4)
    finally:
        signal.signal(signal.SIGALRM, old)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hot": True}, "there is no option 'hot'"),
        ({"max_seconds": 0}, "max_seconds is a finite number above 0"),
        ({"min_samples": 2.5}, "min_samples is an integer"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(kjit.UsageError, match=message):
        kjit.benchmark(chain(1), **options)


def test_bad_cases():
    with pytest.raises(kjit.UsageError, match="no kernel"):
        kjit.benchmark([])
    with pytest.raises(kjit.UsageError, match="a case is a kjit.Kernel"):
        kjit.benchmark([print])
    with pytest.raises(kjit.ArgumentError, match="'x'"):
        kjit.compile(CHAIN, flags="-DSTEPS=1").chain.bench(1)


def test_rows_that_are_pickled_together_stay_interleaved():
    f = kjit.compile("int f(int a) { return a; }").f
    report = kjit.benchmark([f.bind(1), f.bind(2)], time_only=True, max_seconds=0.02)
    first, second = pickle.loads(pickle.dumps(list(report)))
    assert second.compare(first).is_interleaved
