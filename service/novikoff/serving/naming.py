"""Point names at runs. Every switch is a new version, and a version never changes."""

import re
from typing import Any

import sqlalchemy as sa
from blinker import Signal
from sqlalchemy.orm import Session

from novikoff.context import Context
from novikoff.db.tables import find
from novikoff.db.workspaces import current_workspace, qualified
from novikoff.errors import ConflictError, InvalidError, NotFoundError, joined, quoted
from novikoff.jobs.tables import Status
from novikoff.runs import Run, lineage
from novikoff.serving.loading import check_can_predict
from novikoff.serving.schemas import Cause
from novikoff.serving.schemas import ModelVersionView as Version
from novikoff.serving.tables import ModelName, ModelVersion, plain_name
from novikoff.web import idempotency
from novikoff.web.idempotency import Ticket
from novikoff.web.paging import Page, bad_cursor, number_cursor, paged
from novikoff.web.records import shown

NAME_PATTERN = "^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$"

before_delete = Signal()
"""Sent by the session that deletes a model, with its `name`."""

_RUN_EXISTS = sa.exists().where(Run.id == ModelVersion.run_id, Run.hidden_since.is_(None))
_VERSIONS = sa.select(*ModelVersion.__table__.columns, _RUN_EXISTS.label("available"))
_CURRENT = _VERSIONS.join(
    ModelName, (ModelName.name == ModelVersion.name) & (ModelName.version == ModelVersion.version)
)


def check_name(name: str) -> None:
    if not _is_name(name):
        raise InvalidError(
            f"name: {quoted(name)} cannot be a model's name. Use 1 to 128 ASCII letters, digits, "
            "dots, hyphens and underscores, starting with a letter or a digit."
        )


def lock_names(context: Context, session: Session) -> None:
    """Take this before any other lock, in whatever changes a name or depends on its version."""
    context.database.take_turns(session, b"names")


def entry_of(session: Session, name: str) -> ModelName:
    _version(session, name, None)
    return session.get_one(ModelName, qualified(name))


def roll_back(
    context: Context,
    name: str,
    version: int | None,
    if_version: int | None,
    key: str | None,
    ticket: Ticket | None,
) -> int:
    """Point the name at an earlier version's run again, and give the version that this makes."""
    with context.database.write() as session:
        lock_names(context, session)
        current = _version(session, name, None)
        wanted = current["version"] - 1 if version is None else version
        if version is None and session.get(ModelVersion, (qualified(name), wanted)) is None:
            raise ConflictError(f"The model {quoted(name)} has no earlier version to go back to.")
        earlier = _version(session, name, wanted)
        check_available(earlier, "There is nothing to roll back to. ")
        made = current["version"] + (earlier["run_id"] != current["run_id"])
        # First, so that a concurrent retry is answered as one, and not refused by `if_version`.
        idempotency.remember(context, session, ticket, str(made))
        back = ModelVersion(
            run_id=earlier["run_id"], cause=Cause.ROLLBACK, rollback_to=wanted, key=key
        )
        return switch(session, name, back, if_version)["version"]


def get_version(context: Context, name: str, version: int | None = None) -> Version:
    """Give that version, or else the current one."""
    with context.database.read() as session:
        return _version(session, name, version)


def list_models(context: Context, cursor: str | None, limit: int) -> Page[Version]:
    query = _CURRENT.where(ModelName.workspace == current_workspace()).order_by(ModelName.name)
    if cursor is not None:
        if not _is_name(cursor):
            raise bad_cursor(cursor)
        query = query.where(ModelName.name >= qualified(cursor))
    with context.database.read() as session:
        return _page(session, query, "name", limit)


def list_versions(context: Context, name: str, cursor: str | None, limit: int) -> Page[Version]:
    with context.database.read() as session:
        newest = number_cursor(cursor, _version(session, name, None)["version"])
        query = _VERSIONS.where(
            ModelVersion.name == qualified(name), ModelVersion.version <= newest
        )
        query = query.order_by(ModelVersion.version.desc())
        return _page(session, query, "version", limit)


def available_versions(context: Context, name: str) -> list[int]:
    query = sa.select(ModelVersion.version).where(ModelVersion.name == qualified(name), _RUN_EXISTS)
    with context.database.read() as session:
        return list(session.scalars(query.order_by(ModelVersion.version)))


