"""Which calls keep the GIL. Each test has a process with no other thread."""

import importlib.util

import pytest
from support import run_python

import kjit

# `held` is solitary, since kjit takes cbrt for the C library's. This one says
# whether the GIL is held. Given 1, it first lets a C thread come and wait for it.
PRELUDE = '''
import ctypes, kjit, numpy, threading
api = ctypes.pythonapi
symbols = {
    "PyGILState_Ensure": api.PyGILState_Ensure,
    "PyGILState_Release": api.PyGILState_Release,
    "own_state": api.PyGILState_GetThisThreadState,
    "running_state": getattr(api, "PyThreadState_GetUnchecked", None)
    or api._PyThreadState_UncheckedGet,
}
spy = kjit.compile("""
    #include <pthread.h>
    int PyGILState_Ensure(void);
    void PyGILState_Release(int), *own_state(void), *running_state(void);
    pthread_t guest;
    static void *visit(void *p) { PyGILState_Release(PyGILState_Ensure()); return p; }
    void see_off(void) { pthread_join(guest, 0); }
    double probe(double invites) {
      void *volatile *own = own_state();
      if (invites) {
        pthread_create(&guest, 0, visit, 0);
        while (!*own) {}  // Its `prev`.
      }
      return running_state() == own;
    }""",
    symbols=symbols,
)
mod = kjit.compile("""
    double cbrt(double);
    double held(double invites, long n, const double *x) { return cbrt(invites); }
    double reads(volatile double *x) { return cbrt(*x); }""",
    symbols={"cbrt": spy.probe},
)
held, x = mod.held, numpy.zeros(3)
assert not held(0.0, 5, x)
while not held(0.0, 5, x): pass
'''


def test_a_kernel_says_whether_it_is_solitary():
    mod = kjit.compile("void f(int *p) { ++*p; } void g(volatile int *p) { ++*p; }")
    assert (mod.f.is_solitary, mod.g.is_solitary) == (True, False)


@pytest.mark.parametrize(
    "script",
    [
        pytest.param(
            "assert held(0.0, -7, x[:2]) and not held(0.0, 8, x)\n"
            "while not held(0.0, 5, x): pass\n"
            "assert not held(0.0, -(2**63), x)\n"
            "assert not held(0.0, 5, numpy.zeros(4))\n"
            "assert not held(0.0, 5, numpy.zeros((3, 3)))",
            id="larger arguments",
        ),
        pytest.param(
            "assert not any(mod.reads(x) for _ in range(99))",
            id="a kernel that may wait",
        ),
        pytest.param(
            "plain, other = held.bind(0.0, 5, x), held.bind(x=kjit.asarray(x))\n"
            "while not plain(): pass\n"
            "assert not any(other(0.0, 5) for _ in range(99))\n"
            "assert not held(0.0, 5, kjit.asarray(x))",
            id="arrays that may have work pending",
        ),
        pytest.param(
            "go, seen = threading.Event(), []\n"
            "other = threading.Thread(\n"
            "    target=lambda: go.wait() and seen.append(held(0.0, 5, x)))\n"
            "other.start()\n"
            "seen.append(held(0.0, 5, x))\n"
            "go.set(), other.join()\n"
            "assert seen == [0, 0]\n"
            "while not held(0.0, 5, x): pass",
            id="another thread",
        ),
        pytest.param(
            "assert held(1.0, 5, x)\n"
            "spy.see_off()\n"
            "assert not any(held(0.0, 5, x) for _ in range(99))",
            id="a C thread that has had to wait",
        ),
    ],
)
def test_it_is_released_for(script):
    run_python(PRELUDE + script)


def test_it_is_released_for_another_interpreter():
    names = filter(importlib.util.find_spec, ["_interpreters", "_xxsubinterpreters"])
    name = next(names, None) or pytest.skip("this Python makes no interpreters")
    run_python(
        f"{PRELUDE}import {name} as interpreters\n"
        "other = interpreters.create()\n"
        "assert not held(0.0, 5, x)\n"
        "interpreters.destroy(other)\n"
        "assert held(0.0, 5, x)"
    )
