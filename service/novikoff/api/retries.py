"""The `Idempotency-Key` header, for the routes that create things."""

import hashlib
import re
from collections.abc import Callable

import msgspec
from flask import Response, after_this_request, request

from novikoff.api.current import context
from novikoff.errors import InvalidError
from novikoff.operations import idempotency
from novikoff.operations.idempotency import Ticket

_PATTERN = "^[ -~]{1,255}$"

IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": (
        "Makes the request safe to repeat. A retry creates nothing, and is answered with what the "
        "first request created and `Idempotent-Replayed: true`. Another request with the same "
        "key is refused with 422."
    ),
    "schema": {"type": "string", "pattern": _PATTERN},
}


def once(create: Callable[[Ticket | None], str], *payload: object) -> str:
    """Give the id of what `create` makes, or made for the first request with this key.

    `payload` is all that the request asks for beyond its path, as bytes or as JSON values.
    """
    key = request.headers.get("Idempotency-Key")
    if key is None:
        return create(None)
    if not re.fullmatch(_PATTERN, key):
        raise InvalidError("Idempotency-Key: it must be 1 to 255 ASCII characters, such as a UUID.")
    digest = hashlib.sha256(request.path.encode())
    for part in payload:
        digest.update(
            part if isinstance(part, bytes) else msgspec.json.encode(part, order="sorted")
        )
    subject_id, replayed = idempotency.once(context(), Ticket(key, digest.hexdigest()), create)
    if replayed:
        after_this_request(_mark_replayed)
    return subject_id


def _mark_replayed(response: Response) -> Response:
    response.headers["Idempotent-Replayed"] = "true"
    return response
