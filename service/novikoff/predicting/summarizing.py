"""Make the summary of a run's training rows, and add its scores once it is trained."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from novikoff.learning.arrays import Features, Floats, Integers
from novikoff.learning.cells import Cells, Texts, parts_of
from novikoff.learning.encoding import Inputs
from novikoff.learning.histograms import EDGES, NEW, ranges
from novikoff.predicting.summary import (
    LARGEST,
    TEXT_EDGES,
    Summary,
    TextBins,
    first_words,
    score_cells,
    split_counts,
    watched_cells,
)

_MOST_COLUMNS, _MOST_SPARSE_COLUMNS = 1000, 200
# More rows would show only differences too small to matter.
_SAMPLE_ROWS, _WIDE_SAMPLE_ROWS, _SAMPLE_CELLS = 2000, 500, 200_000
# Fewer rows say nothing of what is usual.
_FEWEST_ROWS = 20
_BIN_ROWS, _MOST_BINS = 20, 10
# A cell is far off if it lies this many times its column's range beyond that range.
_REACH = 3
# A rarer category that stands out in a sample may do so by luck.
_OWN_BINS, _COMMON_SHARE = 8, 0.025
_FAMILIAR_TEXTS, _MOST_WORDS = 3, 2000
# What more of the training texts have is not odd.
_ODD_SHARE = 0.01


class RowsToSummarize(NamedTuple):
    n_rows: int
    weights: Floats | None
    take: Callable[[Integers], Cells]
    """Gives the rows at these ascending places."""
    parts: Iterable[Features]
    """The numbers of all rows."""


def watched_width(inputs: Inputs) -> int:
    return min(inputs.n_columns, _MOST_SPARSE_COLUMNS if inputs.sparse else _MOST_COLUMNS)


def sample_places(count: int, weights: Floats | None, width: int = 1) -> list[Integers]:
    """Draw rows evenly, and if their weights differ, also by those."""
    size = max(_WIDE_SAMPLE_ROWS, min(_SAMPLE_ROWS, _SAMPLE_CELLS // width))
    size, random = min(size, count), np.random.default_rng(0)
    samples = [np.sort(random.choice(count, size, replace=False))]
    if weights is not None and np.ptp(weights):
        reached = np.cumsum(weights / weights.max())
        marks = (np.arange(size) + random.random(size)) * (reached[-1] / size)
        samples.append(np.searchsorted(reached, marks).clip(max=count - 1))
    return samples


def summarize(inputs: Inputs, rows: RowsToSummarize) -> Summary:
    width = watched_width(inputs)
    samples = list(map(rows.take, sample_places(rows.n_rows, rows.weights, width)))
    numbers, texts = parts_of(samples[0])
    watched = np.arange(width)
    if not isinstance(numbers, np.ndarray):
        used, uses = np.unique(numbers.indices, return_counts=True)
        watched = np.sort(used[np.argsort(-uses, kind="stable")[:width]]).astype(np.int64)
    cells = watched_cells(numbers, watched)
    ordered = np.sort(cells.T, axis=1)
    categories = {at: len(one) for at, one in inputs.categories.items() if at < width}
    # A category that the sample has but once, or lacks, may be common enough in all the rows.
    in_sample = {at: _category_counts(cells[:, at], size) for at, size in categories.items()}
    is_open = {at: size for at, size in categories.items() if in_sample[at].min(initial=2) < 2}
    seen, in_all = _survey(inputs, rows.parts, is_open)
    edges = _edges(ordered)
    edges[[at for at in chain(inputs.date_columns, categories) if at < width]] = LARGEST
    words = {at: _WordCounts(one) for at, one in texts.items() if at < width}
    edges[list(words)] = TEXT_EDGES
    totals = in_sample | in_all
    summary = Summary(
        seen,
        _fences(seen, None if inputs.sparse else ordered, rows.n_rows),
        watched,
        edges,
        {at: _category_bins(in_sample[at], totals[at]) for at in categories},
        {at: one.bins(_FAMILIAR_TEXTS) for at, one in words.items()},
        [at for at, one in words.items() if one.is_seldom_empty],
        [at for at, one in words.items() if one.is_seldom_strange],
    )
    # Each training row is counted as if it were fresh, with its own category and words left out.
    as_fresh = replace(
        summary,
        category_bins={
            at: np.where(totals[at] > 1, bins, NEW).astype(np.uint8)
            for at, bins in summary.category_bins.items()
        },
        text_bins={at: one.bins(_FAMILIAR_TEXTS + 1) for at, one in words.items()},
    )
    return replace(summary, references=list(map(as_fresh.count, samples)))


def going_on_from(earlier: Summary, summary: Summary) -> Summary:
    """Let no cell be far off that is near the rows of either."""
    seen = np.array(
        [
            np.minimum(earlier.ranges, summary.ranges)[0],
            np.maximum(earlier.ranges, summary.ranges)[1],
        ]
    )
    with np.errstate(all="ignore"):
        reaches = [
            (one.fences[1] - one.ranges[1]) / np.ptp(one.ranges, axis=0)
            for one in (earlier, summary)
        ]
    return replace(summary, ranges=seen, fences=_beyond(seen, np.fmin(*reaches)))


def with_scores(
    summary: Summary, own: list[Floats], fresh: list[Floats], tolerance: float, by_answer: bool
) -> Summary:
    """`own` has the scores of each sample, and `fresh` those of any samples of held-out rows.

    `by_answer` keeps only which side of 0 they are on.
    """
    n_classifiers = len(own[0])
    edges = np.full(EDGES, LARGEST)
    if n_classifiers > 1:
        n_bins = min(n_classifiers, EDGES)
        edges[: n_bins - 1] = np.arange(1, n_bins) * n_classifiers // n_bins - 0.5
    elif by_answer:
        edges[0] = 0
    else:
        (edges,) = _edges(np.sort(score_cells([*fresh, *own][0]))[None])
    summary = replace(summary, score_edges=edges, score_tolerance=tolerance)
    references = []
    for reference, scores in [
        *zip(summary.references, fresh, strict=False),
        *zip(summary.references, own, strict=False),
    ]:
        references.append(reference.copy())
        split_counts(references[-1])[1][0] = summary.count_scores(scores)
    return replace(summary, references=references)


def _survey(
    inputs: Inputs, parts: Iterable[Features], categories: dict[int, int]
) -> tuple[Floats, dict[int, Integers]]:
    """Go through all rows once, for each column's range and the counts of some categories."""
    width = 1 if inputs.sparse else inputs.n_columns
    least, greatest = np.full(width, np.inf), np.full(width, -np.inf)
    if inputs.sparse:
        least[0] = greatest[0] = 0
    counts = {at: np.zeros(size, np.int64) for at, size in categories.items()}
    for part in parts:
        low, high = ranges(part if isinstance(part, np.ndarray) else part.data[:, None])
        least, greatest = np.minimum(least, low), np.maximum(greatest, high)
        for at, size in categories.items():
            counts[at] += _category_counts(part[:, at], size)
    if width > _MOST_COLUMNS:
        least = np.append(least[:_MOST_COLUMNS], least[_MOST_COLUMNS:].min())
        greatest = np.append(greatest[:_MOST_COLUMNS], greatest[_MOST_COLUMNS:].max())
    return np.where(least <= greatest, [least, greatest], 0.0), counts


