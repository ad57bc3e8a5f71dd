"""Sentences for a person: why a run stopped, what the evidence shows, and what to try."""

import math
from dataclasses import dataclass

from novikoff.errors import quoted
from novikoff.learning.margin.certificate import Certificate
from novikoff.learning.training import Stop
from novikoff.operations.labels import listed
from novikoff.storage.models import Classifier, Run

OVERFLOW = "Training diverged: a score or a weight overflowed."

_SCALE = "scale the features to similar sizes"
_EXPLAINED_CLASSIFIERS = 3


@dataclass(frozen=True)
class Verdict:
    separable: bool | None
    certificate: Certificate | None
    """None, or undecided, where the classifier's own weights are the evidence."""
    is_final: bool


def of_run(run: Run, verdicts: list[Verdict]) -> str:
    pairs = list(zip(run.classifiers, verdicts, strict=True))
    if len(pairs) == 1:
        return _of_classifier(run, *pairs[0])
    troubled = [pair for pair in pairs if pair[0].stop_reason != Stop.CONVERGED]
    troubled.sort(key=lambda pair: pair[0].stop_reason != Stop.DIVERGED)
    sentences = [f"{len(pairs) - len(troubled)} of {len(pairs)} classifiers converged."]
    for classifier, verdict in troubled[:_EXPLAINED_CLASSIFIERS]:
        label = quoted(run.labels[classifier.label_code])
        sentences.append(f"{label} against the rest: {_of_classifier(run, classifier, verdict)}")
    if len(troubled) > _EXPLAINED_CLASSIFIERS:
        sentences.append("For the others, see `classifiers` and their bounds.")
    return " ".join(sentences)


def of_bound(certificate: Certificate) -> str:
    if certificate.separable is None:
        return _undecided(certificate)
    if not certificate.separable:
        return _inseparable(certificate)
    sentence = f"The data is linearly separable. {_promise(certificate)}"
    if certificate.margin and certificate.margin_upper > certificate.margin * (1 + 1e-6):
        sentence += " A better separator may exist, with a margin of up to `margin_upper`."
    return sentence


def of_reference(certificate: Certificate) -> str:
    return f"The reference separates the data. {_promise(certificate)}"


def _of_classifier(run: Run, classifier: Classifier, verdict: Verdict) -> str:
    stop, certificate = classifier.stop_reason, verdict.certificate
    how = _how_it_stopped(run, classifier)
    if stop == Stop.DIVERGED:
        return f"{how} Lower learning_rate, or {_SCALE}."
    if verdict.separable is None:
        assert certificate is not None
        return f"{how} {_undecided(certificate)}"
    if not verdict.separable:
        assert certificate is not None
        caveat = " Only rounding let it converge." if stop == Stop.CONVERGED else ""
        return f"{how}{caveat} {_inseparable(certificate)}"
    if stop == Stop.CONVERGED:
        return f"{how} The weights separate the data."
    bound = certificate.bound if certificate else None
    if stop == Stop.CYCLE or (bound is not None and classifier.updates > bound):
        return (
            f"{how} The data is linearly separable, but rounding hides the way there: {_SCALE}, "
            "near 1."
        )
    within = f", within {_count(bound, 'update')}" if bound and math.isfinite(bound) else ""
    advice = {Stop.MAX_EPOCHS: "raise max_epochs", Stop.MAX_SECONDS: "raise max_seconds"}.get(
        Stop(stop or Stop.CANCELLED), "train again"
    )
    return (
        f"{how} The data is linearly separable, so the rule would converge{within}: "
        f"{advice}, or {_SCALE}, which often widens the margin."
    )


def _how_it_stopped(run: Run, classifier: Classifier) -> str:
    updates, epochs = _count(classifier.updates, "update"), _count(classifier.epochs, "epoch")
    match classifier.stop_reason:
        case Stop.CONVERGED:
            return f"Converged after {updates} in {epochs}."
        case Stop.CYCLE:
            assert classifier.oscillation is not None
            cycle = classifier.oscillation["cycle"]
            return (
                f"Stopped after {epochs}, since the weights go round a cycle of "
                f"{_count(cycle['period_updates'], 'update')} in "
                f"{_count(cycle['period_epochs'], 'epoch')}."
            )
        case Stop.MAX_EPOCHS:
            return f"Stopped at the cap of {epochs}, after {updates}."
        case Stop.MAX_SECONDS:
            cap = run.params["max_seconds"]
            return f"Stopped at the cap of {cap:g} s, after {updates} in {epochs}."
        case Stop.DIVERGED:
            return f"A score or a weight overflowed after {updates}."
    return f"Cancelled after {updates} in {epochs}."


def _promise(certificate: Certificate) -> str:
    assert certificate.bound is not None
    if math.isinf(certificate.bound):
        return f"The margin is so narrow that the bound overflows: {_SCALE}."
    return (
        f"With radius {certificate.radius:.6g} and margin {certificate.margin:.6g}, the perceptron "
        f"makes at most {_count(certificate.bound, 'update')}."
    )


def _inseparable(certificate: Certificate) -> str:
    assert certificate.witness is not None
    rows = _rows(certificate.witness.rows)
    if certificate.separable_with_bias:
        return (
            f"The data is not linearly separable without a bias (witness: {rows}), but it is "
            "separable with a bias: set fit_bias to true."
        )
    return (
        f"The data is not linearly separable, so more epochs cannot help: no hyperplane gets "
        f"{rows} right at once. Check those labels, or add features."
    )


def _undecided(certificate: Certificate) -> str:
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
