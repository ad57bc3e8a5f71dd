"""Read, cancel and delete runs."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import selectinload

from novikoff.jobs.queue import Job
from novikoff.learning.state import Stop
from novikoff.operations import conclusions, explanations, naming, purging
from novikoff.operations.context import Context
from novikoff.operations.finding import Page, find, newest_first, paged
from novikoff.operations.traces import LISTED_WEIGHTS, alphas_view
from novikoff.operations.waiting import wait_until
from novikoff.storage import states
from novikoff.storage.ids import is_id
from novikoff.storage.models import PENDING, Classifier, Run, Status, now

View = dict[str, Any]


def get_run(context: Context, run_id: str, wait: float = 0) -> View:
    def is_settled() -> bool:
        with context.database.read() as session:
            return not session.scalar(sa.select(Run.job_id).filter_by(id=run_id))

    if is_id(run_id):
        wait_until(is_settled, wait)
    with context.database.read() as session:
        with_weights = selectinload(Run.classifiers).undefer(Classifier.predictor)
        run = find(session, Run, run_id, options=[with_weights])
    view = _view(run)
    for classifier, shown in zip(run.classifiers, view["classifiers"], strict=True):
        predictor = classifier.predictor and states.unpack_predictor(classifier.predictor)
        weights = predictor.weights if predictor else None
        listed = weights is not None and len(weights) <= LISTED_WEIGHTS
        shown["weights"] = weights.tolist() if weights is not None and listed else None
        shown["alphas"] = alphas_view(predictor.alphas) if predictor else None
    return view


def list_runs(context: Context, cursor: str | None, limit: int, **equal: Any) -> Page[View]:
    if "dataset_id" in equal and not is_id(equal["dataset_id"]):
        return Page([], None)
    with context.database.read() as session:
        found = newest_first(session, Run, cursor, limit, **equal)
        return paged(((run.id, _view(run)) for run in found), limit, context.limits.page_bytes)


def cancel_run(context: Context, run_id: str) -> None:
    """Stop at the last checkpoint. A run that has ended stays as it is."""
    with context.database.write() as session:
        run = find(session, Run, run_id, with_for_update=True)
        if run.status not in PENDING:
            return
        run.status, run.finished_at = Status.CANCELLED, now()
        if any(classifier.stop_reason == Stop.DIVERGED for classifier in run.classifiers):
            run.status, run.error = Status.FAILED, explanations.OVERFLOW
        for classifier in run.classifiers:
            classifier.stop_reason = classifier.stop_reason or Stop.CANCELLED
        run.converged = conclusions.has_converged(run)
        run.job_id = job_id = context.queue.enqueue(session, Job.CONCLUDE, run.id)
    conclusions.conclude_if_small(context, run_id, job_id)


def delete_run(context: Context, run_id: str) -> None:
    with context.database.write() as session:
        run = find(session, Run, run_id, with_for_update=True)
        naming.check_unnamed(session, run_id)
        run.hidden_since, run.job_id = now(), None
    purging.purge_run(context, run_id)


def _view(run: Run) -> View:
    started, finished = run.started_at, run.finished_at
    return {
        "id": run.id,
        "name": run.name,
        "dataset_id": run.dataset_id,
        "params": run.params,
        "labels": run.labels,
        "status": run.status,
        "error": run.error,
        "progress": {
            "epoch": max(classifier.epochs for classifier in run.classifiers),
            "max_epochs": run.params["max_epochs"],
            "updates": sum(classifier.updates for classifier in run.classifiers),
        },
        "timings": {
            "train_seconds": run.train_seconds,
            "queue_seconds": started and (started - run.created_at).total_seconds(),
            "total_seconds": finished and (finished - run.created_at).total_seconds(),
        },
        "converged": run.converged,
        "separable": run.separable,
        "training_accuracy": run.training_accuracy,
        "explanation": run.explanation,
        "classifiers": [
            {
                "positive_label": run.labels[classifier.label_code],
                "bias": classifier.bias,
                "updates": classifier.updates,
                "epochs": classifier.epochs,
                "training_errors": classifier.training_errors,
                "stop_reason": classifier.stop_reason,
                "separable": classifier.separable,
                "oscillation": classifier.oscillation,
            }
            for classifier in run.classifiers
        ],
        "created_at": run.created_at,
        "started_at": started,
        "finished_at": finished,
    }
