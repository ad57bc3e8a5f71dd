"""Feedback: labelled rows from which a named model learns its next version."""

from novikoff.feedback.job import JOBS, start_waiting
from novikoff.feedback.routes import ROUTES
from novikoff.feedback.tables import Feedback
from novikoff.feedback.teaching import lineage
