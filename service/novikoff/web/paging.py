"""Pages that are capped in items and in bytes, and their cursors."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec
import sqlalchemy as sa
from flask import Response, jsonify

from novikoff.db.tables import Base, is_id
from novikoff.db.workspaces import current_workspace
from novikoff.errors import InvalidError, quoted
from novikoff.web.current import context

T = TypeVar("T")
Listed = TypeVar("Listed", bound=Base)


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    next: str | None

    def answer(self, key: str) -> Response:
        return jsonify({key: self.items, "next": self.next})


def newest_first(
    query: sa.Select[Listed], view: Callable[[Listed], T], cursor: str | None, limit: int
) -> Page[T]:
    """Give a page of a table's rows in this workspace, as `view` shows them."""
    own = query.where(query.selected_columns.workspace == current_workspace())
    return newest_of_all(own, view, cursor, limit)


def newest_of_all(
    query: sa.Select[Listed], view: Callable[[Listed], T], cursor: str | None, limit: int
) -> Page[T]:
    row_id = query.selected_columns.id
    if cursor is not None:
        if not is_id(cursor):
            raise bad_cursor(cursor)
        query = query.where(row_id <= cursor)
    query = query.order_by(row_id.desc()).limit(limit + 1).execution_options(yield_per=100)
    with context().database.read() as session:
        return paged(((vars(row)["id"], view(row)) for row in session.scalars(query)), limit)


def paged(entries: Iterable[tuple[object, T]], limit: int) -> Page[T]:
    """Fill a page from (cursor, item) pairs. The first that does not fit gives `next`."""
    items: list[T] = []
    max_bytes = context().limits.page_bytes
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
