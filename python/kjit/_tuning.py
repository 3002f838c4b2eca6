"""What a tuner has found, so far and in the end."""

from __future__ import annotations

import collections
import contextlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from . import _core, _given
from ._report import COMMON_FORMATS, format_code, format_of, show_seconds

_Format: TypeAlias = Literal["table", "json", "csv", "kernel-tuner", "t4"]
_FORMATS = COMMON_FORMATS | {"kernel-tuner": 6, "t4": 7}

#: For each parameter, the caller's values by the texts that they are defined as.
Space: TypeAlias = Mapping[str, Mapping[str, object]]


@dataclass(frozen=True)
class Variant:
    """One value for each parameter, and what came of it.

    `median` is in seconds, and None unless it is ok; else `message` says why not.
    `same_as` is the index of the variant with the same code and geometry that stood
    for it. `flags` compile it.
    """

    params: dict[str, Any]
    status: Literal["ok", "wrong", "compile-error", "launch-error", "crash", "timeout"]
    median: float | None
    message: str
    samples: tuple[float, ...] = field(repr=False)
    same_as: int | None = field(repr=False)
    is_resumed: bool = field(repr=False)
    flags: list[str] = field(repr=False)

    def __str__(self) -> str:
        values = " ".join(flag.removeprefix("-D") for flag in self.flags)
        ends = self.status if self.median is None else show_seconds(self.median)
        return f"{values}: {ends}"


def _value_of(text: str) -> object:
    """Give the number that is written just so, or else the text."""
    for kind in int, float:
        with contextlib.suppress(ValueError):
            if str(kind(text)) == text:
                return kind(text)
    return text


def variant_of(raw: _core._Variant, space: Space) -> Variant:
    """Translate the library's."""
    texts, status, message, median, samples, same_as, is_resumed = raw
    return Variant(
        {n: space.get(n, {}).get(text, _value_of(text)) for n, text in texts.items()},
        status,
        median if status == "ok" else None,
        message,
        tuple(samples),
        same_as,
        is_resumed,
        [f"-D{name}={text}" for name, text in texts.items()],
    )


class Tuning:
    """The `results`, in the order of the space, and the `best` if any is ok."""

    def __init__(self, trials: _core.Trials, space: Space) -> None:
        self._text_as: Callable[[int], str] = trials.format
        self.results = [variant_of(raw, space) for raw in trials.variants()]
        self.best = self.results[trials.best()] if trials.best() >= 0 else None

    def format(self, as_: _Format = "table", /) -> str:
        """Give it as text."""
        return self._text_as(format_code(as_, _FORMATS))

    def save(self, path: _given.Path, format: _Format | None = None) -> None:
        """Write it in a format, by default that of .json or .csv."""
        _core.replace_file(path, self.format(format or format_of(path)))

    def __repr__(self) -> str:
        counts = collections.Counter(variant.status for variant in self.results)
        tally = ", ".join(f"{count} {status}" for status, count in counts.items())
        best = f"; the best is {self.best}" if self.best else ""
        return f"<kjit.Tuning: {tally or 'no variants'}{best}>"

    def __str__(self) -> str:
        return self.format().rstrip()

    def __getstate__(self) -> tuple[object, ...]:
        # The library cannot read a tuning back, so a pickle has every format.
        texts = {code: self._text_as(code) for code in _FORMATS.values()}
        return self.results, self.best, texts

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.results, self.best, texts = state
        self._text_as = texts.__getitem__


@dataclass(frozen=True)
class Progress:
    """How far a tuning is. `latest` is None if only time has passed."""

    done: int
    total: int | None
    seconds: float
    latest: Variant | None
    best: Variant | None
