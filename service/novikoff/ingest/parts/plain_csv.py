"""The quick way through a CSV file to score: pyarrow splits its lines and reads its plain numbers.

It declines each line that the general reader might split in another way.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from novikoff.ingest.cell_text import bare
from novikoff.ingest.columns.missing import with_marked_gaps
from novikoff.ingest.file_format import ReadContext
from novikoff.ingest.formats.csv import FINAL_PERIODS
from novikoff.ingest.grid import Column, DecimalMark, Grid, Mask, Numbers, Texts
from novikoff.ingest.parts.marks import CellsByColumn
from novikoff.ingest.parts.records import Records
from novikoff.ingest.parts.rows import PartRows, arrow_ids, rows_of_grid
from novikoff.ingest.predict_rows import numeric_columns
from novikoff.learning.arrays import Integers

# A comment, a rule under a header, or a cell that is padded or in single quotes.
_ODD_STARTS = list(b"#: '\x1a")
_ODD_BYTES = (b"\0", b'\\"', b"---", b"\xef\xbb\xbf")
# All but a whole number and one like 1.234, which may be a thousand.
MAY_SHOW_A_MARK = r"[.,]([0-9]{0,2}([^0-9]|$)|[0-9]{4}|[0-9]{3}[.,eE])|(^|[^0-9])(0|[0-9]{4,})?[.,]"
_MOST_MARKED = 1000


@dataclass(frozen=True)
class PlainCsv:
    head: Grid
    places: list[int | None]
    numeric: list[int]
    id_column: int | None
    header: bytes
    context: ReadContext

    @classmethod
    def of(
        cls,
        head: Grid,
        places: list[int | None],
        id_column: int | None,
        above: list[bytes],
        context: ReadContext,
    ) -> Self | None:
        """`above` are the lines above the first row. None if pyarrow cannot split such a file."""
        delimiter, trained = head.detected["delimiter"], context.trained
        if len(delimiter.encode()) > 1 or len(head.columns) < 2 or FINAL_PERIODS in head.warnings:
            return None
        assert trained is not None
        numeric = numeric_columns(places, trained)
        header = next((line.strip() for line in reversed(above) if line.strip()), b"")
        return cls(head, places, numeric, id_column, header, context)

    def read(self, records: Records, is_declined: Mask) -> tuple[list[PartRows], Mask]:
        """Give the rows that it has read, and which records it has left."""
        is_declined = is_declined | self._odd(records)
        plain = records.take(~is_declined)
        ragged: list[int] = []
        table = self._split(plain.data, ragged) if len(plain) else None
        if table is None or table.num_rows + len(ragged) != len(plain):
            return [], np.ones(len(records), np.bool_)
        is_declined[np.flatnonzero(~is_declined)[ragged]] = True
        lines = records.lines[~is_declined]
        if not len(lines):
            return [], is_declined
        cells = {int(name): table[name].combine_chunks() for name in table.column_names}
        numbers = {at: self._numbers(cells[at], self.head.settled[at]) for at in self.numeric}
        # A number in another form, such as $1,200 or NA, is read with the few others like it.
        is_odd = np.zeros(len(lines), np.bool_)
        for one in numbers.values():
            is_odd |= np.isnan(one.values) & ~one.missing
        pieces = [
            self._rows(cells, numbers, lines, rows) for rows in (~is_odd, is_odd) if rows.any()
        ]
        return pieces, is_declined

    def marked_cells(self, records: Records) -> CellsByColumn | None:
        """Give some cells that may show their decimal mark. None if it cannot split the lines."""
        plain = records.take(~self._odd(records))
        if 2 * len(plain) < len(records) or (table := self._split(plain.data, [])) is None:
            return None
        found = {}
        for at in self.numeric:
            cells = table[str(at)]
            cells = cells.filter(pc.match_substring_regex(cells, MAY_SHOW_A_MARK))
            found[at] = list(map(bare, cells[:_MOST_MARKED].unique().to_pylist()))
        return found

    def _odd(self, records: Records) -> Mask:
        text, starts = np.frombuffer(records.data, np.uint8), records.starts
        is_odd = records.has_open_quote | np.isin(text[starts], _ODD_STARTS)
        is_odd |= records.ends - starts <= 2  # pyarrow would count a blank line as a row.
        for pattern in _ODD_BYTES:
            is_odd |= records.holding(pattern)
        if self.header:
            is_odd |= records.holding(self.header.removeprefix(b"\xef\xbb\xbf"))
        return is_odd

    def _split(self, data: bytes, ragged: list[int]) -> Any:
        def skip(row: Any) -> str:
            ragged.append(row.number - 1)
            return "skip"

        names = list(map(str, range(len(self.head.columns))))
        delimiter = self.head.detected["delimiter"]
        wanted = [str(at) for at in {*self.places, self.id_column} if at is not None]
        try:
            return csv.read_csv(
                pa.BufferReader(data),
                csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
                csv.ParseOptions(delimiter=delimiter, invalid_row_handler=skip),
                csv.ConvertOptions(
                    column_types=dict.fromkeys(wanted, pa.string()),
                    include_columns=wanted,
                    null_values=[""],
                    strings_can_be_null=True,
                ),
            )
        except pa.ArrowInvalid:
            return None

    def _numbers(self, cells: Any, decimal: DecimalMark) -> Numbers:
        """A cell that is no plain number gives NaN, without being missing."""
        missing = cells.is_null().to_numpy(zero_copy_only=False)
        mark = "" if decimal.mark in decimal.doubted else decimal.mark
        values = _floats(cells) if mark == "." else None
        if values is None:
            fraction = f"([{mark}][0-9]*)?([eE][+-]?[0-9]+)?" if mark else ""
            cells = pc.ascii_trim_whitespace(cells)
            is_plain = pc.match_substring_regex(cells, f"^-?[0-9]+{fraction}$")
            cells = pc.if_else(is_plain, cells, None)
            values = _floats(pc.replace_substring(cells, ",", ".") if mark == "," else cells)
        return Numbers(np.where(np.isinf(values), np.nan, values), missing)

    def _rows(
        self, cells: dict[int, Any], numbers: dict[int, Numbers], lines: Integers, rows: Mask
    ) -> PartRows:
        if not rows.all():
            numbers = {at: one.take(rows) for at, one in numbers.items()}
            lines = lines[rows]
        numbers = {at: n for at, n in numbers.items() if (np.isnan(n.values) == n.missing).all()}
        chosen = pa.array(rows)
        unused = Texts([""], np.zeros(len(lines), np.int64))
        columns: list[Column] = [unused] * len(self.head.columns)
        for at in (place for place in self.places if place is not None):
            columns[at] = numbers.get(at) or _texts(cells[at].filter(chosen))
        grid = replace(self.head, columns=columns, lines=lines, warnings=[])
        assert self.context.trained is not None
        grid = with_marked_gaps(
            grid, self.context.options.gaps, self.context.trained.all_categories
        )
        ids = None
        if self.id_column is not None:
            ids = arrow_ids(cells[self.id_column].filter(chosen), self.context)
            if pc.max(pc.binary_length(ids)).as_py() > self.context.limits.name_characters:
                grid.columns[self.id_column], ids = _texts(ids), None
        return rows_of_grid(grid, self.places, self.id_column, self.context, ids)


def _floats(cells: Any) -> Any:
    try:
        return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def _texts(cells: Any) -> Texts:
    coded = cells.fill_null("").dictionary_encode()
    return Texts.of(coded.dictionary.to_pylist(), coded.indices.to_numpy())
