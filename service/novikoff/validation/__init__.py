"""Validation: splitting a run's rows, and judging it on those that its weights have not seen."""

from novikoff.validation.checks import check_validation, class_counts, classes_of
from novikoff.validation.cross_validation import CrossValidation, trial_key
from novikoff.validation.fits import Source, Trial
from novikoff.validation.folds import Folds, OverflowedError
from novikoff.validation.measuring import Assessment, assess_by_folds, assess_held_out
from novikoff.validation.splitting import assign_parts, training_rows
