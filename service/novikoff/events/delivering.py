"""Send each webhook its events. Each has its own thread, so a dead receiver delays no other."""

import logging
import threading

import httpx
import msgspec
import sqlalchemy as sa
import standardwebhooks

from novikoff.context import Context
from novikoff.db import failures
from novikoff.db.tables import new_id, now
from novikoff.db.workspaces import working_in
from novikoff.errors import InvalidError, quoted
from novikoff.events.feed import EventView, read_events
from novikoff.events.tables import Delivery, Event, Webhook
from novikoff.settings import Settings
from novikoff.web.records import shown

POLL_SECONDS = 0.2
TIMEOUT_SECONDS = 10
MOST_ATTEMPTS = 30
_LONGEST_WAIT_SECONDS = 3600
# If its worker dies, another takes a webhook over after this long.
_HOLD_SECONDS = TIMEOUT_SECONDS + 5

log = logging.getLogger(__name__)


def check_url(settings: Settings, text: str) -> None:
    """Refuse any host that the operator has not named, or a key could reach the inner network."""
    if not settings.webhook_hosts:
        raise InvalidError("Webhooks are off. To turn them on, set NOVIKOFF_WEBHOOK_HOSTS.")
    try:
        url = httpx.URL(text)
        host = url.raw_host.decode()
    except (httpx.InvalidURL, UnicodeError):
        url, host = httpx.URL(), ""
    if url.scheme not in ("http", "https") or not host or url.userinfo or (url.port or 0) > 65535:
        raise InvalidError("url: it must look like https://HOST/PATH, with no user or password.")
    spelled = f"[{host}]" if ":" in host else host
    port = url.port or {"http": 80, "https": 443}[url.scheme]
    if not {spelled, f"{spelled}:{port}"} & {one.lower() for one in settings.webhook_hosts}:
        raise InvalidError(
            f"url: {quoted(f'{spelled}:{port}')} is not among NOVIKOFF_WEBHOOK_HOSTS."
        )


class Courier:
    """A worker has one."""

    def __init__(self, context: Context) -> None:
        self._context, self._database = context, context.database
        self._in_hand: set[str] = set()
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
        self._http = httpx.Client(timeout=TIMEOUT_SECONDS, limits=limits, trust_env=False)

    def start_due(self) -> None:
        theirs = sa.exists().where(Event.workspace == Webhook.workspace)
        has_news = theirs.where(Event.number.is_(None)) | theirs.where(
            Event.number > Webhook.done_number
        )
        due = sa.select(Webhook.id).where(Webhook.due_at <= self._database.clock(), has_news)
        with self._database.read() as session:
            found = set(session.scalars(due)) - self._in_hand
        for webhook_id in found:
            self._in_hand.add(webhook_id)
            threading.Thread(target=self._serve, args=[webhook_id], daemon=True).start()

    def _serve(self, webhook_id: str) -> None:
        try:
            while not self._context.stopping.is_set() and (webhook := self._hold(webhook_id)):
                with working_in(webhook.workspace):
                    if not self._deliver_next(webhook):
                        break
        except sa.exc.SQLAlchemyError as error:
            log.warning("Leaving the delivery for later: %s", failures.cause(error))
        finally:
            self._in_hand.discard(webhook_id)

    def _hold(self, webhook_id: str) -> Webhook | None:
        clock = self._database.clock()
        free = sa.update(Webhook).where(Webhook.id == webhook_id, Webhook.due_at <= clock)
        taking = free.values(due_at=clock + _HOLD_SECONDS, holder=new_id()).returning(Webhook)
        with self._database.write() as session:
            return session.scalar(taking.execution_options(synchronize_session=False))

    def _deliver_next(self, webhook: Webhook) -> bool:
        """Say whether there may be another to send at once."""
        events, number = read_events(self._context, webhook.done_number, webhook.types, 1)
        delivery = self._send(webhook, events[0]) if events else None
        outcome: dict[str, object] = {"done_number": number, "failures": 0, "due_at": 0.0}
        if delivery and delivery.status == "retrying":
            wait = min(2**webhook.failures, _LONGEST_WAIT_SECONDS)
            outcome = {"failures": delivery.attempt, "due_at": self._database.clock() + wait}
        still_ours = sa.update(Webhook).filter_by(id=webhook.id, holder=webhook.holder)
        with self._database.write() as session:
            if session.connection().execute(still_ours.values(outcome)).rowcount and delivery:
                session.add(delivery)
        return bool(delivery and delivery.status != "retrying")

    def _send(self, webhook: Webhook, event: Event) -> Delivery:
        body, sent_at = msgspec.json.encode(shown(EventView, event)), now()
        headers = {
            "content-type": "application/json",
            "webhook-id": event.id,
            "webhook-timestamp": str(int(sent_at.timestamp())),
            "webhook-signature": standardwebhooks.Webhook(webhook.secret).sign(
                event.id, sent_at, body.decode()
            ),
        }
        delivery = Delivery(
            webhook_id=webhook.id, event_id=event.id, type=event.type, attempt=webhook.failures + 1
        )
        try:
            check_url(self._context.settings, webhook.url)
            # The answer's body is never read, and a redirect is never followed.
            with self._http.stream("POST", webhook.url, content=body, headers=headers) as answer:
                delivery.response_status = answer.status_code
            if not answer.is_success:
                delivery.error = f"The receiver answered {answer.status_code}."
        except InvalidError as fault:
            delivery.error = fault.detail
        except httpx.HTTPError as fault:
            delivery.error = f"The receiver did not answer: {type(fault).__name__}."
        gives_up = delivery.attempt >= MOST_ATTEMPTS
        delivery.status = (
            "delivered" if not delivery.error else "abandoned" if gives_up else "retrying"
        )
        return delivery
