"""Answer a request that has failed after its write was committed.

An error would have the caller send it again, or believe that nothing was stored.

A deletion gets its usual 204, and anything else 202 and a receipt.
"""

import logging
from typing import Annotated, Any, TypedDict
from urllib.parse import quote

from flask import Response, jsonify, request
from werkzeug.exceptions import HTTPException

from novikoff.db import failures
from novikoff.db.commits import Commit
from novikoff.errors import BusyError, NovikoffError, SetupError
from novikoff.jobs.tables import JobRow
from novikoff.web.problems import RETRY_SECONDS

MEDIA_TYPE = "application/vnd.novikoff.receipt+json"
DESCRIPTION = "The change is stored, but the server could not read its full answer"

log = logging.getLogger(__name__)


class ReceiptView(TypedDict):
    id: Annotated[str | None, "Of what was made or changed. `Location` says where to GET it."]
    status: Annotated[str | None, "That of its work as the change was stored, if it has work."]
    detail: str


def receipt(method: str, commits: list[Commit], error: Exception) -> Response | None:
    """Give None if the error is to be the answer."""
    is_meant = isinstance(error, NovikoffError | HTTPException)
    if not commits or (is_meant and not isinstance(error, BusyError | SetupError)):
        return None
    if method == "DELETE":
        response = Response(status=204)  # Workers remove whatever has only been hidden.
    elif named := [commit for commit in commits if commit.subject_id]:
        wanted = named[0].subject_id
        response = _about([row for row in named[0].rows if getattr(row, "id", None) == wanted])
    # What a PUT waits for, such as a guard's evaluation, is only a step towards its change.
    elif method != "PUT" and (work := list(filter(_is_work, commits[0].rows))):
        response = _about(work)
    else:
        return None
    fault = None if is_meant or failures.is_outage(error) else error
    log.warning("Answering with a receipt: %s", failures.cause(error), exc_info=fault)
    return response


def _is_work(row: object) -> bool:
    return isinstance(row, JobRow) and not getattr(row, "hidden_since", None)


def _about(rows: list[Any]) -> Response:
    row = rows[0] if rows else None
    view: ReceiptView = {
        "id": getattr(row, "id", None),
        "status": getattr(row, "status", None),
        "detail": f"{DESCRIPTION}. Ask how it stands in a moment.",
    }
    response = jsonify(view)
    response.status_code, response.mimetype = 202, MEDIA_TYPE
    response.headers["Retry-After"] = str(RETRY_SECONDS)
    if row:
        response.location = f"/v1/{row.__tablename__}/{row.id}"
    else:  # What has no id, such as a model, is what the route's action was done to.
        response.location = quote(request.path.rpartition("/")[0])
    return response
