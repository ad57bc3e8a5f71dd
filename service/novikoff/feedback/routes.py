"""Routes for feedback."""

from contextlib import suppress
from datetime import datetime
from typing import Annotated, TypedDict

import msgspec
from flask import Response

from novikoff import serving
from novikoff.db.tables import find, new_id
from novikoff.errors import NotFoundError
from novikoff.feedback import publishing, queueing
from novikoff.feedback.batches import pack_batch, read_batch
from novikoff.feedback.next_version import known_datasets
from novikoff.feedback.tables import Feedback, FeedbackOutcome, batches_of
from novikoff.jobs.tables import Status
from novikoff.predicting.model import Model
from novikoff.serving import Models, ModelVersionView, NamedModels, PointRequest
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
# A switch is here because it may publish a batch.
switching = Routes("models", "", name="switching")


class FeedbackRequest(Body):
    features = Undecoded({"type": "array", "items": ROW}, "Rows, as for predict.", required=True)
    labels = Undecoded(
        {"type": "array", "items": LABEL},
        "The right one for each, even where the model answers null for the rest. One that the "
        "model does not know is refused.",
        required=True,
    )


class FeedbackQuery(PageQuery):
    status = Text(choices=Status)
    outcome = Text(choices=FeedbackOutcome)


class FeedbackView(TypedDict):
    id: str
    model: str
    status: Status
    error: str | None
    outcome: Annotated[FeedbackOutcome | None, "`held` if the model's guard refused what it gave."]
    version: Annotated[int | None, "The one that it was published in."]
    run_id: Annotated[str | None, "The run that learned it, even if that was held."]
    n_rows: int
    errors_before: Annotated[int | None, "How many of them the model had wrong before."]
    warnings: Annotated[list[str], "Such as of new categories, which the model learns."]
    explanation: Annotated[str | None, "What became of it, and if it was held, why."]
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

    They are stored before the answer, and learned in order, exactly once. The model's guard holds
    them back if they would make it worse. Batches that wait together share a version, and if they
    are held, each is tried by itself. A batch that fails keeps its rows, for a retry.

    The new run trains from the start, on the current version's rows and these, with its parameters
    and tags. New rows get the mean weight. A perceptron that predicted with its last weights now
    shuffles and keeps its best epoch, and a soft margin takes the solver `newton` if it can. Folds
    replace a held-out fraction, except with `patience`, where that share is not learned.
    """

    def store(ticket: Ticket | None) -> str:
        model = _current_model(name)
        table = read_batch(features, labels, model, context().limits)
        batch = Feedback(id=new_id(), model=name, key=current.request().caller.name)
        batch.n_rows, batch.warnings = len(table.label_codes), table.warnings
        batch.rows_blob = pack_batch(table)
        with context().database.write() as session:
            serving.lock_names(context(), session)
            idempotency.remember(context(), session, ticket, batch.id)
            serving.entry_of(session, name)  # It may have been deleted meanwhile.
            queueing.enqueue(context(), session, batch)
        return batch.id

    return waiting.work_answer(get_feedback(create_once(store, json_body())), "feedback")


@routes.operation("GET", "/v1/models/<name>/feedback", problems=(404,))
@routes.query(FeedbackQuery)
@routes.response(200, page_of("FeedbackPage", "feedback", FeedbackView))
def list_feedback(name: str, limit: int, cursor: str | None = None, **equal: str) -> Response:
    """List a model's feedback, newest first"""
    serving.get_version(context(), name)
    query = batches_of(name).filter_by(**equal)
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


@routes.operation("POST", "/v1/feedback/<feedback_id>/publish", (404, 409), waits=True)
@routes.work_response(FeedbackView, "feedback")
def publish_feedback(feedback_id: str) -> Response:
    """Publish a held batch, whatever the guard says

    If the model has changed since, the batch is learned again on top of the current version, so
    nothing that was learned meanwhile is lost. A published batch stays as it is.
    """
    publishing.publish_batch(feedback_id)
    return waiting.work_answer(get_feedback(feedback_id), "feedback")


@routes.operation("POST", "/v1/feedback/<feedback_id>/retry", (404, 409), waits=True)
@routes.work_response(FeedbackView, "feedback")
def retry_feedback(feedback_id: str) -> Response:
    """Queue a held, failed or cancelled batch again

    It is learned on top of the current version, and judged by the guard as that is now. A pending
    or published batch stays as it is.
    """
    with context().database.write() as session:
        serving.lock_names(context(), session)
        batch = find(session, Feedback, feedback_id, with_for_update=True)
        queueing.enqueue_again(context(), session, batch, is_forced=False)
    return waiting.work_answer(get_feedback(feedback_id), "feedback")


@routes.operation("POST", "/v1/feedback/<feedback_id>/cancel", problems=(404,))
def cancel_feedback(feedback_id: str) -> FeedbackView:
    """Keep a pending batch from being learned

    One that has ended stays as it is.
    """
    return shown(FeedbackView, queueing.stop(context(), feedback_id, deletes=False))


@routes.operation("DELETE", "/v1/feedback/<feedback_id>", problems=(404,))
@routes.response(204)
def delete_feedback(feedback_id: str) -> Response:
    """Delete a batch

    A pending one is not learned. What a model has learned from it stays.
    """
    queueing.stop(context(), feedback_id, deletes=True)
    return Response(status=204)


@switching.operation("PUT", "/v1/models/<name>", problems=(400, 404, 409, 429))
@switching.body(PointRequest)
def put_model(name: str, run_id: str, if_version: int | None, force: bool) -> ModelVersionView:
    """Point a name at a run, as a new version

    A name is 1 to 128 ASCII letters, digits, dots, hyphens and underscores, and starts with a
    letter or a digit. If it points at that run already, nothing changes. Unless `force` is true, a
    run is refused if it has other columns or labels, or has them in another order, if it is worse
    on the guard's dataset, or if the guard has held it back.

    A held run publishes its batch of feedback. If the model has learned other feedback since, the
    request waits while the batch is learned on top of that, and the version has that newer run.
    """
    serving.check_name(name)
    version = publishing.switch_model(name, run_id, if_version, force)
    context().instance(NamedModels).note_change()
    return version


def _current_model(name: str) -> Model:
    """Give the current version, if the rows that it has learned from are known."""
    while True:
        with context().database.read() as session:
            run_id = serving.entry_of(session, name).run_id or ""
            known_datasets(session, run_id)
        with suppress(NotFoundError):  # The name has moved on since, and that run was deleted.
            return context().instance(Models).get(run_id)


ROUTES = [switching, routes]
