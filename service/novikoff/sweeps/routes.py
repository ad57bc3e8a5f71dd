"""Routes for sweeps."""

import time
from typing import Any

import sqlalchemy as sa
from flask import Response

from novikoff.db.tables import find
from novikoff.runs import Run
from novikoff.sweeps import schemas, starting
from novikoff.sweeps.schemas import SweepView
from novikoff.sweeps.tables import Fields, Sweep
from novikoff.sweeps.views import sweep_summary, sweep_view
from novikoff.web import waiting
from novikoff.web.bodies import json_body
from novikoff.web.current import context
from novikoff.web.idempotency import Ticket, create_once
from novikoff.web.paging import newest_first
from novikoff.web.routing import Routes

routes = Routes("sweeps", "A sweep tries many candidates on the same folds, and trains the best.")


@routes.operation("POST", "/v1/sweeps", problems=(400, 404), waits=True, creates=True)
@routes.body(schemas.SweepRequest)
@routes.work_response(SweepView, "sweep")
def create_sweep(base: Fields | None, grid: Fields | None, **fields: Any) -> Response:
    """Start a sweep

    Without a grid it goes in rounds, from straight lines to curves, optional columns, pairs and a
    kernel. Only the best run keeps a trace. A candidate that cannot run fails alone, and the
    request is refused only if none can. Candidates that differ only in `cost` start from each
    other's weights, so their scores can differ a little from those of lone runs.
    """

    def start(ticket: Ticket | None) -> str:
        return starting.start_sweep(context(), Sweep(base=base or {}, **fields), grid, ticket)

    return waiting.work_answer(get_sweep(create_once(start, json_body())), "sweeps")


@routes.operation("GET", "/v1/sweeps")
@routes.query(schemas.SweepsQuery)
@routes.response(200, schemas.SweepPage)
def list_sweeps(limit: int, cursor: str | None = None, **equal: str) -> Response:
    """List sweeps, newest first, without their candidates"""
    query = sa.select(Sweep).filter_by(**equal)
    return newest_first(query, sweep_summary, cursor, limit).answer("sweeps")


@routes.operation("GET", "/v1/sweeps/<sweep_id>", problems=(404,), waits=True)
def get_sweep(sweep_id: str) -> SweepView:
    """Get a sweep"""
    deadline = time.monotonic() + (waiting.asked_seconds() or 0)
    waiting.wait_for(Sweep, sweep_id)
    sweep = context().database.load(Sweep, sweep_id)
    if sweep.best_run and sweep.best_run.job_id:
        waiting.wait_up_to(Run, sweep.best_run.id, deadline - time.monotonic())
        sweep = context().database.load(Sweep, sweep_id)
    return sweep_view(context(), sweep)


@routes.operation("POST", "/v1/sweeps/<sweep_id>/cancel", problems=(404,), waits=True)
def cancel_sweep(sweep_id: str) -> SweepView:
    """Cancel a sweep

    It keeps the figures of the candidates that are done, and chooses no best run. If it has one
    already, that is cancelled. A sweep that has ended stays as it is.
    """
    starting.cancel_sweep(context(), sweep_id)
    return get_sweep(sweep_id)


@routes.operation("DELETE", "/v1/sweeps/<sweep_id>", problems=(404,))
@routes.response(204)
def delete_sweep(sweep_id: str) -> Response:
    """Delete a sweep

    A pending one is stopped. Its best run stays.
    """
    with context().database.write() as session:
        session.delete(find(session, Sweep, sweep_id, with_for_update=True))
    return Response(status=204)


ROUTES = [routes]
