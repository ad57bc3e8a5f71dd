"""What is applied once to every request, in front of every route.

That is its id, the access check, its line in the log and its place in the metrics. It also
sees to it that a write which has committed is not answered with an error.
"""

import logging
import random
import re
import time

from flask import Response

from novikoff import logs
from novikoff.context import Context
from novikoff.db import commits
from novikoff.db.tables import is_id
from novikoff.db.workspaces import working_in
from novikoff.web import access, bodies, current, problems, receipts, waiting
from novikoff.web.current import Request
from novikoff.web.lean_flask import LeanFlask
from novikoff.web.routing import Routes

ID_HEADER = "X-Request-ID"

_ID = re.compile(r"[\w.:=-]{1,128}", re.ASCII)
_PROBES = {"/healthz", "/readyz", "/metrics", "/v2/health/live", "/v2/health/ready"}
# A line in the log would be a good part of what one of these costs.
_PREDICTIONS = ("/predict", "/infer")
_LOGGED_PATH_LENGTH = 200
log = logging.getLogger(__name__)


class GatedApp(LeanFlask):
    """The gate takes the place of Flask's hooks, which cost more than predicting a row."""

    request_class = Request

    def __init__(self, context: Context) -> None:
        super().__init__("novikoff")
        self._context = context
        self.config["MAX_CONTENT_LENGTH"] = context.limits.body_bytes

    def full_dispatch_request(self) -> Response:
        began, request = time.perf_counter(), current.request()
        request.context, request_id = self._context, _request_id(request)
        # The second keeps a browser from taking users' text for a page or a script.
        request.answer_headers = {ID_HEADER: request_id, "X-Content-Type-Options": "nosniff"}
        named = (request.view_args or {}).items()
        ids = {name: value for name, value in named if name.endswith("_id") and is_id(value)}
        with logs.about(request_id=request_id, **ids):
            try:
                response = waiting.hold_if_streamed(self._answer(request))
            finally:
                if request.held:
                    request.held.release()
            bodies.close_if_unread(request, response)
            for name, value in request.answer_headers.items():
                response.headers.add(name, value)
            seconds = time.perf_counter() - began
            _count(request, response.status_code, seconds)
            _log(request, response, seconds)
        return response

    def _answer(self, request: Request) -> Response:
        committed: list[commits.Commit] = []
        recording = commits.recorded.set(None if request.method in ("GET", "HEAD") else committed)
        try:
            try:
                if (refusal := self._context.database.refusal) and not access.is_open(request.path):
                    return problems.problem(503, refusal.detail)
                asked = request.method, request.path, request.environ
                request.caller = access.identify(self._context, *asked)
                if isinstance(routes := self.blueprints.get(request.blueprint or ""), Routes):
                    routes.check(request)
                with working_in(request.caller.workspace):
                    answer = self.dispatch_request()
                return answer if isinstance(answer, Response) else self.make_response(answer)
            except Exception as error:
                if receipt := receipts.receipt(request.method, committed, error):
                    return receipt
                return self.make_response(self.handle_user_exception(error))
        except Exception as fault:
            return self.handle_exception(fault)
        finally:
            commits.recorded.reset(recording)


def _request_id(request: Request) -> str:
    given = request.environ.get("HTTP_X_REQUEST_ID")
    # It need not be secret, and asking the system for randomness would let other threads in.
    return given if given and _ID.fullmatch(given) else f"{random.getrandbits(112):028x}"


def _count(request: Request, status: int, seconds: float) -> None:
    # Only what matched a route is named, so that callers cannot make up new series.
    route = (request.method, request.url_rule.rule) if request.url_rule else ("other", "other")
    request.context.tally.add("requests", *route, str(status))
    request.context.tally.observe("request", *route, seconds=seconds)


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
    if request.caller.name:
        facts |= {"key": request.caller.name, "workspace": request.caller.workspace}
    if created := re.fullmatch(r"/v1/(\w+)s/(\w+)", response.headers.get("Location", "")):
        facts[f"{created[1]}_id"] = created[2]
    log.log(level, "Request", extra=facts)
