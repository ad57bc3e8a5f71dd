"""Refuses a part of a file for rows that its sample lacks, so that the sample can get them."""

import numpy as np

from novikoff.errors import InvalidError, quoted
from novikoff.ingest.date_text import order_shown
from novikoff.ingest.grid import CellsError
from novikoff.ingest.optional import OptionalCells
from novikoff.ingest.table import Table
from novikoff.learning.arrays import Integers

_MOST_LINES = 20


def unsampled(fault: CellsError, lines: Integers) -> CellsError:
    """`lines` are those of all rows of the fault's grid."""
    fault.facts["unsampled_lines"] = lines[fault.rows][:_MOST_LINES].tolist()
    return fault


def shown_orders(table: Table) -> dict[str, list[str]]:
    """For each column of dates, the orders that some cell can only be read in."""
    return {one.column["name"]: sorted(set(_orders(one)) - {""}) for one in _dates(table)}


def check_orders(part: Table, of_sample: dict[str, list[str]]) -> None:
    assert part.lines is not None
    for one in _dates(part):
        name = one.column["name"]
        known = {"", one.column["date_style"], *of_sample.get(name, ())}
        is_new = np.array([order not in known for order in _orders(one)])[one.cells.codes]
        if lines := part.lines[is_new][:_MOST_LINES].tolist():
            raise InvalidError(
                f"Line {lines[0]}, column {quoted(name)} shows an order of day and month that no "
                "date in the sample shows. Give `date_order`, or name the column in `drop`.",
                line=lines[0],
                column=name,
                unsampled_lines=lines,
            )


def _dates(table: Table) -> list[OptionalCells]:
    return [one for one in table.optional if one.column["kind"] == "date"]


def _orders(dates: OptionalCells) -> list[str]:
    # Whatever the times of day, few cells differ before their first colon.
    starts = [cell.partition(":")[0] for cell in dates.cells.values]
    orders = {start: order_shown(start) or "" for start in set(starts)}
    return [orders[start] for start in starts]
