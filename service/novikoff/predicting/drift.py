"""Say which columns of some rows have moved away from the training rows.

A column's distance is Hellinger's, √(1 − Σ√(pq)), between the shares of its bins there and here.
It has drifted if that is large enough to matter, and more than chance explains. Two tests say
whether it is: a G-test, which sees any change, and Mann and Whitney's, which best sees a shift.
"""

import math
from collections.abc import Collection
from typing import Annotated, NamedTuple, TypedDict

import numpy as np
from scipy.special import chdtrc, xlogy

from novikoff.errors import percent, quoted
from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.cells import Cells
from novikoff.learning.histograms import BUCKETS, MISSING, NEW
from novikoff.predicting.model import Model
from novikoff.predicting.summary import LARGEST, Summary, split_counts

SCORE = "(score)"
TOLERANCE = 0.1
"""The distance of a normal column that has moved by 0.3 deviations, or of 2% in a new category."""

# The chance that any column of an unchanged batch passes the test.
_FALSE_ALARMS = 0.005
_FEWEST_ROWS, _FEWEST_TRAINING_ROWS = 10, 20
_MOST_TIED = 0.7
# Training rows of so few kinds, each of which comes several times, repeat by their nature.
_FEW_KINDS, _SEVERAL_TIMES = 64, 4
# A few rows may be copies, however little else has come.
_FREE_COPIES = 4
# A column that has drifted stays so until it is well back, or each wobble would be news.
_STAYING_SHARE, _STAYING_CHANCE = 0.7, 0.01


class ColumnDrift(TypedDict):
    column: Annotated[str, f"Its name. The model's score is the column `{SCORE}`."]
    distance: Annotated[
        float, "From 0, if its cells are spread as in training, to 1, if they share nothing."
    ]
    drifted: Annotated[bool, "Whether the distance matters, and is more than chance explains."]
    change: Annotated[str | None, "What has changed most, in words, if it has drifted."]


class Drift(TypedDict):
    n_rows: Annotated[int, "The rows that were compared with those of training."]
    drifted: Annotated[bool, "Whether any column has."]
    columns: Annotated[
        list[ColumnDrift], "Those that have drifted come first, and then the most distant."
    ]


def count_rows(model: Model, cells: Cells, scores: Floats) -> Integers | None:
    """Give counts that add up over the parts of a file, or None if the model has no summary."""
    return model.summary.count(cells, scores) if model.summary else None


def count_traffic(
    model: Model, cells: Cells, scores: Floats, earlier: Integers | None
) -> Integers | None:
    """Count rows that follow the `earlier` counts, less the copies of one that comes too often.

    A health probe would otherwise outnumber the other rows, and push them out of the window.
    """
    summary, counts = model.summary, count_rows(model, cells, scores)
    if summary is None or counts is None or _are_of_few_kinds(usual := _usual_buckets(summary)):
        return counts
    sent = split_counts(counts)[0]
    total = sent if earlier is None else sent + split_counts(earlier)[0]
    surplus = np.minimum(sent, total - _most_rows(total, usual))
    if surplus.max() <= 0:
        return counts
    buckets, is_kept = summary.buckets_of(cells), np.ones(cells.shape[0], bool)
    for bucket in np.flatnonzero(surplus > 0):
        is_kept[np.flatnonzero(buckets == bucket)[-surplus[bucket] :]] = False
    kept = np.flatnonzero(is_kept)
    return summary.count(cells[kept], scores[:, kept]) if len(kept) else None


def _most_rows(buckets: Integers, usual: Integers) -> Integers:
    """Give the most rows that training explains in each bucket, beside what the others hold."""
    # Different rows alone give each bucket its even share, whatever training had there.
    shares = ((usual + 2 * np.sqrt(usual) + 2) / usual.sum()).clip(2 / BUCKETS, 1)
    # If this many different rows have all grown common, that is no probe, and each may grow on.
    least_total = np.sort((buckets + 1 - _FREE_COPIES) / shares)[-_FEWEST_ROWS]
    total, most = np.inf, buckets
    while (fewer := max(least_total, np.minimum(buckets, most).sum())) < total:
        total, most = fewer, _FREE_COPIES + np.rint(shares * fewer).astype(np.int64)
    return most


def n_rows_in(counts: Integers) -> int:
    return int(split_counts(counts)[1].sum(axis=1).max())


