from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.support.client import LI_HANG, WAIT, slow_and_sparing
from tests.support.service import eventually

pytestmark = pytest.mark.faults

CLIENTS = 50


def test_fifty_clients_upload_train_read_and_delete_at_once(server):
    api, large = server.api, slow_and_sparing(20_000)
    logged_before = len(server.log)

    def train(dataset):
        run = api.start(dataset, WAIT, max_epochs=30).raise_for_status().json()
        return run if run["finished_at"] else eventually(lambda: ended(run), 600)

    def ended(run):
        run = api.run(run, wait=True)
        return run["finished_at"] and run

    def client(number):
        features = np.random.default_rng(number).normal(size=(60, 4))
        csv = "".join(f"{a},{b},{c},{d},{a + b > 0}\n" for a, b, c, d in features)
        dataset = api.add(large) if number % 10 == 0 else api.upload(csv)
        run = train(dataset["id"])
        assert len(api.steps(run)) == run["progress"]["updates"] > 0
        bound = f"/v1/runs/{run['id']}/bound"
        eventually(lambda: api.get(bound, headers=WAIT).raise_for_status().status_code == 200, 600)
        assert api.predict(train(LI_HANG), [[4, 4]])["labels"] == [1]
        assert api.get("/v1/runs", params={"limit": 10}).status_code == 200
        for path in (f"/v1/runs/{run['id']}", f"/v1/datasets/{dataset['id']}"):
            assert api.delete(path).status_code == 204
        return run["status"]

    with ThreadPoolExecutor(CLIENTS) as pool:
        assert list(pool.map(client, range(CLIENTS))) == ["succeeded"] * CLIENTS
    log = server.log[logged_before:]
    assert "locked" not in log
    assert '"level": "WARNING"' not in log
