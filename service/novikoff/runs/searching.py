"""Find and sort runs, in a time that hardly grows with their number."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapper, Session

from novikoff.db.tables import is_id, named_by_id
from novikoff.db.workspaces import current_workspace
from novikoff.runs.tables import Run, RunTerm
from novikoff.web.paging import bad_cursor

# The runs of a term that has fewer are fetched by their ids. Others are soon met in any order.
_FEW = 1000
_PROBED_TERMS = 12
# Postgres indexes a row of up to 2,704 bytes, and a character takes up to 4.
_LONGEST_TERM = 500
# A planner with no statistics would take `IS NULL` for rare, and go by that index.
_IS_SHOWN = sa.case((Run.hidden_since.is_(None), 1), else_=0) == 1


def terms_of(workspace: str, folded_name: str, tags: list[str]) -> list[str]:
    """A tag is `key:value`.

    >>> terms_of("team", "spam", ["a:b"])
    ['team tag a:b', 'team spa', 'team pam']
    """
    letters = (folded_name[start : start + 3] for start in range(len(folded_name) - 2))
    terms = chain((f"tag {tag}" for tag in tags), letters)
    return [_indexable(f"{workspace} {term}") for term in dict.fromkeys(terms)]


def _indexable(term: str) -> str:
    """A digest holds no space, so it is never the same as a short term."""
    return term if len(term) <= _LONGEST_TERM else hashlib.sha256(term.encode()).hexdigest()


@sa.event.listens_for(Run, "after_insert")
def _index(_: Mapper[Run], connection: sa.Connection, run: Run) -> None:
    tags = [f"{key}:{value}" for key, value in run.tags.items()]
    if terms := terms_of(run.workspace, run.folded_name or "", tags):
        connection.execute(sa.insert(RunTerm), [{"term": one, "run_id": run.id} for one in terms])


def index_again(session: Session, run: Run) -> None:
    session.execute(sa.delete(RunTerm).filter_by(run_id=run.id))
    _index(sa.inspect(Run), session.connection(), run)


@dataclass(frozen=True)
class Search:
    session: Session
    conditions: list[Any]

    @classmethod
    def of(cls, session: Session, q: str, tags: list[str], equal: dict[str, Any]) -> "Search":
        workspace, folded = current_workspace(), q.casefold()
        conditions: list[Any] = [
            _IS_SHOWN,
            *(getattr(Run, name) == value for name, value in equal.items()),
        ]
        by_id = sa.select(Run.id).where(named_by_id(Run.id, q), Run.workspace == workspace)
        meant = list(session.scalars(by_id.limit(_FEW))) if q else []
        if folded:
            is_named = Run.folded_name.contains(folded, autoescape=True)
            conditions.append(is_named | Run.id.in_(meant) if meant else is_named)
        for term in terms_of(workspace, "", tags):
            conditions.append(sa.exists().where(RunTerm.term == term, RunTerm.run_id == Run.id))
        ids = _of_rare_term(session, terms_of(workspace, folded, tags))
        conditions.append(Run.workspace == workspace if ids is None else Run.id.in_(ids + meant))
        return cls(session, conditions)

    def count(self) -> int:
        return self.session.execute(
            sa.select(sa.func.count(Run.id)).where(*self.conditions)
        ).scalar_one()

    def runs(self, sort: str, cursor: str | None, count: int) -> Iterator[tuple[str, Run]]:
        """Yield runs with their cursors. Those that lack the figure come last, either way."""
        name, descends = sort.removeprefix("-"), sort.startswith("-")
        value, run_id = _parts(cursor)
        if name == "created_at":
            found = self._in_order([Run.id], [run_id] if cursor else None, descends, count)
            return ((run.id, run) for run in found)
        figure = getattr(Run, name)

        def in_turn() -> Iterator[Run]:
            if value is not None or cursor is None:
                start = [value, run_id] if cursor else None
                yield from self._in_order(
                    [figure, Run.id], start, descends, count, figure.is_not(None)
                )
            start = [run_id] if cursor and value is None else None
            yield from self._in_order([Run.id], start, True, count, figure.is_(None))

        return ((_cursor(getattr(run, name), run.id), run) for run in islice(in_turn(), count))

    def _in_order(
        self, keys: list[Any], start: list[Any] | None, descends: bool, count: int, *more: Any
    ) -> Iterator[Run]:
        query = sa.select(Run).where(*self.conditions, *more)
        if start:
            place, first = sa.tuple_(*keys), sa.tuple_(*start)
            query = query.where(place <= first if descends else place >= first)
        query = query.order_by(*(key.desc() if descends else key for key in keys)).limit(count)
        return iter(self.session.scalars(query.execution_options(yield_per=100)))


def _of_rare_term(session: Session, terms: list[str]) -> list[str] | None:
    """Give the ids of the runs that have the rarest of these terms, unless even those are many."""
    probes = [
        sa.select(RunTerm.run_id).filter_by(term=term).limit(_FEW)
        for term in terms[:: 1 + len(terms) // _PROBED_TERMS]
    ]
    if not probes:
        return None
    counting = (sa.select(sa.func.count()).select_from(one.subquery()) for one in probes)
    counts = list(session.execute(sa.select(*(one.scalar_subquery() for one in counting))).one())
    return list(session.scalars(probes[counts.index(min(counts))])) if min(counts) < _FEW else None


def _cursor(value: float | None, run_id: str) -> str:
    return run_id if value is None else f"{value!r}_{run_id}"


def _parts(cursor: str | None) -> tuple[float | None, str]:
    value, _, run_id = (cursor or "").rpartition("_")
    try:
        if cursor is None or is_id(run_id):
            return float(value) if value else None, run_id
    except ValueError:
        pass
    raise bad_cursor(cursor or "")
