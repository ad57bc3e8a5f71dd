"""Routes for the convergence theorem's bound."""

from collections.abc import Callable
from typing import Any

from novikoff.api.current import context
from novikoff.api.routing import PENDING_HEADERS, Routes, View, answer_for_work, wait_seconds
from novikoff.api.schemas import bounds as schemas
from novikoff.api.schemas.traces import ClassifierQuery
from novikoff.operations import bounds

routes = Routes("bounds", "R²/γ² with a separator, or the rows that prove there is none.")

_EXAMPLES = {
    "best": {"summary": "The best margin", "value": {}},
    "reference": {
        "summary": "A known separator",
        "value": {"reference": {"weights": [1, 1], "bias": -3}},
    },
}


def _answers_with_a_bound(view: View) -> View:
    pending: Callable[[View], View] = routes.alt_response(
        202, schema=schemas.Bound, description="The bound is pending", headers=PENDING_HEADERS
    )
    return routes.response(200, schemas.Bound, description="The work has ended")(pending(view))


@routes.operation("POST", "/v1/datasets/<dataset_id>/bound", problems=(400, 404), waits=True)
@routes.arguments(schemas.DatasetBoundRequest, required=False, examples=_EXAMPLES)
@_answers_with_a_bound
def bound_dataset(body: dict[str, Any], dataset_id: str) -> Any:
    """Get a dataset's bound, without training"""
    return _answer(bounds.dataset_bound(context(), dataset_id, wait=wait_seconds(), **body))


@routes.operation("GET", "/v1/runs/<run_id>/bound", problems=(404,), waits=True)
@routes.arguments(ClassifierQuery, location="query")
@_answers_with_a_bound
def get_run_bound(query: dict[str, Any], run_id: str) -> Any:
    """Get a run's bound, and whether its updates keep to it"""
    return _answer(
        bounds.run_bound(context(), run_id, query.get("classifier"), None, wait_seconds())
    )


@routes.operation("POST", "/v1/runs/<run_id>/bound", problems=(400, 404), waits=True)
@routes.arguments(ClassifierQuery, location="query")
@routes.arguments(schemas.RunBoundRequest, required=False, examples=_EXAMPLES)
@_answers_with_a_bound
def bound_run(query: dict[str, Any], body: dict[str, Any], run_id: str) -> Any:
    """Get a run's bound for a known separator"""
    classifier, reference = query.get("classifier"), body["reference"]
    return _answer(bounds.run_bound(context(), run_id, classifier, reference, wait_seconds()))


@routes.operation("GET", "/v1/bounds/<bound_id>", problems=(404,), waits=True)
@routes.response(200, schemas.Bound)
def get_bound(bound_id: str) -> bounds.View:
    """Get a stored bound"""
    return bounds.get_bound(context(), bound_id, wait_seconds())


def _answer(view: bounds.View) -> Any:
    return view if view["id"] is None else answer_for_work(view, f"/v1/bounds/{view['id']}")
