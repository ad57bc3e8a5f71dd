"""The one dealer of folds. The rows of a group go into one fold."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.params import Validation
from novikoff.learning.validation.grouping import Grouping

NEVER = -1
"""The fold of a row that is never held out."""

# This many of the largest groups are placed one by one. The others are too small to matter.
_PLACED_WITH_CARE = 2000
_MOST_CASES = 10**12


@dataclass(frozen=True)
class Split:
    """A held-out fraction is a single fold."""

    folds: Integers
    """The fold that holds each row out."""
    trains_from: Integers | None = None
    """For rows in order of time, the first fold that may train on each."""
    places: Integers | None = None
    weights: Floats | None = None
    """A tally's rows are dealt in pieces. These are the row and the weight of each piece."""

    @property
    def n_folds(self) -> int:
        return int(self.folds.max()) + 1

    @property
    def held_out_folds(self) -> Integers:
        """The fold of each row that is held out."""
        folds: Integers = self.folds[self.folds != NEVER]
        return folds

    def trains(self, fold: int) -> NDArray[np.bool_]:
        return self.folds != fold if self.trains_from is None else self.trains_from <= fold

    def of_pieces(self, of_rows: Integers) -> Integers:
        return of_rows if self.places is None else of_rows[self.places]


def deal(grouping: Grouping, classes: Integers, validation: Validation, seed: int) -> Split:
    """Give no more folds than the rows can fill.

    >>> deal(Grouping.plain(8), np.arange(8) % 2, Validation(folds=3, split="last"), 0).folds
    array([-1, -1,  0,  0,  1,  1,  2,  2])
    """
    groups, is_in_order = _counting_up(grouping.groups), validation.split == "last"
    if validation.folds:
        # In order of time, the first stretch has nothing before it, and is only trained on.
        count = validation.folds + 1 if is_in_order else validation.folds
        shares = np.ones(count if grouping.is_tally else min(count, max(2, groups.max() + 1)))
    else:
        shares = np.array([1 - (validation.fraction or 0), validation.fraction])
    shares /= shares.sum()
    if is_in_order:
        return _without_empty_folds(_in_order(groups, classes, shares))
    if grouping.case_weight:
        split = _in_pieces(grouping.weights, grouping.case_weight, shares, seed)
    else:
        split = Split(stratified_parts(groups, classes, shares, seed))
    return _without_empty_folds(
        split if validation.folds else replace(split, folds=split.folds - 1)
    )


def keeping_every_class(split: Split, grouping: Grouping, classes: Integers) -> Split:
    """Never hold out a class that lies in one fold, since nothing would be left to learn it from.

    >>> split = Split(np.array([0, 1, 1]))
    >>> keeping_every_class(split, Grouping.plain(3), np.array([0, 0, 1])).folds
    array([ 0,  1, -1])
    """
    if split.trains_from is not None:
        return split
    classes, groups = split.of_pieces(classes), split.of_pieces(grouping.groups)
    counts = sparse.coo_array((np.ones(len(classes)), (classes, split.folds - NEVER))).tocsr()
    is_confined = (np.diff(counts.indptr) == 1)[classes] & (split.folds != NEVER)
    folds = np.where(np.isin(groups, groups[is_confined]), NEVER, split.folds)
    return _without_empty_folds(replace(split, folds=folds))


def _counting_up(groups: Integers) -> Integers:
    """Number the groups in the order of their first rows."""
    _, firsts, places = np.unique(groups, return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[places]


def _without_empty_folds(split: Split) -> Split:
    used = np.flatnonzero(np.bincount(split.folds[split.folds != NEVER]))
    folds = np.where(split.folds == NEVER, NEVER, np.searchsorted(used, split.folds))
    trains_from = None if split.trains_from is None else np.searchsorted(used, split.trains_from)
    return replace(split, folds=folds, trains_from=trains_from)


def _in_order(groups: Integers, classes: Integers, shares: Floats) -> Split:
    """Cut the rows into stretches, and train each fold only on the rows before its own.

    A group belongs to the stretch of its first row. Where groups overlap in time, a fold holds out
    only its own groups' later rows, and trains only on the earlier groups' earlier rows.
    """
    rows, sizes = np.arange(len(groups)), np.bincount(groups)
    ends = np.clip(np.rint(np.cumsum(shares)[:-1] * len(groups)), 1, len(groups) - 1)
    stretches = np.searchsorted(ends, np.cumsum(sizes) - sizes / 2, side="right")[groups]
    folds, trains_from = np.full(len(rows), NEVER), np.full(len(rows), len(ends))
    start = len(rows)
    for fold in reversed(range(len(ends))):
        own, is_earlier = rows[stretches == fold + 1], stretches <= fold
        if not len(own):
            continue
        start = min(start, int(np.clip(np.count_nonzero(is_earlier), own[0], own[-1])))
        trained = np.flatnonzero(is_earlier[:start])
        if len(np.unique(classes[trained])) > 1:
            folds[own[own >= start]], trains_from[trained] = fold, fold
    return Split(folds, trains_from)


def _in_pieces(weights: Floats, case_weight: float, shares: Floats, seed: int) -> Split:
    """Deal each of the cases that a row sums up by itself."""
    cases = np.rint(np.minimum(weights, _MOST_CASES * case_weight) / case_weight).astype(np.int64)
    dealt = np.random.default_rng(seed).multinomial(cases, shares)
    places, folds = dealt.nonzero()
    return Split(folds, None, places, dealt[places, folds] * (weights / cases)[places])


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
