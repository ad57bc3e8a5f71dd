"""What follows training: errors, oscillation, verdict and explanation. Then the run has ended."""

import math
import sys
from collections.abc import Iterable

from novikoff.datasets import row_ids
from novikoff.jobs.model import Claim, JobKind
from novikoff.jobs.queue import VERDICTS
from novikoff.jobs.tables import Status
from novikoff.learning.loop.checkpoint import Stop
from novikoff.learning.loss import loss_of
from novikoff.learning.rules import rate_of
from novikoff.learning.trace import oscillation
from novikoff.learning.trace.oscillation import Oscillation
from novikoff.learning.trace.theorem import covers
from novikoff.phases import phase
from novikoff.runs import WITH_EVERYTHING, EncodedRows, Run, StreamedRows, held_out_rows
from novikoff.settings import Settings
from novikoff.terms import request_description
from novikoff.traces import Record, Trace, insert_steps
from novikoff.training.explanations import OVERFLOW, Outcome, Verdict, explain_run, of_streaming
from novikoff.training.forgetting import forgetting_warnings
from novikoff.training.own_errors import own_errors
from novikoff.training.preparing import copy_inherited_trace, load_rows
from novikoff.training.summaries import summarize_scores
from novikoff.training.verdicts import find_verdicts, find_verdicts_quickly
from novikoff.validation import Assessment, Folds, WildRows, assess_by_folds, assess_held_out

# The rows of `trace_steps` commit with the run, so all its classifiers together get only as many
# as this many full ones would.
SQL_TRACE_CLASSIFIERS = 5


def _conclude(claim: Claim[Run]) -> None:
    copy_inherited_trace(claim)
    rows = load_rows(claim)
    if claim.row.awaits_verdicts or not conclude_quickly(claim, rows):
        _finish(claim, rows, find_verdicts(claim, rows))


CONCLUDE = JobKind(
    "conclude",
    Run,
    VERDICTS,
    _conclude,
    is_due=lambda run: all(one.stop_reason for one in run.classifiers),
    loading=WITH_EVERYTHING,
    loses_its_place=True,
)


def conclude_quickly(claim: Claim[Run], rows: EncodedRows, folds: Folds | None = None) -> bool:
    """Conclude now if no verdict takes long, and say whether that was so.

    A run that awaits no verdicts is always concluded, without those that would take long.
    """
    if found := find_verdicts_quickly(claim, rows, will_wait=claim.row.awaits_verdicts):
        _finish(claim, rows, found, folds)
    return bool(found)


def has_converged(run: Run) -> bool | None:
    stops = [classifier.stop_reason for classifier in run.classifiers]
    return _all(None if stop is None else Stop(stop).converged for stop in stops)


def end_run(run: Run, status: Status) -> None:
    """End with this status, unless a classifier has diverged."""
    run.converged = has_converged(run)
    if any(one.stop_reason == Stop.DIVERGED for one in run.classifiers):
        run.end(Status.FAILED, OVERFLOW)
    else:
        run.end(status)


def _all(answers: Iterable[bool | None]) -> bool | None:
    distinct = set(answers)
    return False if False in distinct else None if None in distinct else True


@phase("report")
def _finish(
    claim: Claim[Run], rows: EncodedRows, verdicts: list[Verdict], folds: Folds | None = None
) -> None:
    context, run = claim.context, claim.row
    traces = [Trace(rows, run, classifier) for classifier in run.classifiers]
    steps = _steps_for_sql(context.settings, traces)
    outcomes = [_outcome(trace, verdict) for trace, verdict in zip(traces, verdicts, strict=True)]
    for trace, outcome in zip(traces, outcomes, strict=True):
        trace.classifier.separable = outcome.verdict.separable
        if not run.params.is_streamed:
            trace.classifier.training_errors = outcome.loss.training_errors
        if not (outcome.stop.converged or run.rule.is_solved):
            trace.classifier.oscillation = _oscillation(trace)
    stream = StreamedRows.of(rows, run.params)
    run.separable = _all(verdict.separable for verdict in verdicts)
    if assessment := _assessment(run, rows, folds):
        run.validation, run.calibration = assessment.figures, assessment.calibration
        run.held_out_scores_blob, run.warnings = (
            assessment.held_out.pack(with_groups=bool(stream)),
            assessment.warnings,
        )
    if not any(one.stop == Stop.DIVERGED for one in outcomes):
        summarize_scores(run, rows, assessment.held_out.answers if assessment else None)
    # To count them would take a pass over the table, which whoever cancels does not want.
    is_uncounted = stream and run.status == Status.CANCELLED
    n_rows = None if is_uncounted else _count_errors(run, rows, stream, outcomes)
    run.explanation = explain_run(run, outcomes, assessment.explanation if assessment else None)
    if stream and n_rows:
        wild = WildRows.of(context, rows.dataset).as_stored(stream.wild)
        warnings = wild.warnings() if run.params.validation else []
        run.warnings = [*run.warnings, *warnings]
        run.explanation = " ".join([run.explanation, of_streaming(n_rows, rows.dataset), *warnings])
    if run.params.continue_from and (warnings := forgetting_warnings(context, run)):
        run.warnings = [*run.warnings, *warnings]
        run.explanation = " ".join([run.explanation, *warnings])
    with claim.write() as session:
        insert_steps(context, session, steps)
        end_run(run, Status.SUCCEEDED)
        if _is_likely_to_be_read(run):
            request_description(context, session, run.id)


