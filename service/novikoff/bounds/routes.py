"""Routes for the convergence theorem's bound."""

from typing import Any

from novikoff import runs
from novikoff.bounds import schemas
from novikoff.bounds.questions import Question
from novikoff.bounds.separators import KnownSeparator, awaited_bound, run_bound
from novikoff.bounds.storing import load_bound
from novikoff.bounds.tables import Bound
from novikoff.bounds.views import BoundView
from novikoff.datasets import label_problem, load_dataset, positive_codes
from novikoff.learning.params import Params
from novikoff.runs import ClassifierQuery
from novikoff.web import waiting
from novikoff.web.current import context
from novikoff.web.routing import Routes, WorkAnswer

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
@routes.work_response(schemas.BoundSchema, "search")
def bound_dataset(dataset_id: str, reference: KnownSeparator | None, **given: Any) -> WorkAnswer:
    """Get a dataset's bound, without training"""
    dataset, params = load_dataset(context(), dataset_id), Params(**given)
    codes = positive_codes(dataset, params.positive_label)
    if len(codes) > 1:
        cause = "positive_label: a bound is for one label against the rest, so name one."
        raise label_problem(dataset, cause)
    runs.check_standardizing(dataset, params.standardize, context().limits)
    question = Question.of_params(params, codes[0])
    if reference is not None:
        return _answer(BoundView.of_reference(context(), dataset, question, reference))
    return _answer(BoundView.of(awaited_bound(context(), dataset_id, question)))


@routes.operation("GET", "/v1/runs/<run_id>/bound", problems=(404,), waits=True)
@routes.query(ClassifierQuery)
@routes.work_response(schemas.BoundSchema, "search")
def get_run_bound(run_id: str, classifier: str | None = None) -> WorkAnswer:
    """Get a run's bound, and whether its updates keep to it"""
    return _answer_for_run(run_id, classifier, None)


@routes.operation("POST", "/v1/runs/<run_id>/bound", problems=(400, 404), waits=True)
@routes.query(ClassifierQuery)
@routes.body(schemas.RunBoundRequest, required=False, examples=_EXAMPLES)
@routes.work_response(schemas.BoundSchema, "search")
def bound_run(
    run_id: str, reference: KnownSeparator | None, classifier: str | None = None
) -> WorkAnswer:
    """Get a run's bound for a known separator"""
    return _answer_for_run(run_id, classifier, reference)


@routes.operation("GET", "/v1/bounds/<bound_id>", problems=(404,), waits=True)
@routes.response(200, schemas.BoundSchema)
def get_bound(bound_id: str) -> BoundView:
    """Get a stored bound"""
    waiting.wait_for(Bound, bound_id)
    return BoundView.of(load_bound(context(), bound_id))


def _answer_for_run(
    run_id: str, wanted: str | None, reference: KnownSeparator | None
) -> WorkAnswer:
    run, dataset = runs.load_run_and_dataset(context(), run_id)
    classifier = runs.pick_classifier(run, wanted)
    if reference is None:
        view = BoundView.of(run_bound(context(), run, classifier, dataset))
    else:
        question = Question.of_run(run, classifier, dataset)
        view = BoundView.of_reference(context(), dataset, question, reference)
    if waiting.asked_seconds():  # It may have trained on meanwhile.
        classifier = runs.pick_classifier(runs.load_run(context(), run_id), wanted)
    view.compare(classifier.updates, runs.is_covered_by_theorem(context(), run, dataset))
    return _answer(view)


def _answer(view: BoundView) -> WorkAnswer:
    if view.id is None:
        return view, 200, {}
    return view, *waiting.status_and_headers(view.status, f"/v1/bounds/{view.id}")


ROUTES = [routes]
