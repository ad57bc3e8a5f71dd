"""Give each request an id, a line in the log and a place in the metrics."""

import logging
import re
import time
from contextlib import ExitStack

from flask import Flask, Response, g, request

from novikoff import logs
from novikoff.api import metrics
from novikoff.storage.ids import is_id, new_id

_PROBES = {"/healthz", "/readyz", "/metrics", "/v2/health/live", "/v2/health/ready"}
# A line in the log would be a good part of what one of these costs.
_PREDICTIONS = ("/predict", "/infer")
_LOGGED_PATH_LENGTH = 200

log = logging.getLogger(__name__)


def install(app: Flask) -> None:
    """Call this before anything that may refuse a request is installed."""
    app.before_request(_begin)
    app.after_request(_record)
    app.teardown_request(_end)


def _begin() -> None:
    g.began = time.perf_counter()
    given = request.headers.get("X-Request-ID", "")
    g.request_id = given if re.fullmatch(r"[\w.:=-]{1,128}", given, re.ASCII) else new_id()
    named = (request.view_args or {}).items()
    ids = {name: value for name, value in named if name.endswith("_id") and is_id(value)}
    g.log_scope = ExitStack()
    g.log_scope.enter_context(logs.about(request_id=g.request_id, **ids))


def _record(response: Response) -> Response:
    seconds = time.perf_counter() - g.began
    response.headers["X-Request-ID"] = g.request_id
    metrics.count_request(response.status_code, seconds)
    path = request.path
    is_routine = response.status_code == 200 and (path in _PROBES or path.endswith(_PREDICTIONS))
    level = logging.DEBUG if is_routine else logging.INFO
    if not log.isEnabledFor(level):
        return response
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
    return response


def _end(_: BaseException | None) -> None:
    if scope := g.pop("log_scope", None):
        scope.close()
