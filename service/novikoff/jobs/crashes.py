"""Find out which work kills workers, without blaming what ran beside it.

A worker's death counts against everything that it had in hand. After two in a row, the next
attempt is isolated in a process of its own. Only a death there is the third, which is final.
"""

from collections.abc import Iterable

import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff.context import Context
from novikoff.jobs.tables import CrashCount, JobRow

FINAL = 3
REASON = (
    f"its process died on {FINAL} attempts in a row with no checkpoint between them, most likely "
    "for lack of memory. Give the worker more, or send less data."
)


class SuspectError(Exception):
    """The work may need isolation, so nothing of it has been loaded."""


def is_suspect(row_id: str) -> sa.Exists:
    return sa.exists().where(CrashCount.row_id == row_id, CrashCount.count == FINAL - 1)


def record_crash(session: Session, row: JobRow) -> int:
    """Note that a process died with this in hand, and say how often in a row that has been."""
    crashes = _current_count(session, row)
    if crashes is None:
        first = CrashCount(
            row_id=row.id, count=1, progress_mark=row.progress_mark, is_isolated=False
        )
        return session.merge(first).count
    if crashes.count < FINAL - 1 or crashes.is_isolated:
        crashes.count, crashes.is_isolated = crashes.count + 1, False
    if crashes.count == FINAL:
        session.delete(crashes)
    return crashes.count


def needs_isolation(context: Context, table: type[JobRow], row_id: str) -> bool:
    with context.database.read() as session:
        if not session.scalar(sa.select(is_suspect(row_id))):
            return False
        row = session.get(table, row_id)
        return row is not None and _current_count(session, row) is not None


def set_isolated(session: Session, row_id: str, is_isolated: bool) -> None:
    """Unset it when an isolated attempt ends without a death, or a later one would be final."""
    session.execute(sa.update(CrashCount).filter_by(row_id=row_id).values(is_isolated=is_isolated))


def forget_ended(context: Context, tables: Iterable[type[JobRow]]) -> None:
    ended = sa.delete(CrashCount)
    for table in tables:
        unfinished = sa.select(table.id).where(table.job_id.is_not(None))
        ended = ended.where(CrashCount.row_id.not_in(unfinished))
    with context.database.write() as session:
        session.execute(ended)


def _current_count(session: Session, row: JobRow) -> CrashCount | None:
    crashes = session.get(CrashCount, row.id)
    return crashes if crashes and crashes.progress_mark == row.progress_mark else None
