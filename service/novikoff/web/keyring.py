"""The keys that a server takes, and what each role may do."""

import hashlib
import math
import time
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from novikoff.context import Context
from novikoff.db.tables import Base, new_id, now
from novikoff.db.workspaces import DEFAULT

# How long another process may go on taking a key that has been revoked.
KEY_SECONDS = 2
# An unknown key may be a new one, but guessing must not keep the database busy.
_UNKNOWN_SECONDS = 0.05


class Role(StrEnum):
    METRICS = "metrics"
    PREDICT = "predict"
    READ = "read"
    WRITE = "write"
    ADMIN = "admin"

    def may(self, needed: "Role | None") -> bool:
        """Each role from `read` on may do what those before it may. None is for any key."""
        return needed in (None, self) or _RANKS[self] >= max(_RANKS[needed or self], 2)


_RANKS = {role: rank for rank, role in enumerate(Role)}


class Caller(NamedTuple):
    name: str | None
    """None on a server that asks for no key."""
    role: Role
    workspace: str


ANYONE = Caller(None, Role.ADMIN, DEFAULT)


class Key(Base):
    __tablename__ = "api_keys"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    name: Mapped[str]
    role: Mapped[str]
    workspace: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[datetime] = mapped_column(default=now)
    revoked_at: Mapped[datetime | None]


def digest_of(key: str) -> str:
    """A stored key is 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


class _Stored(NamedTuple):
    callers: dict[str, Caller | None]
    """By digest. None is a revoked key."""
    read_at: float


class Keyring:
    """Keys are looked up by their digests, so the time that takes tells nothing about them."""

    def __init__(self, context: Context) -> None:
        self._database, keys = context.database, enumerate(context.settings.api_keys, 1)
        self._own = {digest_of(key): ANYONE._replace(name=f"environment-{n}") for n, key in keys}
        self._stored = _Stored({}, -KEY_SECONDS)
        self._changed_at = -math.inf

    def is_locked(self, may_be_stale: bool = False) -> bool:
        """Say whether a key is needed. Revoking the last one must not let everyone in."""
        return bool(self._own or (self._stored if may_be_stale else self._read()).callers)

    def holder_of(self, key: str) -> Caller | None:
        digest = digest_of(key)
        if caller := self._own.get(digest) or self._read().callers.get(digest):
            return caller
        time.sleep(max(0, self._stored.read_at + _UNKNOWN_SECONDS - time.monotonic()))
        return self._read(_UNKNOWN_SECONDS).callers.get(digest)

    def refresh(self) -> None:
        """Have this process go at once by what it has just committed."""
        self._changed_at = time.monotonic()

    def _read(self, seconds: float = KEY_SECONDS) -> _Stored:
        asked_at, stored = time.monotonic(), self._stored
        if asked_at - stored.read_at >= seconds or stored.read_at <= self._changed_at:
            with self._database.read() as session:
                callers = {
                    key.digest: None
                    if key.revoked_at
                    else Caller(key.name, Role(key.role), key.workspace)
                    for key in session.scalars(sa.select(Key))
                }
            stored = _Stored(callers, asked_at)
            self._stored = max(self._stored, stored, key=lambda one: one.read_at)
        return stored
