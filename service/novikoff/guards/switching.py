"""Switch a model by hand, unless that would harm its callers."""

from contextlib import suppress

from sqlalchemy.orm import Session

from novikoff import serving
from novikoff.datasets import ALL_ROWS, Dataset
from novikoff.errors import ConflictError, InvalidError, NotFoundError
from novikoff.evaluations import answers_of, evaluated
from novikoff.guards.comparing import figure_in, shortfall_on_dataset, unfit_dataset
from novikoff.guards.compatibility import differences
from novikoff.guards.guard import EVALUATION_SECONDS, Guard, ModelState
from novikoff.guards.overlap import TOO_FEW_UNSEEN, Overlap, overlap_of, unseen_rows
from novikoff.learning.validation.figures import Quality
from novikoff.serving import Cause, Models, ModelVersion, ModelVersionView
from novikoff.web import current
from novikoff.web.current import context

_ADVICE = "To switch anyway, send `force: true`."


def switch_by_hand(name: str, run_id: str, if_version: int | None, force: bool) -> ModelVersionView:
    new = ModelVersion(run_id=run_id, cause=Cause.SWITCH, key=current.request().caller.name)
    while True:
        with context().database.read() as session:
            model = _state_if_any(session, name)
        try:
            new.warnings = check_switch(model, run_id, force) if model else []
        except NotFoundError:
            with context().database.read() as session:
                if _state_if_any(session, name) == model:
                    raise
            continue
        with context().database.write() as session:
            serving.lock_names(context(), session)
            # Otherwise someone else has switched it meanwhile, and it is checked again.
            if _state_if_any(session, name) == model:
                return serving.switch(session, name, new, if_version)


def check_switch(model: ModelState, run_id: str, force: bool) -> list[str]:
    """Refuse the switch, or give the warnings that go with it."""
    if run_id == model.run_id:
        return []
    old, new = map(context().instance(Models).get, (model.run_id, run_id))
    warnings = differences(old, new)
    if warnings and not force:
        raise ConflictError(" ".join([*warnings, _ADVICE]))
    if model.guard and model.guard.dataset_id and not force:
        warnings += _refuse_if_worse(model.guard, model.run_id, run_id)
    if old.calibration and not new.calibration:
        warnings.append("The new run gives no probabilities, as it has no validation.")
    return warnings


def measure(run_id: str, dataset_id: str) -> tuple[Quality, Overlap]:
    """Hold the request until the run has been evaluated."""
    figures = evaluated(run_id, dataset_id, EVALUATION_SECONDS).figures
    assert figures is not None
    return figures, overlap_of(context(), run_id, dataset_id, figures.get("seen_rows") != 0)


def _refuse_if_worse(guard: Guard, old_run_id: str, new_run_id: str) -> list[str]:
    """Give the warnings of a switch that may go ahead."""
    advice = f"The model's guard refuses the switch. {_ADVICE}"
    try:
        before, old_overlap = measure(old_run_id, guard.dataset_id or "")
        after, overlap = measure(new_run_id, guard.dataset_id or "")
    except InvalidError as fault:
        raise ConflictError(f"{unfit_dataset(fault)} {advice}") from None
    if overlap.is_too_large:
        raise ConflictError(f"{overlap.refusal('The new run')} {advice}", seen_rows=overlap.seen)
    dataset = context().database.load(Dataset, guard.dataset_id or "")
    if (rows := unseen_rows(context(), dataset, old_overlap, overlap)) is None:
        raise ConflictError(f"{TOO_FEW_UNSEEN} {advice}")
    if rows is not ALL_ROWS:
        before, after = (
            answers_of(context(), one, dataset, rows).quality() for one in (old_run_id, new_run_id)
        )
    if reason := shortfall_on_dataset(guard, before, after, "the current run", rows):
        raise ConflictError(
            f"{reason} {advice}",
            current=figure_in(before, guard.metric),
            new=figure_in(after, guard.metric),
        )
    return overlap.warnings("The new run")


def _state_if_any(session: Session, name: str) -> ModelState | None:
    with suppress(NotFoundError):
        return ModelState.of(session, name)
    return None
