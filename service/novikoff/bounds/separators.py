"""Bounds from a separator that is known already: a caller's, or a run's own weights."""

import contextlib
from typing import TypedDict

import numpy as np

from novikoff.bounds.questions import Question
from novikoff.bounds.storing import request_bound, store_certificates
from novikoff.bounds.tables import Bound
from novikoff.context import Context
from novikoff.datasets import Dataset
from novikoff.errors import InvalidError
from novikoff.jobs.tables import PENDING
from novikoff.learning.arrays import Rows
from novikoff.learning.margin import feature_space
from novikoff.learning.margin.certificate import DoesNotSeparateError, measure
from novikoff.learning.margin.findings import Certificate
from novikoff.learning.predictor import Predictor
from novikoff.runs import Classifier, Run, reload_classifier
from novikoff.web.waiting import wait_for


class KnownSeparator(TypedDict):
    weights: list[float]
    bias: float


def measure_reference(
    context: Context, dataset: Dataset, question: Question, reference: KnownSeparator
) -> Certificate:
    rows = question.rows(context, dataset)
    weights, bias, width = reference["weights"], reference["bias"], rows.features.shape[1]
    if not question.kernel.is_linear:
        raise InvalidError("reference: weights cannot describe a separator in a kernel's space.")
    if len(weights) != width:
        raise InvalidError(
            f"reference.weights: there must be one per feature, so {width}, not {len(weights)}."
        )
    if bias and not question.fit_bias:
        raise InvalidError("reference.bias: it must be 0, since fit_bias is false.")
    try:
        return measure(rows, question.fit_bias, np.array([*weights, bias], np.float64))
    except DoesNotSeparateError as error:
        (row,) = question.selection.numbers([error.row])
        raise InvalidError(
            f"reference: it does not separate the data, as y·score ≤ 0 on row {row}. "
            "Leave it out to get the best separator, if there is one.",
            row=row,
        ) from None


def run_bound(
    context: Context, run: Run, classifier: Classifier, dataset: Dataset, unasked_wait: float = 0
) -> Bound:
    """Give a classifier's bound. Where the search decides nothing, its weights may separate."""
    question = Question.of_run(run, classifier, dataset)
    bound = awaited_bound(context, dataset.id, question, unasked_wait)
    found = bound.certificate()
    is_known = found is None or found.separator or bound.status in PENDING
    if is_known or not classifier.separable or classifier.training_errors:
        return bound
    predictor = reload_classifier(context, classifier, Classifier.predictor_blob).predictor()
    if own := measure_predictor(question.rows(context, dataset), question, predictor):
        store_certificates(context, dataset.id, [(question, own)])
    return context.database.load(Bound, bound.id)


def measure_predictor(rows: Rows, question: Question, predictor: Predictor) -> Certificate | None:
    """Give the certificate of a run's own weights, if they are proved to separate its rows."""
    if predictor.vector is not None:
        with contextlib.suppress(DoesNotSeparateError):
            return measure(rows, question.fit_bias, predictor.vector)
    elif support := predictor.support:
        alphas = np.abs(predictor.coefficients[:-1])
        return feature_space.measure(rows, question.fit_bias, question.kernel, support.rows, alphas)
    return None


def awaited_bound(
    context: Context, dataset_id: str, question: Question, unasked_wait: float = 0
) -> Bound:
    bound = request_bound(context, dataset_id, question)
    if bound.status not in PENDING:
        return bound
    wait_for(Bound, bound.id, unasked_wait)
    return context.database.load(Bound, bound.id)
