import io

import pyarrow.parquet as pq
import pytest

from novikoff.jobs import loop
from novikoff.predicting import scored_rows
from tests.support.client import WAIT, ok
from tests.support.embedded import embedded
from tests.support.service import Process, eventually
from tests.support.subscribers import CURVES, as_file, subscribers

pytestmark = pytest.mark.faults

COUNT = 60_000


def in_small_steps():
    scored_rows.MOST_ROWS, loop.SLICE_SECONDS = 100, 0.02


def test_every_row_comes_once_and_in_order_although_workers_are_killed(tmp_path, database_url):
    lines = subscribers(COUNT, seed=1)
    bad = range(300, COUNT, 600)
    for row in bad:
        lines[row + 1] = f"{row:07}-K,12" + (",monthly,lots,No" if row % 900 else "")
    settings = {"takeover_seconds": 2}
    with embedded(database_url, **settings) as api:
        with Process(tmp_path, database_url, "worker", **settings):
            run = api.train(api.upload(as_file(subscribers(2000)))["id"], **CURVES)
            calm = api.score(as_file(lines), run_id=run["id"], reasons=1)
        path = api.start_scoring(as_file(lines), run_id=run["id"], reasons=1).headers["Location"]
        for _ in range(2):
            done = ok(api.get(path))["n_rows"]
            with Process(tmp_path, database_url, "worker", prepare=in_small_steps, **settings):
                eventually(lambda done=done: ok(api.get(path))["n_rows"] > done + 1000)
            assert ok(api.get(path))["status"] == "running"
        with Process(tmp_path, database_url, "worker", **settings):
            killed = ok(api.get(path, headers=WAIT))

        def rows(scoring):
            file = api.get(f"/v1/scorings/{scoring['id']}/rows?format=parquet").content
            return pq.read_table(io.BytesIO(file)).to_pydict()

        found = rows(killed)
        assert found == rows(calm)
    assert found["customerID"] == [f"{row:07}-K" for row in range(COUNT)]
    assert [row for row, error in enumerate(found["error"]) if error] == list(bad)
    for name in ("status", "n_rows", "n_failed", "n_warned", "warnings", "drift"):
        assert killed[name] == calm[name]
