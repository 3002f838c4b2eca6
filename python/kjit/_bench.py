"""Timing kernels. See docs/benchmarking.md."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, TypeAlias, TypedDict, TypeVar

from . import _core, _given
from ._errors import UsageError
from ._report import Measurement, Report

if TYPE_CHECKING:
    from typing_extensions import Unpack

_T = TypeVar("_T")
_Cases: TypeAlias = _core.Kernel | Mapping[str, _core.Kernel] | Iterable[_core.Kernel]


class BenchOptions(TypedDict, total=False):
    """See `benchmark`."""

    cold: bool
    restore: bool
    time_only: bool
    min_seconds: float | None
    max_seconds: float | None
    precision: float | None
    min_samples: int | None
    max_samples: int | None


# As in kjit_bench_options.
_FLAGS = {"cold": 1, "restore": 2, "time_only": 4}


def positive(what: str, given: object) -> float:
    """Check an option of which the library takes 0 for the default, as None gives."""
    if given is None:
        return 0
    if not isinstance(given, numbers.Real):
        raise _given.wrong(what, "a number", given)
    if not 0 < float(given) < math.inf:
        raise UsageError(f"{what} is a finite number above 0, but got {given}")
    return float(given)


def whole(what: str, given: object, least: int = 1) -> int:
    """Check such an option that is an integer."""
    if given is None:
        return 0
    if not isinstance(given, numbers.Integral):
        raise _given.wrong(what, "an integer", given)
    if not least <= int(given) < 2**64:
        raise UsageError(f"{what} is from {least} to 2**64 - 1, but got {given}")
    return int(given)


def read_options(given: Mapping[str, object]) -> dict[str, float]:
    """Give the fields of a kjit_bench_options."""
    _given.check_known(given, BenchOptions.__optional_keys__)
    return {"flags": sum(bit for name, bit in _FLAGS.items() if given.get(name))} | {
        name: whole(name, value) if name.endswith("samples") else positive(name, value)
        for name, value in given.items()
        if name not in _FLAGS
    }


def _subject(kernel: object) -> _core.Subject:
    if not isinstance(kernel, _core.Kernel):
        raise _given.wrong("a case", "a kjit.Kernel with its arguments bound", kernel)
    return _core.Subject(kernel, (), {})


def _time(
    cases: _Cases, options: Mapping[str, object], name: str = "", at: str = ""
) -> Report:
    labelled: list[tuple[object, object]]
    if isinstance(cases, Mapping):
        labelled = list(cases.items())
    elif isinstance(cases, _core.Kernel):
        labelled = [("", cases)]
    else:
        labelled = [("", kernel) for kernel in _given.listed("cases", cases)]
    subjects = [(_subject(k), str(label), name, at) for label, k in labelled]
    return Report(_core.benchmark(subjects, read_options(options)))


def bench(
    kernel: _core.Kernel, args: tuple[object, ...], keywords: dict[str, object]
) -> Measurement:
    """Do what `Kernel.bench` does."""
    case = _core.Subject(kernel, args, keywords), "", "", ""
    return Report(_core.benchmark([case], {}))[0]


def benchmark(cases: _Cases, /, **options: Unpack[BenchOptions]) -> Report:
    """Time a kernel whose arguments are bound, or several with their samples in turn.

    Several are a list, or a mapping from labels. Their arrays are left as they were.

    `cold` starts each run with the data in no cache, and `restore` from the values
    that the arrays came with. `time_only` finds neither operations, nor peaks, nor
    the compiler's reasons. Each case is sampled for `min_seconds` to `max_seconds`,
    and `min_samples` to `max_samples` times, until its median is known to within the
    share `precision`.
    """
    return _time(cases, options)


def sweep(
    name: str,
    values: Iterable[_T],
    make: Callable[[_T], _Cases],
    /,
    **options: Unpack[BenchOptions],
) -> Report:
    """Time `make(value)`, as `benchmark` does, for each value of what `name` is."""
    if not name:
        raise UsageError("a sweep needs a name")
    points = [_time(make(value), options, name, str(value)) for value in values]
    if not points:
        raise UsageError(f"the sweep of '{name}' has no values")
    return Report.join(points)


def with_timer(
    kernel: _core.Kernel,
    use: Callable[[_core.Timer], _T],
    /,
    *,
    cold: bool = False,
    restore: bool = False,
) -> _T:
    """Give `use(timer)`, for a harness of your own on a kernel with bound arguments."""
    options = read_options({"cold": cold, "restore": restore})
    return _core.with_timer(_subject(kernel), options, use)
