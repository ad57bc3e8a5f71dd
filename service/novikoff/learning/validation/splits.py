"""Deal rows into parts, such as folds. Rows that belong together go into one part."""

import hashlib
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.cells import Cells, parts_of
from novikoff.learning.scores import scores

# This many of the largest groups are placed one by one. The others are too small to matter.
_PLACED_WITH_CARE = 2000
_ROWS_AT_ONCE = 1000


def row_digests(cells: Cells) -> list[bytes]:
    """Rows have the same digest if they have the same cells."""
    numbers, texts = parts_of(cells)
    if isinstance(numbers, np.ndarray):
        # Adding 0 turns -0 into 0, and no cell is infinite.
        rows = (
            row.tobytes()
            for start in range(0, len(numbers), _ROWS_AT_ONCE)
            for row in np.nan_to_num(numbers[start : start + _ROWS_AT_ONCE] + 0.0, nan=np.inf)
        )
    else:
        places, values = numbers.indices.astype(np.int64), numbers.data
        rows = (places[a:b].tobytes() + values[a:b].tobytes() for a, b in pairwise(numbers.indptr))
    folded = ((" ".join(text.casefold().split()) for text in one) for one in texts.values())
    return [
        hashlib.blake2b(row + "\0".join(written).encode(), digest_size=12).digest()
        for row, *written in zip(rows, *folded, strict=True)
    ]


def group_rows(cells: Cells, named: Integers | None) -> Integers:
    """Number the groups that identical rows and `named` groups make, in order of their first rows.

    >>> group_rows(np.array([[1.0], [2.0], [1.0], [3.0]]), np.array([0, 1, 2, 2]))
    array([0, 1, 0, 0])
    """
    count, firsts = cells.shape[0], _first_twins(cells)
    if named is not None:
        _, first, group = np.unique(named, return_index=True, return_inverse=True)
        ends = np.tile(np.arange(count), 2), np.append(firsts, first[group])
        graph = sparse.coo_array((np.ones(2 * count), ends), (count, count))
        components = connected_components(graph, directed=False)[1]
        firsts = np.unique(components, return_index=True)[1][components]
    groups: Integers = (np.cumsum(firsts == np.arange(count)) - 1)[firsts]
    return groups


def _first_twins(cells: Cells) -> Integers:
    """Give each row the first that has its cells. Only rows that score alike need a digest."""
    numbers, _ = parts_of(cells)
    scored = np.nan_to_num(scores(np.sqrt(np.arange(numbers.shape[1] + 1) + np.pi), numbers))
    ascending = np.sort(scored)
    alike = np.flatnonzero(np.isin(scored, ascending[1:][ascending[1:] == ascending[:-1]]))
    firsts, seen = np.arange(len(scored)), dict[bytes, int]()
    for start in range(0, len(alike), _ROWS_AT_ONCE):
        rows = alike[start : start + _ROWS_AT_ONCE]
        firsts[rows] = list(map(seen.setdefault, row_digests(cells[rows]), rows.tolist()))
    return firsts


def parts_in_order(groups: Integers, shares: Floats) -> Integers:
    """Cut the rows into stretches. A group counts as standing where its first row is.

    >>> parts_in_order(np.array([0, 1, 2, 0, 3]), np.array([0.6, 0.4]))
    array([0, 0, 1, 0, 1])
    """
    ends = np.clip(np.rint(np.cumsum(shares)[:-1] * len(groups)), 1, len(groups) - 1)
    sizes = np.bincount(groups)
    return np.searchsorted(ends, np.cumsum(sizes) - sizes / 2, side="right")[groups]


def stratified_parts(groups: Integers, classes: Integers, shares: Floats, seed: int) -> Integers:
    """Give each part its share of each class, as nearly as the groups allow.

    >>> parts = stratified_parts(np.arange(10), np.arange(10) % 2, np.array([0.8, 0.2]), seed=0)
    >>> np.bincount(parts), np.flatnonzero(parts) % 2
    (array([8, 2]), array([0, 1]))
    """
    counts = sparse.coo_array((np.ones(len(groups)), (groups, classes))).tocsr()
    totals, sizes = counts.sum(axis=0), counts.sum(axis=1)
    # Each part is owed at least one group of each class.
    least = 1 / np.maximum(np.bincount(counts.indices, minlength=len(totals)), len(shares))
    wanted = np.clip(shares[:, None], least, 1 - least) * totals
    filled, parts = np.zeros_like(wanted), np.full(len(sizes), -1)
    # Unlike NumPy's shuffles, the raw bits are the same in all its versions.
    order = np.random.PCG64(seed).random_raw(len(sizes)).argsort()
    largest = order[np.argsort(-sizes[order], kind="stable")[:_PLACED_WITH_CARE]]
    for group in largest[sizes[largest] > 1]:
        span = slice(*counts.indptr[group : group + 2])
        own, added = counts.indices[span], counts.data[span]
        fullness = (filled[:, own] + added / 2) / wanted[:, own]
        parts[group] = (fullness * added / totals[own]).sum(axis=1).argmin()
        filled[parts[group], own] += added

    # A group that has several classes counts as the rarest of them.
    ranks = np.argsort(totals, kind="stable")
    rarest = ranks[np.minimum.reduceat(ranks.argsort()[counts.indices], counts.indptr[:-1])]
    rest = order[parts[order] < 0]
    for one in np.unique(rarest[rest]):
        dealt = rest[rarest[rest] == one]
        owed = np.cumsum(np.maximum(wanted[:, one] - filled[:, one], 1e-9))
        middles = (np.cumsum(sizes[dealt]) - sizes[dealt] / 2) / sizes[dealt].sum()
        parts[dealt] = np.searchsorted(owed[:-1] / owed[-1], middles)
    return parts[groups]
