"""Look things up by id, and page through them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import msgspec
import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff.errors import InvalidError, NotFoundError, quoted
from novikoff.storage.ids import is_id
from novikoff.storage.models import Dataset, Run

T = TypeVar("T")
Listed = TypeVar("Listed", Dataset, Run)


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    next: str | None


def find(session: Session, model: type[T], id: str, **options: Any) -> T:
    found = session.get(model, id, **options) if is_id(id) else None
    if found is None or getattr(found, "hidden_since", None):
        thing = model.__name__.lower()
        raise NotFoundError(f"There is no {thing} {quoted(id)}. It may have been deleted.")
    return found


def newest_first(
    session: Session, model: type[Listed], cursor: str | None, limit: int, **equal: Any
) -> Iterator[Listed]:
    """Yield one more than `limit`, if there is one, to show that a next page exists."""
    query = sa.select(model).filter_by(hidden_since=None, **equal).order_by(model.id.desc())
    if cursor is not None:
        if not is_id(cursor):
            raise bad_cursor(cursor)
        query = query.where(model.id <= cursor)
    yield from session.scalars(query.limit(limit + 1).execution_options(yield_per=100))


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
