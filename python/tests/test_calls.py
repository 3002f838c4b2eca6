"""What a kernel offers, on every device."""

import contextlib
import functools
import gc
import inspect
import itertools
import pydoc
import sys
import weakref

import numpy as np
import pytest
from support import VECTORS, portable

import kjit


@pytest.fixture
def mod(device):
    return portable(VECTORS, device)


def floats(*values):
    return np.array(values, "f4")


def test_by_position_and_by_name(mod):
    x, y = floats(1, 2), floats(0, 0)
    assert mod.saxpy(2, 1.0, x, y) is None
    mod.saxpy(y=y, x=x, a=10)
    mod.saxpy(kjit.omitted, 100, x, y=y)
    mod.saxpy(2, 1000, y=y, x=x)
    assert y.tolist() == [1111, 2222]


@pytest.mark.parametrize(
    ("args", "kwargs", "reason"),
    [
        ((2, 1, "x", "y", object()), {}, "takes 4 arguments, but got 5"),
        ((2, 1, "x"), {}, "'y'"),
        ((2, 1, "x", "y"), {"a": 2}, "given twice"),
        ((2, 1, "x", "y"), {"queue": object()}, "queue"),
        ((3, 1, "x", "y"), {}, "n = 3"),
        ((2**32 + 2, 1, "x", "y"), {}, "4294967298 is out of range"),
    ],
)
def test_a_refused_call_changes_nothing(mod, args, kwargs, reason):
    arrays = {"x": floats(1, 2), "y": floats(0, 0)}
    with pytest.raises(kjit.ArgumentError, match=f"cannot call 'saxpy'.*{reason}"):
        mod.saxpy(*(arrays.get(arg, arg) for arg in args), **kwargs)
    assert not arrays["y"].any()


@pytest.mark.parametrize(
    "contract", ["in(x)", "in(x[n]) inout(y[n])", "in(x[n][2])", "strides(x: n)"]
)
def test_the_short_way_of_a_call_is_as_the_long_one(contract):
    short = kjit.compile(
        "float f(int n, float a, const float *x, float *restrict y) { return n * a; }",
        contract=contract,
    ).f
    long = short.using(wait=True)

    def outcome(kernel, args):
        try:
            return kernel(*args)
        except kjit.ArgumentError as error:
            return str(error)

    whole = np.zeros(8, "f4")
    arrays = [whole[:2], whole[2:4], whole[1:3], whole[4:].reshape(2, 2), whole[:0]]
    arrays += [whole[4::2], np.zeros(2), np.frombuffer(bytes(8), "f4"), None]
    numbers = [0, 2, -1, 2**32 + 2, 2**64, 2.0], [0.1, 3, 1e39]
    kinds = set()
    for args in itertools.product(*numbers, arrays, arrays):
        assert outcome(short, args) == outcome(long, args)
        kinds.add(type(outcome(short, args)))
    assert kinds == {float, str}


def test_a_bound_vector_keeps_its_shape():
    f = kjit.compile("void f(int n, const float *x) {}", contract="in(x[n])").f
    with pytest.raises(kjit.ArgumentError, match="needs 2 dimensions"):
        f.bind(x=floats(1, 2)).with_contract("in(x[n][1])")(2)


def test_run_allocates(mod):
    result = mod.twice.run(a=floats(1, 2, 3)[::-1])
    assert result.value is None
    assert list(result.outputs) == ["b"]
    assert type(result["b"]) is np.ndarray
    assert result["b"].tolist() == [6, 4, 2]
    result.event.wait()
    assert result.event.done()
    assert result.event.seconds() >= 0
    assert mod.twice.run(a=floats())["b"].shape == (0,)
    with pytest.raises(KeyError, match="no output 'a'"):
        result["a"]
    with pytest.raises(kjit.ArgumentError, match="use run"):
        mod.twice(a=floats(1))


def test_an_output_outlives_all_else(mod):
    outputs = [mod.twice.run(a=floats(i))["b"] for i in range(5)]
    del mod
    gc.collect()
    assert [b[0] for b in outputs] == [0, 2, 4, 6, 8]


def test_structured_outputs(mod, device):
    a = np.array([(1, 2.0)], np.dtype([("tag", "i1"), ("mass", "f4")], align=True))
    assert mod.grow.run(a=a)["b"]["mass"].tolist() == [4]
    b = mod.grow.using(outputs="device").run(a=kjit.array(a, device))["b"]
    assert kjit.array(mod.grow.run(a=b)["b"]).get().tolist() == [(3, 8)]


