"""Sorts a dataset's labels and numbers each row by them."""

from collections.abc import Sequence

import numpy as np

from novikoff.errors import InvalidError, counted, quoted
from novikoff.learning.arrays import Integers
from novikoff.learning.params import Label
from novikoff.limits import Limits


def code_labels(
    values: Sequence[Label], limits: Limits, source: str = "labels", one_will_do: bool = False
) -> tuple[list[Label], Integers]:
    """`values` are all of one kind. Of 1 and 1.0, the one that comes first is kept.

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
        raise InvalidError(
            f"There is only one label in {source}: {quoted(labels[0])} "
            f"({counted(len(values), 'row')}). Training needs rows of at least two labels. "
            "To store them for evaluating or continuing a run, upload with one_label=true.",
            labels=[{"label": labels[0], "count": len(values)}],
        )
    codes = {label: code for code, label in enumerate(labels)}
    return labels, np.fromiter(map(codes.__getitem__, values), np.int64, len(values))
