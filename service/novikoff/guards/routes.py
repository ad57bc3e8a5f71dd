"""Routes for a model's guard."""

from typing import Annotated, NotRequired, TypedDict

from flask import Response
from marshmallow import validate
from sqlalchemy.orm import Session

from novikoff import serving
from novikoff.datasets import Blocks, Dataset
from novikoff.db.tables import find
from novikoff.errors import InvalidError, NotFoundError, quoted
from novikoff.guards.comparing import figure_in
from novikoff.guards.guard import MAX_DROP_ON_A_DATASET, MAX_DROP_ON_KNOWN_ROWS, Guard, ModelState
from novikoff.guards.switching import measure
from novikoff.learning.validation.figures import Metric
from novikoff.serving import Models
from novikoff.web.current import context
from novikoff.web.fields import Real, Text
from novikoff.web.records import shown
from novikoff.web.routing import Routes
from novikoff.web.schemas import Body

routes = Routes("models", "", name="guards")


class GuardRequest(Body):
    dataset_id = Text(
        "Rows that no version trains on, with labels that you trust. Two runs are compared on "
        "those that neither was trained on. Without it, the guard goes by the rows that the model "
        "already knew.",
        load_default=None,
    )
    metric = Text(
        "By default accuracy. On the known rows, a run with class weights or a fixed threshold "
        "gets balanced accuracy, one whose threshold maximizes a figure gets that, and one with "
        "any other threshold gets average precision.",
        choices=Metric,
        load_default=None,
    )
    max_drop = Real(
        f"By how much a new version may be worse. By default {MAX_DROP_ON_A_DATASET} on a dataset, "
        f"and {MAX_DROP_ON_KNOWN_ROWS} on the known rows, where a drop must also be more than "
        "chance explains. 1 lets everything through, except by `log_loss`.",
        load_default=None,
        validate=validate.Range(0, error="Must be at least 0."),
    )


class GuardView(TypedDict):
    dataset_id: Annotated[str | None, "Null if it goes by the rows that the model already knew."]
    metric: Metric
    max_drop: float


class NewGuardView(GuardView):
    warnings: NotRequired[Annotated[list[str], "If the model was trained on some of its rows."]]


@routes.operation("PUT", "/v1/models/<name>/guard", problems=(400, 404, 409, 429))
@routes.body(GuardRequest)
def put_guard(
    name: str, dataset_id: str | None, metric: str | None, max_drop: float | None
) -> NewGuardView:
    """Set what a model's new versions are judged by

    An empty object gives the guard that every model starts with. From here on, feedback is held
    against the current version, and no longer against earlier ones.

    Whatever the metric, a batch is held if it has a wild number, or if the log loss rises by about
    `max_drop` plus a tenth of that of guessing by the labels' shares. On the known rows it is also
    held if a label's recall falls by `max_drop` plus 0.08, unless its precision makes up for that.
    A dataset watches no single label, so choose `balanced_accuracy` for that. It is refused if the
    model was trained on over a third of its rows.
    """
    run_id = serving.get_version(context(), name)["run_id"]
    warnings = []
    if dataset_id is not None:
        dataset = context().database.load(Dataset, dataset_id)
        context().instance(Blocks).check_can_hold(dataset, "dataset_id: a guard")
        quality, overlap = measure(run_id, dataset_id)
        if overlap.is_too_large:
            raise InvalidError(
                f"dataset_id: {overlap.refusal('the model')}", seen_rows=overlap.seen
            )
        warnings = overlap.warnings("The model")
        can_judge = figure_in(quality, Metric(metric or Metric.ACCURACY)) is not None
    else:
        has_probabilities = context().instance(Models).get(run_id).calibration is not None
        can_judge = has_probabilities or metric != Metric.LOG_LOSS
    if not can_judge:
        raise InvalidError(
            f"metric: the model has no {metric} on those rows. It takes rows on both sides, and "
            "log_loss takes a run with validation. Choose another."
        )
    with context().database.write() as session:
        serving.lock_names(context(), session)
        if dataset_id is not None:
            find(session, Dataset, dataset_id, with_for_update={"read": True})
        entry = serving.entry_of(session, name)
        entry.is_guarded, entry.trusted_version = True, entry.version
        entry.guard_dataset_id, entry.guard_metric = dataset_id, metric
        entry.guard_max_drop = max_drop
        view = shown(NewGuardView, vars(_guard_of(session, name)))
    if warnings:
        view["warnings"] = warnings
    return view


@routes.operation("GET", "/v1/models/<name>/guard", problems=(404,))
def get_guard(name: str) -> GuardView:
    """Get a model's guard

    Every model has one, unless it has been deleted.
    """
    with context().database.read() as session:
        return shown(GuardView, _guard_of(session, name))


@routes.operation("DELETE", "/v1/models/<name>/guard", problems=(404,))
@routes.response(204)
def delete_guard(name: str) -> Response:
    """Leave a model without any guard

    All its feedback is then published, whatever it does to the model.
    """
    with context().database.write() as session:
        serving.lock_names(context(), session)
        entry = serving.entry_of(session, name)
        entry.is_guarded = False
        entry.guard_dataset_id = entry.guard_metric = entry.guard_max_drop = None
    return Response(status=204)


def _guard_of(session: Session, name: str) -> Guard:
    if guard := ModelState.of(session, name).guard:
        return guard
    raise NotFoundError(
        f"The model {quoted(name)} has no guard, as that was deleted. To give it the default one, "
        f"send {{}} to PUT /v1/models/{name}/guard."
    )


ROUTES = [routes]
