"""What the request in hand works with."""

from flask import current_app

from novikoff.context import Context


def context() -> Context:
    found: Context = current_app.extensions["novikoff"]
    return found
