import subprocess
import sys

import numpy as np
import pytest
from sklearn.linear_model import Perceptron

from tests.support.client import LI_HANG, XOR, ok, problem
from tests.support.embedded import embedded
from tests.support.service import Process, Server, environment, eventually

pytestmark = pytest.mark.faults


def everything(api):
    runs = api.pages("/v1/runs", "runs")
    datasets = api.pages("/v1/datasets", "datasets")
    return {
        "datasets": [
            (one, api.pages(f"/v1/datasets/{one['id']}/rows", "rows")) for one in datasets
        ],
        "runs": [(api.run(run), api.steps(run), api.epochs(run), api.bound(run)) for run in runs],
        "predictions": [api.predict(run, [[0.3, 2.9], [5, 5]]) for run in runs],
    }


def test_all_that_was_stored_survives_a_kill(tmp_path, database_url):
    with Server(tmp_path, database_url) as server:
        server.api.train(LI_HANG, learning_rate=0.1)
        server.api.train(XOR)
        before = everything(server.api)
    with Server(tmp_path, database_url) as server:
        assert everything(server.api) == before
    assert len(before["runs"]) == 2


def test_a_run_goes_on_across_workers_as_if_never_stopped(tmp_path, database_url):
    random = np.random.default_rng(4)
    features, labels = random.normal(size=(300, 60)), random.choice([0, 1], 300)
    dataset, epochs = {"features": features.tolist(), "labels": labels.tolist()}, 60_000
    with embedded(database_url) as api:
        run, cancelled = (ok(api.start(dataset, max_epochs=epochs), 202) for _ in range(2))
        assert api.run(run)["status"] == "queued"
        assert ok(api.get(f"/v1/runs/{run['id']}/trace")) == {
            "total_steps": 0,
            "steps": [],
            "next": "1",
            "complete": False,
        }
        assert ok(api.post(f"/v1/runs/{cancelled['id']}/cancel"))["status"] == "cancelled"
        with Process(tmp_path, database_url, "worker") as first:
            eventually(lambda: api.run(run)["progress"]["updates"])
            assert first.stop() == 0
        with Process(tmp_path, database_url, "worker"):
            (one,) = api.run(run, wait=True)["classifiers"]
            cancelled = api.run(cancelled, wait=True)
        peer = Perceptron(shuffle=False, tol=None, max_iter=epochs).fit(features, labels)
        assert one["weights"] == peer.coef_[0].tolist()
        assert api.steps(run, from_step=one["updates"])[0]["weights"] == one["weights"]
        assert (cancelled["progress"]["updates"], cancelled["separable"]) == (0, False)
        problem(api.put("/v1/models/m", json={"run_id": cancelled["id"]}), 409, "before it began")
        assert api.predict(cancelled, features[:1].tolist())["scores"] == [[0]]


def test_a_port_in_use_and_a_bad_setting_are_named(tmp_path):
    url = f"sqlite:///{tmp_path}/novikoff.db"

    def refusal(*arguments, database_url=url, **settings):
        command = [sys.executable, "-m", "novikoff", *arguments]
        env = environment(database_url, **settings)
        done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=60)
        assert done.returncode == 1
        assert "Traceback" not in done.stderr
        return done.stderr

    with Server(tmp_path, url, "--no-worker") as server:
        assert "already in use" in refusal("serve", "--port", str(server.port))
    assert "NOVIKOFF_WORKER_SLOTS" in refusal("worker", worker_slots="none")
    assert "mysql is not supported" in refusal("migrate", database_url="mysql://localhost/x")
    assert "unable to open" in refusal("migrate", database_url=f"sqlite:///{tmp_path}/no/such.db")
