"""Bounds: R²/γ² with a separator, or the rows that prove there is none."""

from novikoff.bounds.explanations import (
    count_phrase,
    explain_undecided,
    explain_witness,
    rows_phrase,
    separable_phrase,
)
from novikoff.bounds.questions import Question
from novikoff.bounds.routes import ROUTES
from novikoff.bounds.schemas import BoundView, MistakeBoundView, WitnessView, bound_view, listed
from novikoff.bounds.searching import (
    QUICK_SECONDS,
    Budget,
    SearchDiedError,
    is_medium,
    is_small,
    search,
    search_briefly,
    search_quickly,
)
from novikoff.bounds.separators import measure_predictor, run_bound
from novikoff.bounds.storing import JOBS, store_certificates, stored_certificates
from novikoff.bounds.tables import Bound
