"""A follower's place in the feed, and what to tell it if the feed no longer goes on from there.

After a restore the feed gives its numbers a second time. So a cursor also holds the id of the event
that had its number.
"""

from sqlalchemy.orm import Session

from novikoff.db.tables import is_id
from novikoff.errors import ConflictError, counted
from novikoff.events import feed
from novikoff.events.tables import Event
from novikoff.web.paging import bad_cursor, number_cursor


def cursor_after(session: Session, number: int) -> str:
    event_id = _id_of(session, number)
    return f"{number}-{event_id}" if event_id else str(number)


def checked_number(session: Session, cursor: str | None) -> int:
    """Give the number after which to read. With no cursor, that is before the oldest event."""
    if cursor is None:
        return feed.first_number(session) - 1
    number, seen_id = _parts(cursor)
    own_id = _id_of(session, number)
    if number > feed.last_number(session) or (seen_id and own_id and seen_id != own_id):
        # Ids rise with time, so whatever happened after a restore has a higher one.
        unseen = feed.first_number(session, Event.id > seen_id)
        raise _conflict(
            "it is no place in this feed. The database has been restored from a backup, or the "
            "cursor is of another server or workspace. Events that you have read may be undone.",
            "unknown",
            cursor_after(session, min(number, unseen - 1)),
        )
    if count := feed.count_pruned(session, number):
        raise _conflict(
            f"retention has deleted {counted(count, 'event')} after it.",
            "pruned",
            cursor_after(session, number + count),
        )
    return number


def _parts(cursor: str) -> tuple[int, str]:
    number, dash, event_id = cursor.partition("-")
    if dash and not (number.isdigit() and is_id(event_id)):
        raise bad_cursor(cursor)
    return number_cursor(number, 0), event_id


def _id_of(session: Session, number: int) -> str | None:
    return session.scalar(feed.own_events().filter_by(number=number).with_only_columns(Event.id))


def _conflict(cause: str, reason: str, cursor: str) -> ConflictError:
    return ConflictError(
        f"cursor: {cause} Read anew whatever you keep track of, and go on with cursor={cursor}.",
        reason=reason,
        cursor=cursor,
    )
