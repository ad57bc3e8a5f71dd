"""Routes that read and delete runs."""

import sqlalchemy as sa
from flask import Response, jsonify

from novikoff.learning.rules import RULES
from novikoff.learning.rules.rule import Rule
from novikoff.runs import deleting, schemas
from novikoff.runs.finding import WITH_PREDICTORS, load_run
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
    page = newest_first(context(), query, schemas.RunSummary(), cursor, limit)
    return jsonify(runs=page.items, next=page.next)


@routes.operation("GET", "/v1/runs/<run_id>", problems=(404,), waits=True)
@routes.response(200, schemas.RunSchema)
def get_run(run_id: str) -> Run:
    """Get a run"""
    return awaited_run(run_id)


@routes.operation("DELETE", "/v1/runs/<run_id>", problems=(404, 409))
@routes.response(204)
def delete_run(run_id: str) -> Response:
    """Delete a run and its trace

    A pending run is stopped. Refused while a model name points at it.
    """
    deleting.delete_run(context(), run_id)
    return Response(status=204)


@routes.operation("GET", "/v1/rules")
@routes.response(200, schemas.RuleList)
def list_rules() -> dict[str, list[Rule]]:
    """Describe the rules that a run can train by"""
    return {"rules": list(RULES.values())}


def awaited_run(run_id: str) -> Run:
    """Wait as the request prefers, and give the run with all that `RunSchema` shows."""
    wait_for(Run, run_id)
    return load_run(context(), run_id, *WITH_PREDICTORS)


ROUTES = [routes]
