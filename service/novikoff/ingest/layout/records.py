"""Gathers the rows of a text file or a sheet into columns."""

import io
from array import array
from collections.abc import Callable, Iterable
from contextlib import closing
from itertools import chain, islice, repeat

import numpy as np

from novikoff.errors import InvalidError, counted, quoted
from novikoff.ingest.cell_text import (
    LABEL_NAMES,
    any_zero_padded,
    bare,
    distinct_names,
    is_number,
    likely_decimal,
)
from novikoff.ingest.columns.codes import are_versions
from novikoff.ingest.columns.row_ids import find_id_column
from novikoff.ingest.file_format import ReadContext
from novikoff.ingest.grid import Grid, Layout, Record
from novikoff.ingest.layout.arrow_blocks import BlockReader
from novikoff.ingest.layout.column_builder import ColumnBuilder
from novikoff.ingest.layout.extent import find_layout
from novikoff.ingest.layout.header_numbers import UNQUOTED, Quoting
from novikoff.ingest.layout.lines import WHITESPACE, DelimitedLines
from novikoff.ingest.layout.read_ahead import parsed_blocks
from novikoff.ingest.options import ReadOptions
from novikoff.ingest.sizes import check_table
from novikoff.ingest.table import Columns, Detected
from novikoff.limits import Limits

Source = Callable[[], Iterable[Record]]
"""Gives the rows from the start each time it is called."""

# Small enough for a block's Python objects to stay in the processor's cache.
_BLOCK_CELLS = 20_000
# Wide tables take larger blocks, since each block costs a call for each column.
_MOST_BLOCK_CELLS = 2_000_000
# How many ways of writing numbers are remembered, to notice codes such as 01 and 1.10.
_SPELLINGS, _SPELLINGS_A_COLUMN = 200_000, 2000


