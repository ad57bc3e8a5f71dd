"""The `Idempotency-Key` header: create a thing once, however often it is asked for."""

import contextlib
import hashlib
import re
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import datetime, timedelta

import msgspec
import sqlalchemy as sa
from flask import request
from sqlalchemy.orm import Mapped, Session, mapped_column
from werkzeug.http import quote_header_value, unquote_header_value

from novikoff.context import Context
from novikoff.db import commits
from novikoff.db.tables import Base, now
from novikoff.db.workspaces import DEFAULT, current_workspace
from novikoff.errors import InvalidError, quoted
from novikoff.web import current
from novikoff.web.current import context

_PATTERN = "^[ -~]{1,255}$"
IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": (
        "Makes the request safe to repeat. A retry creates nothing, and is answered with what the "
        "first request created and `Idempotent-Replayed: true`. Another request with the same "
        "key is refused with 422, so repeat its query and body unchanged. A refused request does "
        "not use up its key, and a retry gets 404 if the thing has been deleted."
    ),
    "schema": {"type": "string", "pattern": _PATTERN},
}


class IdempotencyKey(Base):
    __tablename__ = "idempotency_keys"

    key: Mapped[str] = mapped_column(primary_key=True)
    fingerprint: Mapped[str]
    """The SHA-256 of what the request asked for."""
    subject_id: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now, index=True)


@dataclass(frozen=True)
class Ticket:
    key: str
    fingerprint: str


class _TakenError(Exception):
    """A concurrent request with the same key has committed first."""


def create_once(create: Callable[[Ticket | None], str], *payload: object) -> str:
    """Give the id of what `create` makes, or made for the first request with this key.

    `create` must call `remember`. `payload` is all that the request asks for beyond its path, as
    bytes or as JSON values. A future among them is waited for only if there is a key.
    """
    ticket = _ticket(payload)
    if ticket is None:
        return create(None)
    first = _stored(ticket)
    if first is None:
        with contextlib.suppress(_TakenError):
            return create(ticket)
        first = _stored(ticket)
    if first is None or first.fingerprint != ticket.fingerprint:
        raise InvalidError(
            f"Idempotency-Key: {quoted(ticket.key)} was first sent with another request. "
            "Repeat that one unchanged, or use a new key."
        )
    current.request().answer_headers["Idempotent-Replayed"] = "true"
    return first.subject_id


def remember(context: Context, session: Session, ticket: Ticket | None, subject_id: str) -> None:
    """Store the key in the transaction that creates the thing: both or neither will exist."""
    commits.name_subject(session, subject_id)
    if ticket is None:
        return
    insert = context.database.upsert(IdempotencyKey).values(
        key=_scoped(ticket.key), fingerprint=ticket.fingerprint, subject_id=subject_id
    )
    if session.scalar(insert.on_conflict_do_nothing().returning(IdempotencyKey.key)) is None:
        raise _TakenError


def forget_old(context: Context) -> None:
    oldest = now() - timedelta(seconds=context.settings.idempotency_seconds)
    with context.database.write() as session:
        session.execute(sa.delete(IdempotencyKey).where(IdempotencyKey.created_at < oldest))


def _ticket(payload: Iterable[object]) -> Ticket | None:
    key = request.headers.get("Idempotency-Key")
    if key is None:
        return None
    # The IETF's draft has the key in quotes, and most clients send it bare.
    if re.fullmatch(r'"(?:[^"\\]|\\["\\])+"', key):
        key = unquote_header_value(key)
    if not re.fullmatch(_PATTERN, key):
        raise InvalidError("Idempotency-Key: it must be 1 to 255 ASCII characters, such as a UUID.")
    digest = hashlib.sha256(request.path.encode())
    for given in payload:
        part = given.result() if isinstance(given, Future) else given
        digest.update(
            part if isinstance(part, bytes) else msgspec.json.encode(part, order="sorted")
        )
    return Ticket(key, digest.hexdigest())


def _stored(ticket: Ticket) -> IdempotencyKey | None:
    with context().database.read() as session:
        # Version 0.1.0 stored a key with its quotes.
        keys = [ticket.key, quote_header_value(ticket.key, allow_token=False)]
        return next(filter(None, (session.get(IdempotencyKey, _scoped(key)) for key in keys)), None)


def _scoped(key: str) -> str:
    """No key holds a line break, so none can pass for one of another workspace."""
    workspace = current_workspace()
    return key if workspace == DEFAULT else f"{workspace}\n{key}"
