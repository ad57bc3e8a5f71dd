"""What to change in a run's parameters. Only changes that apply to it are named."""

import math

from novikoff.learning.loop.checkpoint import Stop
from novikoff.learning.params import KernelType, Params
from novikoff.learning.rules import rate_of
from novikoff.runs import Classifier, Run


def for_overflow(run: Run, classifier: Classifier) -> str:
    params = run.params
    if not (classifier.updates or run.zero_start):
        return _advice(run, ["start from smaller weights", *_scaling(params)])
    if params.kernel.type == KernelType.POLYNOMIAL:
        return _advice(run, ["lower the kernel's degree or gamma", *_scaling(params)])
    return _advice(run, [f"lower {run.rule.rate_parameter}", *_scaling(params)])


def for_rounding(run: Run) -> str:
    """The steps are too small, or too unlike in size, for floating point."""
    params, changes = run.params, []
    if params.kernel.type != KernelType.LINEAR:
        changes.append("choose a gamma that suits the distances between rows")
    if not run.zero_start:
        changes.append("start from smaller weights")
    if abs(math.log10(rate_of(params))) > 6:
        changes.append(f"bring {run.rule.rate_parameter} nearer to 1")
    return _advice(run, changes + _scaling(params) or ["merge rows that nearly coincide"])


def for_stalling(run: Run) -> str:
    """The rule has settled although a separator exists."""
    tolerance = ["lower tolerance"] if run.rule.objective else []
    return _advice(run, [*_scaling(run.params), *tolerance, "use algorithm perceptron"])


def for_gap(run: Run, stop: Stop) -> str:
    if stop == Stop.STALLED:
        return ", or ".join([*_scaling(run.params), "lower cost", "raise tolerance"]) + "."
    if run.params.continue_from:
        return f"{_going_on(stop)}."
    return ", or ".join([_going_on(stop), "lower cost", *_scaling(run.params)]) + "."


def _going_on(stop: Stop) -> str:
    return {
        Stop.CANCELLED: "go on with continue_from",
        Stop.MAX_TRACE_BYTES: "have that limit raised",
    }.get(stop, f"raise {stop}")


def for_cap(run: Run, stop: Stop) -> str:
    params, more = run.params, _going_on(stop)
    if params.standardize or not params.fit_bias or params.continue_from:
        return f"{more}."
    gain = "widens the margin" if run.rule.corrects_only_mistakes else "speeds it up"
    return f"{more}, or set standardize, which often {gain}."


def _scaling(params: Params) -> list[str]:
    if params.standardize:
        return []
    # Standardizing also centres, which without a bias changes what can be separated.
    return ["set standardize to scale the features" if params.fit_bias else "scale the features"]


def _advice(run: Run, changes: list[str]) -> str:
    text = ", or ".join(changes)
    # A continued run inherits all of these.
    return f"In a new run, {text}." if run.params.continue_from else f"{text[0].upper()}{text[1:]}."
