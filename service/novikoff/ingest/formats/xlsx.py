"""Excel workbooks."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any
from zipfile import ZipInfo

import numpy as np
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from novikoff.errors import InvalidError, NovikoffError, listed, quoted
from novikoff.ingest.cell_text import likely_decimal
from novikoff.ingest.columns.typed import value_text
from novikoff.ingest.compression import ZIP_FAULTS, ZIP_MAGIC, damaged, open_zip
from novikoff.ingest.file_format import BinaryFormat, ReadContext
from novikoff.ingest.formats.shared_strings import copied_bytes, string_sizes
from novikoff.ingest.grid import UNSTORABLE, Grid, Record
from novikoff.ingest.layout.records import read_records
from novikoff.ingest.sizes import check_size
from novikoff.learning.arrays import Integers
from novikoff.limits import MIB

_WORKBOOK = "xl/workbook.xml"
_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br=["']([A-Za-z]++)([0-9]++)["'][^<>/]*+>""")
_UNPLACED_CELL = re.compile(rb"<(?:\w++:)?+c(?=[\s/>])(?![^<>]*?\sr=)")
_CELL_COLUMN = re.compile(rb"""[<:]c\s[^<>]*?\br=["']([A-Za-z]++)""")
_ROW_NUMBER = re.compile(rb"""[<:]row\s[^<>]*?\br=["']([0-9]++)""")
_ROW_END = re.compile(rb"[/:]row>")


def read_xlsx(file: IO[bytes], context: ReadContext) -> Grid:
    options = context.options
    _check_size(file, context)
    file.seek(0)
    with _calamine_faults():
        workbook = CalamineWorkbook.from_filelike(file)
        name, others = _choose_sheet(workbook, options.sheet)
        if UNSTORABLE.search(name):
            raise ValueError("the name of its sheet holds a NUL character")
        sheet = workbook.get_sheet_by_name(name)
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
        filled = 0
        for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
            if left == right and top < len(rows) and left < len(rows[top]):
                filled += _fill_down(rows, left, top, bottom)
                context.expansion.check_held(filled)
    # A column's real numbers are written with the mark of those that it holds as text.
    texts = (
        [c.strip() for c in cells if isinstance(c, str)] for cells in zip(*rows[:1000], strict=True)
    )
    decimals = [options.decimal or likely_decimal(cells) for cells in texts]
    skipped = options.skip_lines or 0

    def records() -> Iterator[Record]:
        for line, row in enumerate(rows[skipped:], skipped + 1):
            yield line, list(map(value_text, row, decimals))

    grid = read_records(records, {"sheet": name}, context)
    if others:
        grid.warnings.append(
            f"Read the sheet {quoted(name)}. `sheet` chooses another: {listed(others)}."
        )
    return grid


def _fill_down(rows: list[list[Any]], column: int, top: int, bottom: int) -> int:
    """A cell merged down a column stands for each of its rows. Give the characters that adds."""
    value, added = rows[top][column], 0
    for row in range(top + 1, min(bottom + 1, len(rows))):
        if value == "" or rows[row][column] != "":
            break
        rows[row][column] = value
        added += len(str(value))
    return added


@contextmanager
def _calamine_faults() -> Iterator[None]:
    try:
        yield
    except (NovikoffError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A Rust panic is no Exception, and cannot be imported.
        raise damaged("xlsx", error) from None


def _choose_sheet(workbook: CalamineWorkbook, wanted: str | None) -> tuple[str, list[str]]:
    """The sheet to read, and the others that the caller may not know were passed over."""
    sheets = [s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    if wanted is not None:
        for sheet in sheets:
            if sheet.name.casefold() == wanted.casefold():
                return sheet.name, []
        raise InvalidError(
            f"sheet names {quoted(wanted)}, but the workbook has no such sheet. Its sheets are "
            f"{listed([sheet.name for sheet in sheets])}.",
            field="sheet",
        )
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if not visible:
        raise InvalidError("The workbook has no visible sheet. Name one with `sheet`.")
    name = next((n for n in visible if len(visible) == 1 or _holds_table(workbook, n)), visible[0])
    return name, [other for other in visible if other != name]


def _holds_table(workbook: CalamineWorkbook, name: str) -> bool:
    sheet = workbook.get_sheet_by_name(name)
    return sheet.height > 1 and sheet.width > 1


def _check_size(file: IO[bytes], context: ReadContext) -> None:
    """Calamine ends the process if memory runs out, so what it will allot is counted first."""
    archive = open_zip(file, context.limits, "xlsx")
    if _WORKBOOK not in archive.namelist():
        raise InvalidError("The file is not an .xlsx workbook. Check `format`.", field="format")
    members = archive.infolist()
    context.expansion.check_held(sum(member.file_size for member in members))
    try:
        tables = [one for one in members if "sharedstrings" in one.filename.casefold()]
        found = [sizes for one in tables if len(sizes := string_sizes(archive.read(one)))]
        # Of several tables it is not clear which is read, so every cell counts as the longest.
        sizes = found[0] if len(found) == 1 else np.array([max(map(max, found), default=0)])
        for member in members:
            with archive.open(member) as part:
                _check_sheet(part, member, sizes, context)
    except ZIP_FAULTS as error:
        raise damaged("xlsx", error) from None


def _check_sheet(part: IO[bytes], member: ZipInfo, sizes: Integers, context: ReadContext) -> None:
    height = width = copied = 0
    for rows in _whole_rows(part):
        if found := _FILLED_CELL.findall(rows):
            letters, digits = zip(*found, strict=True)
            width = max(width, *map(_column_number, set(letters)))
            height = max(height, *map(int, set(digits)))
        if _UNPLACED_CELL.search(rows):  # It follows the cell before it, in its row.
            numbers, each = _ROW_NUMBER.findall(rows), _ROW_END.split(rows)
            height = max([height, *map(int, numbers)]) + max(0, len(each) - 1 - len(numbers))
            unplaced = max(len(_UNPLACED_CELL.findall(row)) for row in each)
            placed = map(_column_number, set(_CELL_COLUMN.findall(rows)))
            width = max(width, unplaced + max(placed, default=0))
        copied += copied_bytes(rows, sizes)
        context.expansion.check_held(copied)
    # Calamine allots a sheet's whole rectangle.
    if height * width > max(member.file_size, 5_000_000):
        raise InvalidError(
            f"A sheet ({quoted(member.filename)}) reaches row {height:,} and column "
            f"{width:,}, but is almost empty. Delete the stray cells far from the table."
        )
    check_size((height - 1) * (width - 1), 0, context.limits)
    context.expansion.check_cells(height * width)


def _whole_rows(part: IO[bytes]) -> Iterator[bytes]:
    held: list[bytes] = []
    while block := part.read(MIB):
        rows, end, rest = block.rpartition(b"</row>")
        if end:
            yield b"".join([*held, rows, end])
            held = []
        held.append(rest)
    yield b"".join(held)


def _column_number(letters: bytes) -> int:
    """
    >>> _column_number(b"A"), _column_number(b"XFD")
    (1, 16384)
    """
    number = 0
    for letter in letters.upper()[:8]:
        number = 26 * number + letter - ord("A") + 1
    return number


FORMAT = BinaryFormat(read_xlsx, ZIP_MAGIC, _WORKBOOK)
