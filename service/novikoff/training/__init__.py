"""Training: how a run is started, trained in turns, concluded and cancelled."""

from novikoff.training.backfill import start_backfill
from novikoff.training.cancelling import cancel_run
from novikoff.training.job import JOBS, TRAIN
from novikoff.training.routes import ROUTES
from novikoff.training.starting import new_run
