"""The scores of a run with `curves` in an ONNX graph, which looks each row up in the tables.

All axes are searched at once, and so are all tables, so that more columns take no more nodes.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from novikoff.learning.arrays import Floats, Integers, as_dense
from novikoff.learning.encoding.categories import Categories
from novikoff.learning.encoding.inputs import Inputs
from novikoff.learning.encoding.landmarks import OnLandmarks
from novikoff.learning.encoding.onnx_graph import Graph, kernel_values
from novikoff.learning.encoding.shaped import Folded, Shaped
from novikoff.learning.encoding.standardized import Standardized
from novikoff.learning.tables.axes import Knots, Pools
from novikoff.learning.tables.tables import LookupTable


class _Located(NamedTuple):
    """Tensors of rows × axes: the slot at or before each cell, and how far on the cell lies."""

    slots: str
    shares: str


def table_sums(graph: Graph, inputs: Inputs, shaped: Shaped, folded: Folded) -> str:
    """Add the scores less their biases, as rows × classifiers."""
    parts = _looked_up(graph, inputs, shaped.tables.tables, folded.entries)
    ends = np.cumsum([term.width for term in shaped.others], dtype=int)
    for term, weights in zip(shaped.others, np.split(folded.weights.T, ends), strict=False):
        if isinstance(term, OnLandmarks):
            on_values = term.landmarks.on_kernel_values(weights)
            parts.append(graph.add("MatMul", _landmark_values(graph, inputs, term), on_values))
        elif term.width:
            parts.append(graph.add("MatMul", term.add_to_graph(graph, inputs), weights))
    if inputs.number_columns():
        parts.append(_refusals(graph, inputs))
    return graph.add("Sum", *parts)


def _refusals(graph: Graph, inputs: Inputs) -> str:
    """Add NaN for a row that the service refuses, to which a table would give a finite score."""
    numbers = "features"
    if inputs.takes_missing:
        numbers = graph.add("Where", graph.add("IsNaN", numbers), 0.0, numbers)
    return graph.add("ReduceSum", graph.add("Sub", numbers, numbers), [1])


def _looked_up(
    graph: Graph, inputs: Inputs, tables: list[LookupTable], entries: Floats
) -> list[str]:
    """Add the sum over the tables of one axis, and that over the tables of two."""
    if not tables:
        return []
    axes = {id(axis): axis for table in tables for axis in table.axes}.values()
    knots = [axis for axis in axes if isinstance(axis, Knots)]
    pools = [axis for axis in axes if isinstance(axis, Pools)]
    found = [_among_knots(graph, inputs, knots)] if knots else []
    found += [_among_pools(graph, inputs, pools)] if pools else []
    slots, shares = (graph.add("Concat", *parts, axis=1) for parts in zip(*found, strict=True))
    places = {id(axis): place for place, axis in enumerate([*knots, *pools])}
    firsts = np.cumsum([0, *(table.basis.shape[0] for table in tables)])
    values, sums = graph.constant(entries.T), []
    for n_axes in sorted({len(table.axes) for table in tables}):
        chosen = [at for at, table in enumerate(tables) if len(table.axes) == n_axes]
        entry, strides = graph.constant(firsts[chosen]), np.ones(len(chosen), np.int64)
        sides: list[tuple[str, Integers]] = []
        for side in reversed(range(n_axes)):
            own = [tables[at].axes[side] for at in chosen]
            columns = [places[id(axis)] for axis in own]
            offset = graph.add("Mul", graph.add("Gather", slots, columns, axis=1), strides)
            share = graph.add("Unsqueeze", graph.add("Gather", shares, columns, axis=1), [2])
            entry, sides = graph.add("Add", entry, offset), [(share, strides), *sides]
            strides = strides * np.array([axis.n_slots for axis in own])
        sums.append(graph.add("ReduceSum", _between(graph, values, entry, sides), [1], keepdims=0))
    return sums


def _between(graph: Graph, values: str, entry: str, sides: list[tuple[str, Integers]]) -> str:
    """Interpolate along each side, which has its shares and its strides."""
    if not sides:
        return graph.add("Gather", values, entry)
    (shares, strides), *rest = sides
    low = _between(graph, values, entry, rest)
    high = _between(graph, values, graph.add("Add", entry, strides), rest)
    return graph.add("Add", low, graph.add("Mul", shares, graph.add("Sub", high, low)))


def _among_knots(graph: Graph, inputs: Inputs, axes: list[Knots]) -> _Located:
    """ONNX has no search of a sorted list, so the steps of a binary search are written out."""
    steps = (max(len(axis.knots) for axis in axes) - 1).bit_length()
    # No cell lies beyond a NaN, and none has a share in a span without end.
    knots, spans = np.full((len(axes), 2**steps), np.nan), np.full((len(axes), 2**steps), np.inf)
    for at, axis in enumerate(axes):
        knots[at, : len(axis.knots)] = axis.knots
        with np.errstate(over="ignore"):
            spans[at, : len(axis.knots) - 1] = np.diff(axis.knots)
    columns = np.searchsorted(inputs.number_columns(), [axis.column for axis in axes])
    cells = graph.add("Gather", "features", columns, axis=1)
    listed, firsts = graph.constant(knots.ravel()), 2**steps * np.arange(len(axes))
    place = graph.constant(firsts)
    for step in reversed(range(steps)):
        probe = graph.add("Add", place, 2**step)
        is_beyond = graph.add("GreaterOrEqual", cells, graph.add("Gather", listed, probe))
        place = graph.add("Where", is_beyond, probe, place)
    past = graph.add("Sub", cells, graph.add("Gather", listed, place))
    shares = graph.add("Div", past, graph.add("Gather", spans.ravel(), place))
    shares = graph.add("Where", graph.add("Greater", shares, 0.0), shares, 0.0)
    gaps, slots = [axis.n_slots - 1 for axis in axes], graph.add("Sub", place, firsts)
    slots = graph.add("Where", graph.add("IsNaN", cells), gaps, slots)
    return _Located(slots, graph.add("Min", shares, 1.0))


def _among_pools(graph: Graph, inputs: Inputs, axes: list[Pools]) -> _Located:
    each = []
    for axis in axes:
        slots = axis.nearest_slots(np.arange(len(inputs.categories[axis.column]), dtype=float))
        rare, gap = axis.n_slots - 2, axis.n_slots - 1
        each.append(graph.category_codes(axis.column, slots, gap, unseen=rare))
    found = graph.add("Concat", *each, axis=1)
    zeros = graph.add("Cast", graph.add("Sub", found, found), to=graph.onnx.TensorProto.DOUBLE)
    return _Located(found, zeros)


def _landmark_values(graph: Graph, inputs: Inputs, term: OnLandmarks) -> str:
    """Add the kernel values. To a kernel all categories that no landmark has are alike.

    So they share one feature here. Beside curves, only numbers are ever standardized.
    """
    scaled = first if isinstance(first := term.inner.terms[0], Standardized) else None
    members, parts, columns, start = csr_array(term.landmarks.rows), [], [], 0
    for one in (scaled.inner if scaled else term.inner).terms:
        span, start = slice(start, start + one.width), start + one.width
        if isinstance(one, Categories):
            held = np.unique(members[:, span].indices)
            codes = np.full(len(one.values) + 1, len(held))
            codes[held] = np.arange(len(held))
            gap = int(codes[-1]) if one.has_gaps else -1
            coded = graph.category_codes(one.column, codes[:-1], gap, unseen=-1)
            parts.append(graph.one_hot(coded, len(held) + 1))
            columns.append(np.pad(as_dense(members[:, span.start + held]), ((0, 0), (0, 1))))
            continue
        numbers = one.add_to_graph(graph, inputs)
        if scaled:
            centred = graph.add("Sub", numbers, scaled.centre[span])
            numbers = graph.add("Div", centred, scaled.scale[span])
        parts.append(numbers)
        columns.append(as_dense(members[:, span]))
    features = graph.add("Concat", *parts, axis=1)
    return kernel_values(graph, term.landmarks.kernel, np.hstack(columns), features)
