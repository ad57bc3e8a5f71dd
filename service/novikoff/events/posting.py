"""Make one call to a receiver, which cannot take longer than its time however it is answered."""

import asyncio
import os
import ssl
from contextlib import closing
from typing import NamedTuple

import httpx
from werkzeug.http import parse_date

from novikoff.db.tables import now

TIMEOUT_SECONDS = 20


class CallResult(NamedTuple):
    status: int | None = None
    """None if there was no answer."""
    error: str | None = None
    retry_after: float = 0.0
    """The seconds for which the receiver asks to be left alone."""


def trusted_authorities() -> ssl.SSLContext:
    """Trust the public ones, the system's, and those in SSL_CERT_FILE and SSL_CERT_DIR."""
    trust = httpx.create_ssl_context(trust_env=False)
    trust.load_default_certs()
    return trust


def post(url: str, body: bytes, headers: dict[str, str], trust: ssl.SSLContext) -> CallResult:
    # The timeouts of httpx begin anew with each byte, and only a task can be stopped as a whole.
    call = asyncio.wait_for(_call(url, body, headers, trust), TIMEOUT_SECONDS)
    try:
        # Unlike `asyncio.run`, this does not wait for a look-up of the host that still hangs.
        with closing(asyncio.new_event_loop()) as loop:
            answer = loop.run_until_complete(call)
    except TimeoutError:
        return CallResult(error=f"The receiver did not answer within {TIMEOUT_SECONDS} seconds.")
    except (httpx.HTTPError, OSError) as fault:
        return CallResult(error=_explained(fault))
    error = None if answer.is_success else f"The receiver answered {answer.status_code}."
    return CallResult(
        answer.status_code, error, seconds_asked(answer.headers.get("retry-after", ""))
    )


async def _call(
    url: str, body: bytes, headers: dict[str, str], trust: ssl.SSLContext
) -> httpx.Response:
    """Read the status and the headers, and never the body.

    A client would parse a `Location`, and send one receiver's cookies to another on its host.
    """
    # A handshake that ends by this timeout closes its socket, and one that is stopped does not.
    limits = {"timeout": {"connect": TIMEOUT_SECONDS / 2}}
    request = httpx.Request("POST", url, content=body, headers=headers, extensions=limits)
    async with httpx.AsyncHTTPTransport(verify=trust) as transport:
        return await transport.handle_async_request(request)


def seconds_asked(retry_after: str) -> float:
    """Read a `Retry-After`, which is a count of seconds or a date. Anything else asks for none.

    >>> seconds_asked("120"), seconds_asked("Sun, 06 Nov 1994 08:49:37 GMT"), seconds_asked("-1")
    (120.0, 0.0, 0.0)
    """
    if retry_after.isascii() and retry_after.isdigit():
        return float(retry_after)
    try:
        date = parse_date(retry_after)
    except OverflowError:
        return 0.0
    return max(0.0, (date - now()).total_seconds()) if date else 0.0


def _explained(fault: BaseException) -> str:
    """Say why there was no answer, in no words that the receiver chose."""
    cause: BaseException | None = fault
    while cause:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return (
                f"The receiver's certificate was refused: {cause.verify_message.rstrip('.')}. To "
                "trust a private authority, set SSL_CERT_FILE or SSL_CERT_DIR for the workers."
            )
        if isinstance(cause, ConnectionError) and cause.errno:
            return f"The receiver did not answer: {os.strerror(cause.errno)}."
        cause = cause.__cause__ or cause.__context__
    return f"The receiver did not answer: {type(fault).__name__}."
