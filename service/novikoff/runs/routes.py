"""Routes that read and delete runs."""

import sqlalchemy as sa
from flask import Response

from novikoff.learning.rules import RULES
from novikoff.runs import deleting, schemas
from novikoff.runs.finding import WITH_PREDICTORS
from novikoff.runs.tables import Run
from novikoff.web.current import context
from novikoff.web.paging import newest_first
from novikoff.web.routing import Routes
from novikoff.web.waiting import wait_for

routes = Routes("runs", "A run trains a perceptron on a dataset, as a persistent job.")


@routes.operation("GET", "/v1/runs")
@routes.query(schemas.RunsQuery)
@routes.response(200, schemas.RunPage)
def list_runs(limit: int, cursor: str | None = None, **equal: str | bool) -> Response:
    """List runs, newest first, without their weights"""
    query = sa.select(Run).filter_by(hidden_since=None, **equal)
    return newest_first(query, schemas.run_summary, cursor, limit).answer("runs")


@routes.operation("GET", "/v1/runs/<run_id>", problems=(404,), waits=True)
def get_run(run_id: str) -> schemas.RunView:
    """Get a run"""
    wait_for(Run, run_id)
    return schemas.run_view(context().database.load(Run, run_id, *WITH_PREDICTORS))


@routes.operation("DELETE", "/v1/runs/<run_id>", problems=(404, 409))
@routes.response(204)
def delete_run(run_id: str) -> Response:
    """Delete a run and its trace

    A pending run is stopped. Refused while a model name points at it.
    """
    deleting.delete_run(context(), run_id)
    return Response(status=204)


@routes.operation("GET", "/v1/rules")
def list_rules() -> schemas.RuleList:
    """Describe the rules that a run can train by"""
    return {"rules": list(map(schemas.rule_description, RULES.values()))}


ROUTES = [routes]
