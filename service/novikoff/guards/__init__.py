"""Guards: a model's new version is first held against those before it."""

from novikoff.guards.guard import ModelState, refuse_if_dataset_guards
from novikoff.guards.judging import judge
from novikoff.guards.known_rows import CandidateRun
from novikoff.guards.routes import ROUTES
from novikoff.guards.switching import check_switch, switch_by_hand
from novikoff.guards.trials import Trials
