"""Spare each request the parts of Flask that cost more than predicting a row."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any
from wsgiref.types import WSGIEnvironment

import msgspec
from flask import Flask, Request, Response
from flask.json.provider import JSONProvider
from flask.sessions import NullSession, SessionInterface
from werkzeug.datastructures import Headers
from werkzeug.http import parse_options_header
from werkzeug.routing import MapAdapter
from werkzeug.sansio.utils import get_content_length

_REMEMBERED_ADDRESSES = 1000
_LONGEST_ADDRESS = 500


class _Json(JSONProvider):
    """Writes floats exactly and fast, and what is not finite as null."""

    def dumps(self, obj: Any, **_: Any) -> str:
        return msgspec.json.encode(obj).decode()

    def loads(self, s: str | bytes, **_: Any) -> Any:
        return msgspec.json.decode(s)

    def response(self, *args: Any, **kwargs: Any) -> Response:
        body = msgspec.json.encode(self._prepare_response_obj(args, kwargs))
        return Response(body + b"\n", mimetype="application/json")


class _NoSessions(SessionInterface):
    _empty = NullSession()

    def open_session(self, app: Flask, request: Request) -> NullSession:
        return self._empty


class LeanRequest(Request):
    """Reads the headers that every body needs straight from the environment."""

    @property
    def mimetype(self) -> str:
        return _media_type(self.environ.get("CONTENT_TYPE", ""))

    @property
    def content_length(self) -> int | None:
        header = self.environ.get
        return _length(header("CONTENT_LENGTH"), header("HTTP_TRANSFER_ENCODING"))

    def close(self) -> None:
        """It has no files: `bodies` reads forms itself."""


_length = lru_cache(maxsize=256)(get_content_length)


@lru_cache(maxsize=16)
def _media_type(content_type: str) -> str:
    return parse_options_header(content_type)[0].lower()


class LeanFlask(Flask):
    def __init__(self, name: str) -> None:
        super().__init__(name, static_folder=None)
        self.json, self.session_interface = _Json(self), _NoSessions()
        self._adapters: dict[tuple[str, ...], MapAdapter] = {}

    def create_url_adapter(self, request: Request | None) -> MapAdapter | None:
        """Route a POST to an address once, and not at each request."""
        if (
            request is None
            or request.method != "POST"
            or request.query_string
            or "HTTP_UPGRADE" in request.environ
        ):
            return super().create_url_adapter(request)
        key = (
            request.scheme,
            request.environ.get("HTTP_HOST", ""),
            request.root_path,
            request.path,
        )
        if sum(map(len, key)) > _LONGEST_ADDRESS:
            return super().create_url_adapter(request)
        adapter = self._adapters.get(key)
        if adapter is None and (adapter := super().create_url_adapter(request)):
            adapter.match = cache(adapter.match)  # type: ignore[method-assign]
            if len(self._adapters) >= _REMEMBERED_ADDRESSES:
                self._adapters.clear()
            self._adapters[key] = adapter
        return adapter

    def ensure_sync(self, func: Callable[..., Any]) -> Callable[..., Any]:
        """No route is a coroutine."""
        return func

    def do_teardown_request(self, exc: Any = None) -> None:
        """Nothing listens for this."""

    def do_teardown_appcontext(self, exc: Any = None) -> None:
        """Nor for this."""


class PlainResponse(Response):
    """A 200 to a POST with all of its body at hand, which needs none of werkzeug's corrections."""

    _status, _status_code, direct_passthrough, is_streamed = "200 OK", 200, False, False

    def __init__(self, body: bytes, content_type: str) -> None:
        self.response, self._on_close, self.headers = [body], [], Headers()
        self.headers.add("Content-Type", content_type)
        self.headers.add("Content-Length", str(len(body)))

    def get_wsgi_response(self, environ: WSGIEnvironment) -> tuple[Any, str, list[tuple[str, str]]]:
        return self.response, self.status, self.headers.to_wsgi_list()