def no_drift() -> Drift:
    return {"n_rows": 0, "drifted": False, "columns": []}


def drifted_columns(drift: Drift) -> dict[str, ColumnDrift]:
    return {one["column"]: one for one in drift["columns"] if one["drifted"]}


def find_drift(model: Model, counts: Integers | None, drifting: Collection[str] = ()) -> Drift:
    """Compare counted rows with training's. `drifting` are the columns that had drifted before."""
    summary = model.summary
    if summary is None or counts is None or not counts.any():
        return no_drift()
    names = [SCORE, *map(model.columns.name, summary.watched.tolist())]
    tolerances = np.array([summary.score_tolerance, *[TOLERANCE] * len(summary.watched)])
    # The watched columns of sparse rows were picked, from all, for what the sample held.
    n_tests = 1 + (model.columns.count if model.columns.sparse else len(summary.watched))
    stays = np.array([name in drifting for name in names])
    tolerances[stays] *= _STAYING_SHARE
    levels = np.where(stays, _STAYING_CHANCE, _FALSE_ALARMS / n_tests)
    # Weights may say how often a row occurs or how much it matters, so either reading will do.
    found = [_compare(one, counts, summary) for one in summary.references]
    distances = np.min([one.distances for one in found], axis=0)
    drifted = (distances >= tolerances) & np.all([one.chances < levels for one in found], axis=0)
    theirs, ours = (_shares(split_counts(one)[1]) for one in (summary.references[0], counts))
    columns: list[ColumnDrift] = [
        {
            "column": names[at],
            "distance": round(float(distances[at]), 4),
            "drifted": bool(drifted[at]),
            "change": _change(model, at, theirs[at], ours[at]) if drifted[at] else None,
        }
        for at in np.lexsort((-distances, ~drifted)).tolist()
        if theirs[at].any() and ours[at].any()
    ]
    return {"n_rows": n_rows_in(counts), "drifted": bool(drifted.any()), "columns": columns}


def distances_between(first: Integers, second: Integers) -> Floats:
    """Each has a row of bins for each column."""
    distances: Floats = np.sqrt((1 - np.sqrt(_shares(first) * _shares(second)).sum(axis=1)).clip(0))
    return distances


class _Comparison(NamedTuple):
    distances: Floats
    chances: Floats
    """That of so large a difference, if both sets of rows have one source."""


def _compare(reference: Integers, counts: Integers, summary: Summary) -> _Comparison:
    (their_buckets, theirs), (our_buckets, ours) = split_counts(reference), split_counts(counts)
    m, n = theirs.sum(axis=1).astype(np.float64), ours.sum(axis=1).astype(np.float64)
    if not _are_of_few_kinds(usual := _usual_buckets(summary)):
        usually_alike = _chance_alike(usual)
        m = np.minimum(_distinct(usual), _independent(m, their_buckets, usually_alike))
        n = _independent(n, our_buckets, usually_alike)
    p, q = _shares(theirs), _shares(ours)
    pooled = _shares(m[:, None] * p + n[:, None] * q)
    g = 2 * ((m + n) * _entropy(pooled) - m * _entropy(p) - n * _entropy(q))
    of_any_change = chdtrc((np.count_nonzero(pooled, axis=1) - 1).clip(1), g.clip(0))
    chances = 2 * np.minimum(
        of_any_change, _chance_of_shift(q - p, pooled, m * n / (m + n).clip(1))
    )
    is_enough = (n >= _FEWEST_ROWS) & (m >= _FEWEST_TRAINING_ROWS)
    return _Comparison(distances_between(theirs, ours), np.where(is_enough, chances, 1))


def _chance_of_shift(gains: Floats, pooled: Floats, rows: Floats) -> Floats:
    """Its normal approximation fails where most rows share a bin, so there it finds nothing."""
    ranks = np.cumsum(pooled, axis=1) - pooled / 2 - 0.5
    variance = (pooled * ranks**2).sum(axis=1).clip(1e-9)
    chances = chdtrc(1, rows * (gains * ranks).sum(axis=1) ** 2 / variance)
    return np.where(pooled.max(axis=1) < _MOST_TIED, chances, 1)


def _usual_buckets(summary: Summary) -> Integers:
    return split_counts(summary.references[0])[0]


