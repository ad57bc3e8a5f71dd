"""Selected rows of a dataset as classifiers see them: encoded, weighted, with y = ±1."""

import copy
import hashlib
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Self

import numpy as np
from scipy import sparse

from novikoff.context import Context
from novikoff.datasets import (
    Block,
    Blocks,
    Dataset,
    Selection,
    code_by_text,
    code_of,
    counterparts,
    label_problem,
)
from novikoff.errors import InvalidError, quoted
from novikoff.learning.arrays import Features, Floats, Integers, PickedRows, Rows, RowSource
from novikoff.learning.encoding import Encoding
from novikoff.learning.interrupting import check_in
from novikoff.learning.params import Label, Params
from novikoff.learning.rules import works_in_tables
from novikoff.learning.trace.theorem import covers
from novikoff.phases import phase
from novikoff.runs.alignment import Alignment, view_for
from novikoff.runs.loading import load_for_encoding, selection_digest
from novikoff.runs.tables import Run, pack_encoding


def class_weights(context: Context, run: Run, dataset: Dataset) -> Floats | None:
    """Give the multiplier of a step for each of the run's labels, or None if they are all 1."""
    selection = run.selection.within(dataset)
    return class_weights_for(context, dataset, selection, run.params, run.labels)


def class_weights_for(
    context: Context, dataset: Dataset, selection: Selection, params: Params, labels: list[Label]
) -> Floats | None:
    weights = np.ones(len(labels))
    if params.class_weight == "balanced":
        counts = np.zeros(len(labels))
        codes = counterparts(labels, dataset.label_values)
        for code, count in zip(codes, _label_weights(context, dataset, selection), strict=True):
            counts[code] = count
        groups = np.arange(len(labels))
        if params.positive_label is not None:
            groups = (groups == code_of(labels, params.positive_label)).astype(np.int64)
        sizes = np.bincount(groups, counts)
        total = selection.count(dataset) if selection.weights is None else math.fsum(sizes)
        weights = total / (np.count_nonzero(sizes) * np.where(sizes > 0, sizes, 1)[groups])
    elif params.class_weight:
        for text, weight in params.class_weight.items():
            code = code_by_text(labels, text)
            if code is None:
                raise label_problem(dataset, f"class_weight: no row has the label {quoted(text)}.")
            weights[code] = weight
    return None if (weights == 1).all() else weights


def _label_weights(context: Context, dataset: Dataset, selection: Selection) -> Sequence[float]:
    """Add up the weights of each label's rows."""
    if selection.weights is None:
        return selection.label_counts(context, dataset)
    codes = selection.label_codes(context, dataset)
    return list(np.bincount(codes, selection.weights, len(dataset.labels)).tolist())


def is_covered_by_theorem(context: Context, run: Run, dataset: Dataset) -> bool:
    weighted = run.selection.weights is not None or class_weights(context, run, dataset) is not None
    return covers(run.params, weighted=weighted, zero_start=run.zero_start)


