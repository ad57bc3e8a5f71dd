"""What a caller may say about a file. Whatever is left as None is detected."""

from dataclasses import dataclass
from functools import cached_property

from novikoff.errors import InvalidError
from novikoff.ingest.date_text import DateStyle
from novikoff.ingest.gaps import Gaps

FORMATS = ("csv", "libsvm", "arff", "xlsx", "json", "jsonl", "npz", "parquet")
"""The modules of `formats`. Of two text formats that match a file, the later one reads it."""

MISSING = ("mean", "drop", "reject")
DECIMALS = (".", ",")
INDEX_BASES = (0, 1)
COLUMN_LISTS = ("drop", "keep", "categorical", "text")
"""The options that name any number of columns."""
SPECIAL_COLUMNS = ("weight_column", "group_column", "id_column")
SPECIAL_USES = ("text", *SPECIAL_COLUMNS)
"""The options that a dataset given as JSON takes too."""


@dataclass(frozen=True)
class ReadOptions:
    """Except in `label_column`, a column is its name, or else its position from 0."""

    label_column: str | None = None
    label_index: int | None = None
    drop: list[str] | None = None
    keep: list[str] | None = None
    """Columns to use although they look like ids, dates or free text."""
    format: str | None = None
    header: bool | None = None
    delimiter: str | None = None
    """One character, `tab`, or `whitespace` for runs of spaces and tabs."""
    decimal: str | None = None
    date_order: DateStyle | None = None
    """For the columns of dates whose own cells do not settle it."""
    encoding: str | None = None
    missing: str | None = None
    missing_values: list[str] | None = None
    """The spellings of a gap, in place of the usual ones."""
    categorical: list[str] | None = None
    sheet: str | None = None
    one_label: bool | None = None
    """Whether rows that all have the same label are taken."""
    merge_labels: bool | None = None
    """Whether labels that differ only in how they are spelled, as Yes and yes do, are one."""
    skip_lines: int | None = None
    """How many lines stand above the table."""
    index_base: int | None = None
    """The index of the first feature in a LIBSVM file."""
    text: list[str] | None = None
    weight_column: str | None = None
    """If it is empty, the rows have no weights."""
    group_column: str | None = None
    """If it is empty, the rows have no groups."""
    id_column: str | None = None
    line_numbers: list[str] | None = None
    """For a piece of a larger file: pairs of its own line and that file's, as in `2:500001`."""
    file_counts: str | None = None
    """For such a piece: `Grid.file_counts`, as JSON."""
    has_hints: bool = False
    """Whether the columns are named only as hints, which a format without columns passes over."""

    @cached_property
    def gaps(self) -> Gaps:
        return Gaps(self.missing_values)

    def naming_columns(self) -> list[str]:
        """Those of the options that choose columns which are set."""
        names = ("label_column", "label_index", *COLUMN_LISTS, *SPECIAL_COLUMNS)
        return [name for name in names if getattr(self, name) not in (None, [], "")]

    def refuse_columns(self, kind: str, but: tuple[str, ...] = ()) -> None:
        given = [name for name in self.naming_columns() if name not in but]
        if given and not self.has_hints and (given != ["label_index"] or self.label_index != 0):
            raise InvalidError(
                f"{given[0]} does not apply to {kind}, which has its own labels and only numbers "
                "as features. Leave it out.",
                field=given[0],
            )
