"""Evaluations: how well a run does on a dataset."""

from novikoff.evaluations.job import JOBS
from novikoff.evaluations.routes import ROUTES
