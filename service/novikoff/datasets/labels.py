"""Labels as callers name them, and the classifiers that they call for."""

import contextlib
import json
from collections import defaultdict
from decimal import Decimal

from novikoff.datasets.tables import Dataset
from novikoff.errors import InvalidError, joined, quoted
from novikoff.learning.params import Label


def label_text(label: Label) -> str:
    return label if isinstance(label, str) else json.dumps(label)


def code_of(labels: list[Label], wanted: Label) -> int | None:
    """Find a label by value. Python's `True == 1` does not count."""
    return _by_value(labels).get((wanted, isinstance(wanted, bool)))


def _by_value(labels: list[Label]) -> dict[tuple[Label, bool], int]:
    return {(label, isinstance(label, bool)): code for code, label in enumerate(labels)}


def counterparts(labels: list[Label], others: list[Label]) -> list[int | None]:
    """Find another dataset's labels, no two at one place.

    A file with only 1 and 2 has numbers, one with 3+ too text. And programs differ in case.

    >>> counterparts(["1", "True", "no"], [1, True, "No", "NO"])
    [0, 1, None, None]
    """
    ours, theirs = _by_folded_text(labels), _by_folded_text(others)
    loose = {
        places[0]: ours[text][0]
        for text, places in theirs.items()
        if len(places) == len(ours.get(text, ())) == 1
    }
    codes, exact = [], _by_value(labels)
    for place, other in enumerate(others):
        code = exact.get((other, isinstance(other, bool)))
        if code is None:
            code = exact.get((label_text(other), False))
        codes.append(loose.get(place) if code is None else code)
    return codes


def _by_folded_text(labels: list[Label]) -> dict[str, list[int]]:
    places = defaultdict(list)
    for place, label in enumerate(labels):
        if isinstance(label, str | bool):
            places[label_text(label).casefold()].append(place)
    return places


def code_by_text(labels: list[Label], text: str) -> int | None:
    """Find a label named in a query string, where `1`, `1.0` and `+1` are one number.

    >>> code_by_text([-1, 1], "+1.0"), code_by_text(["1"], "1.0")
    (1, None)
    """
    for code, label in enumerate(labels):
        if label_text(label) == text:
            return code
        if not isinstance(label, str | bool):
            with contextlib.suppress(ArithmeticError):
                if Decimal(text) == Decimal(label_text(label)):
                    return code
    return None


def positive_codes(dataset: Dataset, positive_label: Label | None) -> list[int]:
    """Give the positive label of each classifier to train."""
    labels = dataset.label_values
    if len(labels) == 1:
        raise label_problem(dataset, "A new run or a bound needs at least two labels.")
    if positive_label is None:
        return [1] if len(labels) == 2 else list(range(len(labels)))
    code = code_of(labels, positive_label)
    if code is None:
        raise label_problem(
            dataset, f"positive_label: no row has the label {quoted(positive_label)}."
        )
    return [code]


def label_problem(dataset: Dataset, cause: str) -> InvalidError:
    counts = [f"{quoted(entry['label'])} ({entry['count']})" for entry in dataset.labels]
    return InvalidError(
        f"{cause} The dataset's labels and their counts are {joined(counts)}.",
        labels=dataset.labels,
    )
