"""The question that a bound answers: all that fixes the z rows of a dataset."""

import hashlib
from dataclasses import dataclass, field
from typing import Any, Self

import msgspec

from novikoff.learning.arrays import Rows
from novikoff.learning.recipe import Kernel
from novikoff.operations.context import Context
from novikoff.operations.examples import Examples, fit_encoding
from novikoff.operations.labels import counterparts, labels_of
from novikoff.operations.params import kernel_of
from novikoff.storage import states
from novikoff.storage.models import Classifier, Dataset, Run


@dataclass(frozen=True)
class Question:
    """Runs that agree on it share one bound."""

    label_code: int
    """The positive label's place among the dataset's, or -1 if no row has it."""
    fit_bias: bool
    standardize: bool
    kernel: dict[str, Any] = field(default_factory=lambda: {"type": "linear"})
    encoding: bytes | None = None
    """Only if it was fitted on another dataset."""

    @classmethod
    def of_run(cls, run: Run, classifier: Classifier, dataset: Dataset) -> Self:
        codes = counterparts(run.labels, labels_of(dataset))
        params = run.params
        return cls(
            codes.index(classifier.label_code) if classifier.label_code in codes else -1,
            params["fit_bias"],
            params["standardize"],
            params["kernel"],
            None if run.own_encoding else run.encoding,
        )

    @property
    def terms(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "encoding"}

    @property
    def fingerprint(self) -> str:
        terms = msgspec.json.encode(self.terms, order="sorted")
        return hashlib.sha256(terms + (self.encoding or b"")).hexdigest()

    @property
    def feature_space(self) -> Kernel:
        return kernel_of(self.kernel)

    def rows(self, context: Context, dataset: Dataset) -> Rows:
        if self.encoding is None:
            encoding = fit_encoding(context, dataset, self.standardize)
        else:
            encoding = states.unpack_encoding(self.encoding)
        return Examples(context, dataset, encoding).rows(self.label_code)
