"""What a benchmark has found."""

from __future__ import annotations

import numbers
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias, overload

from . import _core, _given
from ._errors import SlowdownError, UnknownNameError, UsageError

_Format: TypeAlias = Literal[
    "table", "json", "csv", "google-benchmark", "sweep-svg", "roofline-svg"
]

# As in kjit_format.
COMMON_FORMATS = {"table": 0, "json": 1, "csv": 2}
_FORMATS = COMMON_FORMATS | {"google-benchmark": 3, "sweep-svg": 4, "roofline-svg": 5}


def format_code(name: str, formats: Mapping[str, int]) -> int:
    """Give the library's number for a format."""
    if name not in formats:
        raise UsageError(f"there is no format {name!r}: use {', '.join(formats)}")
    return formats[name]


def format_of(path: _given.Path) -> Literal["table", "json", "csv"]:
    """Give the format that a file's extension stands for."""
    suffix = Path(path).suffix.lower()
    return "json" if suffix == ".json" else "csv" if suffix == ".csv" else "table"


def show_seconds(seconds: float) -> str:
    """Give a time with three digits, as "41.2 us"."""
    for unit, scale in ("ns", 1e9), ("us", 1e6), ("ms", 1e3):
        if seconds * scale < 999.5:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds:.2f} s"


@dataclass(frozen=True)
class Loop:
    """What the optimiser made of a loop, and why if it is not vectorised."""

    file: str
    line: int
    column: int
    is_vectorized: bool
    width: int
    reason: str


@dataclass(frozen=True)
class Comparison:
    """One time divided by another, with a 95% interval. Above 1 is slower."""

    ratio: float
    low: float
    high: float
    is_interleaved: bool

    def is_slower_by(self, share: float) -> bool:
        """Whether it is slower by more than a share, such as 0.05, beyond doubt."""
        return self.low > 1 + share


@dataclass(frozen=True, repr=False, eq=False)
class Measurement:
    """The result of one case. Times are in seconds, and what is not known is None.

    `low` and `high` are a 95% interval for the median. `spread` is the interquartile
    range as a share of it. Each sample is the mean of `batch` runs. `bytes` and
    `flops` are those of one run, and the peaks are for a second. The `notes` say why
    a figure is missing.
    """

    label: str
    kernel: str
    device: str
    sweep: str
    at: str
    median: float
    minimum: float
    spread: float
    low: float
    high: float
    samples: tuple[float, ...]
    batch: int
    is_noisy: bool
    warnings: tuple[str, ...]
    bytes: float | None
    flops: float | None
    peak_bandwidth: float | None
    memory_level: str
    peak_flops: float | None
    limit: Literal["memory", "compute"] | None
    loops: tuple[Loop, ...]
    registers: float | None
    spill_bytes: float | None
    local_bytes: float | None
    shared_bytes: float | None
    occupancy: float | None
    occupancy_limit: str
    notes: tuple[str, ...]
    _report: Report
    _index: int

    @property
    def bytes_per_second(self) -> float | None:
        """What it reads and writes."""
        return self._rate(self.bytes)

    @property
    def flops_per_second(self) -> float | None:
        """Its floating-point operations."""
        return self._rate(self.flops)

    @property
    def report(self) -> Report:
        """The report that it is a row of."""
        return self._report

    def compare(self, baseline: Measurement) -> Comparison:
        """Divide its time by that of `baseline`, which may be of another report."""
        if not isinstance(baseline, Measurement):
            raise _given.wrong("a baseline", "a kjit.Measurement", baseline)
        ours, theirs = self._report._rows, baseline._report._rows
        return Comparison(*ours.compare(self._index, theirs, baseline._index))

    def _rate(self, amount: float | None) -> float | None:
        return None if amount is None or not self.median else amount / self.median

    def __repr__(self) -> str:
        parts = [f"{show_seconds(self.median)}, spread {self.spread:.1%}"]
        if self.bytes_per_second:
            parts.append(f"{self.bytes_per_second / 1e9:.3g} GB/s")
        if self.flops_per_second:
            parts.append(f"{self.flops_per_second / 1e9:.3g} GFLOP/s")
        if self.is_noisy:
            parts.append("noisy")
        point = f" at {self.sweep}={self.at}" if self.sweep else ""
        return f"<kjit.Measurement {self.label}{point}: {', '.join(parts)}>"

    def __str__(self) -> str:
        return str(self.report) if len(self.report) == 1 else repr(self)

    def __reduce__(self) -> tuple[object, ...]:
        # Rows that are pickled together share a report, and so stay interleaved.
        return Report.__getitem__, (self.report, self._index)


