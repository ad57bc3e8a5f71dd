"""The route that measures a run on a dataset."""

from typing import Any

from novikoff.api import holding
from novikoff.api.current import context, service
from novikoff.api.routing import Routes
from novikoff.api.schemas import evaluations as schemas
from novikoff.operations import evaluation

routes = Routes("evaluations", "How well a run does on rows that it has not seen.")


@routes.operation("POST", "/v1/runs/<run_id>/evaluate", problems=(400, 404, 409, 429))
@routes.arguments(schemas.EvaluateRequest)
@routes.response(200, schemas.Evaluation)
def evaluate(body: dict[str, Any], run_id: str) -> evaluation.View:
    """Evaluate a run on a dataset

    Its rows are encoded as in training. A row whose label the run never saw is mispredicted,
    unless the run has a `positive_label`: then it belongs to the rest.
    """
    holding.hold()
    return evaluation.evaluate(context(), service().models, run_id, body["dataset_id"])
