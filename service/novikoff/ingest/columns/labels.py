"""Sorts a dataset's labels and numbers each row by them."""

from collections.abc import Sequence

import numpy as np

from novikoff.errors import InvalidError, counted, quoted
from novikoff.learning.arrays import Integers
from novikoff.learning.params import Label
from novikoff.limits import Limits

MOST_PLAIN_CLASSES = 30
"""More different numbers than this are seldom classes."""


def code_labels(
    values: Sequence[Label],
    limits: Limits,
    source: str = "labels",
    one_will_do: bool = False,
    rows: int | None = None,
) -> tuple[list[Label], Integers]:
    """`values` are all of one kind. Of 1 and 1.0, the one that comes first is kept.

    `rows` is how many rows the values stand for, if not one each.

    >>> code_labels([1, -1, 1.0], Limits())
    ([-1, 1], array([1, 0, 1]))
    """
    distinct = set(values)
    if len(distinct) > limits.labels:
        raise InvalidError(
            f"There are {len(distinct):,} different values in {source}, and the limit is "
            f"{limits.labels:,} labels. A label names a class: group measurements into classes, "
            "or raise NOVIKOFF_MAX_LABELS.",
            limit=limits.labels,
        )
    labels = sorted(distinct)
    if len(labels) == 1 and not one_will_do:
        rows = rows or len(values)
        raise InvalidError(
            f"There is only one label in {source}: {quoted(labels[0])} "
            f"({counted(rows, 'row')}). Training needs rows of at least two labels. "
            "To store them for evaluating or continuing a run, upload with one_label=true.",
            labels=[{"label": labels[0], "count": rows}],
        )
    codes = {label: code for code, label in enumerate(labels)}
    return labels, np.fromiter(map(codes.__getitem__, values), np.int64, len(values))


def doubts_about(labels: list[Label], codes: Integers, source: str = "labels") -> list[str]:
    """Warn of labels that look like a measurement, such as a price or an age."""
    numbers = [label for label in labels if not isinstance(label, str | bool)]
    if len(numbers) <= 10:
        return []
    counts = np.bincount(codes)
    are_codes = numbers[0] in (0, 1) and numbers == [numbers[0] + n for n in range(len(numbers))]
    are_whole = all(isinstance(n, int) or n.is_integer() for n in numbers)
    are_few = len(numbers) <= MOST_PLAIN_CLASSES and are_whole and counts.mean() >= 5
    if are_few or (are_codes and counts.min() >= 5):
        return []
    return [
        f"There are {len(numbers):,} different numbers in {source}, for "
        f"{counted(len(codes), 'row')}, and each becomes a class of its own. That looks like a "
        "regression target, which a perceptron does not predict. If it is, group the numbers into "
        "a few classes, or choose another label."
    ]
