"""Scorings: a model's answers for every row of a file or a dataset, as a stored job."""

from novikoff.scorings.job import JOBS
from novikoff.scorings.routes import ROUTES
from novikoff.scorings.storing import delete_scoring, purge_abandoned
from novikoff.scorings.tables import Scoring
