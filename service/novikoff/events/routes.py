"""Routes for the feed of events, and for webhooks."""

import base64
import secrets
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, TypedDict

import sqlalchemy as sa
from flask import Response
from marshmallow import fields, validate

from novikoff.db.tables import find, new_id
from novikoff.db.workspaces import current_workspace
from novikoff.errors import ConflictError
from novikoff.events import cursors, feed
from novikoff.events.delivering import check_url
from novikoff.events.feed import EventView
from novikoff.events.tables import TOPIC, TYPES, Delivery, Webhook
from novikoff.web import idempotency, waiting
from novikoff.web.bodies import json_body
from novikoff.web.current import context
from novikoff.web.fields import CommaList, Text
from novikoff.web.idempotency import Ticket, create_once
from novikoff.web.keyring import Role
from novikoff.web.paging import newest_first, paged
from novikoff.web.records import page_of, shown
from novikoff.web.routing import LOCATION, Routes
from novikoff.web.schemas import Body, PageQuery

routes = Routes("events", "What has happened, as a feed to follow or as calls to your own service.")


class EventsQuery(PageQuery):
    types = CommaList("Only these.", list(TYPES))


class EventPage(TypedDict):
    events: list[EventView]
    next: Annotated[str, "Never null: it is the `cursor` for whatever comes next."]


class WebhookRequest(Body):
    url = Text(
        "Its host must be among NOVIKOFF_WEBHOOK_HOSTS.",
        required=True,
        validate=validate.Length(max=2000),
    )
    types = fields.List(
        Text(choices=TYPES),
        load_default=None,
        validate=validate.Length(
            1, len(TYPES), error="Give {min} to {max} types, or omit it for all."
        ),
        metadata={"description": "By default, all."},
    )


class EnableRequest(Body):
    skip = Text(
        "Which of the events that wait are not to be sent. `first` is the one that failed.",
        choices=("none", "first", "all"),
        load_default="none",
    )


class WebhookView(TypedDict):
    id: str
    url: str
    types: list[str] | None
    failures: Annotated[int, "How often its next event has been tried in vain."]
    next_attempt_at: Annotated[datetime | None, "Null unless it is to be tried again."]
    disabled_at: Annotated[datetime | None, "Null unless it is disabled, and is sent nothing."]
    disabled_reason: str | None
    created_at: datetime


class NewWebhookView(WebhookView):
    secret: Annotated[str | None, "It is shown only this once, and so is null in a retry's answer."]


class EnabledWebhookView(WebhookView):
    pruned_events: Annotated[int, "Those of any type that retention deleted while it was disabled."]


class DeliveryView(TypedDict):
    id: str
    event_id: str
    type: str
    attempt: int
    status: Annotated[str, "`delivered`, `retrying`, or `abandoned`, which disables the webhook."]
    response_status: Annotated[int | None, "Null if there was no answer."]
    error: str | None
    created_at: datetime


@routes.operation("GET", "/v1/events", problems=(409,), waits=True)
@routes.query(EventsQuery)
def list_events(limit: int, cursor: str | None = None, types: list[str] | None = None) -> EventPage:
    """Follow the events, oldest first

    With `Prefer: wait`, it answers as soon as there is one. If events after the cursor have been
    pruned, or the database has been restored, it answers 409 with a `cursor` to go on from, and
    the `reason` `pruned` or `unknown`. A batch of feedback has an event for each time that it ends.
    """
    waiting.wait_while(
        lambda: not _page(cursor, types, 1)["events"], waiting.asked_seconds() or 0, TOPIC
    )
    return _page(cursor, types, limit)


def _page(cursor: str | None, types: list[str] | None, limit: int) -> EventPage:
    feed.number_events(context())
    with context().database.read() as session:
        after = cursors.checked_number(session, cursor)
        events, last = feed.read_events(session, after, types, limit)
        page = paged((((one.number or 0) - 1, shown(EventView, one)) for one in events), limit)
        return {"events": page.items, "next": cursors.cursor_after(session, int(page.next or last))}


