"""Finding a kernel's fastest variant. See docs/tuning.md."""

from __future__ import annotations

import contextlib
import itertools
import math
import numbers
import os
import random
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict

from . import _bench, _compile, _core, _given, _mpi
from ._compile import _Contract, _Flags, _Names, _Source, _Text
from ._errors import CompileError, UsageError
from ._progress import ProgressBar
from ._tuning import Progress, Space, Tuning, variant_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._core import _Extents

_Arguments: TypeAlias = Sequence[object] | Mapping[str, object]

#: The most variants that are parsed in search of the kernel's signature.
_MOST_PROBES = 1000


class _Keywords(TypedDict, total=False):
    """What is passed on to each compile."""

    device: object
    lang: str | None
    flags: _Flags
    contract: _Contract
    name: str | None
    session: _core.Session | None
    headers: Mapping[str, _Text] | None
    kernels: _Names
    arch: str | None
    cache: bool
    preambles: bool
    low_latency: bool
    check: bool


def _overriding(defines: list[str]) -> list[str]:
    """Have each -D take the place of an earlier one of its name."""
    return ["-U" + flag[2:].partition("=")[0] for flag in defines] + defines


class _Program:
    """A source with its options, as tuning and looking up both take them."""

    def __init__(self, source: _Source, kernel: str | None, given: Any) -> None:
        self._keywords = _compile.reusable(given)
        self.kernel = _given.string("kernel", kernel)
        # It may be static, or a template's instance.
        if self.kernel and not self._keywords.get("kernels"):
            self._keywords["kernels"] = [self.kernel]
        self.session = _compile._session(self._keywords.pop("session", None))
        self.sources = _compile._sources(source, self._keywords.pop("name", None))
        self._flags = _compile._flags(self._keywords.pop("flags", None))
        self.options = _compile._options(flags=self._flags, **self._keywords)

    def signature(
        self, candidates: Iterable[list[str]], variables: Iterable[str] = ()
    ) -> _core.Kernel:
        """Parse the first variant that compiles, to know what the arguments are for."""
        given = dict(self._keywords)
        given.update(output="signatures", globals=list(variables))
        errors = []
        for defines in candidates:
            flags: list[str | bytes] = [*self._flags, *_overriding(defines)]
            options = _compile._options(flags=flags, **given)
            try:
                module = _core.compile(self.session, self.sources, options)
            except CompileError as error:
                errors.append(error)
                continue
            if self.kernel:
                return module[self.kernel]
            if not module.kernels:
                raise UsageError("the source defines no kernel")
            if len(module.kernels) > 1:
                names = ", ".join(module)
                raise UsageError(f"name the kernel to tune: there are {names}")
            return module.kernels[0]
        message = f"{errors[0]}\nnote: none of {len(errors)} variants compiles"
        raise CompileError(message, errors[0].diagnostics)

    def find(self, results: _given.Path, subject: _core.Subject | None) -> Tuning:
        """Read what the file knows of it."""
        path = _given.encoded("results", results)
        request = self.sources, self.options, self.kernel, subject
        return Tuning(_core.find_tuning(self.session, path, *request), {})


def _subject(kernel: _core.Kernel, args: _Arguments) -> _core.Subject:
    if isinstance(args, Mapping):
        return _core.Subject(kernel, (), _given.named("args", args))
    if not isinstance(args, list | tuple):
        raise _given.wrong("args", "a list, a tuple or a mapping", args)
    return _core.Subject(kernel, tuple(args), {})


def _is_bool(value: object) -> bool:
    """Whether it is Python's or NumPy's."""
    return type(value).__name__ in {"bool", "bool_"}


def _text_of(name: str, value: object) -> str:
    if _is_bool(value):
        return "1" if value else "0"
    if not isinstance(value, str | numbers.Real):
        raise _given.wrong(f"a value of '{name}'", "a number or a string", value)
    return str(value)


def _space(params: object) -> Space:
    space = {}
    for key, given in _given.items("params", params):
        name = _given.string("a parameter's name", key)
        if isinstance(given, str) or not isinstance(given, Iterable):
            raise _given.wrong(f"'{name}'", "a list of values", given)
        space[name] = {_text_of(name, value): value for value in given}
        if not space[name]:
            raise UsageError(f"the parameter '{name}' has no values")
    return space


def _is_probed_in_full(space: Space) -> bool:
    return math.prod(map(len, space.values())) <= _MOST_PROBES


def _candidates(space: Space) -> Iterator[list[str]]:
    """Give the flags of each variant, or of a fair sample of too many."""
    axes = [[f"-D{name}={text}" for text in texts] for name, texts in space.items()]
    if _is_probed_in_full(space):
        return map(list, itertools.product(*axes))
    choose = random.Random(0).choice
    return ([choose(axis) for axis in axes] for _ in range(_MOST_PROBES))


def _as_array(value: object) -> object:
    """Make an array of a list of numbers, which no call would take."""
    if not isinstance(value, list):
        return value
    import numpy as np

    with contextlib.suppress(ValueError):
        if (array := np.array(value)).dtype.kind in "biufc":
            return array
    return [_as_array(row) for row in value]


def _tolerance(what: str, given: object) -> float:
    return 0 if given == 0 else _bench.positive(what, given)


def _watcher(
    progress: object, is_first_rank: bool, stack: contextlib.ExitStack
) -> Callable[[Progress], object] | None:
    if callable(progress):
        return progress
    if progress is None:
        progress = sys.stderr is not None and sys.stderr.isatty()
    if not progress or not is_first_rank:
        return None
    return stack.enter_context(contextlib.closing(ProgressBar(sys.stderr)))


