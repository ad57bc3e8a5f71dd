"""Sentences for a person: why a run stopped, what the evidence shows, and what to try."""

import math
from dataclasses import dataclass

from novikoff.errors import quoted
from novikoff.learning.loss import Loss
from novikoff.learning.margin.certificate import MAX_DENSE_CELLS, Certificate
from novikoff.learning.margin.feature_space import MAX_ROWS
from novikoff.learning.recipe import Algorithm
from novikoff.learning.state import Stop
from novikoff.learning.theorem import covers
from novikoff.operations.labels import listed
from novikoff.operations.params import recipe_of
from novikoff.storage.models import Classifier, Run

OVERFLOW = "Training diverged: a score or a weight overflowed."

NOT_COVERED = (
    "The theorem does not cover this run: it is about the perceptron, plain or dual, from a start "
    "at zero and without class weights."
)

_EXPLAINED_CLASSIFIERS = 3


@dataclass(frozen=True)
class Verdict:
    separable: bool | None
    certificate: Certificate | None
    """None, or undecided, where the classifier's own weights are the evidence."""
    is_final: bool


def of_run(run: Run, verdicts: list[Verdict], losses: list[Loss]) -> str:
    cases = list(zip(run.classifiers, verdicts, losses, strict=True))
    if len(cases) == 1:
        return _of_classifier(run, *cases[0])
    troubled = [case for case in cases if not _stop(case[0]).converged]
    troubled.sort(key=lambda case: _stop(case[0]) != Stop.DIVERGED)
    sentences = [f"{len(cases) - len(troubled)} of {len(cases)} classifiers converged."]
    for case in troubled[:_EXPLAINED_CLASSIFIERS]:
        label = quoted(run.labels[case[0].label_code])
        sentences.append(f"{label} against the rest: {_of_classifier(run, *case)}")
    if len(troubled) > _EXPLAINED_CLASSIFIERS:
        sentences.append("For the others, see `classifiers` and their bounds.")
    return " ".join(sentences)


def of_bound(certificate: Certificate, kernel: bool) -> str:
    if certificate.separable is None:
        return _undecided(certificate)
    if not certificate.separable:
        return _inseparable(certificate, kernel)
    sentence = f"The data is {_separable(kernel)}. {_promise(certificate)}"
    if certificate.margin and certificate.margin_upper > certificate.margin * (1 + 1e-6):
        sentence += " A better separator may exist, with a margin of up to `margin_upper`."
    return sentence


def of_reference(certificate: Certificate) -> str:
    return f"The reference separates the data. {_promise(certificate)}"


def _of_classifier(run: Run, classifier: Classifier, verdict: Verdict, loss: Loss) -> str:
    stop, certificate, params = _stop(classifier), verdict.certificate, run.params
    how, kernel = _how_it_stopped(run, classifier), params["kernel"]["type"] != "linear"
    adaline = params["algorithm"] == Algorithm.ADALINE
    remedy = "Lower learning_rate" + (
        "." if params["standardize"] else ", or set standardize to scale the features."
    )
    if stop == Stop.DIVERGED:
        return f"{how} {remedy}"
    # From zero weights the error is 1, and ADALINE at a sound rate brings it down.
    error = loss.mean_squared_error
    if adaline and run.zero_start and (error is None or error > 2):
        return f"{how} The error has grown instead of falling. {remedy}"
    if verdict.separable is not True:
        assert certificate is not None
        if verdict.separable is None:
            return f"{how} {_undecided(certificate)}"
        caveat = " Only rounding let it converge." if stop == Stop.CONVERGED else ""
        return f"{how}{caveat} {_inseparable(certificate, kernel)}"
    wrong = _count(loss.training_errors, "row")
    if adaline:
        fit = f"leaves {wrong} on the wrong side" if loss.training_errors else "separates it"
        return f"{how} The data is linearly separable, and this least-squares fit {fit}."
    if stop != Stop.CONVERGED:
        return f"{how} The data is {_separable(kernel)}, {_outlook(run, classifier, certificate)}"
    if loss.training_errors:
        kind = params["predictor"]
        return f"{how} The last step separates the data, but the {kind} predictor misses {wrong}."
    return f"{how} The {'classifier separates' if kernel else 'weights separate'} the data."


