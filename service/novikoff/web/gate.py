"""What is applied once to every request, in front of every route.

That is its id, the access check, its line in the log and its place in the metrics.
"""

import logging
import re
import time
from contextlib import ExitStack
from dataclasses import dataclass

from flask import Flask, Response, g, request

from novikoff import logs
from novikoff.db.tables import is_id, new_id
from novikoff.web import access, bodies, waiting
from novikoff.web.current import context

ID_HEADER = "X-Request-ID"
LATENCY_BUCKETS = ("0.001", "0.005", "0.025", "0.1", "0.25", "1.0", "2.5", "10.0", "60.0", "+Inf")

_PROBES = {"/healthz", "/readyz", "/metrics", "/v2/health/live", "/v2/health/ready"}
# A line in the log would be a good part of what one of these costs.
_PREDICTIONS = ("/predict", "/infer")
_LOGGED_PATH_LENGTH = 200
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Entry:
    began: float
    request_id: str
    log_scope: ExitStack


def install(app: Flask) -> None:
    app.before_request(_enter)
    app.after_request(_leave)
    app.teardown_request(_close)


def _enter() -> None:
    given = request.headers.get(ID_HEADER, "")
    request_id = given if re.fullmatch(r"[\w.:=-]{1,128}", given, re.ASCII) else new_id()
    g.entry = entry = _Entry(time.perf_counter(), request_id, ExitStack())
    named = (request.view_args or {}).items()
    ids = {name: value for name, value in named if name.endswith("_id") and is_id(value)}
    entry.log_scope.enter_context(logs.about(request_id=request_id, **ids))
    access.check(context().settings, request.method, request.path, request.headers)


def _leave(response: Response) -> Response:
    entry: _Entry = g.entry
    response = bodies.close_if_unread(waiting.hold_if_streamed(response))
    response.headers[ID_HEADER] = entry.request_id
    # Keeps a browser from taking users' text for a page or a script.
    response.headers["X-Content-Type-Options"] = "nosniff"
    seconds = time.perf_counter() - entry.began
    _count(response.status_code, seconds)
    _log(response, seconds)
    return response


def _close(_: BaseException | None) -> None:
    waiting.let_go()
    if entry := g.pop("entry", None):
        entry.log_scope.close()


def _count(status: int, seconds: float) -> None:
    # Only what matched a route is named, so that callers cannot make up new series.
    route = (request.method, request.url_rule.rule) if request.url_rule else ("other", "other")
    tally = context().tally
    tally.add("requests", *route, str(status))
    tally.add("request_seconds", *route, amount=seconds)
    tally.add("request_buckets", *route, next(b for b in LATENCY_BUCKETS if seconds <= float(b)))


def _log(response: Response, seconds: float) -> None:
    path = request.path
    is_routine = response.status_code == 200 and (path in _PROBES or path.endswith(_PREDICTIONS))
    level = logging.DEBUG if is_routine else logging.INFO
    if not log.isEnabledFor(level):
        return
    # Neither the query nor any header is logged: a misplaced key would be in one of them.
    facts = {
        "method": request.method,
        "path": path[:_LOGGED_PATH_LENGTH],
        "status": response.status_code,
        "seconds": round(seconds, 4),
    }
    if created := re.fullmatch(r"/v1/(\w+)s/(\w+)", response.headers.get("Location", "")):
        facts[f"{created[1]}_id"] = created[2]
    log.log(level, "Request", extra=facts)