def tune(
    source: _Source,
    args: _Arguments,
    params: Mapping[str, Iterable[object]],
    *,
    kernel: str | None = None,
    where: _Names = None,
    strategy: Literal["exhaustive", "random", "model"] | None = None,
    max_trials: int | None = None,
    max_seconds: float | None = None,
    seed: int = 0,
    timeout: float | None = None,
    bench: _bench.BenchOptions | None = None,
    expect: Mapping[str, object] | None = None,
    rtol: float | None = None,
    atol: float = 0,
    globals: Mapping[str, object] | None = None,
    fixed: Mapping[str, object] | None = None,
    grid: _Extents | None = None,
    size: _Extents | None = None,
    block: _Extents | None = None,
    shared: int | None = None,
    results: _given.Path | None = None,
    progress: bool | Callable[[Progress], object] | None = None,
    comm: object = None,
    **options: Unpack[_Keywords],
) -> Tuning:
    """Compile `source` for values of the macros `params`, and find the fastest.

    Each variant runs in another process, on fresh copies of `args`, which are a list
    or a mapping by name. `where` has C expressions that a variant must satisfy.
    `timeout` is for one run, and `bench` has the options of `benchmark`.

    `expect` maps arrays, variables and "return" to what they must hold, to within
    `rtol` and `atol`. Without it, each variant must give what the first one has.
    `globals` sets variables, and `fixed` are parameters to specialise on.

    `results` is a file to add each result to, and to resume from. `progress` is
    whether to draw a bar, by default on a terminal, or a function that gets a
    Progress and may return False to stop. Ctrl-C raises a KeyboardInterrupt whose
    `tuning` has the results so far. The ranks of the MPI communicator `comm` share
    the variants, and all get the same Tuning.

    The other options are those of `compile`, such as device, flags and contract.
    """
    ranks = _mpi.resolve(comm)
    with _mpi.Preparation(ranks):
        program = _Program(source, kernel, options)
        space = _space(params)
        expected, variables = (
            _given.named("expect", expect),
            _given.named("globals", globals),
        )
        try:
            declared = program.signature(_candidates(space), [*expected, *variables])
        except CompileError:
            # If each was tried, none will be called, and the search records why.
            if not _is_probed_in_full(space):
                raise
            subject = None
        else:
            launched = declared.using(grid=grid, size=size, block=block, shared=shared)
            subject = _subject(launched, args)
        search = _core.Search(
            sources=program.sources,
            options=program.options,
            subject=subject,
            kernel=program.kernel,
            params=[(name, list(texts)) for name, texts in space.items()],
            where=_given.names("where", where),
            strategy=_given.string("strategy", strategy),
            max_trials=_bench.whole("max_trials", max_trials),
            max_seconds=_bench.positive("max_seconds", max_seconds),
            seed=_bench.whole("seed", seed, least=0),
            timeout=_bench.positive("timeout", timeout),
            bench=_bench.read_options(_given.named("bench", bench)),
            expect={name: _as_array(value) for name, value in expected.items()},
            rtol=None if rtol is None else _tolerance("rtol", rtol),
            atol=_tolerance("atol", atol),
            globals=variables,
            fixed=_given.named("fixed", fixed),
            results=b"" if results is None else _given.encoded("results", results),
        )

    with contextlib.ExitStack() as stack:
        watch = _watcher(progress, ranks is None or ranks.Get_rank() == 0, stack)

        def observe(done: int, total: int, seconds: float, *both: Any) -> bool:
            latest, best = (raw and variant_of(raw, space) for raw in both)
            now = Progress(done, total or None, seconds, latest, best)
            answer = watch and watch(now)
            return bool(answer) if _is_bool(answer) else True

        trials, raised = search.run(program.session, watch and observe, ranks)
    tuning = Tuning(trials, space)
    if raised is None:
        return tuning
    if isinstance(raised, KeyboardInterrupt):
        vars(raised)["tuning"] = tuning
    raise raised


def find_tuning(
    results: _given.Path,
    source: _Source,
    args: _Arguments | None = None,
    *,
    kernel: str | None = None,
    **options: Unpack[_Keywords],
) -> Tuning:
    """Read what the file `results` knows of this source on its device.

    Of several problems it takes the nearest in size to `args`, or else the latest.
    It runs nothing, and has no results after an edit of the source or the options.
    """
    program = _Program(source, kernel, options)
    latest = program.find(results, None)
    if args is None or not latest.results:
        return latest
    known = [latest.best] if latest.best else latest.results
    declared = program.signature(variant.flags for variant in known)
    return program.find(results, _subject(declared, args))


def best_params(
    results: _given.Path,
    source: _Source,
    args: _Arguments | None = None,
    *,
    kernel: str | None = None,
    **options: Unpack[_Keywords],
) -> dict[str, Any] | None:
    """Give the values of the best variant that `find_tuning` finds, if there is one."""
    best = find_tuning(results, source, args, kernel=kernel, **options).best
    return best.params if best else None


def best_flags(tuned: object, source: _Source, **options: Any) -> list[str]:
    """Give what `compile(..., tuned=)` adds to its flags."""
    if isinstance(tuned, str | os.PathLike):
        tuned = find_tuning(tuned, source, **options)
    if not isinstance(tuned, Tuning):
        raise _given.wrong("tuned", "a path or a kjit.Tuning", tuned)
    return _overriding(tuned.best.flags) if tuned.best else []
