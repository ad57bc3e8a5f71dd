"""Compiled loops over rows and tables. The entries of all tables stand in one vector.

A row's score adds its tables in order, so it is the same alone or in a batch, and on any CPU.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.compiled import brief, compiled, inlined, inner
from novikoff.learning.tables.axes import Axis, Knots

Slots = NDArray[np.uint8]
"""Rows × axes: the knot at or before each number. A category's slot is quickly found again."""
BLOCK = 128
"""So many rows go through one table before the next, and stay in the cache meanwhile."""
_STRIDE = 3


class TableLayout(NamedTuple):
    axes: Integers
    """For each: its column, first slot and number of slots, and its first code and their number."""
    tables: Integers
    """For each: its two axes, its first entry and its stride, which is 0 if the two are one."""
    knots: Floats
    """Two rows: each slot's knot, and 1 / its distance to the next, or 0 if there is none."""
    slot_of_code: Integers

    @classmethod
    def of(cls, tables: Sequence[Sequence[Axis]]) -> Self:
        distinct = {id(axis): axis for table in tables for axis in table}
        places = {key: place for place, key in enumerate(distinct)}
        axes, knots, codes = [], [np.zeros((0, 2))], [np.zeros(0, np.int64)]
        first_slot = first_code = 0
        for axis in distinct.values():
            knots.append(np.zeros((axis.n_slots, 2)))
            if isinstance(axis, Knots):
                knots[-1][:-1, 0] = axis.knots
                with np.errstate(over="ignore"):
                    knots[-1][:-2, 1] = 1 / np.diff(axis.knots)
            codes.append(codes[0] if isinstance(axis, Knots) else axis.slot_of_code)
            axes.append([axis.column, first_slot, axis.n_slots, first_code, len(codes[-1])])
            first_slot, first_code = first_slot + axis.n_slots, first_code + len(codes[-1])
        rows, first_entry = [], 0
        for table in tables:
            stride = table[1].n_slots if len(table) > 1 else 0
            rows.append([places[id(table[0])], places[id(table[-1])], first_entry, stride])
            first_entry += math.prod(axis.n_slots for axis in table)
        return cls(
            np.array(axes, np.int64).reshape(-1, 5),
            np.array(rows, np.int64).reshape(-1, 4),
            np.concatenate(knots).T.copy(),
            np.concatenate(codes),
        )

    @property
    def overhang(self) -> int:
        """A missing cell touches entries past its own with a share of 0. Leave room for them."""
        return int(self.tables[:, _STRIDE].max(initial=0)) + 1

    @property
    def n_corners(self) -> int:
        """How many entries a row touches."""
        return 2 * len(self.tables) + 2 * int(np.count_nonzero(self.tables[:, _STRIDE]))


class Located(NamedTuple):
    """The rows of `cells` at `places`, with their slots."""

    cells: Floats
    places: Integers
    slots: Slots

    def at(self, rows: slice | Integers) -> "Located":
        return Located(self.cells, self.places[rows], self.slots[rows])


class Room(NamedTuple):
    """Axes × the rows of a block: the slot at or before each cell, and its share in the next."""

    slots: NDArray[np.int32]
    shares: Floats
    """Those of categories stay 0."""


@inner
def _locate(layout: TableLayout, rows: Located) -> None:
    for at in range(len(layout.axes)):
        column, first, n_slots, _, n_codes = _axis(layout, at)
        later = layout.knots[0, first + 1 : first + n_slots - 1]
        for row in range(0 if n_codes else len(rows.places)):
            cell, slot = rows.cells[_index(rows.places[row]), column], 0
            # Counting takes vector instructions and no branch, and so beats a binary search.
            for k in range(len(later)):
                slot += later[k] <= cell
            rows.slots[row, at] = n_slots - 1 if math.isnan(cell) else slot


@inner
def _fill(layout: TableLayout, rows: Located, room: Room) -> None:
    (cells, places, slots), knots, steepness = rows, layout.knots[0], layout.knots[1]
    for at in range(len(layout.axes)):
        column, first, n_slots, first_code, n_codes = _axis(layout, at)
        if n_codes:
            for row in range(len(places)):
                cell = cells[_index(places[row]), column]
                code = int(cell) if 0 <= cell < n_codes else n_codes - 1
                slot = layout.slot_of_code[_index(first_code + code)]
                room.slots[at, row] = n_slots - 1 if math.isnan(cell) else slot
            continue
        for row in range(len(places)):
            room.slots[at, row], knot = slots[row, at], _index(first + slots[row, at])
            share = (cells[_index(places[row]), column] - knots[knot]) * steepness[knot]
            share = share if share > 0 else 0.0  # Also where it is NaN.
            room.shares[at, row] = min(share, 1.0)


