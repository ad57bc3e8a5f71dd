"""What a named model was sent lately, and the news that it has drifted."""

import tracemalloc
from datetime import timedelta

import numpy as np
import pytest
import sqlalchemy as sa

from novikoff.db.tables import now
from novikoff.predicting.drift import n_rows_in
from novikoff.serving import Traffic, forget_old_traffic
from novikoff.serving.watching.window import Window
from tests.support.client import WAIT, ok, problem
from tests.support.drift import customers, customers_csv, notes_csv
from tests.support.embedded import embedded, embedded_with_worker
from tests.support.metrics import metric
from tests.support.models import named, point, saved


@pytest.fixture(scope="module")
def run(server):
    dataset_id = server.api.upload(customers_csv())["id"]
    return server.api.train(dataset_id, algorithm="logistic", standardize=True)


def send(api, name, count, seed=1, cents=1, **query):
    rows, _ = customers(count, seed, cents)
    return api.post(f"/v1/models/{name}/predict", json={"features": rows}, params=query)


def bearing(key):
    return {"Authorization": f"Bearer {key}"}


def drift(api, name, **query):
    return ok(api.get(f"/v1/models/{name}/drift", params=query))


def drifted(api, name):
    return {one["column"] for one in drift(api, name)["columns"] if one["drifted"]}


def news(api, name):
    events = ok(api.get("/v1/events", params={"types": "model.drifted", "limit": 1000}))["events"]
    return [event["data"] for event in events if event["data"]["name"] == name]


def test_a_column_in_cents_is_told_of_unasked_and_shown_in_the_metrics(api, run):
    name, cursor = named(api, run), ok(api.get("/v1/events?limit=100000"))["next"]
    assert drift(api, name) == {
        "name": name,
        "version": 1,
        "run_id": run["id"],
        "first_at": None,
        "last_at": None,
        "n_rows": 0,
        "drifted": False,
        "columns": [],
    }
    ok(send(api, name, 100, cents=100))
    query = {"types": "model.drifted", "cursor": cursor}
    events = ok(api.get("/v1/events", params=query, headers=WAIT))["events"]
    told = {event["data"]["column"]: event["data"] for event in events}
    assert set(told) == {"charge", "(score)"} == drifted(api, name)
    assert told["charge"]["change"].startswith("100.0% of the rows are above 119.")
    assert (told["charge"]["version"], told["charge"]["n_rows"]) == (1, 100)
    assert metric(api, "model_drifted_columns", model=name) == 2
    assert metric(api, "model_drift_distance", model=name, column="charge") == 1


def test_there_is_one_event_each_time_that_a_column_begins_to_drift(server, run):
    with embedded(server.database_url, drift_rows=200) as api:
        name, seen = named(api, run), []
        for seed, cents in enumerate([1, 100, 100, 1, 1, 100]):
            ok(send(api, name, 100, seed, cents))
            seen.append("charge" in drifted(api, name))
        assert seen == [False, True, True, True, False, True]
        assert [one["column"] for one in news(api, name)].count("charge") == 2
        assert drift(api, name)["n_rows"] == 200


def test_a_probe_of_all_processes_neither_hides_drift_nor_fills_the_window(server, run):
    with (
        embedded(server.database_url, drift_rows=200) as api,
        embedded(server.database_url, drift_rows=200) as other,
    ):
        name, probe = named(api, run), {"features": [[2008, 50, "basic"]] * 40}
        for seed in range(10):
            ok(send(api, name, 5, seed, cents=100))
            for one in (api, other):
                ok(one.post(f"/v1/models/{name}/predict", json=probe))
                found = drift(one, name)
        assert 50 < found["n_rows"] < 56
        assert "charge" in drifted(api, name)


def test_the_rows_of_all_processes_add_up_and_outlive_them(server, api, run):
    name = named(api, run)
    with embedded(server.database_url) as other:
        for seed in range(30):
            ok(send(other, name, 1, seed))
            ok(send(api, name, 2, seed))
            if seed % 10 == 9:
                drift(other, name)
    assert (drift(api, name)["n_rows"], drifted(api, name)) == (90, set())


def test_each_version_has_its_own_traffic_which_goes_with_the_model(server, api, sql, run):
    name = named(api, run)
    ok(send(api, name, 50, cents=100))
    point(api, name, api.train(run["dataset_id"], max_epochs=2))
    ok(send(api, name, 20))
    ok(send(api, name, 5, version=1))
    ok(send(api, name, 7, step=1))
    problem(send(api, name, 9, cents=100, strict=True), 422)
    assert [drift(api, name, version=1)["n_rows"], drift(api, name)["n_rows"]] == [55, 20]
    assert metric(api, "model_drifted_columns", model=name) == 0
    problem(api.get(f"/v1/models/{name}/drift?version=3"), 404, "no version 3")
    with embedded(server.database_url) as slow:
        ok(send(slow, name, 10))
        assert api.delete(f"/v1/models/{name}").status_code == 204
        problem(api.get(f"/v1/models/{name}/drift"), 404)
        point(api, name, run)
        assert drift(slow, name)["n_rows"] == 0
    assert sql("SELECT * FROM traffic WHERE name = :name", name=name) == []


