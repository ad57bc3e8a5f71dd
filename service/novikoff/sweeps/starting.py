"""Start a sweep, and stop one."""

import math
from itertools import product

import sqlalchemy as sa
from sqlalchemy.orm import Session

from novikoff.context import Context
from novikoff.datasets import Dataset
from novikoff.db.tables import find, new_id
from novikoff.errors import ConflictError, InvalidError
from novikoff.jobs.model import cancel, check_queue_has_room, submit
from novikoff.jobs.tables import PENDING
from novikoff.learning.params import Params
from novikoff.learning.validation.figures import Metric
from novikoff.sweeps.candidates import plainest, queued_candidate
from novikoff.sweeps.job import SWEEP
from novikoff.sweeps.sizing import usual_folds
from novikoff.sweeps.tables import Fields, Sweep
from novikoff.sweeps.trials import run_of
from novikoff.training import cancel_run
from novikoff.validation import with_rarer_positive
from novikoff.web import idempotency
from novikoff.web.idempotency import Ticket


def start_sweep(context: Context, sweep: Sweep, grid: Fields | None, ticket: Ticket | None) -> str:
    """Store and queue a sweep that has the fields of its request."""
    dataset = context.database.load(Dataset, sweep.dataset_id)
    combinations = _combinations(context, grid) if grid else []
    first = Params.from_json(sweep.base | next(iter(combinations), {}))
    if (label := with_rarer_positive(context, dataset, first).positive_label) is not None:
        sweep.base = sweep.base | {"positive_label": label}
    sweep.id, sweep.folds = new_id(), sweep.folds or usual_folds(dataset, sweep.base, bool(grid))
    # A threshold from costs gives up accuracy on purpose, and needs true probabilities.
    by_accuracy = grid and not first.error_costs
    sweep.metric = sweep.metric or (Metric.ACCURACY if by_accuracy else Metric.LOG_LOSS)
    sweep.candidates = [queued_candidate(sweep.base | one) for one in combinations]
    _check_one_can_run(context, dataset, sweep)
    with context.database.write() as session:
        find(session, Dataset, dataset.id, with_for_update={"read": True})
        idempotency.remember(context, session, ticket, sweep.id)
        check_queue_has_room(context, session, Sweep)
        submit(context, session, SWEEP, sweep)
        session.add(sweep)
    return sweep.id


def cancel_sweep(context: Context, sweep_id: str) -> None:
    cancel(context, Sweep, sweep_id)
    if run := context.database.load(Sweep, sweep_id).best_run:
        cancel_run(context, run.id)


def refuse_if_dataset_is_swept(session: Session, dataset_id: str) -> None:
    pending = sa.select(Sweep.id).filter_by(dataset_id=dataset_id).where(Sweep.status.in_(PENDING))
    if sweep_id := session.scalar(pending.limit(1)):
        raise ConflictError(f"Sweep {sweep_id} is at work on the dataset. Cancel it first.")


def _combinations(context: Context, grid: Fields) -> list[Fields]:
    count, limit = math.prod(map(len, grid.values())), context.limits.sweep_candidates
    if count > limit:
        raise InvalidError(
            f"grid: it makes {count:,} candidates, and the limit is {limit:,}. Give fewer values, "
            "or raise NOVIKOFF_MAX_SWEEP_CANDIDATES.",
            limit=limit,
        )
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def _check_one_can_run(context: Context, dataset: Dataset, sweep: Sweep) -> None:
    """A fault of one candidate is that candidate's. One of them all is the request's."""
    faults = []
    for fields in [one["params"] for one in sweep.candidates] or [plainest(sweep.base)]:
        try:
            run_of(context, dataset, sweep, fields)
            return
        except InvalidError as fault:
            faults.append(fault)
    raise faults[0]