class Report(Sequence[Measurement]):
    """The measurements of some cases, by position or by label."""

    def __init__(self, rows: _core.Rows) -> None:
        self._rows = rows
        self._all = tuple(
            Measurement(**rows.row(index), _report=self, _index=index)
            for index in range(len(rows))
        )

    @staticmethod
    def parse(text: str | bytes) -> Report:
        """Read what the format "json" or `kjit-run --bench --json` has given."""
        return Report(
            _core.Rows.parse(text.encode() if isinstance(text, str) else text)
        )

    @staticmethod
    def load(path: _given.Path) -> Report:
        """Read such a file."""
        try:
            return Report.parse(Path(path).read_bytes())
        except (OSError, UsageError) as error:
            why = error.strerror if isinstance(error, OSError) else error
            raise UsageError(f"cannot read '{os.fspath(path)}': {why}") from None

    @staticmethod
    def join(reports: Iterable[Report]) -> Report:
        """Give one report with the rows of several."""
        return Report(_core.Rows.join([report._rows for report in reports]))

    def against(self, earlier: Report | _given.Path) -> list[Comparison]:
        """Compare each row with that for its kernel and problem in an earlier report.

        One that is from another machine, or lacks such a row, is refused.
        """
        if not isinstance(earlier, Report | str | os.PathLike):
            raise _given.wrong("an earlier report", "a path or a kjit.Report", earlier)
        old = earlier if isinstance(earlier, Report) else Report.load(earlier)
        return [
            row.compare(old[self._rows.find_baseline(index, old._rows)])
            for index, row in enumerate(self)
        ]

    def check(self, earlier: Report | _given.Path, max_slowdown: float = 0.05) -> None:
        """Raise SlowdownError if a row is slower by more than a share, beyond doubt."""
        if not isinstance(max_slowdown, numbers.Real):
            raise _given.wrong("max_slowdown", "a share such as 0.05", max_slowdown)
        if not max_slowdown >= 0:
            raise UsageError(f"max_slowdown is 0 or more, but got {max_slowdown}")
        slower = [
            f"{row.label} takes {change.ratio:.3f} times as long as before "
            f"({change.low:.3f} to {change.high:.3f})"
            for row, change in zip(self, self.against(earlier), strict=True)
            if change.is_slower_by(max_slowdown)
        ]
        if slower:
            raise SlowdownError("\n".join(slower))

    def format(self, as_: _Format = "table", /) -> str:
        """Give it as text."""
        return self._rows.format(format_code(as_, _FORMATS))

    def save(self, path: _given.Path, format: _Format | None = None) -> None:
        """Write it in a format, by default that of .json, .csv or .svg."""
        if format is None and Path(path).suffix.lower() == ".svg":
            format = "sweep-svg" if self[0].sweep else "roofline-svg"
        _core.replace_file(path, self.format(format or format_of(path)))

    @overload
    def __getitem__(self, key: int | str) -> Measurement: ...
    @overload
    def __getitem__(self, key: slice) -> Sequence[Measurement]: ...
    def __getitem__(
        self, key: int | str | slice
    ) -> Measurement | Sequence[Measurement]:
        if not isinstance(key, str):
            return self._all[key]
        found = [row for row in self._all if row.label == key]
        if len(found) != 1:
            labels = ", ".join(dict.fromkeys(row.label for row in self._all))
            raise UnknownNameError(
                f"{len(found)} rows have the label '{key}'; the labels are {labels}"
            )
        return found[0]

    def __len__(self) -> int:
        return len(self._all)

    def __repr__(self) -> str:
        return self.format().rstrip()

    def __reduce__(self) -> tuple[object, ...]:
        return Report.parse, (self.format("json"),)
