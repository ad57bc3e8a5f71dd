"""The folds of an audit, and the rows that they can judge."""

import numpy as np
from numpy.typing import NDArray

from novikoff.learning.arrays import Integers
from novikoff.learning.params import Validation
from novikoff.learning.validation.grouping import Grouping
from novikoff.learning.validation.splits import deal

_FOLDS = 5
# A judge that has met fewer records of a class would call any row of that class wrong.
_FEWEST_RECORDS = 3


def audit_folds(
    grouping: Grouping, classes: Integers, are_named: bool, seed: int
) -> tuple[Integers, NDArray[np.bool_]]:
    """Give each row's fold, and whether the other folds hold enough of its class to judge it.

    Groups that `are_named` hold different records, and any others hold copies of one.
    """
    count = len(classes)
    # An audit counts each row once, whatever its weight. And one group could not be split.
    is_one = (grouping.groups == grouping.groups[0]).all()
    grouping = Grouping.plain(count) if is_one else Grouping(grouping.groups, np.ones(count))
    folds = deal(grouping, classes, Validation(folds=_FOLDS), seed).folds
    records = np.ones(count) if are_named else 1 / np.bincount(grouping.groups)[grouping.groups]
    held = np.zeros((classes.max() + 1, _FOLDS))
    np.add.at(held, (classes, folds), records)
    return folds, (held.sum(axis=1)[classes] - held[classes, folds]).round(6) >= _FEWEST_RECORDS
