"""Which cells of a file stand for a missing value."""

from collections.abc import Sequence

from novikoff.ingest.cell_text import MISSING_MARKS, bare, read_number


class Gaps:
    """The usual spellings of a gap, or those `given` in their place. Letter case does not matter.

    >>> [cell in Gaps() for cell in ("", "Null", "na", "-999")]
    [True, True, True, False]
    >>> [cell in Gaps(["-999"]) for cell in ("", "NA", "-999.0")]
    [True, False, True]
    """

    def __init__(self, given: Sequence[str] | None = None) -> None:
        self.are_usual = given is None
        self.spellings = MISSING_MARKS if given is None else frozenset({"", *map(bare, given)})
        self._folded = frozenset(map(str.casefold, self.spellings))
        read = (read_number(spelling, ".") for spelling in self.spellings)
        self.numbers = [number for number in read if number is not None]

    def __contains__(self, cell: str) -> bool:
        if cell.casefold() in self._folded:
            return True
        return bool(self.numbers) and any(read_number(cell, mark) in self.numbers for mark in ".,")


USUAL_GAPS = Gaps()
