"""Give each request an id, a line in the log and a place in the metrics."""

import logging
import re
import time
from contextlib import ExitStack

from flask import Flask, Response, g, request
from werkzeug.datastructures import Headers

from novikoff import logs
from novikoff.api import metrics
from novikoff.api.current import context
from novikoff.storage.ids import is_id, new_id

ID_HEADER = "X-Request-ID"
BEGAN = "novikoff.began"
"""Where in the WSGI environment a request's time is noted, if it began ahead of Flask."""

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


def request_id(headers: Headers) -> str:
    given = headers.get(ID_HEADER, "")
    return given if re.fullmatch(r"[\w.:=-]{1,128}", given, re.ASCII) else new_id()


def _begin() -> None:
    g.began = request.environ.get(BEGAN) or time.perf_counter()
    g.request_id = request_id(request.headers)
    named = (request.view_args or {}).items()
    ids = {name: value for name, value in named if name.endswith("_id") and is_id(value)}
    g.log_scope = ExitStack()
    g.log_scope.enter_context(logs.about(request_id=g.request_id, **ids))


def _record(response: Response) -> Response:
    seconds = time.perf_counter() - g.began
    response.headers[ID_HEADER] = g.request_id
    # Only what matched a route is named, so that callers cannot make up new series.
    route = (request.method, request.url_rule.rule) if request.url_rule else ("other", "other")
    metrics.count_request(context().tally, route, response.status_code, seconds)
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
