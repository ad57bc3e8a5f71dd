"""What a row's probabilities say for routing: its likeliest labels, and whether it is unsure."""

import numpy as np
from numpy.typing import NDArray

from novikoff.errors import InvalidError
from novikoff.learning.arrays import Floats, Integers
from novikoff.predicting.model import Model


def require_probabilities(model: Model, field: str) -> None:
    if model.calibration is None:
        raise InvalidError(
            f"{field}: only a run that is logistic or was trained with `validation` has "
            "probabilities, and only for all its classifiers at their end. Train such a run, or "
            "go by the scores."
        )


def likeliest(probabilities: Floats, count: int) -> tuple[Integers, Floats]:
    """Give the places of each row's likeliest labels, the likeliest first, and their probabilities.

    >>> likeliest(np.array([[0.2, 0.5, 0.3]]), 2)
    (array([[1, 2]]), array([[0.5, 0.3]]))
    """
    order = np.argsort(-probabilities, axis=1, kind="stable")[:, :count]
    return order, np.take_along_axis(probabilities, order, axis=1)


def are_unsure(
    model: Model, probabilities: Floats, chosen: Integers, least: float
) -> NDArray[np.bool_]:
    """Say which rows got a label that is less probable than `least`."""
    assert model.calibration is not None
    codes = np.array(model.calibration.label_codes)
    own = probabilities[np.arange(len(chosen)), codes[np.maximum(chosen, 0)]]
    return np.asarray(np.where(chosen < 0, 1 - own, own) < least)