@routes.operation("POST", "/v1/webhooks", problems=(400, 404, 409), creates=True, role=Role.ADMIN)
@routes.body(WebhookRequest)
@routes.response(201, NewWebhookView, headers=LOCATION)
def create_webhook(url: str, types: list[str] | None) -> tuple[NewWebhookView, int, dict[str, str]]:
    """Have the events from now on sent to a URL, signed as Standard Webhooks

    They come one at a time and in order, with the event's `id` as `webhook-id`. Any answer but a
    2xx within 20 seconds is a failure, and the later events wait. It is tried again after 1 second,
    then 2, and so on up to 4 hours, or after a `Retry-After` of up to a day. A 410, or 32 failures,
    disable the webhook, and retention then keeps no events for it. The secret is stored as it is,
    since signing needs it.
    """
    check_url(context().settings, url)
    secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
    webhook = Webhook(id=new_id(), url=url, types=types, secret=secret)
    webhook.disabled_at = webhook.disabled_reason = None
    limit = context().limits.webhooks

    def store(ticket: Ticket | None) -> str:
        feed.number_events(context())
        others = sa.select(sa.func.count(Webhook.id)).filter_by(workspace=current_workspace())
        with context().database.write() as session:
            context().database.take_turns(session, b"events")
            idempotency.remember(context(), session, ticket, webhook.id)
            if session.execute(others).scalar_one() >= limit:
                raise ConflictError(
                    f"There are {limit:,} webhooks, which is the limit. Delete one, or raise "
                    "NOVIKOFF_MAX_WEBHOOKS.",
                    limit=limit,
                )
            webhook.done_number = feed.last_number(session)
            session.add(webhook)
        return webhook.id

    webhook_id = create_once(store, json_body())
    # The secret is shown only now, so nothing that could fail may come before the answer.
    stored = webhook if webhook_id == webhook.id else context().database.load(Webhook, webhook_id)
    view = shown(NewWebhookView, _facts(stored, secret=secret if stored.id == webhook.id else None))
    return view, 201, {"Location": f"/v1/webhooks/{stored.id}"}


@routes.operation("GET", "/v1/webhooks", role=Role.ADMIN)
@routes.query(PageQuery)
@routes.response(200, page_of("WebhookPage", "webhooks", WebhookView))
def list_webhooks(limit: int, cursor: str | None = None) -> Response:
    """List webhooks, newest first"""
    page = newest_first(sa.select(Webhook), _view, cursor, limit)
    return page.answer("webhooks")


@routes.operation("GET", "/v1/webhooks/<webhook_id>", problems=(404,), role=Role.ADMIN)
def get_webhook(webhook_id: str) -> WebhookView:
    """Get a webhook"""
    return _view(context().database.load(Webhook, webhook_id))


@routes.operation("POST", "/v1/webhooks/<webhook_id>/enable", problems=(400, 404), role=Role.ADMIN)
@routes.body(EnableRequest)
def enable_webhook(webhook_id: str, skip: str) -> EnabledWebhookView:
    """Have a webhook that is disabled, or that waits after a failure, tried again at once

    It goes on with the event that failed, unless you skip that.
    """
    feed.number_events(context())
    with context().database.write() as session:
        webhook = find(session, Webhook, webhook_id, with_for_update=True)
        pruned = feed.count_pruned(session, webhook.done_number)
        if webhook.disabled_at or webhook.failures or skip != "none":
            webhook.disabled_at = webhook.disabled_reason = webhook.holder = None
            webhook.failures, webhook.due_at = 0, 0.0
            webhook.done_number += pruned
        if skip == "all":
            webhook.done_number = feed.last_number(session)
        elif skip == "first" and not pruned:
            _, webhook.done_number = feed.read_events(
                session, webhook.done_number, webhook.types, 1
            )
        return shown(EnabledWebhookView, _facts(webhook, pruned_events=pruned))


@routes.operation("GET", "/v1/webhooks/<webhook_id>/deliveries", problems=(404,), role=Role.ADMIN)
@routes.query(PageQuery)
@routes.response(200, page_of("DeliveryPage", "deliveries", DeliveryView))
def list_deliveries(webhook_id: str, limit: int, cursor: str | None = None) -> Response:
    """List a webhook's attempts, newest first"""
    webhook = context().database.load(Webhook, webhook_id)
    query = sa.select(Delivery).filter_by(webhook_id=webhook.id)
    page = newest_first(query, lambda one: shown(DeliveryView, one), cursor, limit)
    return page.answer("deliveries")


@routes.operation("DELETE", "/v1/webhooks/<webhook_id>", problems=(404,), role=Role.ADMIN)
@routes.response(204)
def delete_webhook(webhook_id: str) -> Response:
    """Delete a webhook, and its record of attempts"""
    with context().database.write() as session:
        session.delete(find(session, Webhook, webhook_id, with_for_update=True))
    return Response(status=204)


def _view(webhook: Webhook) -> WebhookView:
    return shown(WebhookView, _facts(webhook))


def _facts(webhook: Webhook, **more: object) -> Mapping[str, object]:
    is_waiting = webhook.failures and not webhook.disabled_at
    next_attempt_at = datetime.fromtimestamp(webhook.due_at, UTC) if is_waiting else None
    return {**vars(webhook), "next_attempt_at": next_attempt_at, **more}


ROUTES = [routes]
