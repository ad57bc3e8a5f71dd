"""Fit the encoding of a run with `curves`, which unlike any other looks at the labels."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from novikoff.context import Context
from novikoff.datasets import Blocks, Dataset, Selection, positive_codes
from novikoff.errors import InvalidError, quoted
from novikoff.learning.arrays import Features, Floats, Integers, as_dense
from novikoff.learning.cells import parts_of
from novikoff.learning.encoding import Encoding
from novikoff.learning.encoding.pooled import Pooled
from novikoff.learning.encoding.shaping import Sample, Shaping, enough_rows, sample_places
from novikoff.learning.encoding.table_term import Group
from novikoff.learning.encoding.text import TextTerm, weigh_pairs
from novikoff.learning.params import LINEAR, Params
from novikoff.limits import Limits
from novikoff.runs.grouping import grouping_of
from novikoff.runs.loading import load_for_encoding, selection_digest

MOST_CURVES = 1000
_CELLS_AT_ONCE = 1 << 17


class _Stage(NamedTuple):
    plain: Encoding
    shaping: Shaping

    @property
    def nbytes(self) -> int:
        return self.plain.nbytes + self.shaping.nbytes


def shaped_encoding(
    context: Context, dataset: Dataset, selection: Selection, params: Params
) -> Encoding:
    plain, shaping = _stage(context, dataset, selection, params)
    return replace(plain, terms=[shaping.term()])


def shaping_key(params: Params) -> str:
    """Parameters with the same key give the same shapes."""
    kernel = params.landmarks and (params.landmarks, params.kernel, params.standardize)
    labels_and_words = params.positive_label, params.word_pair_weight
    return repr([params.pairs, params.monotone, params.seed, labels_and_words, kernel])


def check_curves(dataset: Dataset, params: Params, limits: Limits) -> None:
    others = {*dataset.categories_by_column, *dataset.text_columns, *dataset.date_columns}
    if (count := dataset.n_features - len(others)) > MOST_CURVES:
        raise InvalidError(
            f"curves: the dataset has {count:,} columns of numbers, and at most {MOST_CURVES:,} "
            "can have curves. Omit curves."
        )
    if dataset.n_rows * count > limits.cells:
        raise InvalidError(
            "curves: they would fill in every zero of this sparse dataset, which makes more than "
            f"the limit of {limits.cells:,} cells. Omit curves."
        )
    columns = {dataset.column_name(at): at for at in range(dataset.n_features)}
    for name in params.monotone or ():
        if name not in columns:
            raise InvalidError(f"monotone: the dataset has no feature {quoted(name)}.")
        if columns[name] in others:
            raise InvalidError(f"monotone: {quoted(name)} holds no numbers, and so has no order.")
    if params.monotone and len(positive_codes(dataset, params.positive_label)) > 1:
        raise InvalidError(
            f"monotone: it is for two labels, and the dataset has {len(dataset.labels):,}. Name "
            "one as positive_label, or omit monotone."
        )


def _stage(context: Context, dataset: Dataset, selection: Selection, params: Params) -> _Stage:
    """Each stage is kept, since a sweep's next candidate goes on from it."""

    def make() -> _Stage:
        if params.landmarks:
            before = replace(params, landmarks=None, kernel=LINEAR)
            plain, shaping = _stage(context, dataset, selection, before)
            cells, table = shaping.sample.cells, replace(plain, terms=plain.table.terms)
            if not table.width:
                raise InvalidError("landmarks: beside curves they need numbers or categories.")
            if params.standardize:
                table = table.standardizing(cells, numbers_only=True)
            (landmarks,) = table.on_landmarks(cells, params, context.limits.cells).terms
            return _Stage(plain, shaping.with_landmarks(landmarks))
        if params.pairs:
            plain, shaping = _stage(context, dataset, selection, replace(params, pairs=0))
            return _Stage(plain, shaping.with_pairs(params.pairs))
        return _first_stage(context, dataset, selection, params)

    key = dataset.cache_key, selection_digest(selection), "shaping", shaping_key(params)
    return context.instance(Blocks).cached(key, make)


def _first_stage(
    context: Context, dataset: Dataset, selection: Selection, params: Params
) -> _Stage:
    whole, rows = load_for_encoding(context, dataset, Selection()), selection.all_numbers(dataset)
    positives, classes = positive_codes(dataset, params.positive_label), whole.label_codes[rows]
    if len(positives) == 1:
        classes = (classes == positives[0]).astype(np.int64)
    size = enough_rows(dataset.categories.values())
    places, log_shares = sample_places(classes, max(2, len(positives)), params.seed, size)
    numbers, categories = parts_of(whole.cells)[0], dataset.categories_by_column
    sample = Sample(whole.cells[rows[places]], classes[places], None, log_shares)
    if selection.weights is not None:
        # Only a tally's weights are cases. Others say which rows matter, not how many there are.
        unit = grouping_of(context, dataset).case_weight or float(selection.weights.mean())
        sample = sample._replace(weights=selection.weights[places] / unit, unit=unit)
    if len(places) < len(rows):
        sample = sample._replace(extremes=_extremes(numbers, rows))
    plain = Encoding.fit(sample.cells, dataset.feature_names, categories, dataset.date_columns)
    plain = replace(plain, detected=dataset.detected)
    if sample.extremes is not None and not dataset.sparse:
        plain = plain.with_inputs(gaps=np.flatnonzero(np.isnan(sample.extremes[-1])).tolist())
    plain = replace(plain, terms=weigh_pairs(plain.terms, params.word_pair_weight))
    each = sample.cases_per_row
    pooled = [Pooled.fit(column, numbers[rows, column], each) for column in categories]
    others = [
        (term, Group.WORDS if isinstance(term, TextTerm) else Group.DATE)
        for term in plain.terms[len(plain.table.terms) :]
    ]
    return _Stage(plain, Shaping.of_columns(sample, plain, pooled, others, params.monotone or {}))


def _extremes(numbers: Features, rows: Integers) -> Floats:
    """Give each column's least cell, its greatest, and NaN if it has a gap."""
    found = []
    for some in np.array_split(rows, math.ceil(len(rows) * numbers.shape[1] / _CELLS_AT_ONCE)):
        columns = as_dense(numbers[some]).T.copy()
        found.append([np.fmin.reduce(columns, 1), np.fmax.reduce(columns, 1), columns.min(axis=1)])
    least, greatest, gaps = np.transpose(found, (1, 0, 2))
    return np.array([np.fmin.reduce(least), np.fmax.reduce(greatest), gaps.min(axis=0)])
