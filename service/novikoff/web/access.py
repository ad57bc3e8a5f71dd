"""Who may call: holders of a key or, where there is none, programs on this machine."""

import ipaddress
import re
from functools import lru_cache
from wsgiref.types import WSGIEnvironment

from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, Unauthorized

from novikoff.context import Context
from novikoff.errors import joined, quoted
from novikoff.web.keyring import ANYONE, Caller, Keyring, Role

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


def identify(context: Context, method: str, path: str, environ: WSGIEnvironment) -> Caller:
    keyring, is_public = context.instance(Keyring), method in _READING and is_open(path)
    # A health check must not wait for the database.
    if keyring.is_locked(may_be_stale=is_public):
        return ANYONE if is_public else _holder(keyring, environ)
    if not context.settings.open_access:
        _check_host(environ)
    if method not in _READING:
        _check_origin(environ)
    return ANYONE


def require(caller: Caller, needed: Role | None, what: str = "This route") -> None:
    if not caller.role.may(needed):
        roles = joined([role.value for role in Role if role.may(needed)]).replace(" and ", " or ")
        raise Forbidden(
            f"{what} needs a key with the role {roles}. The key {quoted(caller.name)} has the "
            f"role {caller.role}."
        )


def _holder(keyring: Keyring, environ: WSGIEnvironment) -> Caller:
    scheme, _, sent = environ.get("HTTP_AUTHORIZATION", "").partition(" ")
    if scheme.lower() != "bearer":
        detail = "This route needs an API key. Send the header `Authorization: Bearer KEY`."
    elif caller := keyring.holder_of(sent.strip()):
        return caller
    else:
        detail = (
            "The API key is not known here, or has been revoked. Send one that an admin has made, "
            "or one of the server's NOVIKOFF_API_KEYS."
        )
    raise Unauthorized(detail, www_authenticate=WWWAuthenticate("bearer", {"realm": "novikoff"}))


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
