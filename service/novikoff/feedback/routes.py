"""Routes for feedback."""

from contextlib import suppress
from datetime import datetime
from typing import Annotated, TypedDict

import msgspec
import sqlalchemy as sa
from flask import Response

from novikoff import serving
from novikoff.db.tables import find, new_id
from novikoff.db.workspaces import current_workspace
from novikoff.errors import NotFoundError
from novikoff.feedback.batches import pack_batch, read_batch
from novikoff.feedback.job import start_first
from novikoff.feedback.tables import Feedback, Outcome
from novikoff.feedback.teaching import lineage
from novikoff.jobs.model import check_queue_has_room
from novikoff.jobs.tables import PENDING, Status
from novikoff.serving import Models, NamedModels
from novikoff.training import cancel_run
from novikoff.web import current, idempotency, waiting
from novikoff.web.bodies import json_body
from novikoff.web.current import context
from novikoff.web.fields import LABEL, ROW, Text, Undecoded
from novikoff.web.idempotency import Ticket, create_once
from novikoff.web.paging import newest_first
from novikoff.web.records import page_of, shown
from novikoff.web.routing import Routes
from novikoff.web.schemas import Body, PageQuery

routes = Routes("feedback", "Labelled rows from which a named model learns its next version.")


class FeedbackRequest(Body):
    features = Undecoded({"type": "array", "items": ROW}, "Rows, as for predict.", required=True)
    labels = Undecoded({"type": "array", "items": LABEL}, "The right one for each.", required=True)


class FeedbackQuery(PageQuery):
    status = Text(choices=Status)
    outcome = Text(choices=Outcome)


class FeedbackView(TypedDict):
    id: str
    model: str
    status: Status
    error: str | None
    outcome: Annotated[Outcome | None, "`held` if the model's guard refused what it gave."]
    version: Annotated[int | None, "The one that it was published in."]
    run_id: Annotated[str | None, "The run that learned it, even if that was held."]
    n_rows: int
    errors_before: Annotated[int | None, "How many of them the model had wrong before."]
    warnings: list[str]
    explanation: str | None
    key: Annotated[str | None, "The name of the key that sent it."]
    created_at: datetime
    finished_at: datetime | None


@routes.operation(
    "POST", "/v1/models/<name>/feedback", (400, 404, 409, 413), waits=True, creates=True
)
@routes.body(FeedbackRequest)
@routes.work_response(FeedbackView, "feedback")
def create_feedback(name: str, features: msgspec.Raw, labels: msgspec.Raw) -> Response:
    """Send a model rows with their right labels

    They are stored before the answer, and learned in order, exactly once.
    """

    def store(ticket: Ticket | None) -> str:
        run_id = serving.get_version(context(), name)["run_id"]
        lineage(context(), run_id)  # It refuses a model whose rows are not known.
        table = read_batch(
            features, labels, context().instance(Models).get(run_id), context().limits
        )
        batch = Feedback(id=new_id(), model=name, key=current.request().caller.name)
        batch.n_rows, batch.warnings, batch.rows_blob = (
            len(table.label_codes),
            table.warnings,
            pack_batch(table),
        )
        last = sa.select(sa.func.max(Feedback.number)).filter_by(
            workspace=current_workspace(), model=name
        )
        with context().database.write() as session:
            serving.lock_names(context(), session)
            idempotency.remember(context(), session, ticket, batch.id)
            check_queue_has_room(context(), session, Feedback)
            batch.number = (session.scalar(last) or 0) + 1
            session.add(batch)
            start_first(context(), session, name)
        return batch.id

    return waiting.work_answer(get_feedback(create_once(store, json_body())), "feedback")


@routes.operation("GET", "/v1/models/<name>/feedback", problems=(404,))
@routes.query(FeedbackQuery)
@routes.response(200, page_of("FeedbackPage", "feedback", FeedbackView))
def list_feedback(name: str, limit: int, cursor: str | None = None, **equal: str) -> Response:
    """List a model's feedback, newest first"""
    serving.get_version(context(), name)
    query = sa.select(Feedback).filter_by(model=name, **equal)
    return newest_first(query, lambda one: shown(FeedbackView, one), cursor, limit).answer(
        "feedback"
    )


@routes.operation("GET", "/v1/feedback/<feedback_id>", problems=(404,), waits=True)
def get_feedback(feedback_id: str) -> FeedbackView:
    """Get a batch of feedback"""
    waiting.wait_for(Feedback, feedback_id)
    batch = context().database.load(Feedback, feedback_id)
    if batch.version:  # Whoever has seen it published must be answered by that version.
        context().instance(NamedModels).note_change()
    return shown(FeedbackView, batch)


@routes.operation("POST", "/v1/feedback/<feedback_id>/cancel", problems=(404,))
def cancel_feedback(feedback_id: str) -> FeedbackView:
    """Keep a pending batch from being learned

    One that has ended stays as it is.
    """
    return shown(FeedbackView, _stop(feedback_id, deletes=False))


@routes.operation("DELETE", "/v1/feedback/<feedback_id>", problems=(404,))
@routes.response(204)
def delete_feedback(feedback_id: str) -> Response:
    """Delete a batch

    A pending one is not learned. What a model has learned from it stays.
    """
    _stop(feedback_id, deletes=True)
    return Response(status=204)


def _stop(feedback_id: str, deletes: bool) -> Feedback:
    with context().database.write() as session:
        serving.lock_names(context(), session)
        batch = find(session, Feedback, feedback_id, with_for_update=True)
        run_id = batch.run_id if batch.status in PENDING else None
        if deletes:
            session.delete(batch)
        elif batch.status in PENDING:
            batch.end(Status.CANCELLED)
            batch.run_id = None
        start_first(context(), session, batch.model)
    if run_id:
        with suppress(NotFoundError):
            cancel_run(context(), run_id)
    return batch


ROUTES = [routes]
