"""Serving: predicting with a run or by a model's name, also over the Open Inference Protocol."""

from novikoff.serving.caches import Models, NamedModels, forget_run
from novikoff.serving.model import Model
from novikoff.serving.naming import (
    check_name,
    entry_of,
    get_version,
    lock_names,
    plain_name,
    refuse_if_run_is_named,
    switch,
)
from novikoff.serving.routes import ROUTES
from novikoff.serving.schemas import Cause, ModelVersionView, PointRequest
from novikoff.serving.tables import ModelName, ModelVersion
