"""Labels as callers name them, and the classifiers that they call for."""

import contextlib
import json
from collections import defaultdict
from decimal import Decimal

from novikoff.datasets.tables import Dataset
from novikoff.errors import InvalidError, joined, quoted
from novikoff.learning.params import Label

_TRUTHS = {"false": False, "true": True, "0": False, "1": True}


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
    >>> counterparts(["False", "True"], [1, 0]), counterparts([0, 1], ["TRUE"])
    ([1, 0], [1])
    """
    ours, theirs = _by_folded_text(labels), _by_folded_text(others)
    loose = {
        places[0]: ours[text][0]
        for text, places in theirs.items()
        if len(places) == len(ours.get(text, ())) == 1
    }
    loose = _as_truths(labels, others) | loose
    codes, exact = [], _by_value(labels)
    for place, other in enumerate(others):
        code = exact.get((other, isinstance(other, bool)))
        if code is None:
            code = exact.get((label_text(other), False))
        codes.append(loose.get(place) if code is None else code)
    return codes


def _as_truths(labels: list[Label], others: list[Label]) -> dict[int, int]:
    """One program writes false and true, and another 0 and 1."""
    if len(labels) != 2 or len(others) > 2:
        return {}
    ours, theirs = (
        [_TRUTHS.get(label_text(x).casefold()) for x in one] for one in (labels, others)
    )
    if set(ours) != {False, True} or None in theirs or len(set(theirs)) < len(theirs):
        return {}
    return {place: ours.index(truth) for place, truth in enumerate(theirs)}


def check_respelled(labels: list[Label], dataset: Dataset) -> None:
    """Refuse a dataset whose upload took one of these labels for another, or for a gap.

    A file that has 1.10 but no 1.1 gives no sign that the two differ.
    """
    for written, read in dataset.detected.get("respelled_labels", {}).items():
        code = code_of(labels, written)
        if code is None or (read is not None and counterparts(labels, [read]) == [code]):
            continue
        if read is None:
            fate = "dropped as having none. Upload it again with `missing_values` empty"
        else:
            fate = f"read as {quoted(read)}. Upload it again with merge_labels=false"
        raise InvalidError(f"The dataset's rows with the label {quoted(written)} were {fate}.")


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
