"""Routes for audits."""

from itertools import chain
from typing import Any

import sqlalchemy as sa
from flask import Response
from sqlalchemy.orm import undefer

from novikoff.audits import schemas
from novikoff.audits.ranking import Ranking
from novikoff.audits.schemas import AuditSummary, Suspect
from novikoff.audits.starting import start_audit
from novikoff.audits.tables import Audit
from novikoff.datasets import Dataset
from novikoff.db import blobs
from novikoff.db.tables import find
from novikoff.errors import ConflictError
from novikoff.jobs.model import cancel
from novikoff.jobs.tables import PENDING
from novikoff.web import waiting
from novikoff.web.bodies import json_body
from novikoff.web.current import context
from novikoff.web.downloads import csv_download
from novikoff.web.idempotency import create_once
from novikoff.web.paging import newest_first, number_cursor, paged
from novikoff.web.records import shown
from novikoff.web.routing import Routes

routes = Routes(
    "audits", "The fewest rows that any hyperplane gets wrong, and the labels to check."
)


@routes.operation("POST", "/v1/datasets/<dataset_id>/audit", (400, 404), waits=True, creates=True)
@routes.body(schemas.AuditRequest, required=False)
@routes.work_response(schemas.AuditView, "audit")
def create_audit(dataset_id: str, **fields: Any) -> Response:
    """Start an audit

    It works on the features of a plain run, with gaps filled and nothing standardized. Rows of
    weight 0 are left out, and every other row counts once. How far it gets depends on the machine.
    """
    audit_id = create_once(
        lambda ticket: start_audit(context(), ticket, dataset_id, **fields), json_body()
    )
    return waiting.work_answer(_awaited(audit_id), "audits")


@routes.operation("GET", "/v1/audits")
@routes.query(schemas.AuditsQuery)
@routes.response(200, schemas.AuditPage)
def list_audits(limit: int, cursor: str | None = None, **equal: str) -> Response:
    """List audits, newest first, without their evidence"""
    query = sa.select(Audit).filter_by(**equal)
    return newest_first(query, lambda one: shown(AuditSummary, one), cursor, limit).answer("audits")


@routes.operation("GET", "/v1/audits/<audit_id>", problems=(404,), waits=True)
@routes.response(200, schemas.AuditView)
def get_audit(audit_id: str) -> dict[str, object]:
    """Get an audit, with what it has found so far"""
    return _awaited(audit_id)


@routes.operation("GET", "/v1/audits/<audit_id>/rows", problems=(404, 409))
@routes.alt_response(200, schema={"type": "string"}, content_type="text/csv")
@routes.query(schemas.SuspectsQuery)
@routes.response(200, schemas.SuspectPage)
def get_suspects(audit_id: str, format: str, limit: int, cursor: str | None = None) -> Response:
    """Page through the suspect rows, the most suspect first

    Their order may still change while the audit is pending.
    """
    audit = context().database.load(Audit, audit_id, undefer(Audit.ranking_blob))
    if audit.ranking_blob is None:
        advice = (
            "Ask again soon." if audit.status in PENDING else "Start one with more max_seconds."
        )
        raise ConflictError(f"The audit has not ranked the rows. {advice}")
    dataset = context().database.load(Dataset, audit.dataset_id)
    ranking = Ranking.unpack(audit.ranking_blob)
    first, count = number_cursor(cursor, 0), len(ranking.rows) if format == "csv" else limit + 1
    suspects = ranking.suspects(context(), dataset, range(first, first + count))
    if format == "json":
        return paged(enumerate(suspects, first), limit).answer("rows")
    fields = [name for name in Suspect.__annotations__ if name != "id" or dataset.has_ids]
    lines = (map({**one, "reasons": " ".join(one["reasons"])}.get, fields) for one in suspects)
    return csv_download(chain([fields], lines), f"{audit_id}-rows")


@routes.operation("POST", "/v1/audits/<audit_id>/cancel", problems=(404,))
@routes.response(200, schemas.AuditView)
def cancel_audit(audit_id: str) -> dict[str, object]:
    """Cancel an audit

    It keeps what it has found so far. One that has ended stays as it is.
    """
    cancel(context(), Audit, audit_id)
    return _awaited(audit_id)


@routes.operation("DELETE", "/v1/audits/<audit_id>", problems=(404,))
@routes.response(204)
def delete_audit(audit_id: str) -> Response:
    """Delete an audit

    A pending one is stopped.
    """
    with context().database.write() as session:
        session.delete(find(session, Audit, audit_id, with_for_update=True))
    return Response(status=204)


def _awaited(audit_id: str) -> dict[str, object]:
    waiting.wait_for(Audit, audit_id)
    audit = context().database.load(Audit, audit_id, undefer(Audit.classifiers_blob))
    found = blobs.unpack(audit.classifiers_blob) if audit.classifiers_blob else {"classifiers": []}
    return {**shown(AuditSummary, audit), **found}


ROUTES = [routes]
