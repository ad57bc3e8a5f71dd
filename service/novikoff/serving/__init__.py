"""Serving: predicting with a run or by a model's name, also over the Open Inference Protocol."""

from novikoff.serving.caches import Models, forget_run
from novikoff.serving.model import Model
from novikoff.serving.naming import refuse_if_run_is_named
from novikoff.serving.routes import ROUTES
