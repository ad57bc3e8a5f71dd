"""What is applied once to every request, in front of every route.

That is its id, the access check, its line in the log and its place in the metrics.
"""

import logging
import random
import re
import time
from bisect import bisect_left

from flask import Request, Response

from novikoff import logs
from novikoff.context import Context
from novikoff.db.tables import is_id
from novikoff.web import access, bodies, current, waiting
from novikoff.web.economies import ThriftyApp

ID_HEADER = "X-Request-ID"
LATENCY_BUCKETS = ("0.001", "0.005", "0.025", "0.1", "0.25", "1.0", "2.5", "10.0", "60.0", "+Inf")

_BUCKET_ENDS = list(map(float, LATENCY_BUCKETS))
_ID = re.compile(r"[\w.:=-]{1,128}", re.ASCII)
_PROBES = {"/healthz", "/readyz", "/metrics", "/v2/health/live", "/v2/health/ready"}
# A line in the log would be a good part of what one of these costs.
_PREDICTIONS = ("/predict", "/infer")
_LOGGED_PATH_LENGTH = 200
log = logging.getLogger(__name__)


class GatedApp(ThriftyApp):
    """The gate is part of the dispatch, as Flask's hooks cost more than predicting a row."""

    def full_dispatch_request(self) -> Response:
        began, request, context = (
            time.perf_counter(),
            current.request(),
            self.extensions["novikoff"],
        )
        request_id = _request_id(request)
        named = (request.view_args or {}).items()
        ids = {name: value for name, value in named if name.endswith("_id") and is_id(value)}
        with logs.about(request_id=request_id, **ids):
            try:
                response = waiting.hold_if_streamed(self._answer(context, request))
            finally:
                waiting.let_go()
            bodies.close_if_unread(response)
            response.headers.add(ID_HEADER, request_id)
            # Keeps a browser from taking users' text for a page or a script.
            response.headers.add("X-Content-Type-Options", "nosniff")
            seconds = time.perf_counter() - began
            _count(context, request, response.status_code, seconds)
            _log(request, response, seconds)
        return response

    def _answer(self, context: Context, request: Request) -> Response:
        try:
            try:
                access.check(context.settings, request.method, request.path, request.headers)
                return self.finalize_request(self.preprocess_request() or self.dispatch_request())
            except Exception as error:
                return self.finalize_request(self.handle_user_exception(error))
        except Exception as fault:
            return self.handle_exception(fault)


def _request_id(request: Request) -> str:
    given = request.headers.get(ID_HEADER)
    # It need not be secret, and asking the system for randomness would let other threads in.
    return given if given and _ID.fullmatch(given) else f"{random.getrandbits(112):028x}"


def _count(context: Context, request: Request, status: int, seconds: float) -> None:
    # Only what matched a route is named, so that callers cannot make up new series.
    route = (request.method, request.url_rule.rule) if request.url_rule else ("other", "other")
    tally = context.tally
    tally.add("requests", *route, str(status))
    tally.add("request_seconds", *route, amount=seconds)
    tally.add("request_buckets", *route, LATENCY_BUCKETS[bisect_left(_BUCKET_ENDS, seconds)])


def _log(request: Request, response: Response, seconds: float) -> None:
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
