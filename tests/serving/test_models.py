import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from novikoff.serving import caches
from tests.support.client import LI_HANG, Client, ok, problem
from tests.support.embedded import embedded
from tests.support.models import named, point, saved
from tests.support.service import eventually

ROW = {"features": [[4, 4]]}


def runs(api, count):
    """Run n, from 1, scores ROW as 5n."""
    return [api.train(LI_HANG, learning_rate=n) for n in range(1, count + 1)]


def answer(api, name, **query):
    return ok(api.post(f"/v1/models/{name}/predict", json=ROW, params=query))


def history(api, name):
    versions = api.pages(f"/v1/models/{name}/history", "versions", limit=2)
    return [(one["version"], one["run_id"], one["available"]) for one in versions]


def test_a_name_predicts_as_its_run_does_and_says_which_version(api):
    first, second = runs(api, 2)
    name = named(api, first)
    expected = api.predict(first, ROW["features"])
    assert answer(api, name) == expected | {"version": 1, "run_id": first["id"]}
    assert point(api, name, second)["version"] == 2
    assert (answer(api, name)["version"], answer(api, name)["scores"]) == (2, [[10]])
    assert answer(api, name, version=1)["scores"] == [[5]]
    assert answer(api, name, step=1)["scores"] == api.predict(second, [[4, 4]], step=1)["scores"]
    array = api.post(
        f"/v1/models/{name}/predict",
        content=saved([[4, 4]]),
        headers={"Accept": "application/x-npy"},
    )
    assert (array.content, array.headers["Novikoff-Model-Version"]) == (saved([1]), "2")
    problem(api.post(f"/v1/models/{name}/predict?version=3", json=ROW), 404, "no version 3")


def test_repeating_a_put_makes_no_version_and_if_version_guards_a_switch(api):
    first, second = runs(api, 2)
    name = named(api, first)
    assert point(api, name, first) == ok(api.get(f"/v1/models/{name}"))
    stale = {"run_id": second["id"], "if_version": 0}
    problem(api.put(f"/v1/models/{name}", json=stale), 409, "is at version 1")
    assert point(api, name, second, if_version=1)["version"] == 2


def test_a_rollback_is_a_new_version_and_can_be_retried(api):
    first, second, third = runs(api, 3)
    name = named(api, first)
    path = f"/v1/models/{name}/rollback"
    problem(api.post(path), 409, "no earlier version")
    point(api, name, second)
    point(api, name, third)
    for _ in range(2):
        back = ok(api.post(path, headers={"Idempotency-Key": name}))
        assert (back["version"], back["run_id"]) == (4, second["id"])
    assert ok(api.post(path, json={"version": 1}))["version"] == 5
    assert answer(api, name)["scores"] == [[5]]
    order = [first, second, third, second, first]
    assert history(api, name)[::-1] == [(n, run["id"], True) for n, run in enumerate(order, 1)]


def test_a_named_run_cannot_be_deleted_but_one_in_the_history_can(api):
    first, second = runs(api, 2)
    name = named(api, first)
    problem(api.delete(f"/v1/runs/{first['id']}"), 409, name)
    point(api, name, second)
    answer(api, name, version=1)
    assert api.delete(f"/v1/runs/{first['id']}").status_code == 204
    assert history(api, name) == [(2, second["id"], True), (1, first["id"], False)]
    problem(api.post(f"/v1/models/{name}/rollback"), 409, "has been deleted")
    problem(api.post(f"/v1/models/{name}/predict?version=1", json=ROW), 409, "has been deleted")


def test_a_deleted_name_frees_its_run_and_never_reuses_a_version(api):
    first, second = runs(api, 2)
    name = named(api, first)
    answer(api, name)
    assert name in [one["name"] for one in api.pages("/v1/models", "models", limit=2)]
    assert api.delete(f"/v1/models/{name}").status_code == 204
    assert name not in [one["name"] for one in api.pages("/v1/models", "models")]
    problem(api.post(f"/v1/models/{name}/predict", json=ROW), 404, "no model")
    problem(api.delete(f"/v1/models/{name}"), 404, "no model")
    assert api.delete(f"/v1/runs/{first['id']}").status_code == 204
    point(api, name, second, if_version=0)
    assert history(api, name) == [(2, second["id"], True)]


