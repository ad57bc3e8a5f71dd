"""Answer the plainest predictions ahead of Flask, which costs more than predicting a row.

A request with anything unusual in it, any fault included, is declined. It then takes the general
way, which alone reads the database and words errors.
"""

import io
import logging
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import msgspec
from werkzeug.datastructures import EnvironHeaders

from novikoff.api import access, bodies, metrics, recording
from novikoff.api.current import Service
from novikoff.api.models import VERSION_HEADER
from novikoff.api.predictions import NPY
from novikoff.ingest.bodies import npy
from novikoff.ingest.bodies.arrays import cells_of
from novikoff.ingest.bodies.json_rows import read_rows
from novikoff.operations.predictions import Model

_JSON = "application/json"
_PATH = re.compile(r"/v1/(runs|models)/([\w.-]+)/predict", re.ASCII)
_ANSWERS = {None: _JSON, "*/*": _JSON, _JSON: _JSON, NPY: NPY}
_UNUSUAL = ("QUERY_STRING", "HTTP_CONTENT_ENCODING", "HTTP_TRANSFER_ENCODING", "HTTP_UPGRADE")


class _Rows(msgspec.Struct, forbid_unknown_fields=True):
    features: msgspec.Raw


_ROWS = msgspec.json.Decoder(_Rows)


class _Target(NamedTuple):
    rule: str
    model: Model
    more: dict[str, object]
    """What is added to an answer in JSON."""


class Shortcut:
    def __init__(self, service: Service, general: WSGIApplication) -> None:
        self._service, self._context, self._general = service, service.context, general

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        began = environ[recording.BEGAN] = time.perf_counter()
        target = body = None
        if (path := _PATH.fullmatch(environ["PATH_INFO"])) and _is_plain(environ):
            with suppress(Exception):
                # The body may be slow to come, so the model is looked up after it.
                if (content := self._content(environ)) and (target := self._target(*path.groups())):
                    body = self._answer(target, content, environ)
        if target is None or body is None:
            return self._general(environ, start_response)
        headers = [
            ("Content-Type", _ANSWERS[environ.get("HTTP_ACCEPT")]),
            ("Content-Length", str(len(body))),
            (recording.ID_HEADER, recording.request_id(EnvironHeaders(environ))),
            access.NO_SNIFFING,
        ]
        if target.more:
            headers.append((VERSION_HEADER, str(target.more["version"])))
        seconds = time.perf_counter() - began
        metrics.count_request(self._context.tally, ("POST", target.rule), 200, seconds)
        start_response("200 OK", headers)
        return [body]

    def _content(self, environ: WSGIEnvironment) -> bytes | None:
        access.check(self._context.settings, "POST", environ["PATH_INFO"], EnvironHeaders(environ))
        length = int(environ["CONTENT_LENGTH"])
        if not 0 < length <= min(bodies.IN_MEMORY, self._context.limits.body_bytes):
            return None
        content: bytes = environ["wsgi.input"].read(length)
        # In case the general way has to read it again.
        environ["wsgi.input"] = io.BytesIO(content)
        return content if len(content) == length else None

    def _target(self, kind: str, name: str) -> _Target | None:
        if kind == "runs":
            model = self._service.models.at_hand(name)
            return _Target("/v1/runs/<run_id>/predict", model, {}) if model else None
        if not (served := self._service.named.at_hand(name)):
            return None
        more = {"version": served.version, "run_id": served.run_id}
        return _Target("/v1/models/<name>/predict", served.model, more)

    def _answer(self, target: _Target, content: bytes, environ: WSGIEnvironment) -> bytes:
        model, limits = target.model, self._context.limits
        if environ["CONTENT_TYPE"] == NPY:
            cells = cells_of(npy.read_npy(content, model.columns, limits), model.columns)
        else:
            cells = read_rows(_ROWS.decode(content).features, model.columns, limits)
        if environ.get("HTTP_ACCEPT") == NPY:
            return npy.write_npy(model.tensor("labels", model.scores(cells)), limits)
        return msgspec.json.encode(model.predict(cells) | target.more) + b"\n"


def _is_plain(environ: WSGIEnvironment) -> bool:
    return (
        environ["REQUEST_METHOD"] == "POST"
        and environ.get("CONTENT_TYPE") in (_JSON, NPY)
        and environ.get("HTTP_ACCEPT") in _ANSWERS
        and not any(map(environ.get, _UNUSUAL))
        and not recording.log.isEnabledFor(logging.DEBUG)
    )
