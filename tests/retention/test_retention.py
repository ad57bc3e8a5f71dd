import re

import pytest
from click.testing import CliRunner

from novikoff import retention
from novikoff.cli import main
from tests.support.client import LI_HANG, WAIT, XOR, ok
from tests.support.embedded import embedded, embedded_with_worker
from tests.support.models import CANCER, point
from tests.support.service import Process, eventually
from tests.support.sql import querying


def stored(api):
    return {
        one["id"] for things in ("runs", "datasets") for one in api.pages(f"/v1/{things}", things)
    }


def test_pruning_keeps_all_that_a_model_needs_and_a_dry_run_deletes_nothing(tmp_path, database_url):
    def prune(*flags):
        done = CliRunner().invoke(
            main, ["prune", *flags], env={"NOVIKOFF_DATABASE_URL": database_url}
        )
        assert done.exit_code == 0, done.output
        return set(re.findall("[0-9a-f]{28}", done.stdout))

    with embedded_with_worker(tmp_path, database_url) as api:
        root, current, spare = (api.train(LI_HANG) for _ in range(3))
        point(api, "kept", api.train(LI_HANG, continue_from=root["id"]))
        point(api, "kept", current)
        ok(api.put("/v1/models/kept/guard", json={"dataset_id": api.add(XOR)["id"]}))
        api.start_endless()
        doomed, before = {spare["id"], spare["dataset_id"], api.add(LI_HANG)["id"]}, stored(api)
        cursor = ok(api.get("/v1/events"))["next"]
        assert (prune("--days", "1"), prune("--days", "0", "--dry-run"), stored(api)) == (
            set(),
            doomed,
            before,
        )
        assert (prune("--days", "0"), stored(api)) == (doomed, before - doomed)
        assert len(ok(api.get("/v1/events"))["events"]) == 1
        ok(api.post("/v1/models/kept/rollback"))
        assert (
            ok(api.get("/v1/events", params={"cursor": cursor}))["events"][0]["type"]
            == "model.switched"
        )


@pytest.mark.faults
def test_a_worker_prunes_by_the_setting(tmp_path, database_url):
    with embedded_with_worker(tmp_path, database_url) as api, querying(database_url) as sql:
        old, new = api.train(LI_HANG), api.train(LI_HANG)
        with api.context.database.write() as session:
            for table, columns in (("runs", "finished_at = created_at, "), ("datasets", "")):
                ids = f"('{old['id']}', '{old['dataset_id']}')"
                for change in ("created_at = '2001-01-01 00:00:00'", f"{columns}name = 'old'"):
                    session.connection().exec_driver_sql(
                        f"UPDATE {table} SET {change} WHERE id IN {ids}"
                    )
        with Process(tmp_path, database_url, "worker", retention_days=30):
            eventually(lambda: stored(api) == {new["id"], new["dataset_id"]})
        assert sql("SELECT DISTINCT run_id FROM trace_steps") == [(new["id"],)]


def test_the_size_of_traces_counts_their_steps_in_sql_once(api):
    def trace_bytes():
        return float(
            re.search(r"^novikoff_trace_bytes (.*)", api.get("/metrics").text, re.MULTILINE)[1]
        )

    run = api.train(CANCER, max_epochs=50)
    before, path = trace_bytes(), f"/v1/runs/{run['id']}/trace/materialize"
    ok(api.post(path, json={"to_step": 1000}, headers=WAIT))
    weights = len(api.get(f"/v1/runs/{run['id']}/trace?to_step=1000&format=csv").content)
    assert weights < (grown := trace_bytes() - before) < 1.5 * weights
    ok(api.post(path, json={"to_step": 1000, "every": 2}, headers=WAIT))
    assert trace_bytes() - before == grown


def test_nothing_stays_of_a_deleted_model_s_counters_even_if_they_come_late(tmp_path, database_url):
    def counted(api):
        api.context.tally.flush()
        retention.delete_counters_of_deleted_models(api.context)
        rows = sql("SELECT labels FROM counters WHERE name LIKE 'model%'")
        shown = re.findall('model="(.*?)"', api.get("/metrics").text)
        return {labels.split()[1] for (labels,) in rows}, set(shown)

    def predict(api, name):
        ok(api.post(f"/v1/models/{name}/predict", json={"features": [[1, 1]]}))

    with (
        embedded_with_worker(tmp_path, database_url) as api,
        embedded(database_url) as other,
        querying(database_url) as sql,
    ):
        run = api.train(LI_HANG)
        for name in ("a", "ab"):
            point(api, name, run)
            predict(api, name)
        assert counted(api) == ({"a", "ab"}, {"a", "ab"})
        predict(other, "a")
        assert api.delete("/v1/models/a").status_code == 204
        assert 'model="a"' not in api.get("/metrics").text
        assert counted(other) == ({"ab"}, {"ab"})
        point(api, "a", run)
        predict(api, "a")
        assert counted(api) == ({"a@2", "ab"}, {"a", "ab"})
