"""Routes for whatever watches over the service."""

from marshmallow import fields

from novikoff.api.current import context
from novikoff.api.routing import Routes
from novikoff.api.schemas.common import Reply
from novikoff.operations import setup

routes = Routes("health", "For load balancers and orchestrators.")


class Health(Reply):
    status = fields.String(metadata={"example": "ok"})


@routes.operation("GET", "/healthz")
@routes.response(200, Health)
def get_health() -> dict[str, str]:
    """Say that the process answers"""
    return {"status": "ok"}


@routes.operation("GET", "/readyz", problems=(503,))
@routes.response(200, Health)
def get_readiness() -> dict[str, str]:
    """Say that the database answers, and has the current schema"""
    setup.check_ready(context().database)
    return {"status": "ok"}
