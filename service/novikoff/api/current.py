"""What the request in hand works with."""

import threading

from flask import current_app

from novikoff.operations.context import Context
from novikoff.operations.predictions import Models
from novikoff.operations.serving import NamedModels


class Service:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.models = Models(context)
        self.named = NamedModels(context, self.models)
        self.holds = threading.BoundedSemaphore(context.limits.held_requests)


def service() -> Service:
    found: Service = current_app.extensions["novikoff"]
    return found


def context() -> Context:
    return service().context