def _is_likely_to_be_read(run: Run) -> bool:
    """The terms of any other run wait until someone asks for them."""
    is_model = run.params.curves or run.params.validation
    return bool(is_model) and run.is_trained and not run.params.continue_from


def _assessment(run: Run, rows: EncodedRows, folds: Folds | None) -> Assessment | None:
    if folds:
        return assess_by_folds(run, rows, folds)
    has_diverged = any(one.stop_reason == Stop.DIVERGED for one in run.classifiers)
    held_out = None if has_diverged else held_out_rows(run, rows)
    return assess_held_out(run, rows, held_out) if held_out else None


def _steps_for_sql(settings: Settings, traces: list[Trace]) -> list[Record]:
    most = settings.sql_trace_steps
    short = [trace for trace in traces if trace.classifier.updates <= most]
    is_wide = traces[0].rows.encoding.width > settings.sql_trace_features
    if is_wide or sum(trace.classifier.updates for trace in short) > SQL_TRACE_CLASSIFIERS * most:
        return []
    return [row for trace in short for row in trace.table_rows(1, trace.classifier.updates)]


def _outcome(trace: Trace, verdict: Verdict) -> Outcome:
    run, classifier = trace.run, trace.classifier
    rows, predictor = trace.rows.signed(classifier.label_code), classifier.predictor()
    loss, has_grown = loss_of(predictor, rows), False
    if objective := run.rule.objective:
        first = getattr(loss_of(trace.predictor_at(0), rows), objective.name) or 0
        last = getattr(loss, objective.name)
        has_grown = last is None or objective.has_grown(first, last)
    radius = verdict.certificate.radius if verdict.certificate else math.inf
    is_stuck = rate_of(run.params) * radius < predictor.weight_norm * sys.float_info.epsilon
    covered = covers(run.params, weighted=rows.multipliers is not None, zero_start=run.zero_start)
    return Outcome(classifier, verdict, loss, covered, has_grown, is_stuck)


def _count_errors(
    run: Run, rows: EncodedRows, stream: StreamedRows | None, outcomes: list[Outcome]
) -> int:
    """Give the run its training accuracy, and say on how many rows."""
    is_plain = run.calibration is None and rows.selection.weights is None and not stream
    if len(outcomes) == 1 and is_plain:
        run.training_accuracy = (rows.count - outcomes[0].loss.mispredicted) / rows.count
        return rows.count
    found = own_errors(run, rows, stream)
    run.training_accuracy = found.accuracy
    for classifier, count in zip(run.classifiers, found.of_classifiers.tolist(), strict=True):
        classifier.training_errors = count
    return found.n_rows


def _oscillation(trace: Trace) -> Oscillation:
    position = trace.classifier.checkpoint().position
    before = oscillation.first_epoch(position) - 1
    chunks = trace.chunks.since(before, position.updates, position.closed_epochs)
    report = oscillation.describe(position, chunks, trace.run.params, trace.source)
    for entry in report["rows"]:
        (entry["row"],) = trace.rows.selection.numbers([entry["row"]])
    if trace.rows.dataset.has_ids:
        ids = row_ids(
            trace.rows.context, trace.rows.dataset, [one["row"] for one in report["rows"]]
        )
        for entry, name in zip(report["rows"], ids, strict=True):
            entry["id"] = name
    return report
