"""Routes for a model's guard, and the switch that it stands before."""

import contextlib
from functools import partial
from typing import TypedDict

from flask import Response
from marshmallow import validate
from sqlalchemy.orm import Session

from novikoff import serving
from novikoff.datasets import Dataset
from novikoff.db.tables import find
from novikoff.errors import ConflictError, InvalidError, NotFoundError, quoted
from novikoff.evaluations import evaluated
from novikoff.guards.judging import SECONDS, Guard, Judgement, judge
from novikoff.learning.validation.figures import Metric
from novikoff.serving import Cause, ModelVersion, ModelVersionView, NamedModels, PointRequest
from novikoff.web import current
from novikoff.web.current import context
from novikoff.web.fields import Real, Text
from novikoff.web.records import shown
from novikoff.web.routing import Routes
from novikoff.web.schemas import Body

routes = Routes("models", "", name="guards")
_evaluate = partial(evaluated, max_seconds=SECONDS)


class GuardRequest(Body):
    dataset_id = Text("Rows that no version trains on, with labels that you trust.", required=True)
    metric = Text(choices=Metric, load_default="accuracy")
    max_drop = Real(
        "By how much a new version may be worse than the current one.",
        load_default=0.01,
        validate=validate.Range(0, error="Must be at least 0."),
    )


class GuardView(TypedDict):
    dataset_id: str
    metric: Metric
    max_drop: float


@routes.operation("PUT", "/v1/models/<name>", problems=(400, 404, 409, 429))
@routes.body(PointRequest)
def put_model(name: str, run_id: str, if_version: int | None, force: bool) -> ModelVersionView:
    """Point a name at a run, as a new version

    A name is 1 to 128 ASCII letters, digits, dots, hyphens and underscores, and starts with a
    letter or a digit. If it points at that run already, nothing changes. A guarded model refuses a
    run that is worse, or has other columns or labels, unless `force` is true.
    """
    serving.check_name(name)
    new = ModelVersion(run_id=run_id, cause=Cause.SWITCH, key=current.request().caller.name)
    while True:
        with context().database.read() as session:
            old_run_id, guard = judged = _state(session, name)
        found, guard = Judgement([], {}), None if force else guard
        if old_run_id and old_run_id != run_id:
            try:
                found = judge(context(), guard, old_run_id, run_id, _evaluate)
            except NotFoundError:
                with context().database.read() as session:
                    if _state(session, name) == judged:
                        raise
                continue
        if guard and found.faults:
            advice = "The model's guard refuses the switch. To make it anyway, send `force: true`."
            raise ConflictError(" ".join([*found.faults, advice]), **found.figures)
        with context().database.write() as session:
            serving.lock_names(context(), session)
            # Otherwise someone else has switched it meanwhile, and it is judged again.
            if _state(session, name) == judged:
                new.warnings = found.faults
                version = serving.switch(session, name, new, if_version)
                break
    context().instance(NamedModels).note_change()
    return version


@routes.operation("PUT", "/v1/models/<name>/guard", problems=(400, 404, 409, 429))
@routes.body(GuardRequest)
def put_guard(name: str, dataset_id: str, metric: str, max_drop: float) -> GuardView:
    """Hold back any new version that does worse on a dataset"""
    guard = Guard(dataset_id, Metric(metric), max_drop)
    if guard.figure(serving.get_version(context(), name)["run_id"], _evaluate) is None:
        raise InvalidError(
            f"metric: the model has no {metric} on that dataset. It takes rows on both sides, and "
            "log_loss takes a run with validation. Choose another."
        )
    with context().database.write() as session:
        serving.lock_names(context(), session)
        find(session, Dataset, dataset_id, with_for_update={"read": True})
        entry = serving.entry_of(session, name)
        entry.guard_dataset_id, entry.guard_metric, entry.guard_max_drop = (
            dataset_id,
            metric,
            max_drop,
        )
    return shown(GuardView, guard)


@routes.operation("GET", "/v1/models/<name>/guard", problems=(404,))
def get_guard(name: str) -> GuardView:
    """Get a model's guard"""
    with context().database.read() as session:
        if guard := Guard.of(serving.entry_of(session, name)):
            return shown(GuardView, guard)
    raise NotFoundError(f"The model {quoted(name)} has no guard.")


@routes.operation("DELETE", "/v1/models/<name>/guard", problems=(404,))
@routes.response(204)
def delete_guard(name: str) -> Response:
    """Leave a model without a guard"""
    with context().database.write() as session:
        serving.lock_names(context(), session)
        serving.entry_of(session, name).guard_dataset_id = None
    return Response(status=204)


def _state(session: Session, name: str) -> tuple[str | None, Guard | None]:
    with contextlib.suppress(NotFoundError):
        entry = serving.entry_of(session, name)
        return entry.run_id, Guard.of(entry)
    return None, None


ROUTES = [routes]