@inner
def _add_tables(layout: TableLayout, room: Room, entries: Floats, sums: Floats) -> None:
    slots, shares = room
    for at in range(len(layout.tables)):
        axis, other, first, stride = _table(layout, at)
        if not stride:
            for row in range(len(sums)):
                sums[row] += _between(entries, first + slots[axis, row], shares[axis, row])
            continue
        for row in range(len(sums)):
            entry, share = first + slots[axis, row] * stride + slots[other, row], shares[other, row]
            near, far = _between(entries, entry, share), _between(entries, entry + stride, share)
            sums[row] += near + shares[axis, row] * (far - near)


@inlined
def _index(number: int) -> np.uint64:
    """Unsigned, which spares a look-up the test for a negative index."""
    return np.uint64(number)


@inlined
def _axis(layout: TableLayout, at: int) -> tuple[np.uint64, int, int, int, int]:
    axis = layout.axes[at]
    return _index(axis[0]), axis[1], axis[2], axis[3], axis[4]


@inlined
def _table(layout: TableLayout, at: int) -> tuple[np.uint64, np.uint64, int, int]:
    table = layout.tables[at]
    return _index(table[0]), _index(table[1]), table[2], table[3]


@inlined
def _block(rows: Located, start: int) -> Located:
    return Located(
        rows.cells, rows.places[start : start + BLOCK], rows.slots[start : start + BLOCK]
    )


@inlined
def _between(entries: Floats, entry: int, share: float) -> float:
    first = entries[_index(entry)]
    return float(first + share * (entries[_index(entry + 1)] - first))


@inlined
def _add(entries: Floats, entry: int, share: float, amount: float) -> None:
    entries[_index(entry)] += amount - share * amount
    entries[_index(entry + 1)] += share * amount


@compiled
def locate(layout: TableLayout, rows: Located) -> None:
    for start in range(0, len(rows.places), BLOCK):
        _locate(layout, _block(rows, start))


@compiled
def look_up(layout: TableLayout, rows: Located, entries: Floats, room: Room, sums: Floats) -> None:
    for start in range(0, len(rows.places), BLOCK):
        _fill(layout, _block(rows, start), room)
        _add_tables(layout, room, entries, sums[start : start + BLOCK])


@brief
def look_up_few(
    axes: Integers,
    tables: Integers,
    knots: Floats,
    slot_of_code: Integers,
    cells: Floats,
    places: Integers,
    slots: Slots,
    room_slots: NDArray[np.int32],
    shares: Floats,
    entries: Floats,
    sums: Floats,
) -> None:
    """Locate and look up at once, in each row of `entries`. A call is quicker without tuples."""
    layout, rows = TableLayout(axes, tables, knots, slot_of_code), Located(cells, places, slots)
    _locate(layout, rows)
    _fill(layout, rows, Room(room_slots, shares))
    for k in range(len(entries)):
        _add_tables(layout, Room(room_slots, shares), entries[k], sums[k])


@compiled
def spread(layout: TableLayout, rows: Located, amounts: Floats, room: Room, sums: Floats) -> None:
    """Share each row's amount out among its entries: in `sums[0]` if negative, else `sums[1]`."""
    both, length, (slots, shares) = sums.reshape(-1), sums.shape[1], room
    for start in range(0, len(rows.places), BLOCK):
        _fill(layout, _block(rows, start), room)
        own = amounts[start : start + BLOCK]
        for at in range(len(layout.tables)):
            axis, other, first, stride = _table(layout, at)
            for row in range(len(own)):
                amount, share = own[row], shares[other, row]
                entry = first + slots[other, row] + (length if amount > 0 else 0)
                if stride:
                    entry, far = entry + slots[axis, row] * stride, shares[axis, row] * amount
                    _add(both, entry + stride, share, far)
                    amount -= far
                _add(both, entry, share, amount)


@compiled
def list_corners(
    layout: TableLayout,
    rows: Located,
    room: Room,
    values: Floats,
    entries: NDArray[np.int32],
    starts: Integers,
) -> None:
    """Fill in a sparse matrix of each row's share in each entry."""
    count, (slots, shares) = 0, room
    for start in range(0, len(rows.places), BLOCK):
        block = _block(rows, start)
        _fill(layout, block, room)
        for row in range(len(block.places)):
            for at in range(len(layout.tables)):
                axis, other, first, stride = _table(layout, at)
                entry = first + slots[axis, row] * stride + slots[other, row]
                along, across = shares[axis, row] if stride else 0.0, shares[other, row]
                for far in range(2 if stride else 1):
                    for step in range(2):
                        part = along if far else 1 - along
                        values[count] = part * (across if step else 1 - across)
                        entries[count] = entry + far * stride + step
                        count += values[count] != 0
            starts[start + row + 1] = count
