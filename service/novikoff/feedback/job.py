"""The job that learns a model's batches: queue a run on them, wait for it, judge it, publish it.

Only the first pending batch of a model has a job, so batches are learned in order. They end in the
transaction that publishes their run, so each is learned exactly once.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa
from sqlalchemy.orm import Session, undefer

from novikoff import guards, serving
from novikoff.context import Context
from novikoff.datasets import describe_table, publishing
from novikoff.db import counters
from novikoff.db.tables import new_id
from novikoff.db.workspaces import current_workspace, working_in
from novikoff.errors import ConflictError, InvalidError, NotFoundError, TooLargeError
from novikoff.evaluations import Evaluation, request_evaluation
from novikoff.feedback.batches import count_errors, unpack_batch
from novikoff.feedback.tables import Feedback, Outcome
from novikoff.feedback.teaching import lineage, next_params, next_table
from novikoff.guards import Guard
from novikoff.ingest.table import Table
from novikoff.jobs.model import Claim, JobKind, submit
from novikoff.jobs.queue import TRAINING
from novikoff.jobs.tables import PENDING, Status
from novikoff.runs import Run
from novikoff.serving import Cause, Models, ModelVersion, lock_names
from novikoff.training import TRAIN, new_run
from novikoff.web.fields import MAX_TAGS

_MOST_TOGETHER = 100
_POLL_SECONDS = 0.05


class _Learning:
    def __init__(self, claim: Claim[Feedback]) -> None:
        self._claim, self._context, self._leader = claim, claim.context, claim.row

    def work(self) -> None:
        try:
            while self._leader.status in PENDING:
                if self._leader.run_id is None:
                    self._queue_run()
                if not self._wait_for_run():
                    return
                self._conclude()
        except (ConflictError, InvalidError, NotFoundError, TooLargeError) as fault:
            self._fail(fault.detail)

    def _queue_run(self) -> None:
        context, leader = self._context, self._leader
        with context.database.read() as session:
            base_run_id, _ = self._state(session)
        members, runs = dict(self._members(base_run_id)), lineage(context, base_run_id)
        tables, errors = zip(*members.values(), strict=True)
        new, parent = next_table(context, runs, list(tables), sum(errors))
        dataset = describe_table(new)
        dataset.parent_id = parent.id
        run = new_run(context, dataset, next_params(runs, dataset), cells=new.table.cells)
        run.id, run.dataset_id, run.name = new_id(), dataset.id, f"{leader.model}, with feedback"
        run.tags = dict(list((runs[-1].tags | {"model": leader.model}).items())[:MAX_TAGS])
        with publishing(context, dataset, new.table) as session:
            lock_names(context, session)
            self._claim.join(session)
            submit(context, session, TRAIN, run)
            session.add(run)
            leader.base_run_id, leader.run_id, leader.members = base_run_id, run.id, list(members)
            for batch in self._pending_members(session):
                batch.status, batch.errors_before = Status.RUNNING, members[batch.id][1]
                batch.explanation = " ".join(new.table.warnings) or None

    def _members(self, base_run_id: str) -> Iterator[tuple[str, tuple[Table, int]]]:
        """Yield the batches that can be learned together, each with its rows and its errors."""
        model, leader = self._context.instance(Models).get(base_run_id), self._leader
        line = in_line(leader.model).options(undefer(Feedback.rows_blob))
        with self._context.database.read() as session:
            batches = list(session.scalars(line.limit(1 if leader.is_alone else _MOST_TOGETHER)))
        for batch in batches:
            try:
                yield batch.id, (table := unpack_batch(batch.rows_blob), count_errors(table, model))
            except InvalidError as fault:
                if batch.id != leader.id:
                    return  # It fails when its own turn comes.
                raise InvalidError(
                    f"The rows do not fit the model any more. {fault.detail}"
                ) from None

    def _wait_for_run(self) -> bool:
        """Its weights will do, without its verdict. Return False if the job gave way."""
        while not (run := self._context.database.load(Run, self._leader.run_id or "")).is_trained:
            if run.status not in PENDING:
                break
            time.sleep(_POLL_SECONDS)
            self._claim.check()
            if self._claim.should_give_way(turn=0):
                with self._claim.write() as session:
                    self._claim.give_way(session)
                return False
        if run.status in (Status.FAILED, Status.CANCELLED):
            end = f"failed. {run.error}" if run.status == Status.FAILED else "was cancelled."
            raise InvalidError(f"The run that was to learn it {end}")
        return True

    def _conclude(self) -> None:
        context, leader = self._context, self._leader
        with context.database.read() as session:
            base_run_id, guard = judged = self._state(session)
        faults = []
        if guard and base_run_id == leader.base_run_id:
            faults = guards.judge(
                context, guard, base_run_id, leader.run_id or "", self._evaluate
            ).faults
        with self._writing() as session:
            if self._state(session) != judged:
                return
            members = self._pending_members(session)
            is_stale = base_run_id != leader.base_run_id or len(members) < len(leader.members or ())
            if is_stale or (faults and len(members) > 1):
                # One bad batch must not hold back the good ones that came with it.
                self._start_again(members, alone=not is_stale)
            elif faults:
                self._end(session, members, Outcome.HELD, None, " ".join(faults))
            else:
                new = ModelVersion(run_id=leader.run_id, cause=Cause.FEEDBACK, key=leader.key)
                version = serving.switch(session, leader.model, new, None)["version"]
                others = f" with {len(members) - 1:,} more" * (len(members) > 1)
                self._end(
                    session,
                    members,
                    Outcome.PUBLISHED,
                    version,
                    f"Learned{others} as version {version}.",
                )

    def _fail(self, cause: str) -> None:
        with self._writing() as session:
            members = self._pending_members(session)
            if len(members) > 1:
                self._start_again(members, alone=True)
                self._claim.give_way(session)
            else:
                self._leader.end(Status.FAILED, cause)

    def _start_again(self, members: list[Feedback], alone: bool) -> None:
        self._leader.run_id = self._leader.members = None
        for batch in members:
            batch.is_alone |= alone

    def _end(
        self,
        session: Session,
        members: list[Feedback],
        outcome: Outcome,
        version: int | None,
        words: str,
    ) -> None:
        for batch in members:
            batch.outcome, batch.version, batch.run_id = outcome, version, self._leader.run_id
            batch.explanation = " ".join(filter(None, [words, batch.explanation]))
            batch.end()
        series = f"{current_workspace()} {self._leader.model}"
        amounts = {
            ("model_feedback_rows", series): sum(batch.n_rows for batch in members),
            ("model_feedback_errors", series): sum(batch.errors_before or 0 for batch in members),
        }
        counters.add(self._context.database, session, amounts)

    @contextmanager
    def _writing(self) -> Iterator[Session]:
        with self._context.database.write() as session:
            lock_names(self._context, session)
            self._claim.join(session)
            yield session
            start_first(self._context, session, self._leader.model)

    def _state(self, session: Session) -> tuple[str, Guard | None]:
        entry = serving.entry_of(session, self._leader.model)
        since = sa.select(sa.func.min(ModelVersion.created_at)).filter_by(name=entry.name)
        if session.scalars(since).one() > self._leader.created_at:
            raise ConflictError("The model was deleted, and another has its name by now.")
        return entry.run_id or "", Guard.of(entry)

    def _pending_members(self, session: Session) -> list[Feedback]:
        line = in_line(self._leader.model).where(Feedback.id.in_(self._leader.members or []))
        return list(session.scalars(line))

    def _evaluate(self, run_id: str, dataset_id: str) -> Evaluation:
        found = request_evaluation(
            self._context, run_id, dataset_id, guards.SECONDS, may_queue=False
        )
        return self._context.database.load(Evaluation, found)


LEARN = JobKind("feedback", Feedback, TRAINING, lambda claim: _Learning(claim).work())
JOBS = [LEARN]


def in_line(model: str) -> sa.Select[Feedback]:
    query = sa.select(Feedback).filter_by(workspace=current_workspace(), model=model)
    return query.where(Feedback.status.in_(PENDING)).order_by(Feedback.number)


def start_first(context: Context, session: Session, model: str) -> None:
    """Call this with the names locked."""
    first = session.scalar(in_line(model).limit(1))
    if first and first.job_id is None:
        submit(context, session, LEARN, first)


def start_waiting(context: Context) -> None:
    """Move on the lines whose first batch has failed."""
    models = Feedback.workspace, Feedback.model
    stuck = sa.select(*models).where(Feedback.status.in_(PENDING)).group_by(*models)
    with context.database.read() as session:
        found = session.execute(stuck.having(sa.func.count(Feedback.job_id) == 0)).all()
    for workspace, model in found:
        with working_in(workspace), context.database.write() as session:
            lock_names(context, session)
            start_first(context, session, model)
