"""Gives the lines of a piece of a file the numbers that they have in the whole file."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from novikoff.errors import InvalidError, NovikoffError, quoted
from novikoff.ingest.file_format import Content
from novikoff.ingest.grid import Grid

# Users' text is in quotes, and stays as it is.
_LINE = re.compile(r'"(?:[^"\\]|\\.)*+"|\b([Ll]ine |Row )([0-9]{1,15})\b')


def renumbered(message: str, number_of: Callable[[int], object]) -> str:
    """
    >>> renumbered('Line 1 has "line 1", which runs on to line 2.', lambda line: line + 69)
    'Line 70 has "line 1", which runs on to line 71.'
    """
    return _LINE.sub(lambda at: f"{at[1]}{number_of(int(at[2]))}" if at[1] else at[0], message)


class LineNumbers:
    """Each pair is a line of the piece, and its number in the file. The next ones count on.

    >>> LineNumbers(["2:1001", "4:5000"])(np.arange(1, 6))
    array([   1, 1001, 1002, 5000, 5001])
    """

    def __init__(self, pairs: Sequence[str]) -> None:
        own, shifts = [0], [0]
        for pair in pairs:
            found = re.fullmatch("([0-9]{1,15}):([0-9]{1,15})", pair)
            if not found or int(found[1]) <= own[-1] or int(found[2]) - int(found[1]) < shifts[-1]:
                raise InvalidError(
                    f"line_numbers has {quoted(pair)}. Give pairs such as 2:500001, in the order "
                    "of the file.",
                    field="line_numbers",
                )
            own.append(int(found[1]))
            shifts.append(int(found[2]) - own[-1])
        self._own, self._shifts = np.array(own), np.array(shifts)

    def __call__(self, lines: Any) -> Any:
        return lines + self._shifts[np.searchsorted(self._own, lines, "right") - 1]

    def in_fault(self, fault: NovikoffError) -> NovikoffError:
        line = {"line": int(self(fault.facts["line"]))} if "line" in fault.facts else {}
        return type(fault)(renumbered(fault.detail, self), **fault.facts | line)

    def in_content(self, grid: Content) -> Grid:
        if not isinstance(grid, Grid):
            raise InvalidError(
                "line_numbers is only for a dense table, such as CSV or Parquet. Leave it out.",
                field="line_numbers",
            )
        lines = self(grid.lines)
        return replace(
            grid,
            lines=lines,
            seams=np.flatnonzero(np.diff(lines - grid.lines)).tolist(),
            detected=grid.detected | {"first_line": int(lines[0])},
            warnings=[renumbered(warning, self) for warning in grid.warnings],
        )
