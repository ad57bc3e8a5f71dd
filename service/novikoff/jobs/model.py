"""The job model: how work is queued, claimed, fenced, paused and cancelled.

A kind of job gives its table, its queue, its cost and a function. The function gets a `Claim`, and
writes only through it, so a job that was cancelled or taken over writes nothing.
"""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, NoReturn, TypeVar

import sqlalchemy as sa
from sqlalchemy.orm import Session
from sqlalchemy.orm.interfaces import ORMOption

from novikoff.context import Context
from novikoff.db.tables import find
from novikoff.db.workspaces import current_workspace
from novikoff.errors import BusyError
from novikoff.jobs.crashes import SuspectError, is_suspect
from novikoff.jobs.queue import CHEAP, LONG, Queue
from novikoff.jobs.tables import PENDING, JobRow, Status
from novikoff.phases import phase

Row = TypeVar("Row", bound=JobRow)

# In multiplications. Work up to this takes some tens of milliseconds.
CHEAP_COST = 50_000_000
# A job keeps its slot at least this long, so that taking turns costs little.
TURN_SECONDS = 0.5
# The turns of a search, which starts afresh after each: its first, and those in the long queue.
FIRST_SEARCH_SECONDS, LONG_TURN_SECONDS = 3, 10


class ClaimLostError(Exception):
    """The work was cancelled, deleted or taken over."""


class GaveWayError(Exception):
    """The rest of the work has been left to another job."""


@dataclass(frozen=True)
class JobKind(Generic[Row]):
    name: str
    """Queued jobs hold it, so a released name never changes."""
    table: type[Row]
    queue: str
    work: Callable[["Claim[Row]"], None]
    cost: Callable[[Session, Row], float] = lambda session, row: math.inf
    """Estimates the multiplications. A cheap job does not wait behind the others."""
    is_due: Callable[[Row], bool] = lambda row: True
    """Where several kinds share a table, says whether this one is what the row needs next."""
    loading: Sequence[ORMOption] = ()
    """What to load with the row."""
    loses_its_place: bool = False
    """Whether it is a search. One that has had to give way goes on in the long queue."""


def submit(
    context: Context, session: Session, kind: JobKind[Row], row: Row, resumed: bool = False
) -> str:
    """Give the row a new job, in the caller's transaction. That fences out any older one."""
    if resumed:
        queue = LONG if kind.loses_its_place else kind.queue
    else:
        queue = CHEAP if kind.cost(session, row) <= CHEAP_COST else kind.queue
    workspace = row.workspace or current_workspace()  # A new row has none until it is flushed.
    enqueue = context.instance(Queue).enqueue
    row.job_id = enqueue(session, queue, workspace, kind.name, row.id, resumed)
    return row.job_id


def submit_unless_in_hand(context: Context, session: Session, kind: JobKind[Row], row: Row) -> None:
    """Queue work that is asked for again, unless a job has it. A failure is forgotten."""
    if row.job_id is None:
        row.status, row.error = Status.QUEUED, None
        submit(context, session, kind, row)


def check_queue_has_room(context: Context, session: Session, table: type[JobRow]) -> None:
    context.database.take_turns(session, b"admit")
    queued = sa.select(sa.func.count(table.id))
    queued = queued.filter_by(status=Status.QUEUED, workspace=current_workspace())
    queued = queued.filter_by(hidden_since=None) if hasattr(table, "hidden_since") else queued
    if session.execute(queued).scalar_one() >= (limit := context.limits.queued_runs):
        raise BusyError(
            f"{limit:,} such jobs are queued in this workspace, which is the limit. Try again "
            "later, add workers, or raise NOVIKOFF_MAX_QUEUED_RUNS.",
            limit=limit,
        )


def cancel(context: Context, table: type[JobRow], row_id: str) -> None:
    """Stop pending work at its last checkpoint. Work that has ended stays as it is."""
    with context.database.write() as session:
        row = find(session, table, row_id, with_for_update=True)
        if row.status in PENDING:
            row.end(Status.CANCELLED)


class Claim(Generic[Row]):
    """A job's hold on its row. Making one raises ClaimLostError if the job is stale.

    A wary one raises SuspectError if workers have died over the row.
    """

    def __init__(
        self, context: Context, kind: JobKind[Row], row_id: str, job_id: str, is_wary: bool = False
    ) -> None:
        table = kind.table
        take = (
            sa.update(table).filter_by(id=row_id, job_id=job_id).values(attempt=table.attempt + 1)
        )
        with context.database.write() as session:
            if (suspect := session.scalar(take.returning(is_suspect(row_id)))) is None:
                raise ClaimLostError
            if suspect and is_wary:
                raise SuspectError
            self.row = session.get_one(table, row_id, options=kind.loading)
            """Changes to it are stored by the next `write`."""
            if self.row.status == Status.QUEUED:
                self.row.begin()
        self.context, self._kind, self._job_id = context, kind, job_id
        self._mine = sa.select(table.id).filter_by(
            id=row_id, job_id=job_id, attempt=self.row.attempt
        )
        self._claimed_at = time.monotonic()

    @contextmanager
    def write(self) -> Iterator[Session]:
        with phase("store"), self.context.database.write() as session:
            self.join(session)
            yield session

    def join(self, session: Session) -> None:
        """Fence a transaction that something else has begun, and store the row with it."""
        self.row.lock_owner(session)
        if session.scalar(self._mine.with_for_update()) is None:
            raise ClaimLostError
        session.add(self.row)

    def check(self) -> None:
        with self.context.database.read_once() as session:
            if session.scalar(self._mine) is None:
                raise ClaimLostError

    def should_give_way(self) -> bool:
        """Say whether the process is stopping, or the turn is over and others wait for the slot."""
        if self.context.stopping.is_set():
            return True
        return self._is_turn_over()

    def check_search(self) -> None:
        """Like `check`, for a search that keeps nothing: it gives way once, to start again."""
        self.check()
        if self._is_turn_over() and self._queue != LONG:
            with self.write() as session:
                self.give_way(session)
            raise GaveWayError

    def _is_turn_over(self) -> bool:
        seconds, held = TURN_SECONDS, time.monotonic() - self._claimed_at
        if self._kind.loses_its_place and held >= TURN_SECONDS:
            seconds = LONG_TURN_SECONDS if self._queue == LONG else FIRST_SEARCH_SECONDS
        if held < seconds:
            return False
        # A cheap job that needs more than a turn has outrun its estimate.
        queues = [self._kind.queue, CHEAP] if self._queue == CHEAP else [self._queue]
        return self.context.instance(Queue).has_waiting(queues)

    def give_way(self, session: Session) -> None:
        """Queue the rest of the work behind what is waiting. It no longer counts as cheap."""
        submit(self.context, session, self._kind, self.row, resumed=True)

    def wait_for(self, job_id: str) -> NoReturn:
        """Store the row and free the slot. A new job begins once no row has that job any more.

        The awaited work may by then have ended in any way, or have gone on to another job.
        """
        with self.write() as session:
            self.row.wait_for(session, job_id)
        raise GaveWayError

    @cached_property
    def _queue(self) -> str:
        return self.context.instance(Queue).queue_of(self._job_id) or self._kind.queue
