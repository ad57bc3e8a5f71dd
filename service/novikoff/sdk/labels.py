"""Labels as text."""

import contextlib
import json
from decimal import Decimal


def label_text(label: object) -> str:
    return label if isinstance(label, str) else json.dumps(label)


def label_spelled(text: str, labels: list[object]) -> object:
    """Find the label that a text means. If there is none, give the text.

    >>> label_spelled("+1", [-1, 1]), label_spelled("True", [False, True])
    (1, True)
    """
    for label in labels:
        if label_text(label) == (text.lower() if isinstance(label, bool) else text):
            return label
        with contextlib.suppress(ArithmeticError):
            if not isinstance(label, str | bool) and Decimal(text) == Decimal(label_text(label)):
                return label
    return text
