"""Sentences for a person: why a run stopped, what the evidence shows, and what to try."""

import math
from dataclasses import dataclass

from novikoff.bounds import count_phrase, explain_undecided, explain_witness, separable_phrase
from novikoff.errors import quoted
from novikoff.learning.loop.checkpoint import Stop
from novikoff.learning.loss import Loss
from novikoff.learning.margin.findings import Certificate
from novikoff.runs import Classifier, Run
from novikoff.training import remedies

OVERFLOW = "Training diverged: a score or a weight overflowed."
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
    """Whether the rule's objective ended far above where it began."""
    is_stuck: bool
    """Whether the steps are too small beside the weights to change them."""

    @property
    def stop(self) -> Stop:
        return Stop(self.classifier.stop_reason or Stop.CANCELLED)


def explain_run(run: Run, outcomes: list[Outcome]) -> str:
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


def _of_classifier(run: Run, outcome: Outcome) -> str:
    return f"{_how_it_stopped(run, outcome.classifier)} {_what_follows(run, outcome)}"


def _what_follows(run: Run, outcome: Outcome) -> str:
    stop, certificate, params = outcome.stop, outcome.verdict.certificate, run.params
    kernel, wrong = not params.kernel.is_linear, outcome.loss.training_errors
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
            return explain_undecided(certificate)
        caveat = "Only rounding let it converge. " if stop == Stop.CONVERGED else ""
        return caveat + explain_witness(certificate, kernel)
    if not wrong and (stop.converged or not run.rule.corrects_only_mistakes):
        return f"The {'classifier separates' if kernel else 'weights separate'} the data."
    rows = count_phrase(wrong, "row")
    if stop == Stop.CONVERGED:
        kind = params.predictor
        return f"The last step separates the data, but the {kind} predictor misses {rows}."
    if run.rule.corrects_only_mistakes:
        return f"The data is {separable_phrase(kernel)}, {_outlook(run, outcome)}"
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
    within = f", within {count_phrase(bound, 'update')}" if bound and math.isfinite(bound) else ""
    return f"so the rule would converge{within}: {remedies.for_cap(run, outcome.stop)}"


def _how_it_stopped(run: Run, classifier: Classifier) -> str:
    updates, epochs = (
        count_phrase(classifier.updates, "update"),
        count_phrase(classifier.epochs, "epoch"),
    )
    moving = "the scores" if run.rule.is_dual else "the weights"
    match classifier.stop_reason:
        case Stop.CONVERGED:
            return f"Converged after {updates} in {epochs}."
        case Stop.TOLERANCE:
            assert run.rule.objective is not None
            objective = run.rule.objective.name.replace("_", " ")
            return f"Converged in {epochs}: the {objective} changed by less than tolerance."
        case Stop.CYCLE:
            cycle = classifier.oscillation and classifier.oscillation["cycle"]
            assert cycle
            return (
                f"Stopped after {epochs}, since {moving} go round a cycle of "
                f"{count_phrase(cycle['period_updates'], 'update')} in "
                f"{count_phrase(cycle['period_epochs'], 'epoch')}."
            )
        case Stop.MAX_EPOCHS:
            return f"Stopped at the cap of {epochs}, after {updates}."
        case Stop.MAX_SECONDS:
            cap = run.params.max_seconds
            return f"Stopped at the cap of {cap:g} s, after {updates} in {epochs}."
        case Stop.MAX_TRACE_BYTES:
            return (
                f"Stopped after {updates} in {epochs}, since the trace reached the server's limit "
                "(NOVIKOFF_MAX_TRACE_BYTES)."
            )
        case Stop.DIVERGED:
            return f"A score or a weight overflowed after {updates}."
    return f"Cancelled after {updates} in {epochs}."