def test_arrays_on_the_device(mod, device):
    a = kjit.array(floats(1, 2, 3, 4), device)
    b = mod.twice.run(a=a[1::2])["b"]
    assert kjit.asarray(b).device == mod.device == a.device
    assert kjit.array(b).get().tolist() == [4, 8]
    assert mod.twice.using(outputs="host").run(a=a)["b"].tolist() == [2, 4, 6, 8]


def test_bind(mod):
    x, y = floats(1, 2), floats(0, 0)
    step = mod.saxpy.bind(a=2.0, x=x)
    step(y=y)
    step(2, y)
    x[:] = 10, 20
    step(a=1, y=y)
    step(2, 100, x, y)
    assert step.bind(y=y).run()["y"] is y
    assert y.tolist() == [1034, 2068]
    with pytest.raises(kjit.ArgumentError, match="'double'"):
        mod.saxpy.bind(x=np.zeros(2))


def test_bind_keeps_its_arrays_and_drops_those_it_replaces(mod):
    x = floats(1, 2)
    held = weakref.ref(x)
    step = mod.saxpy.bind(a=1, x=x)
    del x
    step = step.bind(x=kjit.omitted)
    assert held() is not None
    step = step.bind(x=floats(3, 4))
    assert held() is None


def test_specialize_and_with_contract(mod):
    x, y = floats(1, 2), floats(0, 0)
    fixed = mod.saxpy.bind(a=5, x=x).specialize(n=2, a=3)
    fixed(y)
    fixed(2, 3, x, y)
    assert y.tolist() == [6, 12]
    assert [p.is_fixed for p in fixed.params] == [True, True, False, False]
    assert fixed.module != mod == mod.saxpy.module
    with pytest.raises(kjit.ArgumentError, match="specialised"):
        fixed(n=3, y=y)
    zeroed = mod.saxpy.with_contract("alloc(y)")
    assert zeroed.run(a=2, x=x)["y"].tolist() == [2, 4]
    with pytest.raises(kjit.UsageError):
        mod.saxpy.with_contract("in(")


def test_explain(mod, device):
    y = floats(0, 0, 0)
    plan = mod.saxpy.explain(a=1, x=floats(1, 2, 3), y=y)
    assert "n = 3" in str(plan)
    assert (plan["n"], plan["y"]) == (3, ((3,), (4,)))
    assert bool(plan.grid or plan.size) == (device != "cpu")
    assert not y.any()


def test_queues_and_events(mod):
    first, second = kjit.Queue(mod.device), kjit.Queue(mod.device)
    a = kjit.array(floats(1, 2), mod.device)
    b, c = kjit.empty(2, "f4", first), kjit.zeros(2, "f4", mod.device)
    start = first.record()
    done = mod.twice.using(queue=first).run(a=a, b=b).event
    mod.twice.using(queue=second, wait_for=[done])(a=b, b=c)
    second.finish()
    assert c.get().tolist() == [4, 8]
    assert done.seconds_since(start) >= 0
    assert done.device == first.device == mod.device


def test_an_allocator(mod, device):
    requests = []

    def exact(request):
        requests.append(request)
        made.append(np.full(request.shape, 9, request.dtype))
        return made[-1]

    made = []
    assert mod.twice.using(allocator=exact).run(a=floats(1, 2))["b"] is made[0]
    assert made[0].tolist() == [2, 4]
    (request,) = requests
    assert (request.name, request.nbytes, request.strides) == ("b", 8, (4,))
    assert request.device.name == request.queue.device.name == "cpu"

    raw = mod.twice.using(
        allocator=lambda r: kjit.zeros(r.nbytes + 3, "u1", r.device), outputs="device"
    )
    assert kjit.array(raw.run(a=floats(3))["b"]).get().tolist() == [6]


def test_an_allocator_that_fails(mod):
    def run(allocator):
        mod.twice.using(allocator=allocator).run(a=floats(1, 2))

    with pytest.raises(ZeroDivisionError):
        run(lambda _: 1 / 0)
    with pytest.raises(kjit.ArgumentError, match="too little memory"):
        run(lambda _: bytearray(4))
    with pytest.raises(kjit.ArgumentError, match="for 'b': got a 'NoneType'"):
        run(lambda _: None)


