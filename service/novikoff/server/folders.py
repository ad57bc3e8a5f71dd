"""The one place where the folders are wired together."""

from typing import Any

from novikoff import (
    audits,
    bounds,
    datasets,
    evaluations,
    exports,
    monitoring,
    revisions,
    runs,
    serving,
    sweeps,
    traces,
    training,
)
from novikoff.jobs.model import JobKind
from novikoff.web import idempotency

ALL_ROUTES = [
    *datasets.ROUTES,
    *revisions.ROUTES,
    *audits.ROUTES,
    *runs.ROUTES,
    *training.ROUTES,
    *sweeps.ROUTES,
    *traces.ROUTES,
    *bounds.ROUTES,
    *serving.ROUTES,
    *evaluations.ROUTES,
    *exports.ROUTES,
    *monitoring.ROUTES,
]
ALL_JOBS: list[JobKind[Any]] = [
    *training.JOBS,
    *bounds.JOBS,
    *traces.JOBS,
    *evaluations.JOBS,
    *sweeps.JOBS,
    *audits.JOBS,
]
JOBS_BY_NAME = {kind.name: kind for kind in ALL_JOBS}
TIDYING = [idempotency.forget_old, runs.purge_abandoned, datasets.purge_abandoned]

# A folder knows nothing of those that build on it, so they have their say in a deletion this way.
datasets.before_delete.connect(runs.refuse_if_dataset_is_used)
datasets.before_delete.connect(sweeps.refuse_if_dataset_is_swept)
runs.before_delete.connect(serving.refuse_if_run_is_named)
runs.after_delete.connect(serving.forget_run)
