"""Evaluations: how well a run does on a dataset."""

from novikoff.evaluations.job import JOBS
from novikoff.evaluations.measuring import answers_of
from novikoff.evaluations.routes import ROUTES, evaluated
from novikoff.evaluations.tables import Evaluation
