"""The tables of events, webhooks and their deliveries."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from novikoff.db.tables import JSON, Base, new_id, now
from novikoff.db.workspaces import InWorkspace

TOPIC = "events"
"""It is announced with each new event."""
_JOBS = ("run", "sweep", "audit", "evaluation", "scoring")
_ENDINGS = ("succeeded", "failed", "cancelled")
TYPES = (
    *(f"{thing}.{end}" for thing in _JOBS for end in _ENDINGS),
    *(f"feedback.{end}" for end in ("published", "held", "failed", "cancelled")),
    "model.switched",
    "model.drifted",
    "webhook.disabled",
)


class Event(InWorkspace, Base):
    __tablename__ = "events"
    __table_args__ = (sa.UniqueConstraint("workspace", "number"),)

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    number: Mapped[int | None]
    """Its place in its workspace's feed. It gets one only after it has been committed."""
    type: Mapped[str]
    data: Mapped[dict[str, Any]] = mapped_column(JSON)
    created_at: Mapped[datetime] = mapped_column(default=now)


class Webhook(InWorkspace, Base):
    """It is sent one event at a time, in order."""

    __tablename__ = "webhooks"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    url: Mapped[str]
    types: Mapped[list[str] | None] = mapped_column(JSON)
    secret: Mapped[str]
    done_number: Mapped[int]
    """It is done with the events up to this one."""
    failures: Mapped[int] = mapped_column(default=0)
    """At the next event."""
    due_at: Mapped[float] = mapped_column(default=0.0)
    """By the database's clock: the end of a wait after a failure, or of a worker's hold on it."""
    holder: Mapped[str | None]
    disabled_at: Mapped[datetime | None]
    disabled_reason: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(default=now)


class Delivery(InWorkspace, Base):
    """One attempt."""

    __tablename__ = "deliveries"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    webhook_id: Mapped[str] = mapped_column(
        sa.ForeignKey("webhooks.id", ondelete="CASCADE"), index=True
    )
    event_id: Mapped[str]
    type: Mapped[str]
    attempt: Mapped[int]
    status: Mapped[str]
    response_status: Mapped[int | None]
    error: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(default=now)
