"""Sweeps: many candidates tried on the same folds, and a run of the best."""

from novikoff.sweeps.job import JOBS
from novikoff.sweeps.routes import ROUTES
from novikoff.sweeps.starting import cancel_sweep, refuse_if_dataset_is_swept
from novikoff.sweeps.tables import Sweep