def read_records(
    source: Source, detected: Detected, context: ReadContext, quoting: Quoting = UNQUOTED
) -> Grid:
    options, trained = context.options, context.trained
    head = _head(source(), context.limits)
    layout = context.layout or find_layout(head, context, quoting)
    body = head[len(layout.titles) + (layout.header is not None) :]
    if not body:
        raise InvalidError("The file has a header but no rows. Send a table with rows.")
    sample = [bare(cell) for cell in islice((c for _, cells in body for c in cells), 2000)]
    # Only a guess at the quickest reading: the mark is settled once the columns have their roles.
    decimal = options.decimal or likely_decimal(sample)
    delimiter = detected.get("delimiter")
    first_line = body[0][0]
    if trained and layout.header:
        first_line = layout.header[0] + 1
    elif trained and not layout.titles and "sheet" not in detected:
        first_line = 0

    as_text = _category_columns(layout, options, trained)
    as_text |= set() if trained else _padded_columns(body, layout.width)
    if context.with_points is not None and options.decimal is None:
        decimal, as_text = ".", as_text | (set(range(layout.width)) - context.with_points)
    most_written = min(_SPELLINGS // layout.width, _SPELLINGS_A_COLUMN)
    while True:
        builders = [
            ColumnBuilder(decimal, options.gaps, c in as_text, most_written)
            for c in range(layout.width)
        ]
        rows = _Rows(layout, first_line, builders, context)
        rows.read(source())
        # A column that turns out not to be plain numbers has lost its earlier cells' text.
        again = {column for column, builder in enumerate(builders) if builder.needs_text()}
        again |= set() if trained else _columns_of_codes(builders, layout, options)
        if options.decimal is None:
            again |= _columns_in_doubt(builders, delimiter, trained)
        if not again:
            break
        as_text = as_text | again

    decisions: Detected = {
        "header": layout.header is not None,
        "skip_lines": layout.titles[-1][0] if layout.titles else options.skip_lines or 0,
        "decimal": options.decimal,
    }
    return Grid(
        [builder.column() for builder in builders],
        layout.names,
        np.frombuffer(rows.lines, np.int64),
        layout=layout,
        detected=detected | decisions,
        warnings=rows.warnings(),
    )


def _category_columns(layout: Layout, options: ReadOptions, trained: Columns | None) -> set[int]:
    """The columns that may be taken as categories or as text, where 01 is not 1."""
    wanted = {
        name.strip().casefold() for name in [*(options.categorical or ()), *(options.text or ())]
    }
    wanted |= {options.id_column.strip().casefold()} if options.id_column else set()
    columns = {column for column in range(layout.width) if wanted and str(column) in wanted}
    if trained:
        worded = [*trained.categories, *trained.texts]
        wanted |= {trained.name(position).casefold() for position in worded}
        ids = find_id_column(layout.names, layout.width, trained, options.id_column)
        columns |= set() if ids is None else {ids}
        if worded and not (layout.names and trained.names):
            # The label and the columns left out in training may stand before any feature.
            spare = layout.width - trained.n_required
            columns.update(at + shift for at in worded for shift in range(spare + 1))
        if trained.optional and not layout.names:
            columns.update(range(layout.width))  # They may stand anywhere, or nowhere.
    names = distinct_names(layout.names) if wanted and layout.names else []
    return columns | {column for column, name in enumerate(names) if name.casefold() in wanted}


def _padded_columns(body: list[Record], width: int) -> set[int]:
    """The columns that start with codes such as 007. To know them early spares a second pass."""
    columns = zip(*(cells for _, cells in body[:100] if len(cells) >= width), strict=False)
    return {at for at, cells in zip(range(width), columns, strict=False) if any_zero_padded(cells)}


def _columns_of_codes(
    builders: list[ColumnBuilder], layout: Layout, options: ReadOptions
) -> set[int]:
    """The columns of numbers in which 01 may not be 1, or 1.10 not 1.1."""
    labels = {at for at in _possible_labels(layout, options) if builders[at].has_few_fractions()}
    return labels | {
        at
        for at, one in enumerate(builders)
        if one.is_plain and (one.has_zero_padding or are_versions(one.written or ()))
    }


def _possible_labels(layout: Layout, options: ReadOptions) -> list[int]:
    """The label is chosen later, among these columns."""
    columns = range(layout.width)
    if options.label_index is not None:
        return [at for at in columns if at == options.label_index]
    wanted = [options.label_column.strip().casefold()] if options.label_column else LABEL_NAMES
    called = [at for at, name in enumerate(layout.names or ()) if name.casefold() in wanted]
    special = (options.weight_column, options.group_column, options.id_column)
    passed_over = len([*(options.drop or ()), *(options.text or ()), *filter(None, special)])
    if called and (options.label_column or not passed_over):
        return called
    return called + list(columns[max(layout.min_width - 1 - passed_over, 0) :])


def _columns_in_doubt(
    builders: list[ColumnBuilder], delimiter: str | None, trained: Columns | None
) -> set[int]:
    """The columns whose 1.234 may yet turn out to be 1234."""
    unsure = {column for column, builder in enumerate(builders) if builder.is_unsure()}
    if unsure and (
        delimiter == ";"
        or builders[0].decimal == ","
        or (trained and trained.detected.get("decimal") == ",")
        or any(builder.has_comma_number() for builder in builders)
    ):
        return unsure
    return {column for column in unsure if delimiter != "," and builders[column].has_unmarked}


def _is_blank(cells: list[str]) -> bool:
    """A rule drawn under the header counts as blank."""
    text = "".join(cells).strip(' \t\u00a0\x1a"')
    return not text or (text[0] in "-:" and "---" in text and not text.strip("-:+| "))


def _head(records: Iterable[Record], limits: Limits) -> list[Record]:
    head: list[Record] = []
    size = characters = 0
    for line, cells in records:
        if not _is_blank(cells):
            check_table(0, len(cells), limits)
            head.append((line, cells))
            size += len(cells)
            characters += sum(map(len, cells))
            if len(head) >= 500 or (
                (size > _BLOCK_CELLS or characters > limits.line_bytes) and len(head) >= 12
            ):
                break
    if not head:
        raise InvalidError("The file has no rows. Send a table with a row on each line.")
    return head


def _repeatable_header(layout: Layout, trained: Columns | None) -> list[str] | None:
    """The header's cells, if a later row with the same ones cannot be data."""
    if not layout.header or any(map(is_number, cells := layout.header[1])):
        return None
    if trained:
        named = [cell for cell in map(bare, cells) if trained.position(cell) is not None]
        if named and (trained.all_categories.issuperset(named) or len(trained.texts) == len(cells)):
            return None
    return cells


class _Rows:
    """One pass over the table proper, which hands rows of one width to the builders."""

    def __init__(
        self, layout: Layout, first_line: int, builders: list[ColumnBuilder], context: ReadContext
    ) -> None:
        self.layout = layout
        self.first_line = first_line
        self.builders = builders
        self.expansion = context.expansion
        self.limits, self.ragged, self.is_cut = context.limits, context.ragged, context.is_cut
        self.header = _repeatable_header(layout, context.trained)
        self.keeps_empty = context.trained is not None
        self.has_text = bool(context.trained and context.trained.texts)
        self.has_rules = False
        self.empty_lines: list[int] = []
        self.lines = array("q")
        self.notes: list[Record] = []
        self.repeated_headers: list[int] = []
        self.has_room = False

    def read(self, records: Iterable[Record]) -> None:
        width = self.layout.width
        cells = max(_BLOCK_CELLS, min(32 * width, _MOST_BLOCK_CELLS))
        if isinstance(records, DelimitedLines):
            self.has_rules = records.delimiter in ("|", WHITESPACE) and width > 1
            while text := self._add_plain(records, 10 * cells):
                self._add(records.split(io.StringIO(text)))
                self.expansion.check_cells(records.line)  # Blank lines take time too.
        else:
            remaining = iter(records)
            while block := list(islice(remaining, max(cells // width, 1))):
                self._add(block)
        if self.is_cut or not self.lines:
            self._refuse_notes()
        if not self.lines:
            raise InvalidError(next(iter((self.ragged or {}).values())))

    def _add_plain(self, source: DelimitedLines, size: int) -> str:
        """Add blocks the fast way, and give the first that must go the general way, if any."""
        # A small file is read before pyarrow could be imported.
        if len(self.lines) * self.layout.width < 3 * _BLOCK_CELLS or self.notes or self.empty_lines:
            return source.block(size)
        reader = BlockReader(source.delimiter, self.builders, self.header)
        # Numbers go quicker in larger blocks, but an odd line sends its whole block back.
        sizes = repeat(size) if reader.is_worded else chain([size, 2 * size], repeat(4 * size))
        with closing(parsed_blocks(source, sizes, reader.parse)) as blocks:
            for text, parsed in blocks:
                if parsed is None:
                    return text
                if not self.has_room:
                    self._reserve(source.size * text.count("\n") // len(text))
                rows = reader.add(parsed)
                self.lines.frombytes((source.line + 1 + np.arange(rows, dtype=np.int64)).tobytes())
                source.line += rows
                self._check_size()
        return ""

    def _reserve(self, likely_rows: int) -> None:
        self.has_room = True
        for builder in self.builders:
            builder.reserve(min(likely_rows * 5 // 4, self.limits.cells // self.layout.width))

    def _add(self, records: Iterable[Record]) -> None:
        width = self.layout.width
        block: list[list[str]] = []
        for line, cells in records:
            if line < self.first_line:
                continue
            if _is_blank(cells) and not self._is_row_of_dashes(cells):
                if not self._is_row_of_gaps(line, cells):
                    continue
                cells = [""] * width
            if self.empty_lines:
                block += [[""]] * len(self.empty_lines)
                self.lines.extend(self.empty_lines)
                self.empty_lines.clear()
            if cells == self.header and self.lines:
                self.repeated_headers.append(line)
            elif len(cells) == 1 and width > 2 and " " in cells[0].strip():
                if self.ragged is not None or not self.notes:  # Otherwise only the first counts.
                    self.notes.append((line, cells))
            else:
                if self.notes:
                    self._refuse_notes()
                if len(cells) != width:
                    if len(cells) < self.layout.min_width or not _is_blank(cells[width:]):
                        self._refuse(line, cells)
                        continue
                    cells = cells[:width] + [""] * (width - len(cells))
                block.append(cells)
                self.lines.append(line)
        if block:
            for builder, column in zip(self.builders, zip(*block, strict=True), strict=True):
                builder.add(column)
        self._check_size()

    def _check_size(self) -> None:
        self.expansion.check_table(len(self.lines), self.layout.width)
        self.expansion.check_held(sum(builder.characters for builder in self.builders))

    def _is_row_of_dashes(self, cells: list[str]) -> bool:
        """Predict owes it an answer or an error, unless it is a rule that is drawn in the table."""
        is_due = self.keeps_empty and len(cells) == self.layout.width and "-" in "".join(cells)
        return (
            is_due
            and not self.has_rules
            and (bool(self.lines) or (len(cells) == 1 and self.has_text))
        )

    def _is_row_of_gaps(self, line: int, cells: list[str]) -> bool:
        """Predict owes an answer to a row whose cells are all missing."""
        text = "".join(cells)
        if not self.keeps_empty or self.notes or "-" in text:
            return False
        if len(cells) > 1 or '"' in text:
            return len(cells) >= self.layout.min_width
        # With one column, a gap is an empty line. It counts once a row follows it.
        if self.layout.width == 1 and (self.lines or self.layout.header):
            self.empty_lines.append(line)
        return False

    def _refuse_notes(self) -> None:
        """Words with rows below them are no note."""
        for note in self.notes:
            self._refuse(*note)
        self.notes.clear()

    def _refuse(self, line: int, cells: list[str]) -> None:
        least = self.layout.min_width
        expected = least if len(cells) < least else self.layout.width
        detail = (
            f"Line {line} has {counted(len(cells), 'cell')} but the table has "
            f"{counted(expected, 'column')}. Give every row the same number of cells, quote cells "
            "that hold the delimiter, or set `delimiter` or `skip_lines`."
        )
        if self.ragged is None:
            raise InvalidError(detail, line=line)
        self.ragged[line] = detail

    def warnings(self) -> list[str]:
        warnings = []
        if titles := self.layout.titles:
            warnings.append(
                f"Skipped {counted(len(titles), 'title line')} above the table, from line "
                f"{titles[0][0]}: {quoted(' '.join(titles[0][1]).strip())}. "
                "`skip_lines` overrides this."
            )
        if self.layout.header and self.layout.is_guess:
            warnings.append(
                f"Line {self.layout.header[0]} is taken as the header, though it holds numbers. "
                "If it is a row, give header=false."
            )
        if self.repeated_headers:
            repeats = counted(len(self.repeated_headers), "repeat")
            warnings.append(
                f"Skipped {repeats} of the header, from line {self.repeated_headers[0]}."
            )
        if self.notes:
            line, cells = self.notes[0]
            warnings.append(f"Skipped the note below the table, line {line}: {quoted(cells[0])}.")
        return warnings
