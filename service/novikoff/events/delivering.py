"""Send each webhook its events. Each has its own thread, so a dead receiver delays no other."""

import logging
import threading

import httpx
import msgspec
import sqlalchemy as sa
import standardwebhooks
from sqlalchemy.orm import Session

from novikoff.context import Context
from novikoff.db import failures
from novikoff.db.tables import new_id, now
from novikoff.db.workspaces import working_in
from novikoff.errors import InvalidError, quoted
from novikoff.events import posting, retrying
from novikoff.events.feed import EventView, number_events, read_events
from novikoff.events.posting import CallResult
from novikoff.events.tables import Delivery, Event, Webhook
from novikoff.settings import Settings
from novikoff.web.records import shown

POLL_SECONDS = 0.2
# If its worker dies, another takes a webhook over this long after the attempt's time is up.
_SPARE_SECONDS = 5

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
        self._trust = posting.trusted_authorities()
        self._is_due = Webhook.disabled_at.is_(None) & (Webhook.due_at <= self._database.clock())

    def start_due(self) -> None:
        theirs = sa.exists().where(Event.workspace == Webhook.workspace)
        has_news = theirs.where(Event.number.is_(None)) | theirs.where(
            Event.number > Webhook.done_number
        )
        due = sa.select(Webhook.id).where(self._is_due, has_news)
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
        until = self._database.clock() + posting.TIMEOUT_SECONDS + _SPARE_SECONDS
        free = sa.update(Webhook).where(Webhook.id == webhook_id, self._is_due)
        taking = free.values(due_at=until, holder=new_id()).returning(Webhook)
        with self._database.write() as session:
            return session.scalar(taking.execution_options(synchronize_session=False))

    def _deliver_next(self, webhook: Webhook) -> bool:
        """Say whether there may be another to send at once."""
        number_events(self._context)
        with self._database.read() as session:
            events, done = read_events(session, webhook.done_number, webhook.types, 1)
        reply = self._send(webhook, events[0]) if events else CallResult()
        with self._database.write() as session:
            if not (stored := session.get(Webhook, webhook.id, with_for_update=True)):
                return False
            attempt, status = webhook.failures + 1, "retrying" if reply.error else "delivered"
            # Another worker may have taken it over, or an admin may have started it afresh.
            if stored.holder == webhook.holder:
                if reason := retrying.reason_to_disable(attempt, reply):
                    status, stored.failures = "abandoned", attempt
                    _disable(session, stored, reason)
                elif reply.error:
                    wait = retrying.wait_seconds(attempt, reply)
                    stored.failures, stored.due_at = attempt, self._database.clock() + wait
                else:
                    stored.done_number, stored.failures, stored.due_at = done, 0, 0.0
            session.add_all(_record(webhook, one, attempt, status, reply) for one in events)
        return bool(events) and not reply.error

    def _send(self, webhook: Webhook, event: Event) -> CallResult:
        """No fault may escape, or the event would be sent for ever with no record of it."""
        try:
            check_url(self._context.settings, webhook.url)
            body = msgspec.json.encode(shown(EventView, event))
            return posting.post(webhook.url, body, _headers(webhook, event, body), self._trust)
        except InvalidError as fault:
            return CallResult(error=fault.detail)
        except Exception as fault:
            log.exception("The delivery met a fault", extra={"webhook_id": webhook.id})
            kind = type(fault).__name__
            return CallResult(error=f"The worker met a fault ({kind}). Its log has the details.")


def _headers(webhook: Webhook, event: Event, body: bytes) -> dict[str, str]:
    sent_at = now()
    signature = standardwebhooks.Webhook(webhook.secret).sign(event.id, sent_at, body.decode())
    return {
        "content-type": "application/json",
        "user-agent": "novikoff",
        "webhook-id": event.id,
        "webhook-timestamp": str(int(sent_at.timestamp())),
        "webhook-signature": signature,
    }


def _record(
    webhook: Webhook, event: Event, attempt: int, status: str, reply: CallResult
) -> Delivery:
    return Delivery(
        webhook_id=webhook.id,
        event_id=event.id,
        type=event.type,
        attempt=attempt,
        status=status,
        response_status=reply.status,
        error=reply.error,
    )


def _disable(session: Session, webhook: Webhook, reason: str) -> None:
    webhook.disabled_at, webhook.disabled_reason = now(), reason
    # Without its URL, which only an admin may see.
    data = {"id": webhook.id, "webhook_id": webhook.id, "reason": reason}
    session.add(Event(type="webhook.disabled", data=data))
    log.warning("Disabling the webhook. %s", reason, extra={"webhook_id": webhook.id})
