"""Make the model of a stored run."""

from dataclasses import replace

from sqlalchemy.orm import undefer

from novikoff.context import Context
from novikoff.datasets import Dataset
from novikoff.errors import ConflictError
from novikoff.jobs.tables import Status
from novikoff.learning.encoding import Encoding
from novikoff.learning.params import KernelType
from novikoff.predicting.model import Model, columns_of
from novikoff.runs import WITH_PREDICTORS, Run, widened
from novikoff.traces import open_trace


def load_model(context: Context, run_id: str) -> Model:
    parts = undefer(Run.encoding_blob), undefer(Run.summary), *WITH_PREDICTORS
    run = context.database.load(Run, run_id, *parts)
    check_can_predict(run)
    encoding, predictors = run.encoding(), [one.predictor() for one in run.classifiers]
    by_distance = run.params.rule_kernel.type == KernelType.RBF and not run.params.standardize
    columns = columns_of(encoding, by_distance)
    labels = run.labels, run.positive_labels
    return Model(run.id, columns, encoding, predictors, *labels, run.calibration, run.summary)


def check_again(context: Context, model: Model) -> Model:
    """See that its run is still there. Only its summary can change, until that is complete."""
    if model.has_whole_summary:
        check_can_predict(context.database.load(Run, model.run_id))
        return model
    run = context.database.load(Run, model.run_id, undefer(Run.summary))
    check_can_predict(run)
    return replace(model, summary=run.summary) if run.summary else model


def narrow_model(context: Context, model: Model, step: int | None, classifier: str | None) -> Model:
    """Give the model of one classifier, or as it stood at a step."""
    if step is None and classifier is None:
        return model
    _, trace = open_trace(context, model.run_id, classifier)
    assert trace is not None
    index = trace.classifier.classifier_index
    predictor = model.predictors[index] if step is None else trace.predictor_at(step)
    # It was fitted to the final scores of all classifiers together.
    calibration = model.calibration if step is None and len(model.predictors) == 1 else None
    positives = [model.positives[index]]
    # So were the bins of its scores.
    summary = model.summary and replace(model.summary, score_edges=None)
    return replace(
        model, predictors=[predictor], positives=positives, calibration=calibration, summary=summary
    )


def check_can_predict(run: Run) -> None:
    if run.status == Status.FAILED:
        raise ConflictError(f"The run failed, so it cannot predict. {run.error}")
    if not run.is_trained:
        raise ConflictError(
            f"The run is {run.status} and has no final weights yet. Wait for it: "
            f"GET /v1/runs/{run.id} with the header `Prefer: wait=60`."
        )


def encoding_for(model: Model, dataset: Dataset) -> Encoding:
    """Give the encoding by which a stored dataset is read as rows to predict are."""
    encoding = replace(model.encoding, matches_loosely=True)
    if model.columns.keeps_extra and not encoding.names:
        return widened(encoding, dataset)
    return encoding
