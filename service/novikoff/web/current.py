"""The request in hand, and what it works with."""

import threading
from collections.abc import Callable

import flask

from novikoff.context import Context
from novikoff.web.keyring import ANYONE, Caller
from novikoff.web.lean_flask import LeanRequest


class Request(LeanRequest):
    context: Context
    caller: Caller = ANYONE
    held: threading.BoundedSemaphore | None = None
    """The places of held requests, while this one has one of them."""
    body_is_read = False
    json_body: bytes | None = None
    answer_headers: dict[str, str]
    """What the answer gets, whatever that turns out to be."""


request: Callable[[], Request] = flask.request._get_current_object  # type: ignore[attr-defined]
"""Gives the request itself. Each use of Flask's proxy costs as much as a small function."""


def context() -> Context:
    return request().context
