"""Learn what a piece of work has committed, such as a request that has failed afterwards."""

from contextvars import ContextVar
from dataclasses import dataclass, field

import sqlalchemy as sa
from sqlalchemy.orm import Session


@dataclass
class Commit:
    rows: list[object] = field(default_factory=list)
    """Those that it added or changed."""
    subject_id: str | None = None
    """What the work was about, if the transaction has said so."""


recorded: ContextVar[list[Commit] | None] = ContextVar("commits", default=None)
"""Set it to a list, and each `Database.write` that commits is added to that."""


def name_subject(session: Session, subject_id: str) -> None:
    """Say that this transaction does what was asked for, and is not just a step towards that."""
    _commit_of(session).subject_id = subject_id


def record(session: Session) -> None:
    if (commits := recorded.get()) is not None:
        commits.append(_commit_of(session))


def _commit_of(session: Session) -> Commit:
    commit: Commit = session.info.setdefault("commit", Commit())
    return commit


@sa.event.listens_for(Session, "before_flush")
def _note_rows(session: Session, *_: object) -> None:
    if recorded.get() is not None:
        _commit_of(session).rows += [*session.new, *session.dirty]
