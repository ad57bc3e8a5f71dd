"""Compiled loops over rows and tables. The entries of all tables stand in one vector.

A row's score adds its tables in order, so it is the same alone or in a batch, and on any CPU.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.compiled import brief, compiled, inlined
from novikoff.learning.tables.axes import Axis, Knots

Slots = NDArray[np.uint16]
"""Rows × axes: the slot at or before each cell."""
# Unsigned, which spares each look-up a test for a negative index.
_Indices = NDArray[np.uint32]

_COLUMN, _FIRST_SLOT, _N_SLOTS, _FIRST_CODE, _N_CODES = range(5)
_AXIS, _OTHER_AXIS, _FIRST_ENTRY, _STRIDE = range(4)


class Layout(NamedTuple):
    axes: _Indices
    tables: _Indices
    """A table of one axis has the stride 0."""
    knots: Floats
    """For each slot, its knot and 1 / the distance to the next, or 0 if it is flat from there."""
    slot_of_code: Slots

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
            np.array(axes, np.uint32).reshape(-1, 5),
            np.array(rows, np.uint32).reshape(-1, 4),
            np.concatenate(knots),
            np.concatenate(codes).astype(np.uint16),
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


@inlined
def _locate(layout: Layout, cells: Floats, slots: Slots) -> None:
    for at in range(len(layout.axes)):
        axis = layout.axes[at]
        cell, slot = cells[axis[_COLUMN]], np.int64(0)
        if math.isnan(cell):
            slot = np.int64(axis[_N_SLOTS]) - 1
        elif axis[_N_CODES]:
            last = np.int64(axis[_N_CODES]) - 1
            code = np.int64(cell) if 0 <= cell < last else last
            slot = np.int64(layout.slot_of_code[axis[_FIRST_CODE] + code])
        else:
            left = np.int64(axis[_N_SLOTS]) - 1
            while left > 1:
                half = left >> 1
                is_beyond = layout.knots[np.uint32(axis[_FIRST_SLOT] + slot + half), 0] <= cell
                slot += half if is_beyond else 0
                left -= half
        slots[at] = slot


@inlined
def _fill_shares(layout: Layout, cells: Floats, slots: Slots, shares: Floats) -> None:
    """Say how far each cell lies towards the next slot."""
    for at in range(len(layout.axes)):
        slot = np.uint32(layout.axes[at, _FIRST_SLOT] + slots[at])
        share = (cells[layout.axes[at, _COLUMN]] - layout.knots[slot, 0]) * layout.knots[slot, 1]
        share = share if share > 0 else 0.0  # Also where it is NaN.
        shares[at] = share if share < 1 else 1.0


@inlined
def _between(entries: Floats, entry: int, share: float) -> float:
    first = entries[np.uint32(entry)]
    return float(first + share * (entries[np.uint32(entry + 1)] - first))


@inlined
def _score(layout: Layout, slots: Slots, shares: Floats, entries: Floats) -> float:
    total = 0.0
    for at in range(len(layout.tables)):
        table = layout.tables[at]
        axis, other, stride = table[_AXIS], table[_OTHER_AXIS], table[_STRIDE]
        entry = table[_FIRST_ENTRY] + slots[axis] * stride + slots[other]
        value = _between(entries, entry, shares[other])
        if stride:
            value += shares[axis] * (_between(entries, entry + stride, shares[other]) - value)
        total += value
    return total


@inlined
def _add(entries: Floats, entry: int, share: float, amount: float) -> None:
    entries[np.uint32(entry)] += amount - share * amount
    entries[np.uint32(entry + 1)] += share * amount


@compiled
def locate(layout: Layout, rows: Located) -> None:
    for row in range(len(rows.places)):
        _locate(layout, rows.cells[rows.places[row]], rows.slots[row])


@compiled
def look_up(layout: Layout, rows: Located, entries: Floats, room: Floats, scores: Floats) -> None:
    """`room` has a number for each axis."""
    for row in range(len(rows.places)):
        _fill_shares(layout, rows.cells[rows.places[row]], rows.slots[row], room)
        scores[row] = _score(layout, rows.slots[row], room, entries)


@brief
def look_up_few(
    axes: _Indices,
    tables: _Indices,
    knots: Floats,
    slot_of_code: Slots,
    cells: Floats,
    entries: Floats,
    slots: Slots,
    room: Floats,
    scores: Floats,
) -> None:
    """Locate and score at once, for each row of `entries`. A call is quicker without tuples."""
    layout = Layout(axes, tables, knots, slot_of_code)
    for row in range(len(cells)):
        _locate(layout, cells[row], slots)
        _fill_shares(layout, cells[row], slots, room)
        for k in range(len(entries)):
            scores[k, row] = _score(layout, slots, room, entries[k])


@compiled
def spread(layout: Layout, rows: Located, amounts: Floats, room: Floats, sums: Floats) -> None:
    """Share each row's amount out among its entries: in `sums[0]` if negative, else `sums[1]`."""
    for row in range(len(rows.places)):
        amount, slots = amounts[row], rows.slots[row]
        entries = sums[1 if amount > 0 else 0]
        _fill_shares(layout, rows.cells[rows.places[row]], slots, room)
        for at in range(len(layout.tables)):
            table = layout.tables[at]
            axis, other, stride = table[_AXIS], table[_OTHER_AXIS], table[_STRIDE]
            entry = table[_FIRST_ENTRY] + slots[axis] * stride + slots[other]
            if stride:
                _add(entries, entry, room[other], amount - room[axis] * amount)
                _add(entries, entry + stride, room[other], room[axis] * amount)
            else:
                _add(entries, entry, room[other], amount)


@compiled
def list_corners(
    layout: Layout,
    rows: Located,
    room: Floats,
    shares: Floats,
    entries: NDArray[np.int32],
    starts: Integers,
) -> None:
    """Fill in a sparse matrix of each row's share in each entry."""
    count = 0
    for row in range(len(rows.places)):
        slots = rows.slots[row]
        _fill_shares(layout, rows.cells[rows.places[row]], slots, room)
        for at in range(len(layout.tables)):
            table = layout.tables[at]
            axis, other, stride = table[_AXIS], table[_OTHER_AXIS], table[_STRIDE]
            entry = table[_FIRST_ENTRY] + slots[axis] * stride + slots[other]
            for far in range(2 if stride else 1):
                part = room[axis] if far else 1 - room[axis] if stride else 1.0
                for step in range(2):
                    shares[count] = part * (room[other] if step else 1 - room[other])
                    entries[count] = entry + far * stride + step
                    count += shares[count] != 0
        starts[row + 1] = count
