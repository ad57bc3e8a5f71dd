"""Validation: splitting a run's rows, and judging it on those that its weights have not seen."""

from novikoff.validation.answers import (
    HeldOutAnswers,
    answers_of_trial,
    answers_on,
    held_out_answers,
)
from novikoff.validation.checks import check_validation, classes_of, most_folds
from novikoff.validation.cross_validation import CrossValidation, trial_key
from novikoff.validation.deadlines import latest_end
from novikoff.validation.explanations import Circumstances
from novikoff.validation.fits import Source, Trial
from novikoff.validation.folds import Folds, OverflowedError, split_from_dict, split_to_dict
from novikoff.validation.measuring import (
    Assessment,
    assess_by_folds,
    assess_held_out,
    calibration_of_logits,
)
from novikoff.validation.positive_label import with_rarer_positive
from novikoff.validation.seen import count_seen_rows, find_seen_rows
from novikoff.validation.splitting import pieces_of, select_rows, split_rows
from novikoff.validation.wild_rows import WildRows
