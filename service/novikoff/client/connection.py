"""Requests to the server. Whatever goes wrong with one becomes a CommandError."""

import json
import re
import shlex
import socket
import time
from enum import IntEnum
from typing import Any

import click
import httpx

Json = dict[str, Any]

# A run outlives a restart of the server, so watching it should too.
RETRY_SECONDS = 30
# Reading a large upload takes the server minutes, during which it says nothing.
_TIMEOUT = httpx.Timeout(600, connect=10)
_TRANSIENT = {429, 502, 503, 504}


class Exit(IntEnum):
    """2 is a fault in the command line, which click reports."""

    SUCCEEDED = 0
    RUN_FAILED = 1
    REFUSED = 3
    NO_ANSWER = 4
    NOT_CONVERGED = 5
    INTERRUPTED = 130


class CommandError(Exception):
    def __init__(self, code: Exit, detail: str) -> None:
        super().__init__(detail)
        self.code, self.detail = code, detail


_OUR_FIELDS = {"id", "rows", "rules", "runs", "keys", "run_id", "counted_steps"}


def is_vacant(url: str) -> bool:
    """Say whether nothing listens at a URL on this machine."""
    address = httpx.URL(url)
    with socket.socket() as probe:
        return probe.connect_ex((address.host, address.port)) != 0


class Connection:
    def __init__(self, url: str, api_key: str | None) -> None:
        try:
            base = httpx.URL(url if "://" in url else f"http://{url}")
        except httpx.InvalidURL as error:
            raise click.BadParameter(f"{error}.", param_hint="--url") from None
        if base.scheme not in ("http", "https") or not base.host or (base.port or 0) > 65535:
            raise click.BadParameter("it must look like http://HOST:PORT.", param_hint="--url")
        if api_key and not re.fullmatch("[!-~]+", api_key):
            raise click.BadParameter("it must be ASCII without spaces.", param_hint="--api-key")
        self.url = str(base.copy_with(userinfo=b"")).rstrip("/")
        self._has_key = bool(api_key)
        self._http = httpx.Client(
            base_url=base,
            headers={"Authorization": f"Bearer {api_key}"} if api_key else {},
            timeout=_TIMEOUT,
            # To a proxy, these would mean its own machine.
            trust_env=base.host not in ("127.0.0.1", "localhost", "::1"),
        )

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, wait: float = 0, **query: Any) -> Json:
        headers = {"Prefer": f"wait={wait}"} if wait else {}
        deadline = None
        while True:
            try:
                return self.send("GET", path, params=query, headers=headers)
            except _TransientError:
                deadline = deadline or time.monotonic() + RETRY_SECONDS
                if time.monotonic() > deadline:
                    raise
                headers = {}  # A server with no room to hold a request may still answer one.
                time.sleep(1)

    def post_json(self, path: str, body: Json) -> Json:
        # Unlike httpx, this lets NaN through, and the server then names the field.
        content, headers = json.dumps(body), {"Content-Type": "application/json"}
        return self.send("POST", path, content=content, headers=headers)

    def send(self, method: str, path: str, **options: Any) -> Json:
        response = self._request(method, path, **options)
        return {} if response.status_code == 204 else self._content(response)

    def download(self, path: str, **query: Any) -> bytes:
        response = self._request("GET", path, params=query)
        if not response.is_success:
            self._content(response)
        return response.content

    def _request(self, method: str, path: str, **options: Any) -> httpx.Response:
        try:
            return self._http.request(method, path, **options)
        except UnicodeError:
            raise click.UsageError("An option holds bytes that are not valid text.") from None
        except httpx.RequestError as error:
            raise _TransientError(
                Exit.NO_ANSWER,
                f"No answer from {self.url}: {str(error).rstrip('.') or type(error).__name__}. "
                "Start a server with `novikoff serve`, or name one with --url.",
            ) from None

    def curl(self, path: str, method: str = "GET") -> str:
        """Spell a request for the user to make, without showing the key."""
        words = ["curl"] if method == "GET" else ["curl", "-X", method]
        words.append(shlex.quote(self.url + path))
        if self._has_key:
            words.append('-H "Authorization: Bearer $NOVIKOFF_API_KEY"')
        return " ".join(words)

    def _content(self, response: httpx.Response) -> Json:
        status = response.status_code
        try:
            body = response.json()
        except ValueError:
            body = None
        if isinstance(body, dict) and response.is_success and body.keys() & _OUR_FIELDS:
            return body
        kind = _TransientError if status in _TRANSIENT else CommandError
        if not (isinstance(body, dict) and response.is_error and "detail" in body):
            detail = f"{self.url} answered {status}, but not as Novikoff does. Check --url."
            raise kind(Exit.NO_ANSWER, detail)
        advice = " Give it as --api-key, or in NOVIKOFF_API_KEY." if status == 401 else ""
        if "no route" in str(body["detail"]):
            advice += " Check --url."
        raise kind(Exit.REFUSED if status < 500 else Exit.NO_ANSWER, f"{body['detail']}{advice}")


class _TransientError(CommandError):
    """The same request may do a moment later."""
