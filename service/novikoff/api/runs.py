"""Routes for training, and for runs."""

from typing import Any

from flask import Response, request

from novikoff.api import retries
from novikoff.api.bodies import json_body
from novikoff.api.current import context, service
from novikoff.api.datasets import table_of
from novikoff.api.routing import (
    LOCATION,
    PENDING_HEADERS,
    Routes,
    answer_for_work,
    page_limit,
    wait_seconds,
)
from novikoff.api.schemas import runs as schemas
from novikoff.api.schemas.datasets import EXAMPLE
from novikoff.api.schemas.training import TrainRequest
from novikoff.errors import InvalidError
from novikoff.ingest.bodies.json_values import decode_object
from novikoff.operations import runs
from novikoff.operations.idempotency import Ticket
from novikoff.operations.starting import InlineDataset, start_run

routes = Routes("runs", "A run trains a perceptron on a dataset, as a persistent job.")

_XOR = {"features": [[0, 0], [0, 1], [1, 0], [1, 1]], "labels": [False, True, True, False]}
_EXAMPLES = {
    "separable": {"summary": "Converges after 7 updates", "value": {"dataset": EXAMPLE}},
    "xor": {"summary": "Is not separable", "value": {"dataset": _XOR, "max_epochs": 100}},
    "kernel": {
        "summary": "Separates XOR in the dual form",
        "value": {"dataset": _XOR, "algorithm": "dual", "kernel": {"type": "polynomial"}},
    },
}


@routes.operation("POST", "/v1/train", problems=(400, 404, 409, 413), waits=True, creates=True)
@routes.arguments(TrainRequest, examples=_EXAMPLES)
@routes.response(200, schemas.Run, description="The run has ended", headers=LOCATION)
@routes.alt_response(
    202, schema=schemas.Run, description="The run is pending", headers=PENDING_HEADERS
)
def train(params: dict[str, Any]) -> tuple[Any, int, dict[str, str]]:
    """Start a run"""
    dataset_id, given, name = (params.pop(key) for key in ("dataset_id", "dataset", "name"))

    def start(ticket: Ticket | None) -> str:
        # New rows for a trained run may well all have the same label.
        table = given and table_of(given, one_label_will_do=bool(params.get("continue_from")))
        inline = given and InlineDataset(table, given["name"], given["sha256"])
        return start_run(context(), inline or dataset_id, name, params, ticket)

    run_id = retries.once(start, json_body())
    return answer_for_work(runs.get_run(context(), run_id, wait_seconds()), f"/v1/runs/{run_id}")


@routes.operation("GET", "/v1/runs")
@routes.arguments(schemas.RunsQuery, location="query")
@routes.response(200, schemas.RunPage)
def list_runs(query: dict[str, Any]) -> dict[str, Any]:
    """List runs, newest first, without their weights"""
    cursor, limit = query.pop("cursor", None), page_limit(query)
    page = runs.list_runs(context(), cursor, limit, **query)
    return {"runs": page.items, "next": page.next}


@routes.operation("GET", "/v1/runs/<run_id>", problems=(404,), waits=True)
@routes.response(200, schemas.Run)
def get_run(run_id: str) -> runs.View:
    """Get a run"""
    return runs.get_run(context(), run_id, wait_seconds())


@routes.operation("POST", "/v1/runs/<run_id>/cancel", problems=(404,), waits=True)
@routes.response(200, schemas.Run)
def cancel_run(run_id: str) -> runs.View:
    """Cancel a run

    It keeps its weights and trace as of the last checkpoint, and still gets its verdict.
    A run that has ended stays as it is.
    """
    if request.content_length and decode_object(json_body()):
        raise InvalidError("This route takes no fields. Send no body.")
    runs.cancel_run(context(), run_id)
    return runs.get_run(context(), run_id, wait_seconds())


@routes.operation("DELETE", "/v1/runs/<run_id>", problems=(404, 409))
@routes.response(204)
def delete_run(run_id: str) -> Response:
    """Delete a run and its trace

    A pending run is stopped. Refused while a model name points at it.
    """
    runs.delete_run(context(), run_id)
    service().models.forget(run_id)
    service().named.note_change()
    return Response(status=204)