def delete_model(context: Context, name: str) -> None:
    with context.database.write() as session:
        lock_names(context, session)
        entry = entry_of(session, name)
        before_delete.send(session, name=name)
        session.execute(sa.delete(ModelVersion).filter_by(name=entry.name))
        entry.run_id, entry.is_guarded = None, True
        entry.guard_dataset_id = entry.guard_metric = entry.guard_max_drop = None


def refuse_if_run_is_named(session: Session, run_id: str) -> None:
    """Call this with the run locked, as a switch locks it too."""
    query = sa.select(ModelName.name).filter_by(run_id=run_id).order_by(ModelName.name)
    if names := list(map(plain_name, session.scalars(query))):
        raise ConflictError(
            f"The run is served as {joined([quoted(name, 128) for name in names])}. First point "
            "each name at another run, or delete it: PUT or DELETE /v1/models/{name}.",
            models=names,
        )


def learned_datasets(session: Session, run: Run) -> list[str] | None:
    """Give the ids of the datasets that a run has learned from, the oldest first, if known."""
    runs = lineage(session, run)
    ids = [one.dataset_id for one in runs]
    if not runs[0].own_encoding:
        recorded = sa.select(ModelVersion.dataset_ids).where(
            ModelVersion.run_id.in_([runs[0].params.continue_from, *(one.id for one in runs)]),
            ModelVersion.dataset_ids.is_not(None),
        )
        if not (earlier := session.scalar(recorded.limit(1))):
            return None
        ids = earlier + ids
    return list(dict.fromkeys(ids))


def check_available(version: Version, consequence: str = "") -> None:
    if not version["available"]:
        raise ConflictError(
            f"The run of version {version['version']} has been deleted. {consequence}Choose one "
            f"that is `available` in GET /v1/models/{version['name']}/history."
        )


def switch(
    session: Session, name: str, new: ModelVersion, if_version: int | None, is_trusted: bool = True
) -> Version:
    """Call this with the names locked. `new` has its run, and says what made it.

    It `is_trusted` unless it is there only because a guard let it pass.
    """
    run = find(session, Run, run_id := new.run_id, with_for_update=True)
    if run.status == Status.CANCELLED and run.started_at is None:
        raise ConflictError("The run was cancelled before it began, so it has learned nothing.")
    check_can_predict(run)
    entry = session.get(ModelName, qualified(name)) or ModelName(name=qualified(name), version=0)
    check_version(entry, if_version)
    if entry.run_id != run_id:
        entry.version += 1
        if entry.run_id is None:
            entry.first_version = entry.version
        if is_trusted:
            entry.trusted_version = entry.version
        entry.run_id = run_id
        session.add(entry)
        session.flush()
        new.name, new.version = entry.name, entry.version
        new.dataset_ids = learned_datasets(session, run)
        session.add(new)
        session.flush()
    return _version(session, name, None)


def check_version(entry: ModelName, if_version: int | None) -> None:
    current = entry.version if entry.run_id else 0
    if if_version not in (None, current):
        state = f"is at version {current}" if current else "does not exist"
        raise ConflictError(
            f"if_version: the model {quoted(plain_name(entry.name))} {state}. Read it again before "
            "you switch it.",
            version=current,
        )


def counter_labels(context: Context, name: str) -> tuple[str, str]:
    with context.database.read() as session:
        return entry_of(session, name).counter_labels


def _version(session: Session, name: str, version: int | None) -> Version:
    query = _CURRENT if version is None else _VERSIONS.where(ModelVersion.version == version)
    query = query.where(ModelVersion.name == qualified(name))
    if _is_name(name) and (row := session.execute(query).first()):
        return _view(row)
    if version is None:
        raise NotFoundError(f"There is no model {quoted(name)}. GET /v1/models lists the names.")
    _version(session, name, None)
    raise NotFoundError(
        f"The model {quoted(name)} has no version {version}. GET /v1/models/{name}/history lists "
        "them."
    )


def _page(session: Session, query: Any, key: str, limit: int) -> Page[Version]:
    views = list(map(_view, session.execute(query.limit(limit + 1))))
    return paged(((dict(view)[key], view) for view in views), limit)


def _view(row: Any) -> Version:
    return shown(Version, row._asdict() | {"name": plain_name(row.name)})


def _is_name(text: str) -> bool:
    return re.fullmatch(NAME_PATTERN, text) is not None