def test_an_allocator_in_fortran_order():
    fill = kjit.compile("""
        #pragma kjit out(a[n][m]) strides(a: 1, n)
        void f(int n, int m, float *a) { for (int i = 0; i < n * m; ++i) a[i] = i; }
    """).f
    mine = np.empty((2, 3), "f4", order="F")
    assert fill.using(allocator=lambda _: mine).run(2, 3)["a"] is mine
    assert mine.tolist() == fill.run(2, 3)["a"].tolist() == [[0, 2, 4], [1, 3, 5]]


class Grid:
    def __init__(self, *values):
        self.values, self.log = floats(*values), []

    def acquire(self, direction):
        self.log.append(direction)
        return self.values

    def release(self, direction, values, was_used):
        assert values is self.values
        self.log.append(was_used)


kjit.register_adapter(Grid, lambda g, _: kjit.Loan(g, Grid.acquire, Grid.release))


def test_loans(mod):
    x, y = Grid(1, 2), Grid(0, 0)
    mod.twice(a=x, b=y)
    step = mod.saxpy.bind(a=1, x=y)
    step(y=y)
    with pytest.raises(kjit.ArgumentError, match="elements"):
        step(y=floats(1))
    assert y.values.tolist() == [4, 8]
    assert x.log == ["in", True]
    assert y.log == ["out", True, "inout", True, "in", False]


def test_a_loan_that_fails(mod):
    x, y = Grid(1), Grid(0)
    with pytest.raises(ZeroDivisionError):
        mod.twice(a=x, b=kjit.Loan(None, lambda *_: 1 / 0, print))
    y.values = [0.0]
    with pytest.raises(kjit.ArgumentError, match="cannot acquire 'b': got a 'list'"):
        mod.twice(a=x, b=y)
    assert (x.log, y.log) == (["in", False] * 2, ["out", False])


@pytest.mark.parametrize(
    "launch",
    [
        lambda k: k[2, 3],
        lambda k: k[(2, 1), [np.int64(3)], 0, None],
        lambda k: k.using(size=5, block=3),
        lambda k: k.using(size=100, block=3).using(grid=2).bind(),
        lambda k: k[9, 9].bind().using(grid=2, block=3, wait=True, guard=True),
    ],
)
def test_geometry(device, launch):
    count = {
        "cpu": "void f(int *n) {}",
        "cuda": "__global__ void f(int *n) { atomicAdd(n, 1); }",
        "opencl": "kernel void f(global int *n) { atomic_inc(n); }",
    }
    kernel, n = kjit.compile(count[device], device).f, np.zeros(1, "i4")
    if device == "cpu":
        with pytest.raises(kjit.ArgumentError, match="takes no grid"):
            launch(kernel)(n)
    else:
        launch(kernel)(n)
        assert n == 6


@pytest.mark.parametrize(
    "launch",
    [
        lambda k: k[1],
        lambda k: k[1, 1, 0, None, 0],
        lambda k: k[1.5, 1],
        lambda k: k[(1, 1, 1, 1), 1],
        lambda k: k[(), 1],
        lambda k: k[2**70, 1],
        lambda k: k["12", 1],
        lambda k: k.using(shared=-1),
        lambda k: k.using(outputs="gpu"),
        lambda k: k.using(queue="default"),
        lambda k: k.using(wait_for=3),
        lambda k: k.using(wait_for=["event"]),
        lambda k: k.using(wait_for=[3]),
        lambda k: k[1, 1, 0, 49152],
        lambda k: k.using(allocator=3),
    ],
)
def test_a_wrong_launch(launch):
    with pytest.raises(kjit.ArgumentError):
        launch(kjit.compile("void f(void) {}").f)


def test_keywords_are_always_parameters():
    mod = kjit.compile("""
        #pragma kjit in(x[count])
        int f(int queue, int self, int lambda, int, const char *x) {
          return 1000 * queue + 100 * self + lambda;
        }""")
    assert mod.f(self=2, queue=1, lambda_=3, arg4=0, x=b"ab", count=2) == 1203
    assert mod.f.run(1, self=2, **{"lambda": 3}, arg4=0, x=b"").value == 1203
    names = ["queue", "self", "lambda_", "arg4", "x"]
    assert list(inspect.signature(mod.f).parameters) == names
    with pytest.raises(kjit.ArgumentError, match="count"):
        mod.f(1, 2, 3, 4, b"ab", count=3)
    with pytest.raises(kjit.Error):
        mod.f(1, 2, 3, 4, **{"x\0y": b"ab"})


