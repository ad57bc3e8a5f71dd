"""Sentences for a person: why a run stopped, what the evidence shows, and what to try."""

import math
from dataclasses import dataclass

from novikoff.errors import quoted
from novikoff.learning.loss import Loss
from novikoff.learning.margin.certificate import MAX_DENSE_CELLS, Certificate
from novikoff.learning.margin.feature_space import MAX_ROWS
from novikoff.learning.recipe import Algorithm
from novikoff.learning.state import Stop
from novikoff.operations import remedies
from novikoff.operations.labels import listed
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
    obstacle: str | None = None
    """Why the search gave no certificate at all."""


@dataclass(frozen=True)
class Outcome:
    classifier: Classifier
    verdict: Verdict
    loss: Loss
    covered: bool
    """Whether the theorem speaks of such a run."""
    has_grown: bool
    """Whether ADALINE's error ended far above where it began."""
    is_stuck: bool
    """Whether the steps are too small beside the weights to change them."""

    @property
    def stop(self) -> Stop:
        return Stop(self.classifier.stop_reason or Stop.CANCELLED)


def of_run(run: Run, outcomes: list[Outcome]) -> str:
    if len(outcomes) == 1:
        return _of_classifier(run, outcomes[0])
    converged = sum(one.stop.converged for one in outcomes)
    troubled = [one for one in outcomes if not one.stop.converged or one.loss.training_errors]
    troubled.sort(key=lambda one: (one.stop != Stop.DIVERGED, one.stop.converged))
    sentences = [f"{converged} of {len(outcomes)} classifiers converged."]
    for one in troubled[:_EXPLAINED_CLASSIFIERS]:
        label = quoted(run.labels[one.classifier.label_code])
        sentences.append(f"{label} against the rest: {_of_classifier(run, one)}")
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


def _of_classifier(run: Run, outcome: Outcome) -> str:
    return f"{_how_it_stopped(run, outcome.classifier)} {_what_follows(run, outcome)}"


def _what_follows(run: Run, outcome: Outcome) -> str:
    stop, certificate, params = outcome.stop, outcome.verdict.certificate, run.params
    kernel, wrong = params["kernel"]["type"] != "linear", outcome.loss.training_errors
    if stop == Stop.DIVERGED:
        return remedies.for_overflow(run, outcome.classifier)
    if outcome.has_grown:
        remedy = remedies.for_overflow(run, outcome.classifier)
        return f"The error has grown instead of falling. {remedy}"
    if obstacle := outcome.verdict.obstacle:
        return f"Whether the data is separable is undecided, since {obstacle}"
    if outcome.verdict.separable is not True:
        assert certificate is not None
        if outcome.verdict.separable is None:
            return _undecided(certificate)
        caveat = "Only rounding let it converge. " if stop == Stop.CONVERGED else ""
        return caveat + _inseparable(certificate, kernel)
    if not wrong and (stop.converged or params["algorithm"] == Algorithm.ADALINE):
        return f"The {'classifier separates' if kernel else 'weights separate'} the data."
    rows = _count(wrong, "row")
    if stop == Stop.CONVERGED:
        kind = params["predictor"]
        return f"The last step separates the data, but the {kind} predictor misses {rows}."
    if params["algorithm"] != Algorithm.ADALINE:
        return f"The data is {_separable(kernel)}, {_outlook(run, outcome)}"
    missed = f"The data is linearly separable, but these weights miss {rows}"
    if stop in (Stop.TOLERANCE, Stop.CYCLE):
        return f"{missed}. {remedies.for_stalling(run)}"
    return f"{missed}, and the fit is unfinished: {remedies.for_cap(run, stop)}"


def _outlook(run: Run, outcome: Outcome) -> str:
    """Say what to expect of a run on separable data that has not converged."""
    certificate = outcome.verdict.certificate
    bound = certificate.bound if certificate and outcome.covered else None
    overdue = bound is not None and outcome.classifier.updates > bound
    if outcome.stop == Stop.CYCLE or overdue or outcome.is_stuck:
        return f"but rounding hides the way there. {remedies.for_rounding(run)}"
    within = f", within {_count(bound, 'update')}" if bound and math.isfinite(bound) else ""
    return f"so the rule would converge{within}: {remedies.for_cap(run, outcome.stop)}"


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
