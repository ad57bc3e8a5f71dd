"""Workers are killed at random while batches are learned and events are sent."""

import random
import time
from contextlib import ExitStack

import pytest

from novikoff.events import posting
from tests.support.client import LI_HANG, ok
from tests.support.embedded import embedded
from tests.support.models import point
from tests.support.receiver import Receiver
from tests.support.service import Process, eventually

pytestmark = pytest.mark.faults

SETTINGS = {"takeover_seconds": 2, "webhook_hosts": "127.0.0.1"}
KILLS, BATCHES = 5, 4


def time_out_soon():
    posting.TIMEOUT_SECONDS = 3


def test_no_batch_is_lost_or_learned_twice_and_every_event_arrives(tmp_path, database_url):
    draw, sent = random.Random(0), []
    with (
        embedded(database_url, **SETTINGS) as api,
        Receiver(None) as receiver,
        ExitStack() as stack,
    ):

        def start():
            worker = stack.enter_context(
                Process(tmp_path, database_url, "worker", prepare=time_out_soon, **SETTINGS)
            )
            worker.worker_id()
            return worker

        worker = start()
        ok(api.post("/v1/webhooks", json={"url": receiver.url}), 201)
        point(api, "shaken", api.train(LI_HANG))
        for _ in range(KILLS):
            for _ in range(BATCHES):
                sent.append(ok(api.send_feedback("shaken", [[10 + len(sent), 5]], [1]), 202))
                time.sleep(draw.uniform(0, 0.15))
            worker.kill()
            worker = start()
            # Or the same work would be blamed for every kill.
            api.learned(sent[-1])
        learned = list(map(api.learned, sent))
        run = api.run({"id": ok(api.get("/v1/models/shaken"))["run_id"]}, wait=True)
        rows = api.pages(f"/v1/datasets/{run['dataset_id']}/rows", "rows")
        assert [row["features"][0] for row in rows[3:]] == list(range(10, 10 + KILLS * BATCHES))
        versions = [one["version"] for one in learned]
        assert versions == sorted(versions)
        events = ok(api.get("/v1/events?limit=1000"))["events"]
        published = [one["data"]["id"] for one in events if one["type"] == "feedback.published"]
        assert published == [one["id"] for one in sent]
        eventually(
            lambda: {one["id"] for one in events} <= {one["id"] for one in receiver.events}, 120
        )
