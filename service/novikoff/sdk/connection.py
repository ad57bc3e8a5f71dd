"""Requests to a server, which are repeated where that is safe."""

import json
import os
import re
import shlex
import time
import uuid
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from functools import partial
from typing import IO, Any

import httpx

from novikoff.limits import MIB
from novikoff.sdk.failures import AddressError, ClientError, NoAnswerError, RefusedError
from novikoff.sdk.records import Json

# A job outlives a restart of the server, so watching it should too.
RETRY_SECONDS, PAUSE_SECONDS = 30, 1
# Reading a large upload takes the server minutes, during which it says nothing.
_TIMEOUT = httpx.Timeout(600, connect=10)
_TRANSIENT = {429, 502, 503, 504}
# The server has stored the change, but could not read its full answer.
_RECEIPT = "application/vnd.novikoff.receipt+json"
_OUR_FIELDS = {"id", "next", "rules", "run_id", "counted_steps"}


class Connection:
    def __init__(self, url: str, api_key: str | None) -> None:
        try:
            base = httpx.URL(url if "://" in url else f"http://{url}")
        except httpx.InvalidURL as error:
            # The error would quote a part of the password as the port.
            advice = "it is not valid. In a password, write /, ? and # as %2F, %3F and %23."
            raise AddressError("url", advice if "@" in url else f"{error}.") from None
        if base.scheme not in ("http", "https") or not base.host or (base.port or 0) > 65535:
            raise AddressError("url", "it must look like http://HOST:PORT.")
        if api_key and not re.fullmatch("[!-~]+", api_key):
            raise AddressError("api_key", "it must be ASCII without spaces.")
        self.url = str(base.copy_with(userinfo=b"")).rstrip("/")
        self._has_key, self._has_answered = bool(api_key), False
        self._http = httpx.Client(
            # httpx logs each URL whole.
            base_url=base.copy_with(userinfo=b""),
            auth=(base.username, base.password) if base.username or base.password else None,
            headers={"Authorization": f"Bearer {api_key}"} if api_key else {},
            timeout=_TIMEOUT,
            # Plain HTTP has no use for certificates, and loading them is slow.
            verify=base.scheme == "https",
            # To a proxy, these would mean its own machine.
            trust_env=base.host not in ("127.0.0.1", "localhost", "::1"),
        )

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, wait: float = 0, /, **query: Any) -> Json:
        return self._content(self._repeat("GET", path, query, _waiting(wait)))

    def settled(self, path: str, field: str, /, **query: Any) -> Json:
        """Ask until the answer has a field that a job must first work out."""
        while field not in (answer := self.get(path, 30, **query)):
            pass
        return answer

    def items(self, path: str, things: str, limit: int | None, /, **query: Any) -> list[Json]:
        """Go through the pages of a list, up to so many items."""
        found: list[Json] = []
        while True:
            wanted = 1000 if limit is None else min(1000, limit - len(found))
            page = self.get(path, **query, limit=wanted)
            found += page[things]
            if page["next"] is None or len(found) == limit:
                return found
            query["cursor"] = page["next"]

    def send(self, method: str, path: str, body: Json | None = None, /, **query: Any) -> Json:
        """Make a request once only."""
        return self._content(self._request(method, path, query, {}, _json_body(body)))

    def create(self, path: str, body: Json, key: str | None = None, /, **query: Any) -> Json:
        """Start a job, without waiting for it. Requests with the same `key` create one thing."""
        headers = _once(key) | {"Prefer": "respond-async"}
        return self._content(self._repeat("POST", path, query, headers, _json_body(body)))

    def create_from_form(
        self, path: str, file: IO[bytes], name: str, query: Json, key: str = "", **fields: str
    ) -> Json:
        """`fields` are options that are too long for a URL."""
        form = {"files": {"file": (name, file, "application/octet-stream")}, "data": fields}
        return self._content(self._repeat("POST", path, query, _once(key), form))

    def create_from_file(
        self,
        path: str,
        file: IO[bytes],
        query: Json,
        on_progress: Callable[[float], None] = lambda _: None,
        key: str = "",
    ) -> Json:
        """Send the file as the body itself, which the server takes much sooner than a form."""
        body = _FileBody(file, on_progress)
        headers = {"Content-Type": "application/octet-stream", "Content-Length": str(body.size)}
        return self._content(
            self._repeat("POST", path, query, _once(key) | headers, {"content": body})
        )

    def discard(self, path: str) -> None:
        """Delete a thing, unless it is gone already."""
        with suppress(RefusedError):
            self._content(self._repeat("DELETE", path, {}, {}))

    def read(self, path: str, /, **query: Any) -> bytes:
        """Like `download`, for a file that is ready. It starts again if it breaks off."""
        return self._repeat("GET", path, query, {}).content

    def download(self, path: str, /, **query: Any) -> Generator[bytes, None, None]:
        ask = partial(self._repeat, "GET", path, query, _waiting(30), streams=True)
        while (response := ask()).status_code == 202:
            self._content(response)
        with closing(response):
            try:
                yield from response.iter_bytes()
            except httpx.RequestError as error:
                raise self._no_answer(error) from None

    def curl(self, path: str, method: str = "GET") -> str:
        """Spell a request for the user to make, without showing the key."""
        words = ["curl"] if method == "GET" else ["curl", "-X", method]
        words.append(shlex.quote(self.url + path))
        if self._has_key:
            words.append('-H "Authorization: Bearer $NOVIKOFF_API_KEY"')
        return " ".join(words)

    def _repeat(
        self,
        method: str,
        path: str,
        query: Json,
        headers: Json,
        body: Json | None = None,
        streams: bool = False,
    ) -> httpx.Response:
        deadline = None
        while True:
            try:
                return self._request(method, path, query, headers, body or {}, streams)
            except ClientError as error:
                deadline = deadline or time.monotonic() + RETRY_SECONDS
                # An address that has never answered is more likely wrong than restarting.
                if not (is_transient(error) and self._has_answered) or time.monotonic() > deadline:
                    raise
            if method == "GET":  # A server with no room to hold a request may still answer one.
                headers = {}
            time.sleep(PAUSE_SECONDS)

    def _request(
        self, method: str, path: str, query: Json, headers: Json, body: Json, streams: bool = False
    ) -> httpx.Response:
        """Give a successful answer, whose body is yet to be read if it `streams`."""
        # An empty list says something, such as that no spelling is a missing cell.
        given = {k: "" if v == [] else v for k, v in query.items() if v is not None}
        request = self._http.build_request(method, path, params=given, **body)
        request.headers.update(headers)
        if "Content-Length" in headers:
            del request.headers["Transfer-Encoding"]
        try:
            response = self._http.send(request, stream=streams)
        except httpx.RequestError as error:
            raise self._no_answer(error) from None
        if not response.is_success:
            self._content(response)
        return response

    def _content(self, response: httpx.Response) -> Json:
        status = response.status_code
        with closing(response):
            try:
                body = {} if status == 204 else json.loads(response.read())
            except ValueError:
                body = None
            except httpx.RequestError as error:
                raise self._no_answer(error) from None
        if not (isinstance(body, dict) and _is_ours(response, body)):
            detail = f"{self.url} answered {status}, but not as Novikoff does."
            raise NoAnswerError(detail, "Check `url`.", {"status": status})
        self._has_answered = True
        location = response.headers.get("Location", "")
        if response.headers.get("Content-Type") == _RECEIPT and location.startswith("/v1/"):
            return self.get(location)
        if response.is_success:
            return body
        advice = "Give it as `api_key`, or in NOVIKOFF_API_KEY." if status == 401 else ""
        if "no route" in str(body["detail"]):
            advice = "Check `url`."
        kind = RefusedError if status < 500 else NoAnswerError
        raise kind(str(body["detail"]), advice, body | {"status": status})

    def _no_answer(self, error: httpx.RequestError) -> NoAnswerError:
        return NoAnswerError(
            f"No answer from {self.url}: {str(error).rstrip('.') or type(error).__name__}.",
            "Start a server with `novikoff serve`, or name one with `url`.",
        )