def test_a_workspace_hears_only_of_its_own_model_of_a_name(tmp_path, database_url):
    with embedded_with_worker(tmp_path, database_url, api_keys="secret") as api:
        keys = {}
        for workspace in ("calm", "moved"):
            body = {"name": "a", "role": "admin", "workspace": workspace}
            keys[workspace] = ok(api.post("/v1/keys", json=body, headers=bearing("secret")), 201)
        for workspace, cents in (("calm", 1), ("moved", 100)):
            api.headers.update(bearing(keys[workspace]["key"]))
            point(api, "churn", api.train(api.upload(customers_csv())["id"], max_epochs=2))
            ok(send(api, "churn", 60, cents=cents))
        api.headers.update(bearing(keys["calm"]["key"]))
        assert (drifted(api, "churn"), news(api, "churn")) == (set(), [])
        assert metric(api, "model_drifted_columns") == 0
        api.headers.update(bearing(keys["moved"]["key"]))
        assert "charge" in drifted(api, "churn") & {one["column"] for one in news(api, "churn")}


def test_counts_that_could_not_be_stored_are_stored_later(server, run):
    with embedded(server.database_url) as api:
        name = named(api, run)
        ok(send(api, name, 30))

        def refuse(*_):
            raise sa.exc.OperationalError("", None, OSError("The disk is full."))

        sa.event.listen(Traffic, "before_insert", refuse)
        try:
            assert drift(api, name)["n_rows"] == 0
        finally:
            sa.event.remove(Traffic, "before_insert", refuse)
        ok(send(api, name, 5))
        assert drift(api, name)["n_rows"] == 35


def test_traffic_is_forgotten_a_week_after_its_last_row(server, run):
    with embedded(server.database_url) as api:
        names = [named(api, run), named(api, run)]
        for name, days in zip(names, (6, 8), strict=True):
            ok(send(api, name, 5))
            drift(api, name)
            with api.context.database.write() as session:
                session.get(Traffic, (name, 1)).last_at = now() - timedelta(days=days)
        forget_old_traffic(api.context)
        assert [drift(api, name)["n_rows"] for name in names] == [5, 0]


@pytest.mark.parametrize(("rows", "seconds", "kept"), [(7, 2, (1000, 1110)), (1, 3600, (144, 169))])
def test_a_window_holds_few_slices_of_the_newest_rows(rows, seconds, kept):
    window, counts = Window(), np.zeros(512 + 14, np.int64)
    counts[-1] = rows
    for flush in range(1000):
        window.add(counts.copy(), flush * seconds, size=1000)
    assert len(window.slices) <= 11
    assert kept[0] <= sum(map(n_rows_in, window.slices)) <= kept[1]


@pytest.mark.one_database
def test_texts_and_sparse_rows_are_counted_too(api):
    of_texts = named(api, api.train(api.upload(notes_csv())["id"], max_epochs=2))
    values = np.random.default_rng(0).uniform(1, 2, 300)
    sparse = "".join(f"{n % 2} 1:{value} {2 + n % 70}:1\n" for n, value in enumerate(values))
    of_sparse = named(api, api.train(api.upload(sparse.encode())["id"], max_epochs=2))
    for n in range(20):
        texts = [[f"ganz andere Worte {n} {row}"] for row in range(1 + n % 3)]
        ok(api.post(f"/v1/models/{of_texts}/predict", json={"features": texts}))
        rows = [{"x0": 5 + n / 20, f"x{1 + row + n}": 1} for row in range(1 + n % 3)]
        ok(api.post(f"/v1/models/{of_sparse}/predict", json={"features": rows}))
    assert drift(api, of_texts)["n_rows"] == drift(api, of_sparse)["n_rows"] == 39
    assert "note" in drifted(api, of_texts)
    assert drifted(api, of_sparse) - {"(score)"} == {"x0"}


@pytest.mark.one_database
def test_rows_in_hand_take_little_memory_and_a_large_request_is_sampled(server):
    random = np.random.default_rng(0)
    cells = random.normal(size=(100, 2000))
    with embedded(server.database_url) as api:
        wide = {"features": cells.round(2).tolist(), "labels": [0, 1] * 50}
        name = named(api, api.train(wide, max_epochs=1))
        path, headers = f"/v1/models/{name}/predict", {"Content-Type": "application/x-npy"}
        tracemalloc.start()
        try:
            for shift in np.arange(60) / 1000:  # They are 96 MB in all.
                ok(api.post(path, content=saved(cells + shift), headers=headers))
            held = tracemalloc.take_snapshot().filter_traces(
                [tracemalloc.Filter(True, "*/novikoff/*")]
            )
        finally:
            tracemalloc.stop()
        assert sum(trace.size for trace in held.traces) < 20e6
        assert drift(api, name)["n_rows"] == 6000
        ok(api.post(path, content=saved(np.tile(cells, (20, 1))), headers=headers))
        assert drift(api, name)["n_rows"] == 6500


@pytest.mark.one_database
@pytest.mark.parametrize("count", [1000, 4000])
def test_a_sample_of_a_sorted_request_stands_for_all_of_it(server, run, count):
    with embedded(server.database_url, drift_rows=300) as api:
        name, rows = named(api, run), sorted(customers(count, seed=1)[0], key=lambda row: row[1])
        ok(api.post(f"/v1/models/{name}/predict", json={"features": rows}))
        found = drift(api, name)
        assert (found["n_rows"], found["drifted"], len(found["columns"])) == (300, False, 4)
