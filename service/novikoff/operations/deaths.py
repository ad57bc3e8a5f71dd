"""Find out which work kills workers, without blaming what ran beside it.

A death counts against everything that the worker had in hand. After two in a row, the next
attempt is a trial in a process of its own. Only a death there is the third, which is final.
"""

import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff.jobs.queue import Subject
from novikoff.operations.context import Context
from novikoff.storage.models import Deaths, Materialization, Run

FINAL = 3
REASON = (
    f"its process died on {FINAL} attempts in a row with no checkpoint between them, most likely "
    "for lack of memory. Give the worker more, or send less data."
)


def count(session: Session, subject: Subject) -> int:
    """Note that a process died with this in hand, and say how often in a row that has been."""
    deaths = _standing(session, subject)
    if deaths is None:
        first = Deaths(
            subject_id=subject.id, count=1, progress=progress_of(subject), on_trial=False
        )
        return session.merge(first).count
    if deaths.count < FINAL - 1 or deaths.on_trial:
        deaths.count, deaths.on_trial = deaths.count + 1, False
    if deaths.count == FINAL:
        session.delete(deaths)
    return deaths.count


def is_suspect(context: Context, model: type[Subject], subject_id: str) -> bool:
    with context.database.read() as session:
        if session.scalar(sa.select(Deaths.count).filter_by(subject_id=subject_id)) != FINAL - 1:
            return False
        subject = session.get(model, subject_id)
        return isinstance(subject, Subject) and _standing(session, subject) is not None


def set_on_trial(context: Context, subject_id: str, on_trial: bool) -> None:
    with context.database.write() as session:
        session.execute(
            sa.update(Deaths).filter_by(subject_id=subject_id).values(on_trial=on_trial)
        )


def adjourn(session: Session, subject_id: str) -> None:
    """End a trial that found nothing out, so that a later death is not taken for its outcome."""
    session.execute(sa.update(Deaths).filter_by(subject_id=subject_id).values(on_trial=False))


def forget_ended(context: Context, models: set[type[Subject]]) -> None:
    ended = sa.delete(Deaths)
    for model in models:
        unfinished = sa.select(model.id).where(model.job_id.is_not(None))
        ended = ended.where(Deaths.subject_id.not_in(unfinished))
    with context.database.write() as session:
        session.execute(ended)


def _standing(session: Session, subject: Subject) -> Deaths | None:
    deaths = session.get(Deaths, subject.id)
    return deaths if deaths and deaths.progress == progress_of(subject) else None


def progress_of(subject: Subject) -> float:
    """Give a figure that every checkpoint changes, whichever classifier it is for."""
    if isinstance(subject, Materialization):
        return subject.written_steps
    return subject.train_seconds if isinstance(subject, Run) else 0.0
