"""What becomes of a webhook whose receiver fails. The courier works in the test's own process."""

import time

import pytest
import sqlalchemy as sa

from novikoff import retention
from novikoff.events import Courier, Event, Webhook, posting, retrying
from tests.support.client import ok, problem
from tests.support.embedded import embedded, embedded_with_worker
from tests.support.receiver import Authority, Receiver
from tests.support.service import eventually


@pytest.fixture
def api(database_url):
    with embedded(database_url, webhook_hosts="127.0.0.1") as api:
        yield api


class Hook:
    def __init__(self, api, receiver, n_events=3):
        made = api.post("/v1/webhooks", json={"url": receiver.url, "types": ["run.failed"]})
        self.api, self.id, self.path = api, ok(made, 201)["id"], made.headers["Location"]
        self._courier = Courier(api.context)
        for number in range(n_events):
            self.tell(number)

    def tell(self, number):
        with self.api.context.database.write() as session:
            session.add(Event(type="run.failed", data={"n": number}))

    def attempts(self, count):
        """Have the courier work until there are so many, and give them, the oldest first."""

        def look():
            self._courier.start_due()
            found = self.api.pages(f"{self.path}/deliveries", "deliveries")
            return found[::-1] if len(found) >= count else None

        return eventually(look)

    def change(self, **values):
        with self.api.context.database.write() as session:
            session.execute(sa.update(Webhook).filter_by(id=self.id).values(values))

    def view(self):
        return ok(self.api.get(self.path))

    def enable(self, **fields):
        return ok(self.api.post(f"{self.path}/enable", json=fields))


def sent(receiver):
    return [event["data"]["n"] for event in receiver.events]


@pytest.mark.parametrize(
    ("skip", "then"), [("none", [0, 1, 2, 3]), ("first", [1, 2, 3]), ("all", [3])]
)
def test_a_410_disables_a_webhook_visibly_until_it_is_enabled(api, skip, then):
    with Receiver(410) as receiver, Receiver() as other:
        hook = Hook(api, receiver)
        (attempt,) = hook.attempts(1)
        assert (attempt["status"], attempt["response_status"]) == ("abandoned", 410)
        view = hook.view()
        assert view["disabled_at"]
        assert ("410" in view["disabled_reason"], view["next_attempt_at"]) == (True, None)
        (told,) = ok(api.get("/v1/events?types=webhook.disabled"))["events"]
        assert told["data"]["webhook_id"] == hook.id
        assert receiver.url not in str(told)

        hook.change(due_at=0)
        enabled = hook.enable(skip=skip) if skip == "all" else None
        bystander = Hook(api, other, 0)
        hook.tell(3)
        bystander.attempts(1)
        if not enabled:
            assert sent(receiver) == [0]
            enabled = hook.enable(skip=skip)
        assert (enabled["disabled_at"], enabled["failures"]) == (None, 0)
        hook.attempts(1 + len(then))
        assert sent(receiver) == [0, *then]


def test_a_dead_receiver_is_disabled_and_only_then_is_its_backlog_pruned(api):
    def kept():
        list(retention.prune(api.context, 0, dry_run=False))
        return [event["type"] for event in ok(api.get("/v1/events"))["events"]]

    with Receiver(500, 500) as receiver:
        hook = Hook(api, receiver)
        hook.change(failures=retrying.MOST_ATTEMPTS - 2)
        assert hook.attempts(1)[0]["status"] == "retrying"
        assert kept() == ["run.failed"] * 3
        hook.change(due_at=0)
        assert hook.attempts(1)[0]["status"] == "abandoned"
        assert "32 times. The receiver answered 500" in hook.view()["disabled_reason"]
        assert kept() == ["webhook.disabled"]
        assert hook.enable()["pruned_events"] == 3
        hook.tell(3)
        assert hook.attempts(1)[0]["status"] == "delivered"
        assert sent(receiver) == [0, 0, 3]


def test_retry_after_puts_the_next_attempt_off_and_enabling_brings_it_on(api):
    with Receiver((429, {"Retry-After": "5000"})) as receiver:
        hook, before = Hook(api, receiver, 1), time.time()
        hook.attempts(1)
        assert (
            before + 4999 < api.context.database.load(Webhook, hook.id).due_at < time.time() + 6001
        )
        assert hook.view()["next_attempt_at"] > hook.view()["created_at"]
        problem(api.post(f"{hook.path}/enable", json={"skip": "some"}), 422, "none, first, all")
        assert hook.enable()["next_attempt_at"] is None
        assert [one["status"] for one in hook.attempts(2)] == ["retrying", "delivered"]


@pytest.mark.one_database
def test_any_fault_of_an_attempt_is_recorded_and_counted(api, monkeypatch):
    def post(*_):
        raise ValueError("private\0words")

    with Receiver((302, {"Location": "http://["})) as receiver:
        hook = Hook(api, receiver, 1)
        hook.change(failures=20)
        assert hook.attempts(1)[0]["error"] == "The receiver answered 302."
        monkeypatch.setattr(posting, "post", post)
        hook.change(due_at=0)
        assert hook.attempts(2)[1]["error"].startswith("The worker met a fault (ValueError).")
        assert hook.view()["failures"] == 22


def test_an_attempt_under_way_does_not_undo_a_skip(api):
    with Receiver(None) as receiver:
        hook = Hook(api, receiver)
        courier = Courier(api.context)
        eventually(lambda: courier.start_due() or receiver.calls)
        hook.enable(skip="first")
        hook.attempts(2)
        receiver.closing.set()
        assert hook.attempts(3)[2]["response_status"] is None
        assert (sent(receiver), hook.view()["failures"]) == ([0, 1, 2], 0)


@pytest.mark.one_database
def test_a_worker_trusts_the_authority_in_its_environment(tmp_path, database_url, monkeypatch):
    authority = Authority(tmp_path / "private")
    monkeypatch.setenv("SSL_CERT_FILE", str(authority.file))
    with (
        embedded_with_worker(tmp_path, database_url, webhook_hosts="127.0.0.1") as api,
        Receiver(authority=authority) as receiver,
    ):
        Hook(api, receiver, 1)
        assert eventually(lambda: sent(receiver)) == [0]
