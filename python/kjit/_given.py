"""Checking the options that a caller has given. `what` names one in a UsageError."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from ._errors import UsageError

Path: TypeAlias = "str | os.PathLike[str]"


def wrong(what: str, wanted: str, given: object) -> UsageError:
    """Give the error for an option of another type."""
    return UsageError(f"{what} is {wanted}, but got a '{type(given).__name__}'")


def string(what: str, given: object) -> str:
    """Take a string. None is an empty one."""
    if given is not None and not isinstance(given, str):
        raise wrong(what, "a string", given)
    return given or ""


def encoded(what: str, given: object) -> bytes:
    """Take a string, a path or bytes."""
    if isinstance(given, os.PathLike):
        return os.fsencode(given)
    if isinstance(given, str):
        return given.encode(errors="surrogateescape")
    if isinstance(given, bytes | bytearray | memoryview):
        return bytes(given)
    raise wrong(what, "a string", given)


def listed(what: str, given: object) -> list[object]:
    """Take anything that can be iterated over, or None."""
    if given is not None and not isinstance(given, Iterable):
        raise wrong(what, "a list", given)
    return [] if given is None else list(given)


def items(what: str, given: object) -> list[tuple[object, object]]:
    """Take a mapping, or None."""
    if given is not None and not isinstance(given, Mapping):
        raise wrong(what, "a mapping", given)
    return [] if given is None else list(given.items())


def named(what: str, given: object) -> dict[str, object]:
    """Take a mapping from strings, or None."""
    return {
        string(f"a name in {what}", name): value for name, value in items(what, given)
    }


def names(what: str, given: object) -> list[str]:
    """Take one string, several, or None."""
    each = [given] if isinstance(given, str) else listed(what, given)
    return [string(f"each of {what}", name) for name in each]


def split_flags(text: str) -> list[str]:
    """Split flags as a shell would."""
    import shlex

    try:
        return shlex.split(text)
    except ValueError as error:
        raise UsageError(f"cannot split the flags: {error}") from None


def check_known(given: Iterable[str], known: Iterable[str]) -> None:
    """Refuse the name of an option that there is not."""
    if unknown := set(given).difference(known):
        others = ", ".join(sorted(known))
        raise UsageError(
            f"there is no option '{min(unknown)}'; the others are {others}"
        )
