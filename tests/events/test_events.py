import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from novikoff.events import Event
from tests.support import postgres
from tests.support.client import LI_HANG, WAIT, ok, problem
from tests.support.embedded import embedded
from tests.support.models import IRIS, point
from tests.support.receiver import Receiver
from tests.support.service import Server, eventually


@pytest.fixture(scope="session")
def hooked(new_database, tmp_path_factory):
    with (
        new_database() as url,
        Server(tmp_path_factory.mktemp("hooked"), url, webhook_hosts="127.0.0.1") as server,
    ):
        yield server
        assert "Traceback" not in server.log, server.log


def news(api, cursor, **query):
    page = ok(api.get("/v1/events", params={"cursor": cursor, "limit": 100_000} | query))
    return page["events"], page["next"]


def hook(api, receiver, **fields):
    return ok(api.post("/v1/webhooks", json={"url": receiver.url} | fields), 201)


def test_each_ending_and_each_switch_is_one_event_in_order(hooked):
    api = hooked.api
    _, cursor = news(api, 0)
    run = api.train(LI_HANG, tags={"a": "b"})
    point(api, "told", run)
    point(api, "told", run)
    problem(
        api.put("/v1/models/told", json={"run_id": api.train(LI_HANG, learning_rate=1e308)["id"]}),
        409,
    )
    api.cancel(api.start_endless())
    sweep = api.sweep(api.add(IRIS)["id"], grid={"max_epochs": [1]})
    api.audit(run["dataset_id"])
    events, last = news(api, cursor)
    types = ["run.succeeded", "model.switched", "run.failed", "run.cancelled"]
    assert [one["type"] for one in events] == [
        *types,
        "run.succeeded",
        "sweep.succeeded",
        "audit.succeeded",
    ]
    assert (events[0]["data"]["run_id"], events[0]["data"]["tags"]) == (run["id"], {"a": "b"})
    assert (events[1]["data"]["name"], events[1]["data"]["version"]) == ("told", 1)
    assert events[5]["data"]["best_run_id"] == sweep["best_run_id"]
    assert news(api, cursor, types="run.failed") == ([events[2]], last)
    assert news(api, news(api, cursor, limit=3)[1]) == (events[3:], last)
    assert news(api, last) == ([], last)


def test_a_reader_that_waits_is_answered_by_the_next_event(hooked):
    _, cursor = news(hooked.api, 0)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(hooked.api.get, "/v1/events", params={"cursor": cursor}, headers=WAIT)
        time.sleep(0.3)
        run = hooked.api.train(LI_HANG)
        assert ok(waiting.result())["events"][0]["data"]["id"] == run["id"]


@pytest.mark.postgres
def test_an_event_that_commits_after_a_later_one_is_not_skipped(postgres_server):
    with postgres.scratch_database(postgres_server) as url, embedded(url) as api:
        database = api.context.database
        with database.write() as slow:
            slow.add(Event(type="run.failed", data={}))
            slow.flush()
            with database.write() as quick:
                quick.add(Event(type="run.succeeded", data={}))
            (first,), cursor = news(api, 0)
        (second,), _ = news(api, cursor)
    assert (first["type"], second["type"]) == ("run.succeeded", "run.failed")


def test_a_webhook_is_signed_retried_in_order_and_follows_no_redirect(hooked):
    api = hooked.api
    api.train(LI_HANG)
    with Receiver(307, 500) as receiver:
        made = hook(api, receiver, types=["run.succeeded"])
        api.train(LI_HANG, learning_rate=1e308)
        first, second = api.train(LI_HANG), api.train(LI_HANG)
        path = f"/v1/webhooks/{made['id']}"
        attempts = eventually(
            lambda: (found := api.pages(f"{path}/deliveries", "deliveries"))[3:] and found
        )
        assert api.delete(path).status_code == 204
    assert [one["data"]["id"] for one in receiver.events] == [first["id"]] * 3 + [second["id"]]
    assert [(one["attempt"], one["status"], one["response_status"]) for one in attempts[::-1]] == [
        (1, "retrying", 307),
        (2, "retrying", 500),
        (3, "delivered", 200),
        (1, "delivered", 200),
    ]
    for where, headers, body in receiver.calls:
        assert (where, Webhook(made["secret"]).verify(body, headers)["id"]) == (
            "/hook",
            headers["webhook-id"],
        )
    with pytest.raises(WebhookVerificationError):
        Webhook(made["secret"]).verify(body + b" ", headers)


@pytest.mark.one_database
def test_receivers_that_hang_delay_no_other(hooked):
    api = hooked.api
    with Receiver(*[None] * 20) as dead, Receiver() as alive:
        made = [*(hook(api, dead) for _ in range(10)), hook(api, alive)]
        runs = [api.train(LI_HANG)["id"] for _ in range(2)]
        eventually(lambda: len(alive.calls) == 2 and len(dead.calls) >= 10)
        assert [one["data"]["id"] for one in alive.events] == runs
        assert {one["data"]["id"] for one in dead.events} == {runs[0]}
        assert "secret" not in api.get("/v1/webhooks").text
        for one in made:
            api.delete(f"/v1/webhooks/{one['id']}")


@pytest.mark.one_database
def test_only_a_listed_host_is_taken(database_url):
    """There is no worker, so nothing is called."""
    with embedded(database_url) as api:
        problem(
            api.post("/v1/webhooks", json={"url": "http://127.0.0.1:1"}),
            422,
            "off",
            "NOVIKOFF_WEBHOOK_HOSTS",
        )
    with embedded(database_url, webhook_hosts="Hooks.invalid,[::1]:9", max_webhooks=2) as api:
        for url, words in [
            ("http://hooks.invalid.other.invalid/", "not among"),
            ("http://[::1]:10/", "not among"),
            ("http://hooks.invalid@other.invalid/", "no user"),
            ("ftp://hooks.invalid/", "must look like"),
            ("http://hooks.invalid:port/", "must look like"),
        ]:
            problem(api.post("/v1/webhooks", json={"url": url}), 422, words)
        for url in ("https://HOOKS.invalid:8443/a", "http://[::1]:9/"):
            ok(api.post("/v1/webhooks", json={"url": url}), 201)
        problem(api.post("/v1/webhooks", json={"url": url}), 409, "NOVIKOFF_MAX_WEBHOOKS")
