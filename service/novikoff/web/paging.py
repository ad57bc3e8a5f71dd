"""Pages that are capped in items and in bytes, and their cursors."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec
import sqlalchemy as sa
from marshmallow import Schema

from novikoff.context import Context
from novikoff.db.ids import is_id
from novikoff.db.tables import Base
from novikoff.errors import InvalidError, quoted

T = TypeVar("T")
Listed = TypeVar("Listed", bound=Base)


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    next: str | None


def newest_first(
    context: Context, query: sa.Select[Listed], schema: Schema, cursor: str | None, limit: int
) -> Page[object]:
    """Give a page of a table's rows, as the schema shows them."""
    row_id = query.selected_columns.id
    if cursor is not None:
        if not is_id(cursor):
            raise bad_cursor(cursor)
        query = query.where(row_id <= cursor)
    query = query.order_by(row_id.desc()).limit(limit + 1).execution_options(yield_per=100)
    with context.database.read() as session:
        shown = map(schema.dump, session.scalars(query))
        return paged(((one["id"], one) for one in shown), limit, context.limits.page_bytes)


def paged(entries: Iterable[tuple[object, T]], limit: int, max_bytes: int) -> Page[T]:
    """Fill a page from (cursor, item) pairs. The first that does not fit gives `next`."""
    items: list[T] = []
    for cursor, item in entries:
        max_bytes -= len(msgspec.json.encode(item))
        if len(items) == limit or (items and max_bytes < 0):
            return Page(items, str(cursor))
        items.append(item)
    return Page(items, None)


def number_cursor(cursor: str | None, default: int) -> int:
    if cursor is None:
        return default
    if not (cursor.isascii() and cursor.isdigit() and len(cursor) <= 18):
        raise bad_cursor(cursor)
    return int(cursor)


def bad_cursor(cursor: str) -> InvalidError:
    return InvalidError(f"cursor: {quoted(cursor)} is not a cursor. Pass on the `next` of a page.")
