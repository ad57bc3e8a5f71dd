"""Routes that find, read, change and delete runs."""

from typing import Any

from flask import Response
from sqlalchemy.orm import undefer

from novikoff.datasets import Dataset
from novikoff.db.tables import find
from novikoff.learning.rules import RULES
from novikoff.runs import deleting, schemas
from novikoff.runs.comparing import Comparison, compare
from novikoff.runs.finding import WITH_PREDICTORS
from novikoff.runs.searching import Search, index_again
from novikoff.runs.tables import Run
from novikoff.web.current import context
from novikoff.web.paging import paged
from novikoff.web.routing import Routes
from novikoff.web.waiting import wait_for

routes = Routes("runs", "A run trains a perceptron on a dataset, as a persistent job.")


@routes.operation("GET", "/v1/runs")
@routes.query(schemas.RunsQuery)
def list_runs(
    limit: int,
    q: str,
    tag: list[str],
    sort: str,
    total: bool,
    cursor: str | None = None,
    **equal: Any,
) -> schemas.RunPage:
    """Find runs, newest first unless sorted otherwise, without their weights"""
    with context().database.read() as session:
        search = Search.of(session, q, tag, equal)
        found = search.runs(sort, cursor, limit + 1)
        page = paged(((place, schemas.run_summary(run)) for place, run in found), limit)
        answer = schemas.RunPage(runs=page.items, next=page.next)
        if total:
            answer["total"] = search.count()
    return answer


@routes.operation("GET", "/v1/runs/<run_id>", problems=(404,), waits=True)
def get_run(run_id: str) -> schemas.RunView:
    """Get a run"""
    wait_for(Run, run_id)
    return schemas.run_view(context().database.load(Run, run_id, *WITH_PREDICTORS))


@routes.operation("PATCH", "/v1/runs/<run_id>", problems=(400, 404))
@routes.body(schemas.RunChange)
def change_run(run_id: str, **changes: Any) -> schemas.RunView:
    """Change a run's name, or replace its tags"""
    with context().database.write() as session:
        run = find(session, Run, run_id, with_for_update=True)
        for field, value in changes.items():
            setattr(run, field, value)
        index_again(session, run)
    return schemas.run_view(context().database.load(Run, run_id, *WITH_PREDICTORS))


@routes.operation("GET", "/v1/runs/<run_id>/compare", problems=(404,))
@routes.query(schemas.ComparisonQuery)
def compare_runs(run_id: str, other_id: str) -> Comparison:
    """Give the parameters, figures and weights in which two runs differ

    Weights are matched by their positive label and their feature's name. Two uploads of one file
    count as the same rows.
    """
    loading = undefer(Run.encoding_blob), *WITH_PREDICTORS
    run, other = (context().database.load(Run, one, *loading) for one in (run_id, other_id))
    datasets = (context().database.load(Dataset, one.dataset_id) for one in (run, other))
    return compare(run, other, *datasets)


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