def _outlook(run: Run, classifier: Classifier, certificate: Certificate | None) -> str:
    """Say what to expect of a run on separable data that has not converged."""
    stop, params = _stop(classifier), run.params
    covered = covers(
        recipe_of(params), weighted=bool(params["class_weight"]), zero_start=run.zero_start
    )
    bound = certificate.bound if certificate and covered else None
    if stop == Stop.CYCLE or (bound is not None and classifier.updates > bound):
        remedy = (
            "bring learning_rate nearer to 1"
            if params["standardize"]
            else "set standardize to scale the features"
        )
        return f"but rounding hides the way there: {remedy}."
    within = f", within {_count(bound, 'update')}" if bound and math.isfinite(bound) else ""
    advice = "go on with continue_from" if stop == Stop.CANCELLED else f"raise {stop}"
    if stop == Stop.MAX_TRACE_BYTES:
        advice = "have that limit raised"
    if not params["standardize"]:
        advice += ", or set standardize, which often widens the margin"
    return f"so the rule would converge{within}: {advice}."


def _stop(classifier: Classifier) -> Stop:
    return Stop(classifier.stop_reason or Stop.CANCELLED)


def _separable(kernel: bool) -> str:
    return "separable with this kernel" if kernel else "linearly separable"


def _how_it_stopped(run: Run, classifier: Classifier) -> str:
    updates, epochs = _count(classifier.updates, "update"), _count(classifier.epochs, "epoch")
    moving = "the scores" if run.params["algorithm"] == Algorithm.DUAL else "the weights"
    match classifier.stop_reason:
        case Stop.CONVERGED:
            return f"Converged after {updates} in {epochs}."
        case Stop.TOLERANCE:
            return f"Converged in {epochs}: the mean squared error changed by less than tolerance."
        case Stop.CYCLE:
            assert classifier.oscillation is not None
            cycle = classifier.oscillation["cycle"]
            return (
                f"Stopped after {epochs}, since {moving} go round a cycle of "
                f"{_count(cycle['period_updates'], 'update')} in "
                f"{_count(cycle['period_epochs'], 'epoch')}."
            )
        case Stop.MAX_EPOCHS:
            return f"Stopped at the cap of {epochs}, after {updates}."
        case Stop.MAX_SECONDS:
            cap = run.params["max_seconds"]
            return f"Stopped at the cap of {cap:g} s, after {updates} in {epochs}."
        case Stop.MAX_TRACE_BYTES:
            return (
                f"Stopped after {updates} in {epochs}, since the trace reached the server's limit "
                "(NOVIKOFF_MAX_TRACE_BYTES)."
            )
        case Stop.DIVERGED:
            return f"A score or a weight overflowed after {updates}."
    return f"Cancelled after {updates} in {epochs}."


def _promise(certificate: Certificate) -> str:
    if certificate.bound is None:
        return "The margin is too narrow to measure, so there is no bound."
    if math.isinf(certificate.bound):
        return "The margin is so narrow that the bound overflows. Try standardize."
    return (
        f"With radius {certificate.radius:.6g} and margin {certificate.margin:.6g}, the perceptron "
        f"makes at most {_count(certificate.bound, 'update')}."
    )


def _inseparable(certificate: Certificate, kernel: bool) -> str:
    assert certificate.witness is not None
    rows = _rows(certificate.witness.rows)
    if certificate.separable_with_bias:
        return (
            f"The data is not {_separable(kernel)} without a bias (witness: {rows}), but it is "
            "separable with a bias: set fit_bias to true."
        )
    return (
        f"The data is not {_separable(kernel)}, so more epochs cannot help: no hyperplane gets "
        f"{rows} right at once. Check those labels, or add features."
    )


def _undecided(certificate: Certificate) -> str:
    if certificate.out_of_reach:
        return (
            "Whether the data is separable is undecided, since a verdict is out of reach: it takes "
            f"at most {MAX_ROWS:,} rows with a kernel, and for sparse data at most "
            f"{MAX_DENSE_CELLS:,} for rows times columns in use."
        )
    cause = (
        "the classes come nearer than floating point can resolve"
        if certificate.complete
        else "the search ran out of time (NOVIKOFF_VERDICT_SECONDS)"
    )
    return (
        f"Whether the data is separable is undecided, since {cause}. Any margin is at most "
        f"{certificate.margin_upper:.3g}; look at {_rows(certificate.support_rows)}."
    )


def _rows(rows: list[int]) -> str:
    return f"row{'s' * (len(rows) != 1)} {listed([str(row) for row in rows], most=10)}"


def _count(number: float, noun: str) -> str:
    """Spell out a count; a bound allows only its whole part.

    >>> _count(1, "epoch"), _count(14104538.8, "update"), _count(1.4459e16, "update")
    ('1 epoch', '14,104,538 updates', '1.45e+16 updates')
    """
    whole = math.floor(number)
    return f"{whole:,} {noun}{'s' * (whole != 1)}" if whole < 1e15 else f"{number:.3g} {noun}s"
