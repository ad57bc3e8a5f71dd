"""Create a thing once, however often and however concurrently it is asked for."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff.errors import InvalidError, quoted
from novikoff.operations.context import Context
from novikoff.storage.models import IdempotencyKey, now


@dataclass(frozen=True)
class Ticket:
    key: str
    fingerprint: str


class _TakenError(Exception):
    """A concurrent request with the same key has committed first."""


def once(context: Context, ticket: Ticket, create: Callable[[Ticket], str]) -> tuple[str, bool]:
    """Give the thing's id, and whether it was there already. `create` must call `remember`."""
    with context.database.read() as session:
        first = session.get(IdempotencyKey, ticket.key)
    if first is None:
        try:
            return create(ticket), False
        except _TakenError:
            with context.database.read() as session:
                first = session.get_one(IdempotencyKey, ticket.key)
    if first.fingerprint != ticket.fingerprint:
        raise InvalidError(
            f"Idempotency-Key: {quoted(ticket.key)} was first sent with another request. "
            "Repeat that one unchanged, or use a new key."
        )
    return first.subject_id, True


def remember(context: Context, session: Session, ticket: Ticket | None, subject_id: str) -> None:
    """Store the key in the transaction that creates the thing: both or neither will exist."""
    if ticket is None:
        return
    insert = context.database.upsert(IdempotencyKey).values(
        key=ticket.key, fingerprint=ticket.fingerprint, subject_id=subject_id
    )
    if session.scalar(insert.on_conflict_do_nothing().returning(IdempotencyKey.key)) is None:
        raise _TakenError


def forget_old(context: Context) -> None:
    oldest = now() - timedelta(seconds=context.settings.idempotency_seconds)
    with context.database.write() as session:
        session.execute(sa.delete(IdempotencyKey).where(IdempotencyKey.created_at < oldest))
