"""Audits: how many rows stand in the way of a separator, and which labels to check first."""

from novikoff.audits.job import JOBS
from novikoff.audits.routes import ROUTES
from novikoff.audits.tables import Audit
