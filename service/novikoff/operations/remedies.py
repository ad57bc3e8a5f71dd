"""What to change in a run's parameters. Only changes that apply to it are named."""

import math
from typing import Any

from novikoff.learning.recipe import Algorithm, KernelType
from novikoff.learning.state import Stop
from novikoff.storage.models import Classifier, Run


def for_overflow(run: Run, classifier: Classifier) -> str:
    params = run.params
    if not (classifier.updates or run.zero_start):
        return _anew(run, ["start from smaller weights", *_scaling(params)])
    if params["kernel"]["type"] == KernelType.POLYNOMIAL:
        return _anew(run, ["lower the kernel's degree or gamma", *_scaling(params)])
    return _anew(run, ["lower learning_rate", *_scaling(params)])


def for_rounding(run: Run) -> str:
    """The steps are too small, or too unlike in size, for floating point."""
    params, changes = run.params, []
    if params["kernel"]["type"] != KernelType.LINEAR:
        changes.append("choose a gamma that suits the distances between rows")
    if not run.zero_start:
        changes.append("start from smaller weights")
    if abs(math.log10(params["learning_rate"])) > 6:
        changes.append("bring learning_rate nearer to 1")
    return _anew(run, changes + _scaling(params) or ["merge rows that nearly coincide"])


def for_stalling(run: Run) -> str:
    """ADALINE stopped on its tolerance while a better fit exists."""
    return _anew(run, [*_scaling(run.params), "lower tolerance", "use algorithm perceptron"])


def for_cap(run: Run, stop: Stop) -> str:
    more = {
        Stop.CANCELLED: "go on with continue_from",
        Stop.MAX_TRACE_BYTES: "have that limit raised",
    }.get(stop, f"raise {stop}")
    params = run.params
    if params["standardize"] or not params["fit_bias"] or params["continue_from"]:
        return f"{more}."
    gain = "speeds it up" if params["algorithm"] == Algorithm.ADALINE else "widens the margin"
    return f"{more}, or set standardize, which often {gain}."


def _scaling(params: dict[str, Any]) -> list[str]:
    if params["standardize"]:
        return []
    # Standardizing also centres, which without a bias changes what can be separated.
    return ["set standardize to scale the features" if params["fit_bias"] else "scale the features"]


def _anew(run: Run, changes: list[str]) -> str:
    text = ", or ".join(changes)
    # A continued run inherits all of these.
    return (
        f"In a new run, {text}." if run.params["continue_from"] else f"{text[0].upper()}{text[1:]}."
    )