class EncodedRows:
    """Rows go by their places in the selection, and labels by their places in `labels`."""

    def __init__(
        self,
        context: Context,
        dataset: Dataset,
        selection: Selection,
        encoding: Encoding,
        labels: list[Label] | None = None,
    ) -> None:
        dataset = view_for(dataset, encoding)
        self.context, self.dataset, self.selection = context, dataset, selection
        self.encoding, self.labels = encoding, labels or dataset.label_values
        self.count = selection.count(dataset)
        self._alignment = Alignment.of(dataset, encoding, self.labels)
        self._class_weights: Floats | None = None
        self._in_tables = False

    @classmethod
    def of_run(cls, context: Context, run: Run, dataset: Dataset) -> Self:
        rows = cls(context, dataset, run.selection.within(dataset), run.encoding(), run.labels)
        if run.params.is_streamed and not dataset.sampled:
            return rows  # Only its job weighs them, and has the sample.
        return rows.kept_for(run.params).weighted_for(run.params)

    def kept_for(self, params: Params) -> Self:
        """Leave the features of curves in their tables, if the rule can work there."""
        self._in_tables = works_in_tables(params)
        return self

    def kept_for_scoring(self) -> Self:
        """Leave the features of curves in their tables, where any rule's weights can score them."""
        self._in_tables = self.encoding.shaped is not None
        return self

    def alike(self, dataset: Dataset, selection: Selection) -> "EncodedRows":
        """Give other rows, with the encoding and the class weights of these."""
        is_other = dataset.id != self.dataset.id
        encoding = replace(self.encoding, matches_loosely=True) if is_other else self.encoding
        rows = EncodedRows(self.context, dataset, selection, encoding, self.labels)
        rows._class_weights, rows._in_tables = self._class_weights, self._in_tables
        return rows

    @property
    def row_cells(self) -> int:
        """About how many numbers an encoded row takes."""
        shaped = self.encoding.shaped if self._in_tables else None
        return sum(one.row_cells for one in (shaped.others if shaped else self.encoding.terms))

    @cached_property
    def whole(self) -> Block:
        if self._in_tables or not self._changes_cells:
            return self._encode()
        parts = pack_encoding(self.encoding), self._alignment.label_codes.tobytes()
        digest = hashlib.sha256(b"".join([*parts, selection_digest(self.selection)])).digest()
        return self.context.instance(Blocks).cached((self.dataset.id, digest), self._encode)

    def load_uncached(self, may_pick: bool) -> Self:
        """Load the rows now, and for no one else. If it `may_pick` them, they are not copied."""
        stored, rows = self.context.instance(Blocks).whole(self.dataset), self.selection.rows
        if self.dataset.text_columns:  # Their words take long to count, and little room.
            self.whole  # noqa: B018
        elif may_pick and rows is not None and not (self._changes_cells or self.dataset.sparse):
            codes = self._alignment.label_codes[stored.label_codes[rows]]
            self.whole = Block(PickedRows(stored.features, rows), codes)
        else:
            self.whole = self._encode()
        return self

    def weighted_for(self, params: Params) -> Self:
        """Give the same rows, which carry the class weights of `params` as well as their own."""
        rows = copy.copy(self)
        rows._class_weights = class_weights_for(
            self.context, self.dataset, self.selection, params, self.labels
        )
        return rows

    def signed(self, label_code: int) -> Rows:
        """Give all rows, with y = 1 where they have this label."""
        return self.sign(self.whole, self.selection.weights, label_code)

    def fetch(self, places: Integers) -> Block:
        """Give the rows at these ascending places, without loading the others."""
        return self.encoded(self.selection.gather(self.context, self.dataset, places))

    def gather(self, places: Integers) -> tuple[Block, Integers]:
        """Give rows that include those at `places`, and say where each of those is among them."""
        if self._is_at_hand():
            return self.whole, places
        distinct, positions = np.unique(places, return_inverse=True)
        return self.fetch(distinct), positions

    def source(self, label_code: int) -> RowSource:
        all_rows, weights = cache(partial(self.signed, label_code)), self.selection.weights

        def fetch(places: Integers) -> tuple[Rows, Integers]:
            if self._is_at_hand():
                return all_rows(), places
            block, positions = self.gather(places)
            their_weights = None if weights is None else weights[np.unique(places)]
            return self.sign(block, their_weights, label_code), positions

        return fetch

    def _is_at_hand(self) -> bool:
        """Say whether all rows are loaded already, or would cost no more than a few."""
        is_small = (
            self.dataset.n_rows <= self.dataset.block_rows and not self.encoding.makes_features
        )
        return is_small or "whole" in vars(self)

    @property
    def _changes_cells(self) -> bool:
        return self.encoding.changes() or self._alignment.changes_cells

    @phase("encode")
    def _encode(self) -> Block:
        """Encode a table a piece at a time, so that little but the result takes room."""
        context, dataset, rows = self.context, self.dataset, self.selection.rows
        if self._in_tables and not self._alignment.changes_cells:
            whole = load_for_encoding(context, dataset, Selection())
            codes = self._alignment.label_codes[self.selection.label_codes(context, dataset)]
            return Block(self.encoding.for_scoring(whole.cells, rows), codes)
        if self.encoding.shaped and not self._in_tables:
            self._check_room()
        is_light = self._in_tables or not self._changes_cells
        if is_light or self.encoding.sparse or dataset.text_columns:
            return self.encoded(load_for_encoding(context, dataset, self.selection))
        stored, step = context.instance(Blocks).whole(dataset), dataset.block_rows
        codes = self._alignment.label_codes[self.selection.label_codes(context, dataset)]
        pieces = [slice(start, start + step) for start in range(0, self.count, step)]

        def encode(piece: slice, as_sparse: bool) -> Features:
            check_in()
            block = self._alignment.apply(stored.take(piece if rows is None else rows[piece]))
            return self.encoding.apply(block.cells, as_sparse)

        if self.encoding.joined.suits_sparse(self.count):
            return Block(sparse.vstack([encode(piece, True) for piece in pieces], "csr"), codes)
        features = np.empty((self.count, self.encoding.width))
        for piece in pieces:
            features[piece] = encode(piece, False)
        return Block(features, codes)

    def _check_room(self) -> None:
        cells, limit = self.count * self.encoding.joined.row_cells, self.context.limits.cells
        if cells > limit:
            raise InvalidError(
                f"curves: for a bound, or any algorithm but logistic, their features must be "
                f"written out. That makes {cells:,} cells, and the limit is {limit:,} "
                "(NOVIKOFF_MAX_CELLS). Take fewer rows or pairs."
            )

    def encoded(self, block: Block) -> Block:
        aligned = self._alignment.apply(block)
        encode = self.encoding.for_scoring if self._in_tables else self.encoding.apply
        return Block(encode(aligned.cells), aligned.label_codes)

    def sign(self, block: Block, weights: Floats | None, label_code: int) -> Rows:
        codes = block.label_codes
        if self._class_weights is not None:
            weights = self._class_weights[codes] * (1.0 if weights is None else weights)
        return Rows(block.features, np.where(codes == label_code, 1.0, -1.0), weights)
