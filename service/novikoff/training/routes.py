"""Routes that start and cancel runs."""

from flask import Response, request

from novikoff.datasets import EXAMPLE, JsonDataset, read_json
from novikoff.errors import InvalidError
from novikoff.ingest.bodies.json_values import decode_object
from novikoff.runs import RunView, get_run
from novikoff.training import cancelling
from novikoff.training.schemas import TrainRequest
from novikoff.training.starting import start_run
from novikoff.web.bodies import json_body
from novikoff.web.current import context
from novikoff.web.idempotency import Ticket, create_once
from novikoff.web.routing import Routes
from novikoff.web.waiting import work_answer

routes = Routes("runs", "", name="training")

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
@routes.body(TrainRequest, examples=_EXAMPLES)
@routes.work_response(RunView, "run")
def train(
    dataset_id: str | None,
    dataset: JsonDataset | None,
    name: str | None,
    tags: dict[str, str],
    **given: object,
) -> Response:
    """Start a run"""

    def start(ticket: Ticket | None) -> str:
        # New rows for a trained run may well all have the same label.
        new = dataset and read_json(dataset, one_label=bool(given.get("continue_from")))
        return start_run(context(), new or dataset_id, name, given, ticket, tags=tags)

    return work_answer(get_run(create_once(start, json_body())), "runs")


@routes.operation("POST", "/v1/runs/<run_id>/cancel", problems=(404,), waits=True)
def cancel_run(run_id: str) -> RunView:
    """Cancel a run

    It keeps its weights and trace as of the last checkpoint, and still gets its verdict.
    A run that has ended stays as it is.
    """
    if request.content_length and decode_object(json_body()):
        raise InvalidError("This route takes no fields. Send no body.")
    cancelling.cancel_run(context(), run_id)
    return get_run(run_id)


ROUTES = [routes]
