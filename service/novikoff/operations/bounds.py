"""Bounds: asked for by callers, computed once by a worker, and stored."""

import hashlib
from dataclasses import asdict
from typing import Any

import msgspec
import numpy as np
import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff.errors import InvalidError
from novikoff.formats.table import Label
from novikoff.jobs.queue import Job
from novikoff.learning.margin.certificate import Certificate, DoesNotSeparateError, measure
from novikoff.operations import explanations, verdicts
from novikoff.operations.context import Context
from novikoff.operations.datasets import load_dataset
from novikoff.operations.examples import Examples
from novikoff.operations.finding import find
from novikoff.operations.labels import label_problem, pick_classifier, positive_codes
from novikoff.operations.waiting import wait_until
from novikoff.storage import states
from novikoff.storage.ids import is_id, new_id
from novikoff.storage.models import PENDING, Bound, Classifier, Dataset, Run, Status

View = dict[str, Any]
Question = dict[str, Any]
"""All that fixes the z rows of a dataset. Runs that agree on it share one bound."""


def question_of(run: Run, classifier: Classifier) -> Question:
    return _question(classifier.label_code, run.params["fit_bias"])


def dataset_bound(
    context: Context,
    dataset_id: str,
    fit_bias: bool,
    positive_label: Label | None,
    reference: dict[str, Any] | None,
    wait: float,
) -> View:
    dataset = load_dataset(context, dataset_id)
    codes = positive_codes(dataset, positive_label)
    if len(codes) > 1:
        cause = "positive_label: a bound is for one label against the rest, so name one."
        raise label_problem(dataset, cause)
    return _answer(context, dataset, _question(codes[0], fit_bias), reference, wait)


def run_bound(
    context: Context,
    run_id: str,
    wanted: str | None,
    reference: dict[str, Any] | None,
    wait: float,
) -> View:
    with context.database.read() as session:
        run = find(session, Run, run_id)
        dataset = session.get_one(Dataset, run.dataset_id)
    view = _answer(
        context, dataset, question_of(run, pick_classifier(run, wanted)), reference, wait
    )
    if wait:
        with context.database.read() as session:
            run = find(session, Run, run_id)
    updates = pick_classifier(run, wanted).updates
    view["updates"] = updates
    if view["status"] == Status.SUCCEEDED:
        view["applies"] = bool(view["separable"])
        view["holds"] = updates <= view["bound"] if view["applies"] else None
    return view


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
    examples = _examples(context, load_dataset(context, bound.dataset_id), bound.question)
    rows = examples.rows(bound.question["label_code"])
    certificate = verdicts.search(context.settings, rows, bound.question["fit_bias"])
    store(context, bound.dataset_id, bound.question, certificate)


def stored(context: Context, dataset_id: str, question: Question) -> Certificate | None:
    with context.database.read() as session:
        bound = _look_up(session, dataset_id, question)
    return states.unpack_certificate(bound.certificate) if bound and bound.certificate else None


def store(
    context: Context, dataset_id: str, question: Question, certificate: Certificate
) -> Certificate:
    """Keep the first answer to a question, and return that."""
    with context.database.write() as session:
        bound = _row(session, dataset_id, question)
        if bound.certificate is not None:
            return states.unpack_certificate(bound.certificate)
        bound.certificate = states.pack_certificate(certificate)
        bound.status, bound.error, bound.job_id = Status.SUCCEEDED, None, None
    return certificate


def _question(label_code: int, fit_bias: bool) -> Question:
    return {"label_code": label_code, "fit_bias": fit_bias}


def _examples(context: Context, dataset: Dataset, question: Question) -> Examples:
    return Examples.fitted(context, dataset, standardize=False)


def _answer(
    context: Context,
    dataset: Dataset,
    question: Question,
    reference: dict[str, Any] | None,
    wait: float,
) -> View:
    if reference is not None:
        certificate = _measure(_examples(context, dataset, question), question, reference)
        view = _view(Bound(dataset_id=dataset.id, status=Status.SUCCEEDED), certificate)
        return view | {"explanation": explanations.of_reference(certificate)}
    with context.database.read() as session:
        bound = _look_up(session, dataset.id, question)
    if bound is None or bound.status == Status.FAILED:
        with context.database.write() as session:
            bound = _row(session, dataset.id, question)
            if bound.certificate is None and bound.job_id is None:
                bound.job_id = context.queue.enqueue(session, Job.BOUND, bound.id)
                bound.status, bound.error = Status.QUEUED, None
    return get_bound(context, bound.id, wait) if bound.status in PENDING else _view(bound)


def _measure(examples: Examples, question: Question, reference: dict[str, Any]) -> Certificate:
    weights, bias, width = reference["weights"], reference["bias"], examples.encoding.width
    if len(weights) != width:
        raise InvalidError(
            f"reference.weights: there must be one per feature, so {width}, not {len(weights)}."
        )
    if bias and not question["fit_bias"]:
        raise InvalidError("reference.bias: it must be 0, since fit_bias is false.")
    rows = examples.rows(question["label_code"])
    try:
        return measure(rows, question["fit_bias"], np.array([*weights, bias], np.float64))
    except DoesNotSeparateError as error:
        raise InvalidError(
            f"reference: it does not separate the data, as y·score ≤ 0 on row {error.row}. "
            "Leave it out to get the best separator, if there is one.",
            row=error.row,
        ) from None


def _fingerprint(question: Question) -> str:
    return hashlib.sha256(msgspec.json.encode(question, order="sorted")).hexdigest()


def _look_up(session: Session, dataset_id: str, question: Question) -> Bound | None:
    query = sa.select(Bound).filter_by(dataset_id=dataset_id, fingerprint=_fingerprint(question))
    return session.scalar(query)


def _row(session: Session, dataset_id: str, question: Question) -> Bound:
    """Find or add the question's row. The dataset's lock makes writers take turns."""
    find(session, Dataset, dataset_id, with_for_update={"key_share": True})
    bound = _look_up(session, dataset_id, question)
    if bound is None:
        fingerprint = _fingerprint(question)
        bound = Bound(
            id=new_id(), dataset_id=dataset_id, question=question, fingerprint=fingerprint
        )
        session.add(bound)
    return bound


_FIGURES = ("separable", "radius", "margin", "margin_upper", "bound")
_EVIDENCE = ("separator", "support_rows", "witness")


def _view(bound: Bound, certificate: Certificate | None = None) -> View:
    if bound.certificate is not None:
        certificate = states.unpack_certificate(bound.certificate)
    found = asdict(certificate) if certificate else {"support_rows": []}
    return {
        "id": bound.id,
        "dataset_id": bound.dataset_id,
        "status": bound.status,
        "error": bound.error,
        **{name: found.get(name) for name in (*_FIGURES, *_EVIDENCE)},
        "explanation": certificate and explanations.of_bound(certificate),
        **dict.fromkeys(("updates", "applies", "holds")),
    }
