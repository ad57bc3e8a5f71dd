"""Sentences for a person: why a run stopped, what the evidence shows, and what to try."""

import math
from dataclasses import dataclass, replace

from novikoff.bounds import (
    count_phrase,
    explain_undecided,
    explain_witness,
    rows_phrase,
    separable_phrase,
)
from novikoff.datasets import Dataset
from novikoff.errors import quoted
from novikoff.learning.loop.checkpoint import Stop
from novikoff.learning.loss import Loss
from novikoff.learning.margin.findings import Certificate
from novikoff.runs import Classifier, Run
from novikoff.training import remedies

OVERFLOW = "Training diverged: a score or a weight overflowed."
_EXPLAINED_CLASSIFIERS = 3
_SWEEP = (
    "For the best model that such data allows, with an honest figure, run a sweep: "
    "POST /v1/sweeps, or novikoff train --auto."
)
_NO_VERDICT = (
    "This run does not wait to learn if the data is separable. To find out, ask for its bound."
)
_NO_FIGURES = "It ended before its validation, so it has no figure, probabilities or threshold."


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


def explain_run(run: Run, outcomes: list[Outcome], of_validation: str | None) -> str:
    sentences = [of_validation, _of_training(run, outcomes)]
    is_unsought = any(
        one.verdict.separable is None and not one.verdict.is_final for one in outcomes
    )
    if run.params.validation and of_validation is None:
        sentences.append(_NO_FIGURES)
    elif not run.params.validation and any(_calls_for_sweep(one) for one in outcomes):
        sentences.append(_SWEEP)
    elif is_unsought and not (run.awaits_verdicts or run.params.is_streamed):
        sentences.append(_NO_VERDICT)
    return " ".join(filter(None, sentences))


def of_streaming(n_trained: int, sample: Dataset) -> str:
    return (
        f"It streamed {n_trained:,} of the {sample.stored.n_rows:,} rows. Its features and any "
        f"held-out rows come from a sample of {sample.n_rows:,}, and it has no verdict."
    )


def _calls_for_sweep(outcome: Outcome) -> bool:
    certificate = outcome.verdict.certificate
    return outcome.verdict.separable is False and not (
        certificate and certificate.separable_with_bias
    )


def _of_training(run: Run, outcomes: list[Outcome]) -> str:
    if len(outcomes) == 1:
        return _of_classifier(run, outcomes[0])
    if run.rule.gives_probabilities:  # Its classifiers are one fit.
        return _of_classifier(run, replace(outcomes[0], verdict=Verdict(None, None, False)))
    converged = sum(one.stop.converged for one in outcomes)
    # The soft margin is meant to leave some rows wrong.
    troubled = [
        one
        for one in outcomes
        if not one.stop.converged or (one.loss.training_errors and not run.rule.has_gap)
    ]
    troubled.sort(key=lambda one: (one.stop != Stop.DIVERGED, one.stop.converged))
    sentences = [f"{converged} of {len(outcomes)} classifiers converged."]
    for one in troubled[:_EXPLAINED_CLASSIFIERS]:
        label = quoted(run.labels[one.classifier.label_code])
        sentences.append(f"{label} against the rest: {_of_classifier(run, one)}")
    if len(troubled) > _EXPLAINED_CLASSIFIERS:
        sentences.append("For the others, see `classifiers` and their bounds.")
    return " ".join(sentences)


def _of_classifier(run: Run, outcome: Outcome) -> str:
    sentences = [_how_it_stopped(run, outcome.classifier), _what_follows(run, outcome)]
    if run.params.patience and (best := outcome.classifier.checkpoint().position.best_epoch):
        sentences.insert(1, f"It kept epoch {best:,}, the best on the held-out rows.")
    return " ".join(sentences).strip()


def _what_follows(run: Run, outcome: Outcome) -> str:
    stop, certificate, params = outcome.stop, outcome.verdict.certificate, run.params
    kernel, wrong = not params.rule_kernel.is_linear, outcome.loss.training_errors
    if stop == Stop.DIVERGED:
        return remedies.for_overflow(run, outcome.classifier)
    if outcome.has_grown:
        remedy = remedies.for_overflow(run, outcome.classifier)
        return f"The error has grown instead of falling. {remedy}"
    if run.rule.has_gap or stop == Stop.PATIENCE:
        return f"{_of_gap(run, outcome)} {_verdict_alone(outcome)}".strip()
    if outcome.verdict.separable is None and not outcome.verdict.is_final:
        return ""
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
        kind = "best epoch" if params.patience else f"{params.predictor} predictor"
        return f"The last step separates the data, but the {kind} misses {rows}."
    if run.rule.corrects_only_mistakes:
        return f"The data is {separable_phrase(kernel)}, {_outlook(run, outcome)}"
    missed = f"The data is linearly separable, but these weights miss {rows}"
    if stop in (Stop.TOLERANCE, Stop.CYCLE):
        return f"{missed}. {remedies.for_stalling(run)}"
    return f"{missed}, and the fit is unfinished: {remedies.for_cap(run, stop)}"


def _of_gap(run: Run, outcome: Outcome) -> str:
    if not (objective := outcome.classifier.objective):
        return ""
    proof = _between(**objective)
    if outcome.stop == Stop.TOLERANCE or run.params.patience:
        return proof
    return f"{proof} To close that gap, {remedies.for_gap(run, outcome.stop)}"


def _between(primal: float, dual: float) -> str:
    return f"The objective is {primal:.6g}, and no weights get it below {max(dual, 0):.6g}."


def _verdict_alone(outcome: Outcome) -> str:
    """For a run that did not set out to separate the rows."""
    verdict, wrong = outcome.verdict, outcome.loss.training_errors
    if verdict.separable is False and verdict.certificate and verdict.certificate.witness:
        rows = rows_phrase(verdict.certificate.witness.rows)
        return f"The data is not separable: no boundary of this kind gets {rows} right at once."
    if verdict.separable and wrong:
        return f"The data is separable, though this boundary misses {count_phrase(wrong, 'row')}."
    if verdict.separable:
        return "The boundary separates the data."
    if verdict.is_final:
        return "Whether the data is separable is undecided; its bound says why."
    return ""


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
        count_phrase(classifier.epochs, "iteration" if run.rule.is_solved else "epoch"),
    )
    moving = "the scores" if run.rule.is_dual else "the weights"
    match classifier.stop_reason:
        case Stop.CONVERGED:
            return f"Converged after {updates} in {epochs}."
        case Stop.TOLERANCE if run.rule.is_solved:
            return f"Converged in {epochs}: the duality gap is within tolerance."
        case Stop.STALLED:
            return f"Stopped after {epochs}, since rounding keeps it from proving a smaller gap."
        case Stop.TOLERANCE if run.rule.has_gap and not run.params.patience:
            return f"Converged after {updates} in {epochs}: the duality gap is within tolerance."
        case Stop.TOLERANCE if run.rule.has_gap:
            return f"The last step converged, after {updates} in {epochs}."
        case Stop.PATIENCE:
            return f"Stopped after {epochs}, since patience ran out."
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
