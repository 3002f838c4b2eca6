"""A tuning's progress, on a terminal."""

from __future__ import annotations

import contextlib
import os
from typing import TextIO

from ._tuning import Progress


class ProgressBar:
    """Keeps one line of a terminal up to date."""

    _CELLS = 20

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._drawn_at: float | None = None

    def __call__(self, now: Progress) -> None:
        """Draw it, ten times a second at most."""
        if self._drawn_at is not None and now.seconds < self._drawn_at + 0.1:
            return
        self._drawn_at = now.seconds
        line = f"{now.done}"
        if now.total:
            cells = "#" * (self._CELLS * now.done // now.total)
            line = f"[{cells:{self._CELLS}}] {now.done}/{now.total}"
        line += f"  {now.seconds:.0f} s" + (f"  best {now.best}" if now.best else "")
        self._draw(line)

    def close(self) -> None:
        """Leave the line empty."""
        if self._drawn_at is not None:
            self._draw("")

    def _draw(self, line: str) -> None:
        columns = 0
        with contextlib.suppress(OSError, ValueError):
            columns = os.get_terminal_size(self._stream.fileno()).columns
        # A line that wrapped could not be drawn over.
        self._stream.write(f"\r{line[: (columns or 80) - 1]}\x1b[K")
        self._stream.flush()
