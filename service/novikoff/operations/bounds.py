"""Bounds: asked for by callers, computed once by a worker, and stored."""

import contextlib
from dataclasses import replace
from typing import Any

import numpy as np
import sqlalchemy as sa
from sqlalchemy.orm import Session, undefer

from novikoff.errors import ConflictError, InvalidError
from novikoff.ingest.table import Label
from novikoff.jobs.queue import Job
from novikoff.learning.arrays import Rows
from novikoff.learning.margin.certificate import Certificate, DoesNotSeparateError, measure
from novikoff.learning.theorem import covers
from novikoff.operations import explanations, verdicts
from novikoff.operations.claims import ClaimLostError
from novikoff.operations.context import Context
from novikoff.operations.datasets import load_dataset
from novikoff.operations.finding import find
from novikoff.operations.labels import label_problem, pick_classifier, positive_codes
from novikoff.operations.params import check_standardizing, class_weights, recipe_of
from novikoff.operations.questions import Question
from novikoff.operations.traces import LISTED_WEIGHTS
from novikoff.operations.waiting import wait_until
from novikoff.storage import states
from novikoff.storage.ids import is_id, new_id
from novikoff.storage.models import PENDING, Bound, Classifier, Dataset, Run, Status

View = dict[str, Any]


class BoundPendingError(Exception):
    def __init__(self, view: View) -> None:
        self.view = view


def dataset_bound(
    context: Context,
    dataset_id: str,
    fit_bias: bool,
    standardize: bool,
    positive_label: Label | None,
    reference: dict[str, Any] | None,
    wait: float,
) -> View:
    dataset = load_dataset(context, dataset_id)
    codes = positive_codes(dataset, positive_label)
    if len(codes) > 1:
        cause = "positive_label: a bound is for one label against the rest, so name one."
        raise label_problem(dataset, cause)
    check_standardizing(dataset, standardize, context.limits)
    return _answer(context, dataset, Question(codes[0], fit_bias, standardize), reference, wait)


def run_bound(
    context: Context,
    run_id: str,
    wanted: str | None,
    reference: dict[str, Any] | None,
    wait: float,
) -> View:
    with context.database.read() as session:
        run = find(session, Run, run_id, options=[undefer(Run.encoding)])
        dataset = session.get_one(Dataset, run.dataset_id)
    classifier = pick_classifier(run, wanted)
    if reference is None:
        view = _answer_for_run(context, run, classifier, dataset, wait)
    else:
        view = _answer(context, dataset, Question.of_run(run, classifier, dataset), reference, 0)
    if wait:
        with context.database.read() as session:
            run = find(session, Run, run_id)
    view["updates"] = updates = pick_classifier(run, wanted).updates
    if view["status"] == Status.SUCCEEDED:
        covered = _is_covered(run, dataset)
        view["applies"] = covered and bool(view["separable"])
        if view["applies"] and view["bound"] is not None:
            view["holds"] = updates <= view["bound"]
        if view["separable"] and not covered:
            view["explanation"] += f" {explanations.NOT_COVERED}"
    return view


def theorem_certificate(
    context: Context, run: Run, classifier: Classifier, dataset: Dataset, wait: float
) -> Certificate | None:
    """Give what the theorem's figures rest on, if it covers the run. Raises BoundPendingError."""
    if not _is_covered(run, dataset):
        return None
    question = Question.of_run(run, classifier, dataset)
    certificate = stored(context, dataset.id, question)
    if certificate and certificate.separable is not None:
        return certificate
    view = _answer_for_run(context, run, classifier, dataset, wait)
    if view["status"] in PENDING:
        raise BoundPendingError(view)
    if view["error"]:
        raise ConflictError(f"include: the theorem needs the bound, which failed. {view['error']}")
    return stored(context, dataset.id, question)


def get_bound(context: Context, bound_id: str, wait: float) -> View:
    def has_ended() -> bool:
        with context.database.read() as session:
            return session.scalar(sa.select(Bound.status).filter_by(id=bound_id)) not in PENDING

    if is_id(bound_id):
        wait_until(has_ended, wait)
    with context.database.read() as session:
        return _view(find(session, Bound, bound_id))


def compute(context: Context, bound_id: str, job_id: str) -> None:
    """Run the job."""
    with context.database.write() as session:
        mine = sa.select(Bound).filter_by(id=bound_id, job_id=job_id).with_for_update()
        if (bound := session.scalar(mine)) is None:
            return
        bound.status = Status.RUNNING
        question = Question(**bound.question, encoding=bound.encoding)
    rows = question.rows(context, load_dataset(context, bound.dataset_id))

    def check() -> None:
        with context.database.read() as session:
            if session.scalar(sa.select(Bound.job_id).filter_by(id=bound_id)) != job_id:
                raise ClaimLostError

    certificate = verdicts.search(context.settings, rows, question, check)
    store(context, bound.dataset_id, question, certificate)


def stored(context: Context, dataset_id: str, question: Question) -> Certificate | None:
    with context.database.read() as session:
        return _standing(context, _look_up(session, dataset_id, question))


