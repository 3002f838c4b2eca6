"""Compiling and loading, from the options as Python's callers give them."""

from __future__ import annotations

import atexit
import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict

from . import _core, _given, _mpi
from ._adapters import address_of
from ._errors import Error, UsageError

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._tuning import Tuning

_Text: TypeAlias = str | bytes
_Path: TypeAlias = "os.PathLike[str]"
_Source: TypeAlias = "_Text | _Path | Sequence[_Path] | Mapping[str, _Text]"
_Flags: TypeAlias = "str | Iterable[_Text | _Path] | None"
_Contract: TypeAlias = str | Mapping[str, str] | None
_Names: TypeAlias = str | Iterable[str] | None
_Output: TypeAlias = Literal["callable", "signatures", "ir", "asm", "ptx", "artifact"]


class _Keywords(TypedDict, total=False):
    """The rest of a compile's options."""

    headers: Mapping[str, _Text] | None
    kernels: _Names
    globals: _Names
    constants: _Names
    symbols: Mapping[str, object] | None
    imports: Iterable[_core.Module] | None
    arch: str | None
    output: _Output
    cache: bool
    preambles: bool
    low_latency: bool
    check: bool


def _flags(given: _Flags) -> list[bytes]:
    if isinstance(given, str):
        given = _given.split_flags(given)
    return [_given.encoded("a flag", flag) for flag in _given.listed("flags", given)]


def _texts(what: str, given: object) -> list[tuple[bytes, bytes]]:
    return [
        (_given.encoded("a file's name", name), _text(text))
        for name, text in _given.items(what, given)
    ]


def _text(given: object) -> bytes:
    """Give a file's text, which a path stands for."""
    if not isinstance(given, os.PathLike):
        return _given.encoded("a source", given)
    try:
        with open(given, "rb") as file:
            return file.read()
    except OSError as error:
        message = f"cannot read '{os.fspath(given)}': {error.strerror}"
        raise UsageError(message) from None


def _sources(given: _Source, name: str | None) -> list[tuple[bytes, bytes]]:
    sources = _named_texts(given, name)
    # The compiled part would refuse it too late for other ranks to be told.
    if any(b"\0" in name for name, _ in sources):
        raise UsageError("the name of a source has a NUL character")
    return sources


def _named_texts(given: object, name: str | None) -> list[tuple[bytes, bytes]]:
    if isinstance(given, str | bytes | bytearray | memoryview):
        return [(_given.encoded("name", name or ""), _text(given))]
    if isinstance(given, os.PathLike):
        return [(_given.encoded("name", name or given), _text(given))]
    if isinstance(given, Mapping):
        return _texts("the source", given)
    if isinstance(given, Sequence) and all(isinstance(p, os.PathLike) for p in given):
        return [(os.fsencode(path), _text(path)) for path in given]
    raise _given.wrong(
        "a source", "text, a Path, a list of Paths, or a mapping of texts", given
    )


def _contracts(given: _Contract) -> list[tuple[str, str]]:
    if isinstance(given, str):
        return [("", given)]
    return [
        (_given.string("a kernel's name", kernel), _given.string("a contract", text))
        for kernel, text in _given.items("contract", given)
    ]


def _modules(given: object) -> list[_core.Module]:
    modules = []
    for module in (
        [given] if type(given) is _core.Module else _given.listed("imports", given)
    ):
        if not isinstance(module, _core.Module):
            raise _given.wrong("an import", "a kjit.Module", module)
        modules.append(module)
    return modules


def _options(
    device: object = None,
    lang: str | None = None,
    flags: _Flags = None,
    contract: _Contract = None,
    **rest: Unpack[_Keywords],
) -> _core.Options:
    _given.check_known(rest, _Keywords.__optional_keys__)
    is_named = device is None or isinstance(device, str)
    return _core.Options(
        device=_given.string("device", device) if is_named else _core.as_device(device),
        lang=_given.string("lang", lang),
        arch=_given.string("arch", rest.get("arch")),
        output=_given.string("output", rest.get("output", "callable")),
        flags=_flags(flags),
        headers=_texts("headers", rest.get("headers")),
        kernels=_given.names("kernels", rest.get("kernels")),
        globals=_given.names("globals", rest.get("globals")),
        constants=_given.names("constants", rest.get("constants")),
        symbols=[
            (_given.string("a symbol's name", name), address_of(str(name), value))
            for name, value in _given.items("symbols", rest.get("symbols"))
        ],
        imports=_modules(rest.get("imports")),
        contracts=_contracts(contract),
        cache=bool(rest.get("cache", True)),
        preambles=bool(rest.get("preambles", True)),
        low_latency=bool(rest.get("low_latency", False)),
        check=bool(rest.get("check", False)),
    )


def _session(given: object) -> _core.Session:
    if given is not None and not isinstance(given, _core.Session):
        raise _given.wrong("session", "a kjit.Session", given)
    return given or _core.default_session()


def reusable(options: Mapping[str, Any]) -> dict[str, Any]:
    """Copy options that are to be read more than once, as iterators cannot be."""
    return {
        name: list(value) if isinstance(value, Iterator) else value
        for name, value in options.items()
    }


