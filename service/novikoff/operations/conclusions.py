"""What follows training: errors, oscillation, verdict and explanation. Then the run has ended."""

import contextlib
import math
import sys
from collections.abc import Iterable
from functools import cache
from typing import Any

import sqlalchemy as sa

from novikoff.learning import oscillation
from novikoff.learning.loss import loss_of
from novikoff.learning.margin.certificate import separates
from novikoff.learning.predictor import Predictor
from novikoff.learning.recipe import Algorithm
from novikoff.learning.scores import choose
from novikoff.learning.state import Position, Stop
from novikoff.learning.theorem import covers
from novikoff.operations import bounds, explanations, verdicts
from novikoff.operations.claims import Claim, ClaimLostError, claim, state_of
from novikoff.operations.context import Context
from novikoff.operations.examples import Examples
from novikoff.operations.questions import Question
from novikoff.operations.traces import Trace
from novikoff.storage import states
from novikoff.storage.models import Classifier, Dataset, Run, Status, TraceStep, now

# The rows of `trace_steps` commit with the run, so all its classifiers together get only as many
# as this many full ones would.
SQL_TRACE_CLASSIFIERS = 5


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
    return _all(None if stop is None else Stop(stop).converged for stop in stops)


def _all(answers: Iterable[bool | None]) -> bool | None:
    distinct = set(answers)
    return False if False in distinct else None if None in distinct else True


def _verdict(
    held: Claim, examples: Examples, classifier: Classifier, quick_deadline: float | None = None
) -> explanations.Verdict:
    context, dataset = held.context, examples.dataset
    question = Question.of_run(held.run, classifier, dataset)
    rows, vector = examples.rows(classifier.label_code), _predictor(classifier).vector

    @cache
    def own_weights_separate() -> bool:
        return (
            vector is not None and bool(vector.any()) and separates(rows, question.fit_bias, vector)
        )

    certificate = bounds.stored(context, dataset.id, question)
    is_final = certificate is not None
    if certificate is None:
        if quick_deadline is not None:
            certificate = verdicts.search_quickly(rows, question, quick_deadline)
            is_final = certificate is not None and certificate.complete
        elif not own_weights_separate():
            held.check()
            try:
                certificate = verdicts.search(context.settings, rows, question, held.check)
            except verdicts.SearchDiedError as error:
                # Nothing is stored, so that asking for the bound searches anew.
                return explanations.Verdict(None, None, is_final=True, obstacle=error.detail)
            is_final = True
        if certificate is not None and is_final:
            certificate = bounds.store(context, dataset.id, question, certificate)
    separable = certificate.separable if certificate else None
    if separable is None and own_weights_separate():
        separable = True
    return explanations.Verdict(separable, certificate, is_final)


def _finish(held: Claim, examples: Examples, found: list[explanations.Verdict]) -> None:
    run, settings = held.run, held.context.settings
    small = [
        one
        for one in run.classifiers
        if one.updates <= settings.sql_trace_steps
        and examples.encoding.width <= settings.sql_trace_features
    ]
    if sum(one.updates for one in small) > SQL_TRACE_CLASSIFIERS * settings.sql_trace_steps:
        small = []
    steps = [row for one in small for row in Trace(examples, run, one).table_rows(1, one.updates)]
    outcomes = []
    for classifier, verdict in zip(run.classifiers, found, strict=True):
        trace = Trace(examples, run, classifier)
        outcomes.append(_outcome(trace, verdict))
        classifier.separable = verdict.separable
        classifier.training_errors = outcomes[-1].loss.training_errors
        if not Stop(classifier.stop_reason or Stop.CANCELLED).converged:
            classifier.oscillation = _oscillation(trace, state_of(classifier).position)
    run.separable, run.converged = _all(one.separable for one in found), has_converged(run)
    wrong = outcomes[0].loss.mispredicted if len(found) == 1 else _mispredicted(run, examples)
    run.training_accuracy = (examples.dataset.n_rows - wrong) / examples.dataset.n_rows
    run.explanation = explanations.of_run(run, outcomes)
    with held.write() as (session, _):
        if steps:
            # Some may have been materialized while the run went on.
            session.execute(held.context.database.upsert(TraceStep).on_conflict_do_nothing(), steps)
        if run.status == Status.RUNNING:
            diverged = any(one.stop_reason == Stop.DIVERGED for one in run.classifiers)
            run.status = Status.FAILED if diverged else Status.SUCCEEDED
            run.error = explanations.OVERFLOW if diverged else None
            run.finished_at = now()
        run.job_id = None


def _outcome(trace: Trace, verdict: explanations.Verdict) -> explanations.Outcome:
    run, classifier, recipe = trace.run, trace.classifier, trace.recipe
    rows, predictor = trace.examples.rows(classifier.label_code), _predictor(classifier)
    loss, has_grown = loss_of(predictor, rows), False
    if recipe.algorithm == Algorithm.ADALINE:
        began = loss_of(trace.predictor_at(0), rows).mean_squared_error or 0
        # Zero weights have an error of 1, and no sound rate ends far above that.
        has_grown = loss.mean_squared_error is None or loss.mean_squared_error > 2 * max(1, began)
    radius = verdict.certificate.radius if verdict.certificate else math.inf
    is_stuck = recipe.learning_rate * radius < predictor.weight_norm * sys.float_info.epsilon
    covered = covers(recipe, weighted=rows.multipliers is not None, zero_start=run.zero_start)
    return explanations.Outcome(classifier, verdict, loss, covered, has_grown, is_stuck)


def _predictor(classifier: Classifier) -> Predictor:
    return states.unpack_predictor(classifier.predictor)


def _mispredicted(run: Run, examples: Examples) -> int:
    whole = examples.whole
    chosen = choose(_predictor(one).scores(whole.cells) for one in run.classifiers)
    return int((chosen != whole.label_codes).sum())


def _oscillation(trace: Trace, position: Position) -> dict[str, Any]:
    before = oscillation.first_epoch(position) - 1
    chunks = trace.chunks.since(before, position.updates, position.closed_epochs)
    return oscillation.describe(position, chunks, trace.recipe, trace.source)
