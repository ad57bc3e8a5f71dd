"""The question that a bound answers: all that fixes the z rows of a dataset."""

import hashlib
from dataclasses import dataclass
from typing import Self, TypedDict

import msgspec

from novikoff.context import Context
from novikoff.datasets import ALL_ROWS, Dataset, Selection, counterparts
from novikoff.learning.arrays import Rows
from novikoff.learning.params import Kernel, Params
from novikoff.runs import (
    Classifier,
    EncodedRows,
    Run,
    centres_categories,
    fit_encoding,
    pack_encoding,
    shared_encoding,
    unpack_encoding,
)


class Terms(TypedDict):
    label_code: int
    """The positive label's place among the dataset's, or -1 if no row has it."""
    fit_bias: bool
    standardize: bool
    kernel: dict[str, str | float]


@dataclass(frozen=True)
class Question:
    """Runs that agree on it share one bound."""

    terms: Terms
    selection: Selection = ALL_ROWS
    encoding_blob: bytes | None = None
    """Only if the terms do not settle the encoding."""

    @classmethod
    def of_params(
        cls,
        params: Params,
        label_code: int,
        selection: Selection = ALL_ROWS,
        encoding_blob: bytes | None = None,
    ) -> Self:
        terms = Terms(
            label_code=label_code,
            fit_bias=params.fit_bias,
            standardize=params.standardize,
            kernel=params.rule_kernel.to_json(),
        )
        # The weights of rows change neither a margin nor a witness.
        return cls(terms, Selection(selection.rows), encoding_blob)

    @classmethod
    def of_dataset(
        cls, context: Context, dataset: Dataset, params: Params, label_code: int
    ) -> Self:
        selection, blob = Selection.usable(context, dataset), None
        if params.standardize and not centres_categories(dataset, params, context.limits):
            blob = pack_encoding(shared_encoding(context, dataset, selection, params))
        return cls.of_params(params, label_code, selection, blob)

    @classmethod
    def of_run(cls, run: Run, classifier: Classifier, dataset: Dataset) -> Self:
        return cls.each_of_run(run, dataset)[classifier.classifier_index]

    @classmethod
    def each_of_run(cls, run: Run, dataset: Dataset) -> list[Self]:
        """Give the question of each of its classifiers."""
        codes = counterparts(run.labels, dataset.label_values)
        theirs = {code: place for place, code in enumerate(codes)}
        is_scaled = run.params.standardize and run.encoding_blob is not None
        standardized = run.encoding().standardized if is_scaled else None
        is_usual = run.own_encoding and (standardized is None or standardized.is_usual)
        blob = None if is_usual and not run.params.has_own_features else run.encoding_blob
        return [
            cls.of_params(run.params, theirs.get(one.label_code, -1), run.selection, blob)
            for one in run.classifiers
        ]

    @property
    def fit_bias(self) -> bool:
        return self.terms["fit_bias"]

    @property
    def kernel(self) -> Kernel:
        return Kernel.from_json(self.terms["kernel"])

    @property
    def fingerprint(self) -> str:
        """Stored bounds are found by it, so it must never change for a question."""
        terms = msgspec.json.encode(self.terms, order="sorted")
        more = (self.encoding_blob or b"") + (self.selection.pack() or b"")
        return hashlib.sha256(terms + more).hexdigest()

    def rows(self, context: Context, dataset: Dataset) -> Rows:
        if self.encoding_blob is None:
            params = Params(standardize=self.terms["standardize"])
            encoding = fit_encoding(context, dataset, self.selection, params)
        else:
            encoding = unpack_encoding(self.encoding_blob)
        rows = EncodedRows(context, dataset, self.selection, encoding)
        return rows.signed(self.terms["label_code"])