def store(
    context: Context, dataset_id: str, question: Question, certificate: Certificate
) -> Certificate:
    """Keep the first answer that decides a question, and return what is kept."""
    with context.database.write() as session:
        bound = _row(session, dataset_id, question)
        kept = _standing(context, bound)
        if kept is not None and (kept.separable is not None or certificate.separable is None):
            return kept
        bound.certificate = states.pack_certificate(certificate)
        bound.search_seconds = context.settings.verdict_seconds
        bound.status, bound.error, bound.job_id = Status.SUCCEEDED, None, None
    return certificate


def _standing(context: Context, bound: Bound | None) -> Certificate | None:
    """Give the stored answer, unless it ran out of time and more time is allowed by now."""
    if bound is None or bound.certificate is None:
        return None
    certificate = states.unpack_certificate(bound.certificate)
    timed_out = certificate.separable is None and not certificate.complete
    more_time = context.settings.verdict_seconds > (bound.search_seconds or 0)
    return None if timed_out and more_time else certificate


def _answer_for_run(
    context: Context, run: Run, classifier: Classifier, dataset: Dataset, wait: float
) -> View:
    """Where the search decides nothing, the run's own weights may still be a separator."""
    question = Question.of_run(run, classifier, dataset)
    view = _answer(context, dataset, question, None, wait)
    if view["status"] != Status.SUCCEEDED or view["separable"] or not classifier.separable:
        return view
    key = {"run_id": run.id, "classifier_index": classifier.classifier_index}
    with context.database.read() as session:
        find(session, Run, run.id)
        blob = session.scalar(sa.select(Classifier.predictor).filter_by(**key))
    vector = states.unpack_predictor(blob).vector
    if vector is not None:
        with contextlib.suppress(DoesNotSeparateError):
            own = measure(question.rows(context, dataset), question.fit_bias, vector)
            store(context, dataset.id, question, own)
    return _answer(context, dataset, question, None, 0)


def _answer(
    context: Context,
    dataset: Dataset,
    question: Question,
    reference: dict[str, Any] | None,
    wait: float,
) -> View:
    if reference is not None:
        certificate = _measure(question.rows(context, dataset), question, reference)
        view = _view(Bound(dataset_id=dataset.id, status=Status.SUCCEEDED), certificate)
        return view | {"explanation": explanations.of_reference(certificate)}
    with context.database.read() as session:
        bound = _look_up(session, dataset.id, question)
    if bound is None or not (bound.job_id or _standing(context, bound)):
        with context.database.write() as session:
            bound = _row(session, dataset.id, question)
            if not (bound.job_id or _standing(context, bound)):
                bound.job_id = context.queue.enqueue(session, Job.BOUND, bound.id)
                bound.status, bound.error, bound.certificate = Status.QUEUED, None, None
    return get_bound(context, bound.id, wait) if bound.status in PENDING else _view(bound)


def _is_covered(run: Run, dataset: Dataset) -> bool:
    weighted = class_weights(run.params, run.labels, dataset) is not None
    return covers(recipe_of(run.params), weighted=weighted, zero_start=run.zero_start)


def _measure(rows: Rows, question: Question, reference: dict[str, Any]) -> Certificate:
    weights, bias, width = reference["weights"], reference["bias"], rows.features.shape[1]
    if not question.feature_space.is_linear:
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
        raise InvalidError(
            f"reference: it does not separate the data, as y·score ≤ 0 on row {error.row}. "
            "Leave it out to get the best separator, if there is one.",
            row=error.row,
        ) from None


def _look_up(session: Session, dataset_id: str, question: Question) -> Bound | None:
    query = sa.select(Bound).filter_by(dataset_id=dataset_id, fingerprint=question.fingerprint)
    return session.scalar(query)


def _row(session: Session, dataset_id: str, question: Question) -> Bound:
    """Find or add the question's row. The dataset's lock makes writers take turns."""
    find(session, Dataset, dataset_id, with_for_update={"key_share": True})
    bound = _look_up(session, dataset_id, question)
    if bound is None:
        bound = Bound(
            id=new_id(),
            dataset_id=dataset_id,
            question=question.terms,
            fingerprint=question.fingerprint,
            encoding=question.encoding,
        )
        session.add(bound)
    return bound


_FIGURES = ("separable", "radius", "margin", "margin_upper", "bound")


def _view(bound: Bound, certificate: Certificate | None = None) -> View:
    if bound.certificate is not None:
        certificate = states.unpack_certificate(bound.certificate)
    kernel = bool(bound.question) and bound.question["kernel"]["type"] != "linear"
    separator = certificate and certificate.separator
    if separator and len(separator.weights or ()) > LISTED_WEIGHTS:
        separator = replace(separator, weights=None)
    return {
        "id": bound.id,
        "dataset_id": bound.dataset_id,
        "status": bound.status,
        "error": bound.error,
        **{name: getattr(certificate, name, None) for name in _FIGURES},
        "separator": separator,
        "support_rows": certificate.support_rows if certificate else [],
        "witness": certificate and certificate.witness,
        "explanation": certificate and explanations.of_bound(certificate, kernel),
        **dict.fromkeys(("updates", "applies", "holds")),
    }
