"""A workspace's events, in an order in which none can ever come before one that was read.

Transactions commit in another order than they begin, so a number given on writing could be passed
by a reader before its event appears. Events are numbered once they are there to be seen instead.
"""

from datetime import datetime
from typing import Annotated, Any, TypedDict

import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff.context import Context
from novikoff.db.workspaces import current_workspace
from novikoff.events.tables import Event
from novikoff.web.fields import object_of

_AT_ONCE = 1000


class EventView(TypedDict):
    id: str
    type: str
    created_at: datetime
    data: Annotated[
        dict[str, Any],
        "For work that has ended: its id, such as `run_id`, its `status` and `error`, and the ids "
        "of what it worked on. A sweep adds `best_run_id`, a scoring `n_rows` and `n_failed`, and "
        "feedback `outcome` and `version`. For `model.switched`: `name`, `version`, `run_id`, "
        "`cause` and `key`. For `model.drifted`, which comes once as a column begins to drift: "
        "`name`, `version`, `run_id`, `column`, `distance`, `change` and `n_rows`. For "
        "`webhook.disabled`: `webhook_id` and `reason`.",
        object_of(True),
    ]


def read_events(
    session: Session, after: int, types: list[str] | None, count: int
) -> tuple[list[Event], int]:
    """Give up to `count` events, and the number up to which there is no other of these types.

    Call `number_events` first.
    """
    query = own_events().where(Event.number > after).order_by(Event.number).limit(count)
    events = list(session.scalars(query.where(Event.type.in_(types)) if types else query))
    is_full = len(events) == count
    return events, (events[-1].number or 0) if is_full else max(after, last_number(session))


def number_events(context: Context) -> None:
    waiting = own_events().filter_by(number=None).order_by(Event.id)
    while True:
        with context.database.read() as session:
            if session.scalar(waiting.with_only_columns(Event.id).order_by(None).limit(1)) is None:
                return
        with context.database.write() as session:
            context.database.take_turns(session, b"events")
            events = session.scalars(waiting.limit(_AT_ONCE)).all()
            for number, event in enumerate(events, last_number(session) + 1):
                event.number = number
        if len(events) < _AT_ONCE:
            return


def last_number(session: Session) -> int:
    return session.scalar(own_events().with_only_columns(sa.func.max(Event.number))) or 0


def first_number(session: Session, *conditions: sa.ColumnElement[bool]) -> int:
    """Give that of the first such event, or else the number that the next event will get."""
    first = own_events().where(*conditions).with_only_columns(sa.func.min(Event.number))
    return session.scalar(first) or last_number(session) + 1


def count_pruned(session: Session, after: int) -> int:
    """Count the events that are gone from the feed right after this number."""
    return first_number(session, Event.number > after) - 1 - after


def own_events() -> sa.Select[Event]:
    return sa.select(Event).filter_by(workspace=current_workspace())
