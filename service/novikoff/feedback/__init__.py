"""Feedback: labelled rows from which a named model learns its next version."""

from novikoff.feedback.job import JOBS, start_waiting
from novikoff.feedback.queueing import orphan_batches, refuse_if_dataset_is_needed, stop
from novikoff.feedback.routes import ROUTES
from novikoff.feedback.tables import Feedback, FeedbackOutcome
