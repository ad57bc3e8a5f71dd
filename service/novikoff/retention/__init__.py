"""Retention: delete what is old, unless a model needs it."""

from novikoff.retention.old_counters import delete_counters_of_deleted_models
from novikoff.retention.pruning import prune, prune_by_setting
