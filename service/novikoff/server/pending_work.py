"""Routes by which an operator sees and cancels the work of every kind, in every workspace."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Annotated, Any, TypedDict

import sqlalchemy as sa
from flask import Response

from novikoff import audits, evaluations, feedback, scorings, sweeps, training
from novikoff.context import Context
from novikoff.db.tables import find, is_id
from novikoff.db.workspaces import DEFAULT, current_workspace, working_in
from novikoff.errors import NotFoundError, quoted
from novikoff.jobs.model import cancel
from novikoff.jobs.tables import PENDING, JobRow, Status, TaskRow
from novikoff.runs import Run
from novikoff.web.current import context
from novikoff.web.fields import Text
from novikoff.web.keyring import Role
from novikoff.web.paging import bad_cursor, paged
from novikoff.web.records import page_of, shown
from novikoff.web.routing import Routes
from novikoff.web.schemas import PageQuery

routes = Routes("jobs", "An admin sees its workspace's pending work, and one in `default` all.")

_CANCELLING: dict[type[JobRow], Callable[[Context, str], object]] = {
    Run: training.cancel_run,
    sweeps.Sweep: sweeps.cancel_sweep,
    feedback.Feedback: partial(feedback.stop, deletes=False),
}
_CAN_BE_CANCELLED = (audits.Audit, evaluations.Evaluation, scorings.Scoring)


class JobsQuery(PageQuery):
    workspace = Text("Only this workspace's.")


class JobView(TypedDict):
    id: Annotated[str, "That of the run, the sweep or whatever else it is."]
    kind: Annotated[str, "Such as `run`, `sweep`, `audit`, `scoring` or `bound`."]
    workspace: str
    status: Status
    created_at: datetime


@routes.operation("GET", "/v1/jobs", role=Role.ADMIN)
@routes.query(JobsQuery)
@routes.response(200, page_of("JobPage", "jobs", JobView))
def list_jobs(limit: int, cursor: str | None = None, workspace: str | None = None) -> Response:
    """List the work that is queued or running, newest first"""
    if cursor is not None and not is_id(cursor):
        raise bad_cursor(cursor)

    def wanted(table: Any) -> list[Any]:
        # A batch of feedback has no job until those before it are learned.
        has_job = sa.true() if table is feedback.Feedback else table.job_id.is_not(None)
        own = [] if workspace is None else [table.workspace == workspace]
        return [has_job, table.status.in_(PENDING), *own, *([table.id <= cursor] if cursor else [])]

    return paged(((job["id"], job) for job in _jobs(wanted, limit + 1)), limit).answer("jobs")


@routes.operation("POST", "/v1/jobs/<job_id>/cancel", problems=(404,), role=Role.ADMIN)
def cancel_job(job_id: str) -> JobView:
    """Cancel any work

    It is cancelled as by its own route. Work that has none, such as a bound, fails, and starts
    again when it is next asked for. Work that has ended stays as it is.
    """
    job = _job(job_id)
    table = _tables()[job["kind"]]
    with working_in(job["workspace"]):
        if table in _CANCELLING:
            _CANCELLING[table](context(), job_id)
        elif table in _CAN_BE_CANCELLED:
            cancel(context(), table, job_id)
        else:
            with context().database.write() as session:
                if (row := find(session, table, job_id, with_for_update=True)).status in PENDING:
                    row.end(Status.FAILED, "An admin cancelled it.")
    return _job(job_id)


def _tables() -> dict[str, type[JobRow]]:
    """A task is a part of other work, and ends with that."""
    return {one.__name__.lower(): one for one in JobRow.__subclasses__() if one is not TaskRow}


def _job(job_id: str) -> JobView:
    if found := is_id(job_id) and _jobs(lambda table: [table.id == job_id], 1):
        return found[0]
    raise NotFoundError(f"There is no job {quoted(job_id)}. It may have been deleted.")


def _jobs(conditions: Callable[[Any], list[Any]], most: int) -> list[JobView]:
    def visible(kind: str, table: Any) -> Any:
        columns = table.id, table.workspace, table.status, table.created_at
        query = sa.select(*columns, sa.literal(kind).label("kind")).where(*conditions(table))
        if hasattr(table, "hidden_since"):
            query = query.where(table.hidden_since.is_(None))
        own = current_workspace()
        return query if own == DEFAULT else query.where(table.workspace == own)

    every = sa.union_all(*(visible(*one) for one in _tables().items())).subquery()
    with context().database.read_once() as session:
        rows = session.execute(sa.select(every).order_by(every.c.id.desc()).limit(most))
        return [shown(JobView, row._asdict()) for row in rows]


ROUTES = [routes]
