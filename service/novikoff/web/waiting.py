"""Hold a request open until a job has ended, or while its answer is streamed.

Such requests are limited in number, so that threads are always left for the quick ones.

The server cannot see that a waiting client has gone, so its request keeps its place to the end.
"""

import contextlib
import re
import threading
import time
from collections.abc import Callable, Mapping

import sqlalchemy as sa
from flask import Response, jsonify

from novikoff.context import Context
from novikoff.db.tables import is_id
from novikoff.db.workspaces import current_workspace
from novikoff.errors import BusyError
from novikoff.jobs.tables import PENDING, JobRow
from novikoff.web import current, problems
from novikoff.web.current import context

# Shared among all who wait, so that they leave the interpreter to other requests.
LOOKS_PER_SECOND = 250
# The end of a wait is announced, unless it comes from outside, as when its dataset is deleted.
_UNANNOUNCED_SECONDS = 0.5
_waiting: set[int] = set()


def _places(context: Context) -> threading.BoundedSemaphore:
    return threading.BoundedSemaphore(context.limits.held_requests)


def hold() -> None:
    """Take one of the places for the rest of this request."""
    if current.request().held:
        return
    places = context().instance(_places)
    if not places.acquire(blocking=False):
        limit = context().limits.held_requests
        raise BusyError(
            f"{limit:,} requests are waiting or streaming, which is the limit. Try again later, "
            "ask without `Prefer: wait` or page by page, or raise NOVIKOFF_MAX_HELD_REQUESTS.",
            limit=limit,
        )
    current.request().held = places


def hold_if_streamed(response: Response) -> Response:
    is_static_file = response.direct_passthrough
    if response.status_code != 200 or not response.is_streamed or is_static_file:
        return response
    try:
        hold()
    except BusyError as error:
        response.close()
        return problems.problem(429, error.detail, **error.facts)
    # A stream outlives its request's context.
    response.call_on_close(context().instance(_places).release)
    current.request().held = None
    return response


def asked_seconds() -> float | None:
    """Read `Prefer: wait=N`. RFC 7240 has a server ignore a preference it cannot follow."""
    found = re.search(r'(?:^|,)\s*wait\s*=\s*"?([0-9]+(?:\.[0-9]+)?)', _preferences(), re.I)
    return min(float(found[1]), context().limits.wait_seconds) if found else None


def prefers_async() -> bool:
    return bool(re.search(r"(?:^|,)\s*respond-async\b", _preferences(), re.I))


def _preferences() -> str:
    """An answer that depends on the header says so, whether or not it was sent (RFC 7240)."""
    request = current.request()
    request.answer_headers["Vary"] = "Prefer"
    return request.headers.get("Prefer", "")


def wait_for(table: type[JobRow], row_id: str, unasked: float = 0) -> None:
    """Wait as long as the caller prefers, or `unasked` seconds if it does not say."""
    asked = asked_seconds()
    # A caller who did not ask to wait is not refused for want of a place.
    with contextlib.suppress(BusyError) if asked is None else contextlib.nullcontext():
        wait_up_to(table, row_id, unasked if asked is None else asked)


def wait_up_to(table: type[JobRow], row_id: str, seconds: float) -> None:
    wait_while(lambda: _has_job(table, row_id), seconds, topic=row_id)


def wait_while(is_pending: Callable[[], bool], seconds: float, topic: str) -> None:
    """Look again whenever the topic is announced."""
    if seconds <= 0:
        return
    start, listener, was_woken = time.monotonic(), context().listener, False
    _waiting.add(threading.get_ident())
    try:
        with listener.awaiting(topic) as news:
            while (waited := time.monotonic() - start) < seconds and is_pending():
                hold()
                share = len(_waiting) / LOOKS_PER_SECOND
                if was_woken:  # In vain, and a busy topic may do so again at once.
                    time.sleep(min(share, seconds - waited))
                # With nothing to be heard, look often at first, since most work is short.
                pause = _UNANNOUNCED_SECONDS if listener.is_hearing else min(waited / 20, 0.2)
                was_woken = news.wait(min(max(pause, share), start + seconds - time.monotonic()))
                news.clear()
    finally:
        _waiting.discard(threading.get_ident())


def _has_job(table: type[JobRow], row_id: str) -> bool:
    query = sa.select(table.has_work_left()).where(
        table.id == row_id, table.workspace == current_workspace()
    )
    with context().database.read_once() as session:
        return is_id(row_id) and bool(session.scalar(query))


def work_answer(view: Mapping[str, object], things: str) -> Response:
    """Answer with work that may be pending. It is found at /v1/`things`/its id, if it has one."""
    response = jsonify(view)
    if view["id"]:
        response.location = f"/v1/{things}/{view['id']}"
    if view["status"] in PENDING:
        response.status_code, response.headers["Retry-After"] = 202, "1"
    return response
