"""Serving: predicting with a run or by a model's name, also over the Open Inference Protocol."""

from novikoff.serving.caches import Models, NamedModels, forget_run
from novikoff.serving.loading import encoding_for
from novikoff.serving.naming import (
    before_delete,
    check_name,
    check_version,
    entry_of,
    get_version,
    learned_datasets,
    lock_names,
    refuse_if_run_is_named,
    switch,
)
from novikoff.serving.routes import ROUTES
from novikoff.serving.schemas import Cause, ModelVersionView, PointRequest
from novikoff.serving.tables import ModelName, ModelVersion, plain_name
from novikoff.serving.watching.routes import ROUTES as DRIFT_ROUTES
from novikoff.serving.watching.tables import Traffic
from novikoff.serving.watching.watcher import Watcher
from novikoff.serving.watching.window import forget_old_traffic
