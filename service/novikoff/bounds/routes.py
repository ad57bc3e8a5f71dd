"""Routes for the convergence theorem's bound."""

from typing import Any

from flask import Response

from novikoff import runs
from novikoff.bounds import schemas
from novikoff.bounds.questions import Question
from novikoff.bounds.schemas import BoundView, bound_view, reference_view
from novikoff.bounds.separators import KnownSeparator, awaited_bound, measure_reference, run_bound
from novikoff.bounds.tables import Bound
from novikoff.datasets import Blocks, Dataset, label_problem, positive_codes
from novikoff.errors import ConflictError, InvalidError
from novikoff.learning.params import Order, Params
from novikoff.runs import ClassifierQuery, Run
from novikoff.web import waiting
from novikoff.web.current import context
from novikoff.web.routing import Routes

routes = Routes("bounds", "R²/γ² with a separator, or the rows that prove there is none.")
_EXAMPLES = {
    "best": {"summary": "The best margin", "value": {}},
    "reference": {
        "summary": "A known separator",
        "value": {"reference": {"weights": [1, 1], "bias": -3}},
    },
}


@routes.operation("POST", "/v1/datasets/<dataset_id>/bound", problems=(400, 404), waits=True)
@routes.body(schemas.DatasetBoundRequest, required=False, examples=_EXAMPLES)
@routes.work_response(BoundView, "search")
def bound_dataset(dataset_id: str, reference: KnownSeparator | None, **given: Any) -> Response:
    """Get a dataset's bound, without training"""
    dataset, params = context().database.load(Dataset, dataset_id), Params(**given)
    context().instance(Blocks).check_can_hold(dataset, "A bound")
    codes = positive_codes(dataset, params.positive_label)
    if len(codes) > 1:
        cause = "positive_label: a bound is for one label against the rest, so name one."
        raise label_problem(dataset, cause)
    runs.check_encoding_size(dataset, params, context().limits)
    question = Question.of_dataset(context(), dataset, params, codes[0])
    if reference is None:
        view = bound_view(awaited_bound(context(), dataset_id, question))
    else:
        view = _of_reference(dataset, question, reference)
    return waiting.work_answer(view, "bounds")


@routes.operation("GET", "/v1/runs/<run_id>/bound", problems=(404, 409), waits=True)
@routes.query(ClassifierQuery)
@routes.work_response(BoundView, "search")
def get_run_bound(run_id: str, classifier: str | None = None) -> Response:
    """Get a run's bound, and whether its updates keep to it"""
    return _answer_for_run(run_id, classifier, None)


@routes.operation("POST", "/v1/runs/<run_id>/bound", problems=(400, 404, 409), waits=True)
@routes.query(ClassifierQuery)
@routes.body(schemas.RunBoundRequest, required=False, examples=_EXAMPLES)
@routes.work_response(BoundView, "search")
def bound_run(
    run_id: str, reference: KnownSeparator | None, classifier: str | None = None
) -> Response:
    """Get a run's bound for a known separator"""
    return _answer_for_run(run_id, classifier, reference)


@routes.operation("GET", "/v1/bounds/<bound_id>", problems=(404,), waits=True)
def get_bound(bound_id: str) -> BoundView:
    """Get a stored bound

    There is one search for each dataset, label, `fit_bias`, scaling and kernel. A verdict shows as
    soon as it is proved. While the bound is still `running`, the best margin lies between `margin`
    and `margin_upper`. A search that ran out of time is repeated once the server allows more.
    """
    waiting.wait_for(Bound, bound_id)
    return bound_view(context().database.load(Bound, bound_id))


def _answer_for_run(run_id: str, wanted: str | None, reference: KnownSeparator | None) -> Response:
    run, dataset = runs.load_run_and_dataset(context(), run_id)
    if run.params.is_streamed:
        raise InvalidError(
            "A bound needs all of a run's rows in memory, and this run streamed them. Ask for the "
            "bound of a dataset that fits in memory, or train on one with solver newton."
        )
    classifier = runs.pick_classifier(run, wanted)
    if not classifier.has_begun and _has_own_features(run, dataset):
        waiting.wait_for(Run, run_id)
        run, dataset = runs.load_run_and_dataset(context(), run_id)
        if not (classifier := runs.pick_classifier(run, wanted)).has_begun:
            cause = run.error or "No worker has taken it up yet. Ask again soon."
            raise ConflictError(f"The run has not chosen its rows or landmarks. {cause}")
    found = None
    if reference is None:
        bound = run_bound(context(), run, classifier, dataset)
        view, found = bound_view(bound), bound.certificate()
    else:
        view = _of_reference(dataset, Question.of_run(run, classifier, dataset), reference)
    if waiting.asked_seconds():  # It may have trained on meanwhile.
        classifier = runs.pick_classifier(context().database.load(Run, run_id), wanted)
    is_covered = runs.is_covered_by_theorem(context(), run, dataset)
    schemas.compare(view, classifier.updates, is_covered, run.selection.weights is not None)
    # In that order an epoch may take one row many times, and so is no pass over the rows.
    if found and found.mistake_bound and is_covered and run.params.order != Order.RANDOM_MISTAKE:
        schemas.compare_mistakes(view, found.mistake_bound, classifier.updates, classifier.epochs)
    return waiting.work_answer(view, "bounds")


def _has_own_features(run: Run, dataset: Dataset) -> bool:
    validation, limits = run.params.validation, context().limits
    if run.params.standardize and not runs.centres_categories(dataset, run.params, limits):
        return True
    is_split = validation and validation.fraction
    return bool(dataset.has_weights or run.params.has_own_features or is_split)


def _of_reference(dataset: Dataset, question: Question, reference: KnownSeparator) -> BoundView:
    found = measure_reference(context(), dataset, question, reference)
    return reference_view(dataset.id, found, question.selection)


ROUTES = [routes]
