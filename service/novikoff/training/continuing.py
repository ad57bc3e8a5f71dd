"""Make a run that goes on from where another one ended."""

from collections.abc import Mapping
from dataclasses import replace

from novikoff import runs
from novikoff.context import Context
from novikoff.datasets import Dataset, Selection
from novikoff.errors import ConflictError, InvalidError, listed, quoted
from novikoff.jobs.tables import Status
from novikoff.learning.params import DECLARATIONS, Params, SolverKind
from novikoff.runs import Classifier, EncodedRows, Run
from novikoff.training.checks import check_params
from novikoff.validation import check_validation

_CARRIED = (
    "updates",
    "epochs",
    "closed_epochs",
    "bias",
    "objective",
    "predictor_blob",
    "checkpoint_blob",
)


def load_parent(context: Context, run_id: str) -> Run:
    run = context.database.load(Run, run_id, *runs.WITH_EVERYTHING)
    if run.job_id is not None:
        raise ConflictError(
            f"continue_from: the run has not ended. Wait for it: GET /v1/runs/{run.id} with the "
            "header `Prefer: wait=60`."
        )
    if run.status == Status.FAILED or run.encoding_blob is None:
        raise ConflictError(f"continue_from: the run failed, so it cannot go on. {run.error}")
    return run


def on_same_rows(context: Context, parent: Run, given: Mapping[str, object]) -> Run:
    """Go on with the parent's trace, which the new run's job copies."""
    limit = context.limits.trace_bytes
    if parent.trace_bytes >= limit:
        raise ConflictError(
            f"continue_from: the run's trace has reached the limit of {limit:,} bytes. Go on with "
            "another dataset, which begins a new trace, or raise NOVIKOFF_MAX_TRACE_BYTES.",
            limit=limit,
        )
    run = _child_run(parent, given, parent.selection)
    run.zero_start, run.own_encoding = parent.zero_start, parent.own_encoding
    run.held_out_blob = parent.held_out_blob
    run.trace_bytes, run.trace_source_id = parent.trace_bytes, parent.trace_source_id or parent.id
    for old, new in zip(parent.classifiers, run.classifiers, strict=True):
        for name in _CARRIED:
            setattr(new, name, getattr(old, name))
        new.stop_reason = old.checkpoint().position.stop(run.params.max_epochs)
    stops = {one.stop_reason for one in run.classifiers}
    if None not in stops:
        epochs = max(one.closed_epochs for one in run.classifiers)
        advice = (
            f"max_epochs counts from the very start, so raise it above {epochs:,}"
            if "max_epochs" in stops
            else f"it stopped with {' and '.join(sorted(map(str, stops)))}"
            + ("" if run.rule.is_dual or run.rule.has_gap else "; give it another dataset")
        )
        raise ConflictError(f"continue_from: the run has nothing left to do: {advice}.")
    return run


def on_other_rows(
    context: Context,
    parent: Run,
    given: Mapping[str, object],
    dataset: Dataset,
    selection: Selection,
) -> Run:
    """Begin a new trace. The worker starts it from the predictors put here."""
    run = _child_run(parent, given, selection, may_differ=("validation", "patience", "threshold"))
    run.params = runs.with_solver_for(context, dataset, run.params, may_choose=False)
    check_params(context, run.params, dataset, continues_on_other_rows=True)
    encoding = replace(runs.widened(parent.encoding(), dataset), matches_loosely=True)
    run.encoding_blob = runs.pack_encoding(encoding)
    EncodedRows.of_run(context, run, dataset)  # It refuses other columns and new labels.
    # An evaluation passes over columns that the run's file left out, but training must not.
    left_out = set(encoding.detected.get("drop", ())) - set(encoding.names or ())
    if extra := sorted(left_out.intersection(dataset.feature_names or ())):
        raise InvalidError(
            f"The run was not trained on the dataset's columns {listed(extra)}. Upload it again "
            "with those in `drop`, or as `group_column`."
        )
    check_validation(context, run.params, dataset, run.labels, run.positive_codes)
    for old, new in zip(parent.classifiers, run.classifiers, strict=True):
        new.predictor_blob, new.bias = old.predictor_blob, old.bias
    run.zero_start = not any(one.predictor().coefficients.any() for one in parent.classifiers)
    run.own_encoding = False
    return run


def _child_run(
    parent: Run, given: Mapping[str, object], selection: Selection, may_differ: tuple[str, ...] = ()
) -> Run:
    return Run(
        params=_inherited(parent.params, given, may_differ),
        labels=parent.labels,
        selection_blob=selection.pack(),
        encoding_blob=parent.encoding_blob,
        classifiers=Classifier.each_of(parent.labels, parent.positive_codes),
    )


def _inherited(params: Params, given: Mapping[str, object], may_differ: tuple[str, ...]) -> Params:
    stored = params.to_json()
    for name, value in given.items():
        if name in may_differ or not DECLARATIONS[name].inherited:
            stored[name] = value
        elif value not in (None, stored[name]) and (name, value) != ("solver", SolverKind.AUTO):
            raise InvalidError(
                f"{name} and continue_from clash. A continued run inherits {name}, which is "
                f"{quoted(stored[name])[:80]}; only the caps, name and dataset may differ.",
                fields=sorted([name, "continue_from"]),
            )
    return Params.from_json(stored)
