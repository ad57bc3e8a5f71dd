"""Finds the rows of totals that end a file. They add up all its parts, so no part can tell."""

from dataclasses import replace

from novikoff.errors import NovikoffError
from novikoff.ingest.file_format import ReadContext
from novikoff.ingest.grid import Grid
from novikoff.ingest.layout.totals import ColumnSums, may_end_in_totals, without_totals
from novikoff.ingest.reading import read_content
from novikoff.sdk.failures import refusing
from novikoff.sdk.parts.cutting import CsvCutter, FileStretch, context_of, line_numbers
from novikoff.sdk.parts.sample import FileSample


def find_totals(cutter: CsvCutter, sample: FileSample) -> tuple[range, list[str]]:
    """Give their lines, and the warnings about them. Most files need not be read through for it."""
    context, tail = context_of(cutter.source.options), sample.tail
    try:
        end = _read(cutter, sample.head, tail, context)
    except NovikoffError:  # The server will name the file's first fault.
        return range(0), []
    if not may_end_in_totals(end):
        return range(0), []
    above = [ColumnSums()] * len(end.columns)
    earlier = (one for one in cutter.stretches() if one.line < tail[0].line)
    with refusing():
        for part in cutter.parts(earlier):
            columns = _read(cutter, sample.head, part, context).columns
            above = [sums.plus(cells) for sums, cells in zip(above, columns, strict=False)]
    rows = without_totals(end, above)
    totals = end.lines[len(rows.lines) :].tolist()
    return range(totals[0], totals[-1] + 1) if totals else range(0), rows.warnings


def _read(
    cutter: CsvCutter, head: list[FileStretch], rows: list[FileStretch], context: ReadContext
) -> Grid:
    stretches = head + [one for one in rows if one.line >= head[-1].next_line]
    numbers = line_numbers(stretches).split(",")
    options = replace(context.options, format="csv", line_numbers=numbers)
    with cutter.packed(stretches) as file:
        grid, _ = read_content(file, None, replace(context, options=options))
    assert isinstance(grid, Grid)
    is_wanted = (grid.lines >= rows[0].line) & (grid.lines < rows[-1].next_line)
    return replace(grid.take(is_wanted), warnings=[])
