"""Training: how a run is started, trained in turns, concluded and cancelled."""

from novikoff.training.job import JOBS
from novikoff.training.routes import ROUTES