def _are_of_few_kinds(buckets: Integers) -> bool:
    return bool(_distinct(buckets) <= min(_FEW_KINDS, buckets.sum() / _SEVERAL_TIMES))


def _chance_alike(buckets: Integers) -> float:
    """Estimate how often two of the rows are the same. Different rows share a bucket too."""
    sizes, total = buckets.astype(np.float64), float(buckets.sum())
    if total < 2:
        return 0.0
    sharing = sizes @ (sizes - 1) / (total * (total - 1))
    return max(0.0, float(sharing - 1 / BUCKETS) / (1 - 1 / BUCKETS))


def _distinct(buckets: Integers) -> float:
    """Estimate how many different rows there are, from the buckets that are left empty."""
    empty = np.count_nonzero(buckets == 0)
    return -BUCKETS * math.log(empty / BUCKETS) if empty else math.inf


def _independent(rows: Floats, buckets: Integers, usually_alike: float) -> Floats:
    """Give Kish's effective size: 30 rows that are each sent 300 times tell no more than 30."""
    hashed = min(1.0, buckets.sum() / max(1, rows.max()))
    alike = max(0.0, _chance_alike(buckets) - usually_alike) * hashed**2
    independent: Floats = rows / (1 + (rows - 1).clip(0) * alike)
    return independent


def _shares(bins: Integers | Floats) -> Floats:
    totals = bins.sum(axis=1, keepdims=True)
    shares: Floats = bins / np.where(totals > 0, totals, 1)
    return shares


def _entropy(shares: Floats) -> Floats:
    entropy: Floats = -xlogy(shares, shares).sum(axis=1)
    return entropy


def _change(model: Model, place: int, theirs: Floats, ours: Floats) -> str:
    """Name the set of bins that has gained the most."""
    p, q, words = max(
        ((theirs[bins].sum(), ours[bins].sum(), words) for bins, words in _readings(model, place)),
        key=lambda one: np.arcsin(min(1, one[1]) ** 0.5) - np.arcsin(min(1, one[0]) ** 0.5),
    )
    return f"{percent(min(1, q))} of the rows {words}, against {percent(min(1, p))} in training."


def _readings(model: Model, place: int) -> list[tuple[list[int], str]]:
    """List sets of bins that can be put in words."""
    summary = model.summary
    assert summary is not None
    if place == 0:
        assert summary.score_edges is not None
        if len(model.predictors) == 1:
            return _sides(summary.score_edges, "score")
        names = list(map(str, model.positives))
        bins = np.searchsorted(summary.score_edges, np.arange(len(names)))
        return _groups(bins, names, "score highest for")
    column = int(summary.watched[place - 1])
    readings = [([MISSING], "lack it"), (list(range(MISSING)), "have it")]
    if column in summary.category_bins:
        known = _groups(
            summary.category_bins[column].astype(np.int64), model.columns.categories[column], "have"
        )
        return [*readings, ([NEW], "have a new category"), *known]
    if column in summary.text_bins:
        return [
            *readings,
            ([0, 1, 2], "have few familiar words"),
            ([9, 10, 11], "have only familiar words, or nearly"),
            ([0, 3, 6, 9], "have a short text"),
            ([2, 5, 8, 11], "have a long text"),
        ]
    return readings + _sides(summary.edges[place - 1], "are")


def _sides(edges: Floats, verb: str) -> list[tuple[list[int], str]]:
    used = [(at + 1, edge) for at, edge in enumerate(edges.tolist()) if edge < LARGEST]
    below = [(list(range(at)), f"{verb} at most {edge:.5g}") for at, edge in used[1:]]
    above = [(list(range(at, MISSING)), f"{verb} above {edge:.5g}") for at, edge in used[1:]]
    at, least = used[0] if used else (0, 0)
    first = [(list(range(at)), f"{verb} below {least:.5g}")]
    return [*first, *below, *above, (list(range(at, MISSING)), f"{verb} {least:.5g} or more")]


def _groups(bins: Integers, names: list[str], verb: str) -> list[tuple[list[int], str]]:
    groups = []
    for one in range(NEW):
        if len(members := np.flatnonzero(bins == one)):
            others = f" or one of {len(members) - 1:,} others" if len(members) > 1 else ""
            groups.append(([one], f"{verb} {quoted(names[members[0]])}{others}"))
    return groups