def _request(
    source: _Source,
    name: str | None,
    session: _core.Session,
    tuned: object,
    /,
    **options: Any,
) -> tuple[list[tuple[bytes, bytes]], _core.Options]:
    if tuned is not None:
        from ._tune import best_flags

        options = reusable(options)
        best = best_flags(tuned, source, name=name, session=session, **options)
        options["flags"] = [*_flags(options["flags"]), *best]
    return _sources(source, name), _options(**options)


def compile(
    source: _Source,
    device: object = None,
    lang: str | None = None,
    flags: _Flags = None,
    contract: _Contract = None,
    comm: object = None,
    *,
    name: str | None = None,
    session: _core.Session | None = None,
    tuned: str | _Path | Tuning | None = None,
    **options: Unpack[_Keywords],
) -> _core.Module:
    """Compile C, C++, CUDA or OpenCL C into a module, and load it.

    `source` is text, a Path, a list of Paths, or a mapping from names to texts.
    `device` is "cpu", "cuda[:N]", "opencl[:P[:D]]", a Device, or PyOpenCL's queue
    or context. `lang` is "c", "c++", "cuda" or "opencl"; the CPU takes all four, but
    the last two only if `device` names it. `flags` are a C compiler's. `contract` is
    text for every kernel that it fits, or a mapping from kernels to texts. With the
    MPI communicator `comm`, one rank for each kind of machine compiles. `tuned` is a
    Tuning or a results file, whose best parameters are defined if it knows any for
    this source.

    The other options are headers, kernels, globals, constants, symbols, imports,
    arch, output, cache, preambles, low_latency and check.
    """
    ranks = _mpi.resolve(comm)
    with _mpi.Preparation(ranks):
        session = _session(session)
        how = {"device": device, "lang": lang, "flags": flags, "contract": contract}
        request = _request(source, name, session, tuned, **how, **options)
    if ranks is None:
        return _core.compile(session, *request)
    return _core.compile_collective(session, *request, ranks)


# A driver that is torn down under a compile takes the process with it.
_unfinished: set[_core.Job] = set()


@atexit.register
def _finish_jobs() -> None:
    for job in list(_unfinished):
        with contextlib.suppress(Error):
            job.result()


def compile_async(
    source: _Source,
    device: object = None,
    lang: str | None = None,
    flags: _Flags = None,
    contract: _Contract = None,
    *,
    name: str | None = None,
    session: _core.Session | None = None,
    tuned: str | _Path | Tuning | None = None,
    **options: Unpack[_Keywords],
) -> _core.Job:
    """Start `compile` in the background. A results file is read at once."""
    session = _session(session)
    how = {"device": device, "lang": lang, "flags": flags, "contract": contract}
    request = _request(source, name, session, tuned, **how, **options)
    job = _core.compile_async(session, *request)
    _unfinished.difference_update([old for old in list(_unfinished) if old.done()])
    _unfinished.add(job)
    return job


def compile_all(
    sources: Iterable[_Source],
    device: object = None,
    lang: str | None = None,
    flags: _Flags = None,
    contract: _Contract = None,
    *,
    session: _core.Session | None = None,
    tuned: str | _Path | Tuning | None = None,
    **options: Unpack[_Keywords],
) -> list[_core.Module | Error]:
    """Compile each source in parallel, and give its module or its error.

    Each is looked up by itself in a results file.
    """
    if isinstance(sources, str | bytes):
        raise _given.wrong("sources", "a list", sources)
    session = _session(session)
    how = {"device": device, "lang": lang, "flags": flags, "contract": contract}
    shared = reusable({**how, **options})
    return _core.compile_all(
        session, [_request(each, None, session, tuned, **shared) for each in sources]
    )


def load_artifact(
    artifact: bytes | str | _Path,
    device: object = None,
    *,
    flags: _Flags = None,
    symbols: Mapping[str, object] | None = None,
    imports: Iterable[_core.Module] | None = None,
    output: Literal["callable", "signatures"] = "callable",
    session: _core.Session | None = None,
) -> _core.Module:
    """Load what `Module.save` gave or `Module.save_file` wrote, without Clang."""
    is_path = isinstance(artifact, str | os.PathLike)
    return _core.load(
        _session(session),
        os.fsdecode(artifact) if is_path else _given.encoded("an artifact", artifact),
        _options(device, flags=flags, symbols=symbols, imports=imports, output=output),
    )


def device(name: object = "cpu") -> _core.Device:
    """Open "cpu", "cuda[:N]", "opencl[:P[:D]]", or the device of a PyOpenCL queue."""
    return _core.as_device(name)


def devices() -> list[_core.DeviceInfo]:
    """List the devices present. This starts every driver that is installed."""
    return _core.default_session().devices()


def cache_info() -> _core.CacheInfo:
    """Say what the cache holds. This reads its whole folder."""
    return _core.default_session().cache_info()


def clear_cache() -> None:
    """Empty the cache, in memory and on disk. Modules go on working."""
    _core.default_session().clear_cache()
