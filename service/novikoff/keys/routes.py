"""Routes that make, list and revoke keys."""

import secrets
from datetime import datetime
from typing import Annotated, TypedDict

import sqlalchemy as sa
from flask import Response
from marshmallow import validate
from sqlalchemy.orm import Session
from werkzeug.exceptions import Forbidden

from novikoff.db import workspaces
from novikoff.db.tables import find, new_id, now
from novikoff.errors import ConflictError, NotFoundError, quoted
from novikoff.web import current, idempotency
from novikoff.web.bodies import json_body
from novikoff.web.current import context
from novikoff.web.fields import Text
from novikoff.web.idempotency import Ticket, create_once
from novikoff.web.keyring import Key, Keyring, Role, digest_of
from novikoff.web.paging import newest_of_all
from novikoff.web.records import page_of, shown
from novikoff.web.routing import Routes
from novikoff.web.schemas import Body, PageQuery

routes = Routes("keys", "An admin manages its workspace's keys, and one in `default` all keys.")


def _matching(description: str, pattern: str, rule: str, **options: object) -> Text:
    whole = validate.Regexp(pattern, error=f"Must be {rule}.")
    no_break = validate.ContainsNoneOf("\n", error="Must not hold a line break.")
    return Text(description, validate=[whole, no_break], **options)  # type: ignore[arg-type]


class KeyRequest(Body):
    name = _matching(
        "What logs and a model's history call it.",
        "^[!-~]([ -~]{0,98}[!-~])?$",
        "1 to 100 ASCII characters, with no space at either end",
        required=True,
    )
    role = Text(choices=Role, required=True)
    workspace = _matching(
        "By default the caller's. Naming a new one makes it.",
        workspaces.NAME_PATTERN,
        "1 to 64 small ASCII letters, digits, hyphens and underscores, starting with neither of "
        "those two",
        load_default=None,
    )


class CallerView(TypedDict):
    name: Annotated[str | None, "Null on a server that asks for no key."]
    role: Role
    workspace: str


class KeyView(CallerView):
    id: str
    created_at: datetime


class NewKeyView(KeyView):
    key: Annotated[str | None, "It is shown only this once, and so is null in a retry's answer."]


@routes.operation("POST", "/v1/keys", problems=(400, 404, 409), creates=True, role=Role.ADMIN)
@routes.body(KeyRequest)
@routes.response(201, NewKeyView)
def create_key(name: str, role: str, workspace: str | None) -> tuple[NewKeyView, int]:
    """Make a key

    From then on the server asks every caller for a key, if it did not before, and even once that
    key is revoked. So on a server that had none, the first must be an admin in `default`.
    """
    workspace = workspace or workspaces.current_workspace()
    secret = f"nvk_{secrets.token_urlsafe()}"
    key = Key(id=new_id(), name=name, role=role, workspace=workspace, digest=digest_of(secret))
    if not _manages(key):
        raise Forbidden("workspace: only an admin of `default` makes keys for another workspace.")
    is_main_admin = role == Role.ADMIN and workspace == workspaces.DEFAULT
    if current.request().caller.name is None and not is_main_admin:
        raise ConflictError(
            "Once it has a key the server asks everyone for one, so the first must be an admin in "
            "the workspace `default`. Make that one, and use it to make this."
        )

    def store(ticket: Ticket | None) -> str:
        with context().database.write() as session:
            context().database.take_turns(session, b"keys")
            idempotency.remember(context(), session, ticket, key.id)
            _check_name_is_free(session, key)
            session.add(key)
        return key.id

    key_id = create_once(store, json_body())
    # The secret is shown only now, so nothing that could fail may come before the answer.
    stored = key if key_id == key.id else context().database.load(Key, key_id)
    context().instance(Keyring).refresh()
    return shown(NewKeyView, vars(stored) | {"key": secret if stored.id == key.id else None}), 201


@routes.operation("GET", "/v1/keys", role=Role.ADMIN)
@routes.query(PageQuery)
@routes.response(200, page_of("KeyPage", "keys", KeyView))
def list_keys(limit: int, cursor: str | None = None) -> Response:
    """List the stored keys that are not revoked, newest first"""
    query, own = sa.select(Key).filter_by(revoked_at=None), workspaces.current_workspace()
    query = query if own == workspaces.DEFAULT else query.filter_by(workspace=own)
    return newest_of_all(query, lambda key: shown(KeyView, key), cursor, limit).answer("keys")


@routes.operation("GET", "/v1/whoami", role=None)
def get_caller() -> CallerView:
    """Describe the key that this request came with"""
    return shown(CallerView, current.request().caller._asdict())


@routes.operation("DELETE", "/v1/keys/<key_id>", problems=(404,), role=Role.ADMIN)
@routes.response(204)
def revoke_key(key_id: str) -> Response:
    """Revoke a key

    Every process refuses it within 2 seconds, though a request that is under way goes on.
    """
    with context().database.write() as session:
        key = find(session, Key, key_id, with_for_update=True)
        if key.revoked_at or not _manages(key):
            raise NotFoundError(f"There is no key with the id {quoted(key_id)}.")
        key.revoked_at = now()
    context().instance(Keyring).refresh()
    return Response(status=204)


def _manages(key: Key) -> bool:
    return workspaces.current_workspace() in (workspaces.DEFAULT, key.workspace)


def _check_name_is_free(session: Session, key: Key) -> None:
    alike = sa.select(Key.id).filter_by(name=key.name, workspace=key.workspace, revoked_at=None)
    if key.name.startswith("environment-") or session.scalar(alike.limit(1)):
        raise ConflictError(
            f"name: {quoted(key.name)} is taken, and the log could not tell two such keys apart. "
            "Choose another."
        )


ROUTES = [routes]
