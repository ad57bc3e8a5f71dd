"""Who may call: holders of a key or, where there is none, programs on this machine."""

import hashlib
import hmac
import ipaddress
import re
from functools import lru_cache
from wsgiref.types import WSGIEnvironment

from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, Unauthorized

from novikoff.errors import quoted
from novikoff.settings import Settings

_OPEN_PATHS = {
    "/",
    "/docs",
    "/openapi.json",
    "/healthz",
    "/readyz",
    "/v2/health/live",
    "/v2/health/ready",
}
_OPEN_FOLDERS = ("/docs/", "/viewer/")
_PORT = re.compile(":[0-9]*$")
_READING = {"GET", "HEAD", "OPTIONS"}


def is_open(path: str) -> bool:
    """Say whether a path can be read without a key. None of these shows any data."""
    return path in _OPEN_PATHS or path.startswith(_OPEN_FOLDERS)


@lru_cache(maxsize=16)
def is_loopback(host: str) -> bool:
    """
    >>> [is_loopback(host) for host in ("localhost", "::1", "127.0.0.1.example.com", "0.0.0.0")]
    [True, True, False, False]
    """
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower().removesuffix(".").rpartition(".")[2] == "localhost"


def check(settings: Settings, method: str, path: str, environ: WSGIEnvironment) -> None:
    if settings.api_keys:
        if not (method in _READING and is_open(path)):
            _check_key(settings.api_keys, environ)
        return
    if not settings.open_access:
        _check_host(environ)
    if method not in _READING:
        _check_origin(environ)


def _check_key(keys: tuple[str, ...], environ: WSGIEnvironment) -> None:
    scheme, _, sent = environ.get("HTTP_AUTHORIZATION", "").partition(" ")
    if scheme.lower() != "bearer":
        detail = "This route needs an API key. Send the header `Authorization: Bearer KEY`."
    # Digests have one length, and every key is tried, so the time taken tells nothing.
    elif sum(hmac.compare_digest(_digest(sent.strip()), _digest(key)) for key in keys):
        return
    else:
        detail = "The API key is not known here. Send one of the server's NOVIKOFF_API_KEYS."
    raise Unauthorized(detail, www_authenticate=WWWAuthenticate("bearer", {"realm": "novikoff"}))


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode(errors="replace")).digest()


def _check_host(environ: WSGIEnvironment) -> None:
    """A web page can point its own name at 127.0.0.1, but cannot hide that name."""
    host = environ.get("HTTP_HOST", "localhost")
    if not is_loopback(_PORT.sub("", host).strip("[]")):
        raise Forbidden(
            f"Host: without an API key the server answers only to localhost, not {quoted(host)}. "
            "Set NOVIKOFF_API_KEYS, or NOVIKOFF_OPEN_ACCESS=true if something else guards it."
        )


def _check_origin(environ: WSGIEnvironment) -> None:
    """A browser says where a request comes from. Other clients send neither header."""
    site, origin = environ.get("HTTP_SEC_FETCH_SITE"), environ.get("HTTP_ORIGIN")
    if site is not None:
        is_own = site in ("same-origin", "none")
    else:
        is_own = origin is None or origin.partition("://")[2] == environ.get("HTTP_HOST")
    if not is_own:
        raise Forbidden(
            "Origin: without an API key the server takes no changes from another site's pages. "
            "Call it from a program, or set NOVIKOFF_API_KEYS."
        )
