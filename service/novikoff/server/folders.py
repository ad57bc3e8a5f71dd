"""The one place where the folders are wired together."""

from typing import Any

from novikoff import (
    audits,
    bounds,
    datasets,
    evaluations,
    events,
    exports,
    feedback,
    guards,
    keys,
    monitoring,
    retention,
    revisions,
    runs,
    scorings,
    serving,
    sweeps,
    terms,
    traces,
    training,
)
from novikoff.jobs.model import JobKind
from novikoff.server import pending_work
from novikoff.web import idempotency

ALL_ROUTES = [
    *datasets.ROUTES,
    *revisions.ROUTES,
    *audits.ROUTES,
    *runs.ROUTES,
    *training.ROUTES,
    *sweeps.ROUTES,
    *terms.ROUTES,
    *traces.ROUTES,
    *bounds.ROUTES,
    *serving.ROUTES,
    *serving.DRIFT_ROUTES,
    *guards.ROUTES,
    *feedback.ROUTES,
    *evaluations.ROUTES,
    *scorings.ROUTES,
    *exports.ROUTES,
    *events.ROUTES,
    *keys.ROUTES,
    *pending_work.ROUTES,
    *monitoring.ROUTES,
]
ALL_JOBS: list[JobKind[Any]] = [
    *training.JOBS,
    *bounds.JOBS,
    *terms.JOBS,
    *traces.JOBS,
    *evaluations.JOBS,
    *scorings.JOBS,
    *sweeps.JOBS,
    *audits.JOBS,
    *feedback.JOBS,
]
JOBS_BY_NAME = {kind.name: kind for kind in ALL_JOBS}
TIDYING = [
    idempotency.forget_old,
    runs.purge_abandoned,
    datasets.purge_abandoned,
    datasets.tidy_disk_cache,
    scorings.purge_abandoned,
    feedback.start_waiting,
    training.start_backfill,
    serving.forget_old_traffic,
    retention.prune_by_setting,
    retention.delete_counters_of_deleted_models,
]

# A folder knows nothing of those that build on it, so they have their say in a deletion this way.
datasets.before_delete.connect(runs.refuse_if_dataset_is_used)
datasets.before_delete.connect(sweeps.refuse_if_dataset_is_swept)
datasets.before_delete.connect(guards.refuse_if_dataset_guards)
datasets.before_delete.connect(feedback.refuse_if_dataset_is_needed)
serving.before_delete.connect(feedback.orphan_batches)
runs.before_delete.connect(serving.refuse_if_run_is_named)
runs.after_delete.connect(serving.forget_run)
