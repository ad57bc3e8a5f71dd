"""Guards: a model's new version is first held against its current one."""

from novikoff.guards.judging import SECONDS, Guard, judge, refuse_if_dataset_guards
from novikoff.guards.routes import ROUTES