def test_only_a_run_that_can_predict_may_be_named(api):
    pending = api.start_endless()
    problem(api.put("/v1/models/early", json={"run_id": pending["id"]}), 409, "no final weights")
    eventually(lambda: api.run(pending)["progress"]["updates"])
    assert answer_width(api, named(api, api.cancel(pending))) == [-1, 1]
    failed = api.train(LI_HANG, learning_rate=1e308)
    problem(api.put("/v1/models/early", json={"run_id": failed["id"]}), 409, "failed")
    problem(api.put("/v1/models/early", json={"run_id": "nothing"}), 404, "no run")
    problem(api.get("/v1/models/early"), 404, "no model")


def answer_width(api, name):
    return ok(api.get(f"/v2/models/{name}"))["inputs"][0]["shape"]


@pytest.mark.parametrize("name", ["a%20b", "%00", "-a", ".a", "é", "a%0A", "a%3Fb", "a" * 129])
def test_a_name_must_be_safe_in_a_url(api, name):
    problem(api.put(f"/v1/models/{name}", json={"run_id": "0" * 28}), 422, "ASCII letters")
    problem(api.get(f"/v1/models/{name}/history"), 404, "no model")


def test_naming_and_deleting_a_run_at_once_never_both_succeed(api):
    with ThreadPoolExecutor(2) as pool:
        for run in runs(api, 10):
            naming = pool.submit(api.put, f"/v1/models/{run['id']}", json={"run_id": run["id"]})
            deleting = pool.submit(api.delete, f"/v1/runs/{run['id']}")
            statuses = (naming.result().status_code, deleting.result().status_code)
            assert statuses in ((200, 409), (404, 204))


def test_concurrent_switches_each_get_a_version_of_their_own(api):
    trained = runs(api, 6)
    with ThreadPoolExecutor(6) as pool:
        made = list(pool.map(lambda run: point(api, trained[0]["id"], run), trained))
    assert sorted(one["version"] for one in made) == [1, 2, 3, 4, 5, 6]


def test_switching_under_load_drops_no_request_and_each_answer_matches_its_version(server, api):
    """Switches go through another API process too, and each run is deleted once it is replaced."""
    trained = runs(api, 8)
    name, done, seen = named(api, trained[0]), threading.Event(), set()
    tensor = {"name": "features", "shape": [1, 2], "datatype": "FP64", "data": [4, 4]}

    def call(over_v2):
        newest = 0
        with Client(server.url) as own:
            while not done.is_set():
                if over_v2:
                    reply = ok(own.post(f"/v2/models/{name}/infer", json={"inputs": [tensor]}))
                    version, scores = int(reply["model_version"]), reply["outputs"][1]["data"]
                else:
                    reply = answer(own, name)
                    version, scores = reply["version"], reply["scores"][0]
                assert scores == [5 * version]
                assert version >= newest
                newest = version
                seen.add(version)

    with embedded(server.database_url) as other, ThreadPoolExecutor(4) as pool:
        callers = [pool.submit(call, number % 2) for number in range(4)]
        try:
            for version in range(1, 9):
                through = other if version % 2 else api
                point(through, name, trained[version - 1])
                if version > 1:
                    assert through.delete(f"/v1/runs/{trained[version - 2]['id']}").is_success
                eventually(lambda v=version: v in seen or any(one.done() for one in callers))
        finally:
            done.set()
        for caller in callers:
            caller.result()
    assert seen == set(range(1, 9))


def test_another_process_asks_the_database_only_when_its_answer_is_old(server, api, monkeypatch):
    first, second = runs(api, 2)
    name, clock, statements = named(api, first), [100.0], []
    monkeypatch.setattr(caches, "monotonic", lambda: clock[0])
    with embedded(server.database_url) as other:
        answer(other, name)
        engine = other.context.database.engine
        sa.event.listen(engine, "before_cursor_execute", lambda *given: statements.append(given[2]))
        point(api, name, second)
        assert (answer(other, name)["version"], statements) == (1, [])
        clock[0] += 0.5
        assert answer(other, name)["version"] == 2
