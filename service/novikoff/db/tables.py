"""What the tables of every folder build on. A change to a table needs a new migration."""

import re
import secrets
import time
from datetime import UTC, datetime
from typing import Any, ClassVar, TypeVar

import sqlalchemy as sa
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

from novikoff.db.workspaces import InWorkspace, is_visible
from novikoff.errors import NotFoundError, quoted

JSON = sa.JSON(none_as_null=True)

Row = TypeVar("Row", bound="Base")


class Moment(sa.TypeDecorator[datetime]):
    """A time in UTC. SQLite forgets the zone."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        if value is None:
            return None
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


_ID = re.compile("[0-9a-f]{28}")


def now() -> datetime:
    return datetime.now(UTC)


def new_id() -> str:
    return f"{time.time_ns() // 1000:014x}{secrets.token_hex(7)}"


def is_id(text: str) -> bool:
    """Check before any query: Postgres rejects some text, such as NUL, with an error."""
    return _ID.fullmatch(text) is not None


def named_by_id(column: sa.SQLColumnExpression[str], words: str) -> sa.ColumnElement[bool]:
    """Whether a search is for this id, or for its end, by which a row with no name is shown."""
    found = re.fullmatch(r"(?:(?:run|dataset) )?([0-9a-f]{6,})", words.lower())
    if found is None:
        return sa.false()
    return column == found[1] if is_id(found[1]) else column.endswith(found[1])


class Base(DeclarativeBase):
    metadata = sa.MetaData(
        naming_convention={
            "pk": "%(table_name)s_key",
            "fk": "%(table_name)s_%(column_0_name)s_fkey",
            "ix": "%(table_name)s_by_%(column_0_N_name)s",
            "uq": "%(table_name)s_one_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        str: sa.Text,
        int: sa.BigInteger,
        float: sa.Double,
        datetime: Moment,
    }


def owner_key(column: str) -> Mapped[str]:
    """Declare the part of a primary key that names the row with which this one is deleted."""
    return mapped_column(sa.ForeignKey(column, ondelete="CASCADE"), primary_key=True)


def find(session: Session, table: type[Row], row_id: str, **options: Any) -> Row:
    """Get a row of this workspace that is not hidden, or raise NotFoundError.

    `options` go to `Session.get`.
    """
    found = session.get(table, row_id, **options) if is_id(row_id) else None
    is_foreign = isinstance(found, InWorkspace) and not is_visible(found.workspace)
    if found is None or is_foreign or getattr(found, "hidden_since", None):
        thing = table.__name__.lower()
        raise NotFoundError(f"There is no {thing} {quoted(row_id)}. It may have been deleted.")
    return found
