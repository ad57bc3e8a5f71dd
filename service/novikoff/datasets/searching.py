"""Find and sort a workspace's datasets."""

import re
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session, defer

from novikoff.datasets.schemas import DatasetPage, dataset_view
from novikoff.datasets.tables import Dataset
from novikoff.db.tables import is_id, named_by_id
from novikoff.db.workspaces import current_workspace
from novikoff.web.paging import bad_cursor, number_cursor, paged

_KEYS: dict[str, Any] = {
    "name": sa.func.lower(sa.func.coalesce(Dataset.name, "")),
    "n_rows": Dataset.n_rows,
}


def find_datasets(
    session: Session,
    limit: int,
    q: str,
    sort: str,
    total: bool,
    cursor: str | None = None,
    **equal: str,
) -> DatasetPage:
    found = sa.select(Dataset).filter_by(workspace=current_workspace(), hidden_since=None, **equal)
    if q:
        found = found.where(Dataset.name.regexp_match(_in_any_case(q)) | named_by_id(Dataset.id, q))
    name, descends = sort.removeprefix("-"), sort.startswith("-")
    keys = [Dataset.id] if name == "created_at" else [_KEYS[name], Dataset.id]
    query = found.add_columns(*keys).options(defer(Dataset.optional_categories))
    if cursor is not None:
        place, first = sa.tuple_(*keys), sa.tuple_(*_start(cursor, name))
        query = query.where(place <= first if descends else place >= first)
    query = query.order_by(*(key.desc() if descends else key for key in keys)).limit(limit + 1)
    rows = session.execute(query.execution_options(yield_per=100))
    page = paged((("_".join(map(str, at)), dataset_view(one)) for one, *at in rows), limit)
    answer = DatasetPage(datasets=page.items, next=page.next)
    if total:
        counting = found.with_only_columns(sa.func.count(Dataset.id))
        answer["total"] = session.execute(counting).scalar_one()
    return answer


def _in_any_case(text: str) -> str:
    """Give a pattern for it. SQLite, and Postgres in the C locale, know the cases of ASCII only.

    >>> _in_any_case("É.")
    '(?:É|é)(?:\\\\.)'
    """
    cases = (sorted({letter, letter.lower(), letter.upper()}) for letter in text)
    return "".join(f"(?:{'|'.join(map(re.escape, spellings))})" for spellings in cases)


def _start(cursor: str, name: str) -> list[object]:
    value, mark, dataset_id = cursor.rpartition("_")
    if not is_id(dataset_id) or bool(mark) == (name == "created_at"):
        raise bad_cursor(cursor)
    if name == "created_at":
        return [dataset_id]
    return [number_cursor(value, 0) if name == "n_rows" else value, dataset_id]
