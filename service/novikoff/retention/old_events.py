"""Delete old events, only ever from a feed's start, so that a follower can tell what it missed."""

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff.context import Context
from novikoff.db.workspaces import current_workspace, working_in
from novikoff.events import Event, Webhook, first_number, last_number, number_events

_AT_ONCE = 1000


def delete_old_events(context: Context, oldest: datetime) -> None:
    have_old = sa.select(Event.workspace).where(Event.created_at < oldest).distinct()
    with context.database.read() as session:
        workspaces = list(session.scalars(have_old))
    for workspace in workspaces:
        with working_in(workspace):
            _delete_own(context, oldest)


def _delete_own(context: Context, oldest: datetime) -> None:
    number_events(context)  # One that went without a number would leave no gap.
    with context.database.read() as session:
        first_young = first_number(session, Event.created_at >= oldest)
    while True:
        with context.database.read() as session:
            start = first_number(session)
            end = min(start + _AT_ONCE, first_young, _first_needed(session))
        if end <= start:
            return
        with context.database.write() as session:
            own = sa.delete(Event).filter_by(workspace=current_workspace())
            session.execute(own.where(Event.number < end))


def _first_needed(session: Session) -> int:
    """The newest event stays, so that no number is used twice. So does what a webhook is owed."""
    enabled = sa.select(Webhook.done_number + 1).where(
        Webhook.workspace == current_workspace(), Webhook.disabled_at.is_(None)
    )
    return min([last_number(session), *session.scalars(enabled)])