class _FileBody:
    """All of a seekable file, a piece at a time, as often as the request is made."""

    def __init__(self, file: IO[bytes], on_progress: Callable[[float], None]) -> None:
        self._file, self._on_progress = file, on_progress
        self.size = file.seek(0, os.SEEK_END)

    def __iter__(self) -> Iterator[bytes]:
        sent = self._file.seek(0)
        while sent < self.size:
            if not (piece := self._file.read(min(MIB, self.size - sent))):
                raise RefusedError("The file was cut short while it was sent. Send it again.")
            yield piece
            sent += len(piece)
            self._on_progress(sent / self.size)


def is_transient(error: ClientError) -> bool:
    return error.problem.get("status", 503) in _TRANSIENT


def _is_ours(response: httpx.Response, body: Json) -> bool:
    if response.is_success:
        return "X-Request-ID" in response.headers or bool(body.keys() & _OUR_FIELDS)
    return response.is_error and "detail" in body


def _waiting(seconds: float) -> Json:
    return {"Prefer": f"wait={seconds}"} if seconds else {}


def _once(key: str | None) -> Json:
    return {"Idempotency-Key": key or str(uuid.uuid4())}


def _json_body(body: Json | None) -> Json:
    if body is None:
        return {}
    # Unlike httpx, this lets NaN through, and the server then names the field.
    content = json.dumps(body, default=_plain)
    return {"content": content, "headers": {"Content-Type": "application/json"}}


def _plain(value: Any) -> object:
    """NumPy's numbers and arrays are what a grid of parameters usually holds."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")
    return value.tolist()
