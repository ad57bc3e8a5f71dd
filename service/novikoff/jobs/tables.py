"""What a job works on, and the tables that keep track of workers."""

from datetime import datetime
from enum import StrEnum

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, Session, mapped_column

from novikoff.db.database import announce
from novikoff.db.tables import Base, new_id, now
from novikoff.db.workspaces import InWorkspace


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


PENDING = (Status.QUEUED, Status.RUNNING)
# The topics by which work that waits is woken.
WAIT_BEGINS, JOB_IS_OVER = "wait-begins", "job-is-over"
_AFTER = " after "


def awaited_job(job_id: str) -> str:
    """Give the id of the job that a row with this `job_id` waits for, or "" if it does not wait."""
    return job_id.partition(_AFTER)[2]


class JobRow(InWorkspace, Base):
    """A row that a job works on, such as a run or a bound."""

    __abstract__ = True

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    status: Mapped[str] = mapped_column(default=Status.QUEUED)
    error: Mapped[str | None]
    job_id: Mapped[str | None] = mapped_column(index=True)
    """The one job that may work on the row. NULL once nothing is left to do."""
    attempt: Mapped[int] = mapped_column(default=0)
    """Rises with each claim, which fences out whoever held the one before."""
    created_at: Mapped[datetime] = mapped_column(default=now)

    @property
    def progress_mark(self) -> float:
        """A figure that every checkpoint changes. Failed attempts count only while it stands."""
        return 0

    @classmethod
    def has_work_left(cls) -> sa.ColumnElement[bool]:
        return cls.job_id.is_not(None)

    def begin(self) -> None:
        self.status = Status.RUNNING

    def wait_for(self, session: Session, job_id: str) -> None:
        """Take an id that no job has, which fences out the present one and names the awaited."""
        self.job_id = f"{new_id()}{_AFTER}{job_id}"
        announce(session, WAIT_BEGINS)

    def end(self, status: Status = Status.SUCCEEDED, error: str | None = None) -> None:
        """Leave nothing to do. A row that was cancelled stays so."""
        self.job_id, self.error = None, error
        if self.status in PENDING:
            self.status = status

    def abandon(self, session: Session) -> None:
        """What it belongs to is being deleted, so it goes too."""
        session.delete(self)

    def outlive_crashes(self) -> bool:
        """It keeps killing its process. Give up the part at fault, and say if the rest goes on."""
        return False

    def lock_owner(self, session: Session) -> None:
        """Lock what a deletion would lock before this row, if a job's writes need that too."""


@sa.event.listens_for(Session, "before_flush")
def _announce_ends(session: Session, *_: object) -> None:
    """Whoever waits for a row listens for its id. Here no way of ending it can forget them."""
    for row in session.dirty:
        if isinstance(row, JobRow) and _may_have_ended(row):
            announce(session, row.id)
        if isinstance(row, JobRow) and any(sa.inspect(row).attrs.job_id.history.deleted):
            announce(session, JOB_IS_OVER)
    for row in session.deleted:
        if isinstance(row, JobRow):
            announce(session, row.id)
            announce(session, JOB_IS_OVER)


def _may_have_ended(row: JobRow) -> bool:
    changes = sa.inspect(row).attrs
    has_lost_its_job = None in changes.job_id.history.added
    return has_lost_its_job or any(one not in PENDING for one in changes.status.history.added)


class TaskRow(JobRow):
    """A piece of a job's work that it has offered to other workers. `tasks.py` has its life."""

    __tablename__ = "tasks"

    owner_job_id: Mapped[str] = mapped_column(index=True)
    input_blob: Mapped[bytes] = mapped_column("input", deferred=True)
    output_blob: Mapped[bytes | None] = mapped_column("output", deferred=True)


class Worker(Base):
    __tablename__ = "workers"

    id: Mapped[str] = mapped_column(primary_key=True)
    beat_at: Mapped[float]
    """By the database's clock."""
    host: Mapped[str | None]
    is_pooled: Mapped[bool] = mapped_column(server_default=sa.false())
    """Behind a pooler, a worker has no connections of its own to be missed by."""


class CrashCount(Base):
    """How often in a row a worker has died over some work, with no checkpoint between."""

    __tablename__ = "deaths"

    row_id: Mapped[str] = mapped_column("subject_id", primary_key=True)
    count: Mapped[int]
    progress_mark: Mapped[float] = mapped_column("progress")
    """How far the work had come. Once it has come further, the count is void."""
    is_isolated: Mapped[bool] = mapped_column("on_trial")
    """Whether the present attempt has a process to itself."""
