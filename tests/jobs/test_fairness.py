import math

import numpy as np
import pytest

from novikoff.jobs import model
from novikoff.jobs.queue import CHEAP, Queue
from tests.support.client import LI_HANG, ok
from tests.support.embedded import embedded
from tests.support.service import Process, eventually


def test_a_cheap_run_passes_a_backlog_and_a_stream_of_them_starves_nothing(tmp_path):
    url = f"sqlite:///{tmp_path}/n.db"
    with embedded(url) as api:
        backlog = [api.start_endless() for _ in range(30)]
        cheap = ok(api.start(LI_HANG), 202)
        with Process(tmp_path, url, "worker", worker_slots=1) as worker:
            worker.worker_id()
            assert api.run(cheap, wait=True)["status"] == "succeeded"
            assert api.run(backlog[-1])["status"] == "queued"

            for run in backlog[2:]:
                api.delete(f"/v1/runs/{run['id']}")
            before = api.run(backlog[0])["progress"]["updates"]

            def moves_on_amid_cheap_runs():
                for _ in range(5):
                    ok(api.start(LI_HANG), 202)
                return api.run(backlog[0])["progress"]["updates"] > before

            eventually(moves_on_amid_cheap_runs)


def noisy(api):
    generator = np.random.default_rng(0)
    features = generator.normal(size=(50_000, 10)).round(3)
    labels = (features[:, 0] + generator.normal(size=50_000) > 0).astype(int)
    return api.add({"features": features.tolist(), "labels": labels.tolist()})["id"]


@pytest.mark.parametrize("is_estimate_wrong", [False, True])
def test_pocket_runs_do_not_hold_up_a_run_of_three_rows(tmp_path, monkeypatch, is_estimate_wrong):
    url = f"sqlite:///{tmp_path}/n.db"
    with embedded(url) as api:
        dataset = noisy(api)
        with monkeypatch.context() as patch:
            if is_estimate_wrong:
                patch.setattr(model, "CHEAP_COST", math.inf)
            pockets = [ok(api.start(dataset, predictor="pocket", max_epochs=50), 202) for _ in "ab"]
        queue = api.context.instance(Queue)
        assert queue.has_waiting([CHEAP]) == is_estimate_wrong

        with Process(tmp_path, url, "worker"):
            eventually(lambda: all(api.run(one)["status"] == "running" for one in pockets))
            assert api.train(LI_HANG)["status"] == "succeeded"
            assert [api.run(one)["status"] for one in pockets] == ["running", "running"]
