"""Routes for whatever watches over the service."""

from typing import Annotated, NotRequired, TypedDict

from flask import Response
from prometheus_client import generate_latest

from novikoff.db import schema
from novikoff.monitoring.metrics import Collector
from novikoff.web.current import context
from novikoff.web.keyring import Role
from novikoff.web.routing import Routes

routes = Routes("health", "For load balancers and orchestrators.")
metrics_routes = Routes("metrics", "For Prometheus.")

_CONTENT = {"text/plain": {"schema": {"type": "string"}}}


class Health(TypedDict):
    status: Annotated[str, "Always `ok`."]


class Readiness(Health):
    compiling: NotRequired[
        Annotated[list[str], "The loops that it is still compiling. Work that needs them waits."]
    ]


@routes.operation("GET", "/healthz")
def get_health() -> Health:
    """Say that the process answers"""
    return {"status": "ok"}


@routes.operation("GET", "/readyz", problems=(503,))
def get_readiness() -> Readiness:
    """Say that the database answers, and has the current schema"""
    schema.check_current(context().database)
    if compiling := context().compiling():
        return {"status": "ok", "compiling": compiling}
    return {"status": "ok"}


@metrics_routes.operation("GET", "/metrics", role=Role.METRICS)
@metrics_routes.doc(responses={200: {"description": "Prometheus's format", "content": _CONTENT}})
def get_metrics() -> Response:
    """Get the totals of all API processes and workers

    It lists the models of the key's workspace, and only in `default` the totals of the service.
    Counters lag by up to 2 seconds, and a process that ends may lose that much of its counts.
    `queue_depth` counts cheap jobs under `training`, and long ones under `verdicts`.
    `model_drift_distance` has up to 50 columns of a model, the drifted ones first.
    """
    text = generate_latest(Collector(context()))
    return Response(text, content_type="text/plain; version=0.0.4; charset=utf-8")


ROUTES = [routes, metrics_routes]
