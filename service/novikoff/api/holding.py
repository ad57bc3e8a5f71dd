"""Limit the requests that stay open, so that threads are always left for the quick ones."""

from flask import Flask, Response, g

from novikoff.api import problems
from novikoff.api.current import context, service
from novikoff.errors import BusyError


def install(app: Flask) -> None:
    app.after_request(_hold_stream)
    app.teardown_request(_let_go)


def hold() -> None:
    """Take one of the places for the rest of this request."""
    if "held" in g:
        return
    if not service().holds.acquire(blocking=False):
        limit = context().limits.held_requests
        raise BusyError(
            f"{limit:,} requests are waiting or streaming, which is the limit. Try again later, "
            "ask without `Prefer: wait` or page by page, or raise NOVIKOFF_MAX_HELD_REQUESTS.",
            limit=limit,
        )
    g.held = service().holds


def _hold_stream(response: Response) -> Response:
    is_static_file = response.direct_passthrough
    if response.status_code != 200 or not response.is_streamed or is_static_file:
        return response
    try:
        hold()
    except BusyError as error:
        response.close()
        return problems.problem(429, error.detail, **error.facts)
    # A stream outlives its request's context.
    response.call_on_close(g.pop("held").release)
    return response


def _let_go(_: BaseException | None) -> None:
    if holds := g.pop("held", None):
        holds.release()
