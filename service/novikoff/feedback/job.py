"""The job that learns a model's batches.

Only the first pending batch of a model has a job, so batches are learned in order. That one is the
*leader*, and the batches that are learned together with it are its *members*. The job

1. queues a run on the model's rows and theirs,
2. waits for that run, without a slot, and asks the guard about it,
3. publishes or holds it, in the transaction that ends the batches, so each is learned exactly once.

If the model is switched meanwhile, or a member is cancelled, it starts again.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa
from sqlalchemy.orm import Session, undefer

from novikoff import guards, serving
from novikoff.context import Context
from novikoff.db.workspaces import working_in
from novikoff.errors import ConflictError, InvalidError, NotFoundError, TooLargeError
from novikoff.feedback import outcomes
from novikoff.feedback.batches import count_errors, count_labels, unpack_batch
from novikoff.feedback.next_version import next_run
from novikoff.feedback.tables import Feedback, pending_batches
from novikoff.guards import CandidateRun, ModelState, Trials
from novikoff.ingest.table import Table
from novikoff.jobs.loop import work_through
from novikoff.jobs.model import Claim, JobKind, submit
from novikoff.jobs.queue import TRAINING
from novikoff.jobs.tables import PENDING, Status
from novikoff.runs import Run
from novikoff.serving import Cause, Models, ModelVersion, lock_names
from novikoff.training import TRAIN
from novikoff.web.fields import MAX_TAGS

_MOST_MEMBERS = 100


class _Member(NamedTuple):
    rows: Table
    errors: int
    """How many of them the model has wrong."""


def _learn(claim: Claim[Feedback]) -> None:
    leader = claim.row
    while leader.status in PENDING:
        with claim.context.database.read() as session:
            model = ModelState.of(session, leader.model)
        try:
            if leader.run_id is None:
                _queue_run(claim, model)
            else:
                _conclude(claim, model)
        except (ConflictError, InvalidError, NotFoundError, TooLargeError) as fault:
            _fail(claim, model, fault.detail)


LEARN = JobKind("feedback", Feedback, TRAINING, _learn, loading=[undefer(Feedback.trials_blob)])
JOBS = [LEARN]


def start_first(context: Context, session: Session, model: str) -> None:
    """Call this with the names locked."""
    first = session.scalar(pending_batches(model).limit(1))
    if first and first.job_id is None:
        submit(context, session, LEARN, first)


def start_waiting(context: Context) -> None:
    """Move on the queues whose first batch has failed."""
    models = Feedback.workspace, Feedback.model
    stuck = sa.select(*models).where(Feedback.status.in_(PENDING)).group_by(*models)
    with context.database.read() as session:
        found = session.execute(stuck.having(sa.func.count(Feedback.job_id) == 0)).all()
    for workspace, model in found:
        with working_in(workspace), context.database.write() as session:
            lock_names(context, session)
            start_first(context, session, model)


def _queue_run(claim: Claim[Feedback], model: ModelState) -> None:
    context, leader = claim.context, claim.row
    members = _choose_members(claim, model.run_id)
    tables, errors = zip(*members.values(), strict=True)
    run, (dataset, publishing) = next_run(context, model.run_id, list(tables), sum(errors))
    run.name = f"{leader.model}, with feedback"
    run.tags = dict(list((run.tags | {"model": leader.model}).items())[:MAX_TAGS])
    with publishing as session:
        lock_names(context, session)
        claim.join(session)
        submit(context, session, TRAIN, run)
        session.add(run)
        leader.base_run_id, leader.run_id, leader.members = model.run_id, run.id, list(members)
        for batch in _pending_members(session, leader):
            batch.status, batch.errors_before = Status.RUNNING, members[batch.id].errors
            batch.explanation = " ".join(dataset.warnings) or None


def _choose_members(claim: Claim[Feedback], run_id: str) -> dict[str, _Member]:
    """Take the leader, and the batches after it up to one that cannot be learned with others."""
    context, leader = claim.context, claim.row
    model = context.instance(Models).get(run_id)
    query = pending_batches(leader.model).options(undefer(Feedback.rows_blob))
    with context.database.read() as session:
        batches = session.scalars(query.limit(1 if leader.is_alone else _MOST_MEMBERS)).all()
    claim.check()  # If the leader has been cancelled, these are other batches or none.
    members: dict[str, _Member] = {}
    for batch in batches:
        if members and batch.is_alone:
            break
        rows = unpack_batch(batch.rows_blob)
        try:
            members[batch.id] = _Member(rows, count_errors(rows, model))
        except InvalidError:
            if members:
                break  # It fails when its own turn comes.
            raise
    return members


def _conclude(claim: Claim[Feedback], model: ModelState) -> None:
    context, leader = claim.context, claim.row
    run_id, added_rows, reasons = leader.run_id or "", [], []
    if model.run_id == leader.base_run_id:
        _wait_for_run(claim, run_id)
        added_rows = _added_rows(claim, model)
        if not leader.is_forced:
            reasons = _ask_guard(claim, model, added_rows)
    with _writing(claim) as session:
        members = _pending_members(session, leader)
        if _is_outdated(session, leader):
            _start_again(leader)
        elif ModelState.of(session, leader.model) != model:
            return  # The guard has been changed, so it is asked again.
        elif reasons and len(members) > 1:
            _split(leader, members)
        elif reasons:
            outcomes.count_judged(context, session, members)
            outcomes.mark_held(leader, reasons)
        else:
            outcomes.count_judged(context, session, members)
            new = ModelVersion(
                run_id=run_id, cause=Cause.FEEDBACK, key=leader.key, added_rows=added_rows
            )
            version = serving.switch(session, leader.model, new, None, leader.is_forced)
            outcomes.mark_published(members, run_id, version["version"])


def _ask_guard(claim: Claim[Feedback], model: ModelState, added_rows: list[int]) -> list[str]:
    leader = claim.row
    trials = Trials.unpack(leader.trials_blob)

    def pack() -> None:
        leader.trials_blob, leader.guard_seconds = trials.pack(), trials.seconds

    loop = partial(work_through, claim, pack=pack)
    candidate = CandidateRun(leader.run_id or "", added_rows, trials, claim.check, loop)
    return guards.judge(claim.context, model, candidate)


def _wait_for_run(claim: Claim[Feedback], run_id: str) -> None:
    """Its weights will do, without its verdict."""
    run = claim.context.database.load(Run, run_id)
    if run.job_id and run.status in PENDING and not run.is_trained:
        claim.wait_for(run.job_id)
    if run.status == Status.FAILED:
        raise InvalidError(f"The run that was to learn it failed. {run.error}")
    if run.status == Status.CANCELLED:
        raise InvalidError("The run that was to learn it was cancelled.")


def _added_rows(claim: Claim[Feedback], model: ModelState) -> list[int]:
    """Count the members' rows of each of the model's labels."""
    labels = claim.context.instance(Models).get(model.run_id).labels
    stored = sa.select(Feedback.rows_blob).where(Feedback.id.in_(claim.row.members or []))
    counts = np.zeros(len(labels), np.int64)
    with claim.context.database.read() as session:
        for blob in session.scalars(stored):
            counts += count_labels(unpack_batch(blob), labels)
    return list(counts.tolist())


def _fail(claim: Claim[Feedback], model: ModelState, cause: str) -> None:
    """Fail the leader, but only if the fault is sure to be its own."""
    leader = claim.row
    with _writing(claim) as session:
        members = _pending_members(session, leader)
        if leader.run_id and _is_outdated(session, leader):
            _start_again(leader)
        elif ModelState.of(session, leader.model) != model:
            return  # What was being read may have been deleted after a switch.
        elif len(members) > 1:
            _split(leader, members)
        elif not leader.is_alone and leader.run_id is None:
            leader.is_alone = True  # The fault may lie with a batch that was to join it.
        else:
            leader.end(Status.FAILED, cause)


def _is_outdated(session: Session, leader: Feedback) -> bool:
    """Say whether the leader's run is gone, or learns other rows than it now should."""
    run = session.get(Run, leader.run_id, with_for_update=True)
    return (
        run is None
        or run.hidden_since is not None
        or serving.entry_of(session, leader.model).run_id != leader.base_run_id
        or len(_pending_members(session, leader)) < len(leader.members or ())
    )


def _split(leader: Feedback, members: list[Feedback]) -> None:
    """Try each batch by itself, so that a bad one does not hold back the good ones."""
    for batch in members:
        batch.is_alone = True
    _start_again(leader)


def _start_again(leader: Feedback) -> None:
    leader.run_id = leader.members = leader.trials_blob = None


def _pending_members(session: Session, leader: Feedback) -> list[Feedback]:
    """A member that was cancelled and then queued again is alone, and is a member no longer."""
    query = pending_batches(leader.model).where(
        Feedback.id.in_(leader.members or []), (Feedback.id == leader.id) | ~Feedback.is_alone
    )
    return list(session.scalars(query))


@contextmanager
def _writing(claim: Claim[Feedback]) -> Iterator[Session]:
    """If the leader ends in this transaction, the next batch gets its job in it."""
    with claim.context.database.write() as session:
        lock_names(claim.context, session)
        claim.join(session)
        yield session
        start_first(claim.context, session, claim.row.model)
