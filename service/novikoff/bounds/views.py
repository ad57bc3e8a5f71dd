"""A bound as it is shown, with the dataset's own row numbers."""

from dataclasses import dataclass, replace
from typing import Self

from novikoff.bounds.explanations import NOT_COVERED, explain_bound, explain_reference
from novikoff.bounds.questions import Question
from novikoff.bounds.separators import KnownSeparator, measure_reference
from novikoff.bounds.tables import Bound
from novikoff.context import Context
from novikoff.datasets import Dataset, Selection
from novikoff.jobs.tables import Status
from novikoff.learning.margin.findings import Certificate
from novikoff.learning.params import Kernel
from novikoff.runs import LISTED_WEIGHTS


@dataclass
class BoundView:
    id: str | None
    dataset_id: str
    status: str
    error: str | None = None
    certificate: Certificate | None = None
    explanation: str | None = None
    updates: int | None = None
    applies: bool | None = None
    holds: bool | None = None

    @classmethod
    def of(cls, bound: Bound) -> Self:
        view = cls(bound.id, bound.dataset_id, bound.status, bound.error)
        if found := bound.certificate():
            view.certificate = _shown(found, Selection.unpack(bound.selection_blob))
            has_kernel = not Kernel.from_json(bound.terms["kernel"]).is_linear
            view.explanation = explain_bound(view.certificate, has_kernel)
        return view

    @classmethod
    def of_reference(
        cls, context: Context, dataset: Dataset, question: Question, reference: KnownSeparator
    ) -> Self:
        found = _shown(measure_reference(context, dataset, question, reference), question.selection)
        return cls(None, dataset.id, Status.SUCCEEDED, None, found, explain_reference(found))

    def compare(self, updates: int, is_covered: bool) -> None:
        """Set a run's updates beside the bound."""
        self.updates, found = updates, self.certificate
        if found is None:
            return
        self.applies = is_covered and bool(found.separable)
        if self.applies and found.bound is not None:
            self.holds = updates <= found.bound
        if found.separable and not is_covered:
            self.explanation = f"{self.explanation} {NOT_COVERED}"


def _shown(certificate: Certificate, selection: Selection) -> Certificate:
    separator = certificate.separator
    if separator and len(separator.weights or ()) > LISTED_WEIGHTS:
        certificate = replace(certificate, separator=replace(separator, weights=None))
    return certificate.renumbered(selection.numbers)