def _quantiles(ordered: Floats, shares: Floats) -> Floats:
    """Each row of `ordered` is a column's cells, sorted, with those that are missing last."""
    last = (np.count_nonzero(~np.isnan(ordered), axis=1) - 1).clip(0)
    return np.take_along_axis(ordered, np.rint(last[:, None] * shares).astype(np.int64), axis=1)


@np.errstate(all="ignore")
def _edges(ordered: Floats) -> Floats:
    """Part each column at its quantiles, with a bin on either side for what lies beyond all."""
    n_bins = min(max(2, ordered.shape[1] // _BIN_ROWS), _MOST_BINS)
    edges = _quantiles(ordered, np.linspace(0, 1, n_bins + 1))
    if n_bins == _MOST_BINS:
        # A column that is mostly zeros would have all its other cells in one bin.
        present = np.count_nonzero(~np.isnan(ordered), axis=1)
        below = np.count_nonzero(ordered <= edges[:, -2:-1], axis=1)
        middle = ((below + present - 1) // 2).clip(0)
        edges = np.column_stack([edges, ordered[np.arange(len(ordered)), middle]])
    edges.sort(axis=1)
    # A value that many rows have must stay in its bin when it comes with seven digits only.
    spread = edges[:, -1:] - edges[:, :1]
    room = np.minimum(1e-6 * np.abs(edges), np.where(spread > 0, 1e-3 * spread, np.inf))
    edges[:, 1:] += room[:, 1:]
    edges[:, 0] = np.nextafter(edges[:, 0] - room[:, 0], -np.inf)
    edges = np.pad(edges, ((0, 0), (0, EDGES - edges.shape[1])), constant_values=LARGEST)
    return np.nan_to_num(edges, nan=LARGEST)


@np.errstate(all="ignore")
def _fences(seen: Floats, ordered: Floats | None, n_rows: int) -> Floats:
    """Reach further beyond a range wherever the training rows may not have shown all of it."""
    spread = seen[1] - seen[0]
    reach = np.full(len(spread), _REACH * max(1, 100 / n_rows))
    if ordered is not None:
        low, middle, high = _quantiles(ordered, np.array([0.05, 0.5, 0.95])).T
        varied = (np.abs(ordered - middle[:, None]) > 0).mean(axis=1) * n_rows
        is_heavy = spread[: len(ordered)] > 2 * (high - low)
        # About 1 fresh row in 1,000 passes this in any column, if tails fall as x to the -1.5.
        of_tails = (1000 * np.count_nonzero(is_heavy) / n_rows) ** (2 / 3)
        of_few = _REACH * np.maximum(1, 100 / varied.clip(1))
        reach[: len(ordered)] = np.where(is_heavy, of_few.clip(of_tails), of_few)
    return _beyond(seen, reach if n_rows >= _FEWEST_ROWS else np.full(len(reach), np.inf))


@np.errstate(all="ignore")
def _beyond(seen: Floats, reach: Floats) -> Floats:
    """A column that never varied has taught the model nothing, and gets no limits."""
    spread = seen[1] - seen[0]
    room = np.where((spread > 0) & (reach > 0), reach * spread, np.inf)
    # Far above 0, a column's range is better taken as a ratio, or no smaller unit would be far.
    is_well_above_zero = (seen[0] > spread / 2) & np.isfinite(room)
    by_ratio = np.where(is_well_above_zero, seen[0] * (seen[0] / seen[1]) ** reach, -np.inf)
    fences: Floats = np.nan_to_num(np.array([np.fmax(seen[0] - room, by_ratio), seen[1] + room]))
    return fences


def _category_counts(cells: Floats, size: int) -> Integers:
    return np.bincount(cells[cells >= 0].astype(np.int64), minlength=size)


def _category_bins(in_sample: Integers, in_all: Integers) -> NDArray[np.uint8]:
    """Give the common categories a bin each, and share the other bins out blindly."""
    bins = np.arange(len(in_sample))
    if len(bins) > NEW:
        common = np.flatnonzero(in_sample >= max(_BIN_ROWS, _COMMON_SHARE * in_sample.sum()))
        common = common[np.argsort(-in_sample[common], kind="stable")[:_OWN_BINS]]
        bins = _OWN_BINS + bins * (NEW - _OWN_BINS) // len(bins)
        bins[common] = np.arange(len(common))
    return np.where(in_all > 0, bins, NEW).astype(np.uint8)


class _WordCounts:
    """The words of a sample of texts. Copies of a text count once."""

    def __init__(self, texts: Texts) -> None:
        words = {text: first_words(text) for text in texts.tolist() if text}
        self._texts_with = Counter(chain.from_iterable(map(set, words.values())))
        lengths = [len(words[text]) for text in texts.tolist() if text]
        short, middling = np.quantile(lengths or [0], [1 / 3, 2 / 3]).astype(int).tolist()
        self._lengths = short, middling
        counts = sorted(self._texts_with.values(), reverse=True)
        self._more = max(0, counts[_MOST_WORDS] - 2) if len(counts) > _MOST_WORDS else 0
        strange = {text for text, own in words.items() if self._are_alone(own)}
        # A fresh row that repeats one of these would be known, so only those that stand once count.
        copies = Counter(texts.tolist())
        n_strange = sum(copies[text] == 1 for text in strange)
        self.is_seldom_strange = len(texts) < _FEWEST_ROWS or n_strange <= max(
            1, _ODD_SHARE * len(texts)
        )
        self.is_seldom_empty = copies[""] <= _ODD_SHARE * len(texts)

    def _are_alone(self, words: list[str]) -> bool:
        return all(self._texts_with[word] == 1 for word in words)

    def bins(self, fewest_texts: int) -> TextBins:
        fewest = fewest_texts + self._more
        familiar = frozenset(word for word, n in self._texts_with.items() if n >= fewest)
        return TextBins(familiar, self._lengths)
