"""A run as a person reads it: what each column, pair of columns and word adds to its scores."""

from novikoff.terms.breakdown import Breakdown, Weights
from novikoff.terms.job import JOBS, request_description
from novikoff.terms.parts import Parts
from novikoff.terms.routes import ROUTES
from novikoff.terms.tables import Description
from novikoff.terms.waiting import breakdown_of
