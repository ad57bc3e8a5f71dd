"""Routes that measure a run on a dataset."""

from collections.abc import Mapping

import sqlalchemy as sa
from flask import Response
from werkzeug.exceptions import ServiceUnavailable

from novikoff.db.tables import find
from novikoff.errors import ConflictError, InvalidError
from novikoff.evaluations import schemas
from novikoff.evaluations.job import out_of_time, request_evaluation
from novikoff.evaluations.tables import Evaluation
from novikoff.jobs.heartbeat import count_live_workers
from novikoff.jobs.model import cancel
from novikoff.jobs.tables import PENDING, Status
from novikoff.runs import Run
from novikoff.web import waiting
from novikoff.web.current import context
from novikoff.web.paging import newest_first
from novikoff.web.records import shown
from novikoff.web.routing import LOCATION, PREFER, Routes
from novikoff.web.schemas import PageQuery

routes = Routes("evaluations", "How well a run does on rows that it has not seen.")

_PREFER = PREFER | {"description": "`respond-async` answers 202 while pending, after any `wait=N`."}


@routes.operation("POST", "/v1/runs/<run_id>/evaluate", problems=(400, 404, 409, 429))
@routes.doc(parameters=[_PREFER])
@routes.body(schemas.EvaluateRequest)
@routes.response(200, schemas.EvaluationView, headers=LOCATION)
@routes.pending_response(schemas.EvaluationJob, "It is pending")
def evaluate(run_id: str, dataset_id: str, by: str | None, max_seconds: float) -> Response:
    """Evaluate a run on a dataset

    Its rows are encoded as in training. A row whose label the run never saw is mispredicted,
    unless the run takes one label against a rest of several. The request waits for the
    figures, unless it has `Prefer: respond-async`. Asking again gives the same evaluation.

    Columns are matched by name if both datasets have names, and labels also in another letter case.
    If time runs out, the answer is 422, and asking again goes on from the rows that are done. If no
    worker is alive, it is 503. An evaluation from an earlier release lacks the newer figures:
    delete it and ask again.
    """
    evaluation = evaluated(run_id, dataset_id, max_seconds, waiting.prefers_async(), by)
    return waiting.work_answer(_view(evaluation), "evaluations")


def evaluated(
    run_id: str, dataset_id: str, max_seconds: float, is_async: bool = False, by: str | None = None
) -> Evaluation:
    """Hold the request for the figures. Only if it `is_async` may they still be pending."""
    waiting.hold()
    evaluation_id = request_evaluation(context(), run_id, dataset_id, by, max_seconds)
    if is_async:
        waiting.wait_for(Evaluation, evaluation_id)
    else:
        waiting.wait_up_to(Evaluation, evaluation_id, max_seconds)
    evaluation = _load(evaluation_id)
    if evaluation.status == Status.CANCELLED:
        raise ConflictError("The evaluation was cancelled. Ask again to take it up.")
    if evaluation.error and evaluation.error_facts is None:  # The worker failed, not the request.
        raise ServiceUnavailable(evaluation.error)
    if evaluation.error:
        raise InvalidError(evaluation.error, **evaluation.error_facts or {})
    if evaluation.status == Status.QUEUED and not (is_async or count_live_workers(context())):
        raise ServiceUnavailable("No worker is alive to evaluate it. Start one, and ask again.")
    if evaluation.status in PENDING and not is_async:
        raise out_of_time(evaluation.evaluated_rows, evaluation.n_rows)
    return evaluation


@routes.operation("GET", "/v1/runs/<run_id>/evaluations", problems=(404,))
@routes.query(PageQuery)
@routes.response(200, schemas.EvaluationPage)
def list_evaluations(run_id: str, limit: int, cursor: str | None = None) -> Response:
    """List a run's evaluations, newest first"""
    query = sa.select(Evaluation).filter_by(run_id=context().database.load(Run, run_id).id)
    return newest_first(query, _view, cursor, limit).answer("evaluations")


@routes.operation("GET", "/v1/evaluations/<evaluation_id>", problems=(404,), waits=True)
@routes.response(200, schemas.EvaluationJob)
def get_evaluation(evaluation_id: str) -> Mapping[str, object]:
    """Get an evaluation"""
    waiting.wait_for(Evaluation, evaluation_id)
    return _view(_load(evaluation_id))


@routes.operation("POST", "/v1/evaluations/<evaluation_id>/cancel", problems=(404,))
@routes.response(200, schemas.EvaluationJob)
def cancel_evaluation(evaluation_id: str) -> Mapping[str, object]:
    """Cancel an evaluation

    One that has ended stays as it is.
    """
    cancel(context(), Evaluation, evaluation_id)
    return _view(_load(evaluation_id))


@routes.operation("DELETE", "/v1/evaluations/<evaluation_id>", problems=(404,))
@routes.response(204)
def delete_evaluation(evaluation_id: str) -> Response:
    """Delete an evaluation

    A pending one is stopped.
    """
    with context().database.write() as session:
        session.delete(find(session, Evaluation, evaluation_id, with_for_update=True))
    return Response(status=204)


def _view(evaluation: Evaluation) -> Mapping[str, object]:
    fields = {**vars(evaluation), **(evaluation.figures or {}), "by": evaluation.by_column or None}
    if classifiers := fields.get("classifiers"):  # Earlier releases stored no positive_label.
        fields["positive_label"] = (
            classifiers[0]["positive_label"] if len(classifiers) == 1 else None
        )
    return shown(schemas.EvaluationView, fields)


def _load(evaluation_id: str) -> Evaluation:
    with context().database.read() as session:
        evaluation = find(session, Evaluation, evaluation_id)
        find(session, Run, evaluation.run_id)
    return evaluation


ROUTES = [routes]
