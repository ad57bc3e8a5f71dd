"""Measure a run's terms on its training rows, or on as many of them as is quick."""

import numpy as np
from scipy.sparse import csr_array

from novikoff.context import Context
from novikoff.datasets import Blocks, Dataset, Selection, sample_of
from novikoff.errors import InvalidError
from novikoff.learning.arrays import Floats
from novikoff.learning.cells import Cells, parts_of
from novikoff.learning.params import Label
from novikoff.runs import Alignment, Classifier, Run, view_for
from novikoff.terms.breakdown import Average, Breakdown, Encoded, regrouped
from novikoff.terms.kernel_effects import N_SLOPES
from novikoff.terms.schemas import MOST_TERMS, ClassifierTerms, TermList, TermView
from novikoff.terms.shapes import Shapes, largest

MOST_ROWS, _FEWEST_ROWS = 60_000, 100
# The encoded values that are in memory, and those that all classifiers together multiply.
_MOST_VALUES, _MOST_PRODUCTS = 12_000_000, 120_000_000
_MOST_KERNEL_VALUES = 25_000_000
# A kernel's value takes about as long as this many of the multiplications that lead to it.
_PRODUCTS_PER_KERNEL_VALUE = 100
# All classifiers together list about this many, and each of them at least a few.
_MOST_TERMS_IN_ALL, _FEWEST_TERMS = 1000, 3
# Less than this share of a figure is what rounding leaves of a constant column.
_NEGLIGIBLE = 1e-11


def describe(context: Context, run: Run, dataset: Dataset) -> tuple[TermList, Average]:
    encoding = run.encoding()
    breakdown = Breakdown(encoding, not run.params.rule_kernel.is_linear)
    dataset = view_for(sample_of(context, dataset) if run.params.is_streamed else dataset, encoding)
    whole, selection = context.instance(Blocks).whole(dataset), run.selection.within(dataset)
    n_rows = selection.count(dataset)
    row_values = max(breakdown.row_values, whole.cells.size // dataset.n_rows)
    sample = _sample(selection, n_rows, _affordable_rows(run, breakdown, row_values))
    block = whole if sample.rows is None else whole.take(sample.rows)
    cells = Alignment.of(dataset, encoding, run.labels).apply(block).cells
    count = cells.shape[0]
    shares = np.ones(count) if sample.weights is None else sample.weights
    found = TermList(
        run_id=run.id,
        terms=[],
        classifiers=[],
        n_rows=count,
        is_sample=count < n_rows or dataset.n_rows < dataset.stored.n_rows,
    )
    most = min(MOST_TERMS, max(_FEWEST_TERMS, _MOST_TERMS_IN_ALL // len(run.classifiers)))
    with np.errstate(all="ignore"):
        rows, shares = breakdown.encode(cells), shares / shares.sum()
        breakdown.average = breakdown.average_of(rows, shares)
        for label, one in zip(run.positive_labels, run.classifiers, strict=True):
            summary, terms = _of_classifier(breakdown, one, label, cells, rows, shares, most)
            found["classifiers"].append(summary)
            found["terms"] += terms
    found["terms"].sort(key=lambda term: -term["importance"])
    return found, breakdown.average


def _affordable_rows(run: Run, breakdown: Breakdown, row_values: int) -> int:
    values = min(_MOST_VALUES, _MOST_PRODUCTS // len(run.classifiers))
    most = min(MOST_ROWS, values // max(1, row_values))
    if len(breakdown.kernel_parts):
        expansions = (breakdown.weights(one.predictor()).expansion for one in run.classifiers)
        members = sum(len(one.coefficients) for one in expansions if one)
        cost = N_SLOPES * members * (1 + row_values / _PRODUCTS_PER_KERNEL_VALUE)
        most = min(most, int(_MOST_KERNEL_VALUES / max(1, cost)))
    return max(_FEWEST_ROWS, most)


def _sample(selection: Selection, count: int, most: int) -> Selection:
    if count <= most:
        return selection
    return selection.at(np.sort(np.random.default_rng(0).choice(count, most, replace=False)))


def _of_classifier(
    breakdown: Breakdown,
    classifier: Classifier,
    label: Label,
    cells: Cells,
    rows: Encoded,
    shares: Floats,
    most: int,
) -> tuple[ClassifierTerms, list[TermView]]:
    parts, weights = breakdown.parts, breakdown.weights(classifier.predictor())
    contributions = breakdown.contributions(rows, weights)
    of_terms = (
        regrouped(contributions, parts.terms, parts.n_terms) if parts.texts else contributions
    )
    means, importances = _means_and_deviations(of_terms, shares)
    mean_score = breakdown.base(weights) + float(means.sum())
    if not np.isfinite(mean_score + importances.sum()):
        raise InvalidError(
            "The run's scores overflow on its own rows, so its terms have no size. Train it again "
            "with standardize."
        )
    used = np.flatnonzero(importances > _NEGLIGIBLE * importances.max(initial=0))
    shapes = Shapes(breakdown, weights, parts_of(cells)[0], shares, contributions.tocsc())
    terms = []
    for term in used[largest(importances[used], most)].tolist():
        kind, points, slope = shapes.of(term)
        first_part = parts.texts[term][1].start if term in parts.texts else term
        view = TermView(
            columns=list(map(breakdown.encoding.column_name, parts.columns(term))),
            kind=kind,
            classifier=classifier.classifier,
            positive_label=label,
            importance=float(importances[term]),
            is_estimate=bool(breakdown.is_estimate[first_part]),
            points=points,
        )
        if slope is not None:
            view["slope"] = slope
        terms.append(view)
    summary = ClassifierTerms(
        classifier=classifier.classifier,
        positive_label=label,
        mean_score=mean_score,
        n_terms=len(used),
    )
    return summary, terms


def _means_and_deviations(matrix: csr_array, shares: Floats) -> tuple[Floats, Floats]:
    """Give each column's mean, and its mean absolute distance from that.

    >>> _means_and_deviations(csr_array([[4.0, 1], [0, 1]]), np.array([0.25, 0.75]))
    (array([1., 1.]), array([1.5, 0. ]))
    """
    columns, width = matrix.indices, matrix.shape[1]
    own_shares = np.repeat(shares, np.diff(matrix.indptr))
    means: Floats = shares @ matrix
    of_values = np.bincount(columns, own_shares * np.abs(matrix.data - means[columns]), width)
    has_zeros = np.bincount(columns, minlength=width) < matrix.shape[0]
    of_zeros = has_zeros * (1 - np.bincount(columns, own_shares, width)) * np.abs(means)
    deviations = of_values + of_zeros
    return means, np.where(deviations <= _NEGLIGIBLE * np.abs(means), 0, deviations)
