"""What follows training: errors, oscillation, verdict and explanation. Then the run has ended."""

import contextlib
from collections.abc import Iterable
from typing import Any

import numpy as np
import sqlalchemy as sa

from novikoff.learning import oscillation
from novikoff.learning.margin.certificate import Certificate, separates
from novikoff.learning.scores import choose, count_errors, scores
from novikoff.learning.training import Stop
from novikoff.operations import bounds, explanations, verdicts
from novikoff.operations.claims import Claim, ClaimLostError, claim, state_of
from novikoff.operations.context import Context
from novikoff.operations.examples import Examples, dense
from novikoff.operations.traces import Trace
from novikoff.storage.models import Classifier, Dataset, Run, Status, TraceStep, now


def conclude(context: Context, run_id: str, job_id: str) -> None:
    """Run the job for a verdict that takes its time."""
    held = claim(context, run_id, job_id)
    examples = held.examples()
    _finish(held, examples, [_verdict(held, examples, one) for one in held.run.classifiers])


def conclude_quickly(held: Claim, examples: Examples) -> bool:
    """Conclude now if no verdict takes long, and say whether that was so."""
    found, deadline = [], verdicts.quick_deadline()
    for classifier in held.run.classifiers:
        verdict = _verdict(held, examples, classifier, deadline)
        if verdict.separable is None and not verdict.is_final:
            return False
        found.append(verdict)
    _finish(held, examples, found)
    return True


def conclude_if_small(context: Context, run_id: str, job_id: str) -> None:
    """Do a waiting job's work in its place, if that is quick."""
    with context.database.read() as session:
        dataset = session.scalar(sa.select(Dataset).join(Run).where(Run.id == run_id))
    if dataset is None or not verdicts.is_small(dataset.n_rows, dataset.n_features):
        return
    with contextlib.suppress(ClaimLostError):
        held = claim(context, run_id, job_id)
        conclude_quickly(held, held.examples())


def has_converged(run: Run) -> bool | None:
    stops = [classifier.stop_reason for classifier in run.classifiers]
    return _all(None if stop is None else stop == Stop.CONVERGED for stop in stops)


def _all(answers: Iterable[bool | None]) -> bool | None:
    distinct = set(answers)
    return False if False in distinct else None if None in distinct else True


def _verdict(
    held: Claim, examples: Examples, classifier: Classifier, quick_deadline: float | None = None
) -> explanations.Verdict:
    question = bounds.question_of(held.run, classifier)
    rows, vector = examples.rows(classifier.label_code), state_of(classifier).vector

    def own_weights_separate() -> bool:
        return bool(vector.any()) and separates(rows, question["fit_bias"], vector)

    certificate: Certificate | None = bounds.stored(held.context, examples.dataset.id, question)
    is_final = certificate is not None
    if certificate is None and quick_deadline is not None:
        certificate = verdicts.search_quickly(rows, question["fit_bias"], quick_deadline)
        is_final = certificate is not None and certificate.complete
    elif certificate is None:
        certificate = verdicts.search(held.context.settings, rows, question["fit_bias"])
        is_final = True
    if certificate is not None and is_final:
        certificate = bounds.store(held.context, examples.dataset.id, question, certificate)
    separable = certificate.separable if certificate else None
    if separable is None and own_weights_separate():
        separable = True
    return explanations.Verdict(separable, certificate, is_final)


def _finish(held: Claim, examples: Examples, found: list[explanations.Verdict]) -> None:
    run, settings = held.run, held.context.settings
    steps: list[dict[str, Any]] = []
    for classifier, verdict in zip(run.classifiers, found, strict=True):
        state = state_of(classifier)
        trace = Trace(examples, run, classifier)
        classifier.separable = verdict.separable
        classifier.training_errors, _ = count_errors(
            state.vector, examples.rows(classifier.label_code)
        )
        if classifier.stop_reason != Stop.CONVERGED:
            classifier.oscillation = _oscillation(trace, state.position.period)
        if (
            classifier.updates <= settings.sql_trace_steps
            and examples.encoding.width <= settings.sql_trace_features
        ):
            steps.extend(trace.table_rows())
    run.separable, run.converged = _all(one.separable for one in found), has_converged(run)
    run.training_accuracy = _accuracy(run, examples)
    run.explanation = explanations.of_run(run, found)
    with held.write() as (session, _):
        if steps:
            session.execute(sa.insert(TraceStep), steps)
        if run.status == Status.RUNNING:
            diverged = any(one.stop_reason == Stop.DIVERGED for one in run.classifiers)
            run.status = Status.FAILED if diverged else Status.SUCCEEDED
            run.error = explanations.OVERFLOW if diverged else None
            run.finished_at = now()
        run.job_id = None


def _accuracy(run: Run, examples: Examples) -> float:
    whole = examples.whole()
    features = dense(whole.cells)
    chosen = choose(scores(state_of(one).vector, features) for one in run.classifiers)
    if len(run.classifiers) == 1:
        right = (chosen == 0) == (whole.label_codes == run.classifiers[0].label_code)
    else:
        right = chosen == whole.label_codes
    return float(right.mean())


def _oscillation(trace: Trace, period: int) -> dict[str, Any]:
    epochs = trace.classifier.epochs
    first = epochs - oscillation.window_epochs(epochs, period) + 1
    window = list(trace.epochs(first, epochs, 1))
    first_step, last_step = trace.chunks.closing_step(first - 1) + 1, trace.classifier.updates
    return oscillation.report(
        np.array([epoch["updates"] for epoch in window], np.int64),
        np.array([epoch["weight_norm"] for epoch in window]),
        (
            chunk.rows[max(0, first_step - chunk.steps_before - 1) :]
            for chunk in trace.chunks.between(first_step, last_step)
        ),
        trace.examples.dataset.n_rows,
        is_cycle=bool(period),
    )
