"""Retention: delete what is old, unless a model needs it."""

from novikoff.retention.pruning import prune, prune_by_setting
