"""Tells a column that only repeats the labels, from which a run would learn the answer.

In a tiny table a real feature may equal the labels. So a column must have a label's name, or match
so many rows that a shuffle of its cells would hardly ever do so.
"""

import math

import numpy as np

from novikoff.ingest.cell_text import LABEL_NAMES, bare
from novikoff.ingest.columns.typed import value_text
from novikoff.learning.arrays import Floats
from novikoff.learning.params import Label

# Two labels that are equally common can be put in this many orders from 20 rows up.
_FEWEST_ORDERS = 100_000


def has_label_name(name: str) -> bool:
    """A y may be a coordinate."""
    return name.casefold() in LABEL_NAMES and name.casefold() != "y"


def copies_of_labels(
    cells: Floats, names: list[str], categories: dict[int, list[str]], labels: list[Label]
) -> set[int]:
    """Under a label's name, a column may also have other words for the same classes."""
    first_rows: dict[Label, int] = {}
    firsts = np.array([first_rows.setdefault(label, row) for row, label in enumerate(labels)])
    rows, counts = np.unique(firsts, return_counts=True)
    log_orders = math.lgamma(len(labels) + 1) - sum(math.lgamma(n + 1) for n in counts.tolist())

    def is_copy(column: int) -> bool:
        own = cells[rows, column].tolist()
        if len(set(own)) < len(rows) or (cells[:, column] != cells[firsts, column]).any():
            return False
        if column in categories:
            own = [categories[column][int(code)] for code in own]
        is_equal = list(map(_compared, own)) == list(map(_compared, first_rows))
        if has_label_name(names[column]):
            return is_equal or len(rows) > 1
        return is_equal and log_orders >= math.log(_FEWEST_ORDERS)

    return set(filter(is_copy, range(len(names))))


def _compared(value: Label) -> str | float:
    """True, 1 and "1" are the same."""
    text = bare(value_text(value)).casefold()
    try:
        return float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        return text