def test_a_thousand_parameters():
    names = [f"p{i}" for i in range(1000)]
    parameters = ", ".join(f"const int {name}[1][1]" for name in names)
    total = "+".join(f"**{name}" for name in names)
    f = kjit.compile(f"int f({parameters}) {{ return {total}; }}", flags="-O0").f
    arrays = [np.full((1, 1), i, "i4") for i in range(1000)]
    assert f(*arrays) == f(**dict(zip(names, arrays, strict=True))) == 499500


def test_signature_and_help():
    twice = portable(VECTORS, "cpu").twice
    assert str(inspect.signature(twice)) == (
        "(n: 'int', s: 'int', a: 'const float *', b: 'float *' = kjit.omitted)"
        " -> 'void'"
    )
    assert list(inspect.signature(twice.bind(n=1)).parameters) == ["s", "a", "b", "n"]
    text = pydoc.render_doc(twice)
    assert twice.signature in text
    assert "a: const float *; shape (n); strides (s); read" in text
    assert "with_contract" in pydoc.plain(pydoc.render_doc(kjit.Kernel))
    n, _, a, b = twice.params
    assert (n.direction, n.shape, n.is_inferred) == (None, None, True)
    assert (a.direction, b.direction, b.is_allocated) == ("in", "out", True)
    assert (a.type.kind, a.type.element.is_const) == ("pointer", True)


def test_a_kernel_under_inspection(mod):
    step = mod.saxpy.bind(a=2, x=floats(1))
    call = inspect.signature(step).bind(1, floats(0))
    call.apply_defaults()
    assert step.run(*call.args, **call.kwargs)["y"] == 2
    assert "address" not in dict(inspect.getmembers(step))
    assert functools.wraps(step)(lambda: None).__name__ == "saxpy"
    assert kjit.Kernel.__name__ == "Kernel"
    assert "n" in step.explain(y=floats(0))
    assert "y" in step.run(y=floats(0))


def test_names_that_collide():
    f = kjit.compile("""#pragma kjit out(y[pass])
        void f(int, int arg1, int lambda, int lambda_, int *y) { *y = lambda_; }""").f
    assert len(inspect.signature(f).parameters) == 5
    assert f.run(0, 0, 1, lambda_=2, pass_=1)["y"] == 2


def test_a_kernel_that_throws():
    mod = kjit.compile(
        """
        #include <stdexcept>
        int f(int k) { if (k == 1) throw std::runtime_error("no"); if (k) throw k;
                       return 7; }""",
        lang="c++",
    )
    with pytest.raises(kjit.DeviceError, match="'f' threw an exception: no"):
        mod.f(1)
    with pytest.raises(kjit.DeviceError, match="'f' threw something"):
        mod.f.run(2)
    assert mod.f(0) == 7


def test_calls_leak_no_references(mod):
    x, y, grid = floats(1), floats(0), Grid(1)
    objects = x, y, grid, x.dtype, mod.saxpy

    def use():
        mod.saxpy.run(a=1, x=memoryview(x), y=y)
        mod.saxpy.bind(x=grid, y=kjit.asarray(y)).using(wait=True)(a=1)
        mod.twice.using(allocator=lambda _: y).run(a=x)
        with contextlib.suppress(kjit.ArgumentError):
            mod.saxpy(1, y, x, [y])

    use()
    before = [sys.getrefcount(o) for o in objects]
    for _ in range(20):
        use()
    assert [sys.getrefcount(o) for o in objects] == before


def test_a_cycle_through_a_kernel_is_collected(mod):
    grid = Grid(1)
    grid.step = mod.saxpy.bind(x=grid).using(allocator=grid.acquire)
    held = weakref.ref(grid)
    del grid
    gc.collect()
    assert held() is None


def test_objects_that_were_never_made():
    for cls in kjit.Kernel, kjit.Module, kjit.Array:
        with pytest.raises(TypeError):
            cls()
    with pytest.raises(TypeError):
        kjit.Kernel.__new__(kjit.Kernel)(1)
    with pytest.raises(kjit.UsageError):
        kjit.Kernel.__new__(kjit.Kernel).run(1)
