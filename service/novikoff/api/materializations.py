"""Routes that put steps where SQL can read them."""

from typing import Any

from novikoff.api import retries
from novikoff.api.current import context
from novikoff.api.routing import LOCATION, PENDING_HEADERS, Routes, answer_for_work, wait_seconds
from novikoff.api.schemas import materializations as schemas
from novikoff.api.schemas.traces import ClassifierQuery
from novikoff.operations import materializing
from novikoff.operations.labels import label_text

routes = Routes("materializations", "Steps of any run as plain rows of the table `trace_steps`.")

_EXAMPLES = {"every other step": {"value": {"from_step": 0, "to_step": 100, "every": 2}}}


@routes.operation(
    "POST", "/v1/runs/<run_id>/trace/materialize", (400, 404, 409), waits=True, creates=True
)
@routes.arguments(ClassifierQuery, location="query")
@routes.arguments(schemas.MaterializeRequest, required=False, examples=_EXAMPLES)
@routes.response(200, schemas.Materialization, description="The work has ended", headers=LOCATION)
@routes.alt_response(
    202, schema=schemas.Materialization, description="It is pending", headers=PENDING_HEADERS
)
def materialize_trace(query: dict[str, Any], body: dict[str, Any], run_id: str) -> Any:
    """Write a range of steps into `trace_steps`

    Asking for the same steps again gives the same job, and takes it up again if it has failed.
    """
    label = body["classifier"]
    body["classifier"] = query.get("classifier") if label is None else label_text(label)
    work_id = retries.once(
        lambda ticket: materializing.request(context(), run_id, ticket=ticket, **body), body
    )
    view = materializing.get_materialization(context(), work_id, wait_seconds())
    return answer_for_work(view, f"/v1/materializations/{work_id}")


@routes.operation("GET", "/v1/materializations/<materialization_id>", problems=(404,), waits=True)
@routes.response(200, schemas.Materialization)
def get_materialization(materialization_id: str) -> materializing.View:
    """Get the state of a materialization"""
    return materializing.get_materialization(context(), materialization_id, wait_seconds())
