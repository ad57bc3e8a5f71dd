"""What the request in hand works with."""

from collections.abc import Callable

import flask

from novikoff.context import Context

request: Callable[[], flask.Request] = flask.request._get_current_object  # type: ignore[attr-defined]
"""Gives the request itself. Each use of Flask's proxy costs as much as a small function."""


def context() -> Context:
    found: Context = flask.current_app.extensions["novikoff"]
    return found
