"""Which cells of a file stand for a missing value."""

from collections.abc import Sequence

from novikoff.ingest.cell_text import MISSING_MARKS, bare, read_number


class Gaps:
    """The usual spellings of a gap, or those `given` in their place. Letter case does not matter.

    >>> [cell in Gaps() for cell in ("", "Null", "na", "-999")]
    [True, True, True, False]
    >>> [cell in Gaps(["-999"]) for cell in ("", "NA", "-999")], Gaps(["-999"]).numbers
    ([True, False, True], [-999.0])
    """

    def __init__(self, given: Sequence[str] | None = None) -> None:
        self.are_usual = given is None
        self.spellings = MISSING_MARKS if given is None else frozenset({"", *map(bare, given)})
        self._folded = frozenset(map(str.casefold, self.spellings))
        read = (read_number(spelling, ".") for spelling in self.spellings)
        self.numbers = [number for number in read if number is not None]
        """These are gaps however they are written."""

    def __contains__(self, cell: str) -> bool:
        return cell.casefold() in self._folded


USUAL_GAPS = Gaps()
