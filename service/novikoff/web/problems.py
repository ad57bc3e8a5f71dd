"""Every error as an RFC 9457 problem."""

import logging
from collections.abc import Iterator
from http import HTTPStatus
from typing import Annotated, Any, TypedDict

import sqlalchemy as sa
from flask import Flask, Response, jsonify, request
from marshmallow import ValidationError
from werkzeug import exceptions

from novikoff import errors
from novikoff.db import failures

MEDIA_TYPE = "application/problem+json"
RETRY_SECONDS = 2
_REPORTED_FIELDS = 10
# Python 3.13 renamed these, and an answer must not depend on the server's Python.
_OLD_TITLES = {413: "Request Entity Too Large", 422: "Unprocessable Entity"}

_STATUSES = {
    errors.MalformedError: 400,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.TooLargeError: 413,
    errors.InvalidError: 422,
    errors.BusyError: 429,
    errors.SetupError: 503,
}

log = logging.getLogger(__name__)


class ProblemView(TypedDict):
    type: str
    title: str
    status: int
    detail: Annotated[str, "The cause, the place and the way out."]


def install(app: Flask) -> None:
    app.register_error_handler(errors.NovikoffError, _ours)
    app.register_error_handler(ValidationError, _invalid_fields)
    app.register_error_handler(exceptions.HTTPException, _http)
    for kind in (sa.exc.SQLAlchemyError, OSError, MemoryError):
        app.register_error_handler(kind, _lack)


def title_of(status: int) -> str:
    return _OLD_TITLES.get(status) or HTTPStatus(status).phrase


def component_of(status: int) -> str:
    """Name a problem among the components of the OpenAPI document."""
    return title_of(status).upper().replace(" ", "_")


def described(status: int, detail: str) -> ProblemView:
    return {"type": "about:blank", "title": title_of(status), "status": status, "detail": detail}


def problem(status: int, detail: str, **facts: Any) -> Response:
    response = jsonify({**described(status, detail), **facts})
    response.status_code, response.mimetype = status, MEDIA_TYPE
    if request.path.split("/")[1:2] == ["v2"]:
        # The Open Inference Protocol has its own form, and 400 for any request at fault.
        response = jsonify(error=detail)
        response.status_code = 400 if status == 422 else status
    if status in (429, 503):
        response.headers["Retry-After"] = str(RETRY_SECONDS)
    return response


def _ours(error: errors.NovikoffError) -> Response:
    status = next(_STATUSES[kind] for kind in type(error).__mro__ if kind in _STATUSES)
    return problem(status, error.detail, **error.facts)


def _invalid_fields(error: ValidationError) -> Response:
    faults = sorted(_flattened(error.messages, ""))[:_REPORTED_FIELDS]
    return problem(
        422,
        " ".join(f"{field}: {message}" if field else message for field, message in faults),
        errors=[{"field": field, "detail": message} for field, message in faults],
    )


def _flattened(messages: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(messages, dict):
        for key, inner in messages.items():
            step = (
                f"[{key}]" if isinstance(key, int) else "" if key == "_schema" else f".{key[:60]}"
            )
            yield from _flattened(inner, path + step)
    elif isinstance(messages, list):
        for inner in messages:
            yield from _flattened(inner, path)
    else:
        yield path.removeprefix("."), messages


def _http(error: exceptions.HTTPException) -> Response:
    path = errors.quoted(request.path, 200)
    match error:
        case exceptions.NotFound():
            detail = f"There is no route {path}. The routes are listed at /docs."
        case exceptions.MethodNotAllowed():
            allowed = ", ".join(sorted(error.valid_methods or []))
            detail = f"{path} does not take {request.method}, but only {allowed}."
        case exceptions.RequestEntityTooLarge():
            detail = (
                f"The body is over the limit of {request.max_content_length:,} bytes "
                "(NOVIKOFF_MAX_BODY_BYTES)."
            )
        case exceptions.InternalServerError():
            detail = "The service has a fault. Its log has the details."
        case _:
            detail = error.description or ""
    response = problem(error.code or 500, detail)
    response.headers.extend(pair for pair in error.get_headers() if pair[0] != "Content-Type")
    return response


def _lack(error: Exception) -> Response:
    """Answer for a database, a disk or memory that is not to be had."""
    if failures.is_disk_full(error):
        log.error("The disk is full: %s", failures.cause(error))
        return problem(507, f"{failures.DISK_FULL} Nothing of this request was stored.")
    if failures.lacks_shared_memory(error):
        log.error(failures.NO_SHARED_MEMORY)
        return problem(503, failures.NO_SHARED_MEMORY)
    if failures.is_outage(error):
        log.warning("The database did not answer: %s", failures.cause(error))
        return problem(503, "The database is not answering. Try again shortly.")
    if isinstance(error, MemoryError):
        log.error("A request ran out of memory")
        return problem(503, "The server has too little memory free. Try again, or send less.")
    raise error
