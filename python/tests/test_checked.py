"""Checked mode, on NumPy's arrays."""

import pickle

import numpy as np
import pytest

import kjit

GATHER = """
#pragma kjit in(x[m]) strides(x: s) in(at[n]) out(y[n])
void gather(long n, long m, long s, const double *x, const int *at, double *y) {
  for (long i = 0; i < n; i++)
    y[i] = x[s * at[i]];
}
"""

ROWS = "double corner(int i, int j, const double **a) { return a[i][j]; }"


def places(*values):
    return np.array(values, np.int32)


def test_a_failed_check_leaves_the_kernel_working():
    gather = kjit.compile(GATHER, check=True).gather
    x = np.arange(4.0)
    for kernel in gather, pickle.loads(pickle.dumps(gather)):
        with pytest.raises(kjit.DeviceError, match=r":5: read of x\[4\], but x has 4"):
            kernel.run(x=x, at=places(1, 4))
        assert kernel.run(x=x, at=places(3, 0))["y"].tolist() == [3, 0]


def test_a_module_says_whether_it_is_checked():
    checked = kjit.compile(ROWS, check=True)
    assert checked.is_checked
    assert pickle.loads(pickle.dumps(checked)).is_checked
    assert not kjit.compile(ROWS).is_checked


def test_a_view_reaches_only_its_own_span():
    gather = kjit.compile(GATHER, check=True).gather
    x = np.arange(10.0)[7:2:-2]
    assert gather.run(x=x, at=places(0, 2))["y"].tolist() == [7, 3]
    with pytest.raises(kjit.DeviceError, match=r"x\[2\].* from index -4 to 0"):
        gather.run(x=x, at=places(-1))


def test_rows():
    corner = kjit.compile(ROWS, check=True).corner
    rows = [np.ones(9)[:2], np.full(9, 5.0)[:3]]
    assert corner(1, 2, rows) == 5
    with pytest.raises(kjit.DeviceError, match=r"a\[0\]\[2\], but a\[0\] has 2"):
        corner(0, 2, rows)
    with pytest.raises(kjit.DeviceError, match=r"a\[2\], but a has 2"):
        corner(2, 0, rows)

    matrix = np.arange(6.0).reshape(2, 3)
    assert corner(1, 2, matrix) == 5
    with pytest.raises(kjit.DeviceError, match="read of a"):
        corner(1, 3, matrix)
