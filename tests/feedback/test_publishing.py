"""No feedback that was accepted is lost, and none passes to another model."""

import pytest

from novikoff.feedback import job
from novikoff.jobs.performing import perform
from novikoff.retention import prune
from tests.feedback.tables import (
    MARGIN,
    as_dataset,
    inverted,
    rows_of,
    served_rows,
    table,
)
from tests.support.client import LI_HANG, WAIT, ok, problem
from tests.support.embedded import embedded, embedded_with_worker
from tests.support.models import named, point
from tests.support.service import Process

one_database = pytest.mark.one_database
FIRST, SHIFTED, LATER = table(100, 0), inverted(200, 1), table(5, 2)


def with_a_held_batch(api):
    name = named(api, api.train(as_dataset(FIRST), **MARGIN))
    trusted = api.add(as_dataset(table(200, 3)))
    ok(api.put(f"/v1/models/{name}/guard", json={"dataset_id": trusted["id"], "max_drop": 0.05}))
    held = api.teach(name, *SHIFTED)
    assert held["outcome"] == "held"
    return name, held


def ask(api, batch, action):
    return ok(api.post(f"/v1/feedback/{batch['id']}/{action}", headers=WAIT))


def counters(api, name):
    return [line for line in api.get("/metrics").text.splitlines() if f'model="{name}"' in line]


def test_publishing_a_held_batch_keeps_what_was_learned_since(api):
    name, held = with_a_held_batch(api)
    assert api.teach(name, *LATER)["version"] == 2
    assert served_rows(api, name) == rows_of(FIRST, LATER)
    for _ in range(2):
        batch = ask(api, held, "publish")
        assert (batch["outcome"], batch["version"]) == ("published", 3)
    assert served_rows(api, name) == rows_of(FIRST, LATER, SHIFTED)
    assert f'novikoff_model_feedback_rows_total{{model="{name}"}} 205.0' in counters(api, name)


def test_switching_to_a_held_run_keeps_what_was_learned_since(api):
    name, held = with_a_held_batch(api)
    api.teach(name, *LATER)
    path, run = f"/v1/models/{name}", {"id": held["run_id"]}
    problem(api.put(path, json={"run_id": run["id"]}), 409, "force")
    stale = {"run_id": run["id"], "force": True, "if_version": 1}
    problem(api.put(path, json=stale), 409, "is at version 2")
    assert [point(api, name, run, force=True)["version"] for _ in range(2)] == [3, 3]
    assert served_rows(api, name) == rows_of(FIRST, LATER, SHIFTED)
    assert api.learned(held)["outcome"] == "published"
    ok(api.post(f"{path}/rollback"))
    problem(api.put(path, json={"run_id": run["id"], "force": True}), 409, "in version 3")


@pytest.mark.parametrize("by_its_run", [False, True])
def test_a_held_batch_on_the_current_version_is_published_as_it_is_and_once(api, by_its_run):
    name, held = with_a_held_batch(api)
    cursor = ok(api.get("/v1/events?limit=1000"))["next"]
    if by_its_run:
        point(api, name, {"id": held["run_id"]}, force=True)
    batch = ask(api, held, "publish")
    assert (batch["outcome"], batch["version"], batch["run_id"]) == ("published", 2, held["run_id"])
    assert ask(api, held, "retry") == batch
    assert served_rows(api, name) == rows_of(FIRST, SHIFTED)
    events = ok(api.get("/v1/events", params={"cursor": cursor, "types": "feedback.published"}))
    assert [one["data"]["id"] for one in events["events"]].count(held["id"]) == 1


@one_database
def test_a_held_batch_outlives_its_run_and_a_second_one_adds_to_it(api):
    name, held = with_a_held_batch(api)
    other = api.teach(name, *(more := inverted(200, 4)))
    assert api.delete(f"/v1/runs/{held['run_id']}").status_code == 204
    assert [ask(api, one, "publish")["version"] for one in (held, other)] == [2, 3]
    assert served_rows(api, name) == rows_of(FIRST, SHIFTED, more)


@one_database
def test_a_retry_is_judged_by_the_guard_as_it_is_now(api):
    name, held = with_a_held_batch(api)
    assert ask(api, held, "retry")["outcome"] == "held"
    ok(api.put(f"/v1/models/{name}/guard", json={"max_drop": 1}))
    assert ask(api, held, "retry")["outcome"] == "published"


def test_pending_batches_survive_a_switch_and_the_deletion_of_the_old_run(tmp_path, database_url):
    with embedded(database_url) as api:
        with Process(tmp_path, database_url, "worker"):
            old, fresh = (api.train(as_dataset(FIRST), max_epochs=20) for _ in range(2))
            more = table(30, 5)
            going_on = api.train(as_dataset(more), continue_from=old["id"])
            narrow = api.train({"features": [[0], [1]], "labels": [0, 1]})
        names = [named(api, old) for _ in range(3)]
        sent = [ok(api.send_feedback(name, *LATER), 202) for name in names]
        problem(api.post(f"/v1/feedback/{sent[0]['id']}/publish"), 409, "has yet to judge")
        point(api, names[0], fresh)
        point(api, names[1], going_on)
        point(api, names[2], narrow, force=True)
        assert api.delete(f"/v1/runs/{old['id']}").status_code == 204
        problem(api.delete(f"/v1/datasets/{old['dataset_id']}"), 409, "pending feedback")
        with Process(tmp_path, database_url, "worker"):
            assert [api.learned(one)["outcome"] for one in sent] == ["published", "published", None]
            assert served_rows(api, names[0]) == rows_of(FIRST, LATER)
            assert served_rows(api, names[1]) == rows_of(FIRST, more, LATER)
            point(api, names[2], fresh, force=True)
            assert ask(api, sent[2], "retry")["outcome"] == "published"


@one_database
@pytest.mark.parametrize("step", ["unpack_batch", "count_errors"])
def test_a_switch_and_a_deletion_in_the_midst_of_the_job_lose_no_batch(
    tmp_path, database_url, monkeypatch, step
):
    with embedded(database_url) as api:
        with Process(tmp_path, database_url, "worker"):
            old, fresh = (api.train(as_dataset(FIRST), **MARGIN) for _ in range(2))
        batch = ok(api.send_feedback(name := named(api, old), *LATER), 202)
        original = getattr(job, step)

        def interrupted(*arguments):
            monkeypatch.setattr(job, step, original)
            point(api, name, fresh)
            assert api.delete(f"/v1/runs/{old['id']}").status_code == 204
            return original(*arguments)

        monkeypatch.setattr(job, step, interrupted)
        job_id = api.context.database.load(job.Feedback, batch["id"]).job_id
        perform(api.context, job.LEARN, batch["id"], job_id)  # It leaves to wait for its run.
        with Process(tmp_path, database_url, "worker"):
            assert api.learned(batch)["version"] == 3
        assert served_rows(api, name) == rows_of(FIRST, LATER)


@one_database
def test_a_batch_for_a_dense_run_is_learned_by_a_sparse_one(tmp_path, database_url):
    with embedded(database_url) as api:
        with Process(tmp_path, database_url, "worker"):
            dense = api.train(LI_HANG)
            sparse = api.train(api.upload(b"1 1:3 2:3\n1 1:4 2:3\n-1 1:1 2:1\n")["id"])
        batch = ok(api.send_feedback(name := named(api, dense), [[5, 5]], [1]), 202)
        point(api, name, sparse)
        with Process(tmp_path, database_url, "worker"):
            assert api.learned(batch)["version"] == 3


def test_a_new_model_has_nothing_of_a_deleted_one_of_its_name(server, api):
    name, held = with_a_held_batch(api)
    path, run = f"/v1/models/{name}", {"id": ok(api.get(f"/v1/models/{name}"))["run_id"]}
    neighbour, row = f"{name}-2", {"features": [[0, 0, 0, 0]]}
    point(api, neighbour, run)
    with embedded(server.database_url) as other:  # Its counts are written only after the deletion.
        for caller, model in ((api, name), (api, neighbour), (other, name)):
            ok(caller.post(f"/v1/models/{model}/predict", json=row))
        assert api.delete(f"{path}/guard").status_code == 204
        assert counters(api, name)
        assert api.delete(path).status_code == 204
        point(api, name, run)
        other.context.tally.flush()
    assert (counters(api, name), api.pages(f"{path}/feedback", "feedback")) == ([], [])
    assert ok(api.get(f"{path}/guard"))["dataset_id"] is None
    problem(api.post(f"/v1/feedback/{held['id']}/publish"), 409, "model was deleted")
    ok(api.post(f"{path}/predict", json=row))
    api.teach(name, *LATER)
    assert f'novikoff_model_feedback_rows_total{{model="{name}"}} 5.0' in counters(api, name)
    for model in (name, neighbour):
        assert f'novikoff_model_calls_total{{model="{model}"}} 1.0' in counters(api, model)


def test_retention_keeps_a_held_batch_so_that_it_can_still_be_published(tmp_path, database_url):
    with embedded_with_worker(tmp_path, database_url) as api:
        name, held = with_a_held_batch(api)
        published = api.teach(name, *LATER)
        api.run({"id": held["run_id"]}, wait=True)
        list(prune(api.context, 0, dry_run=False))
        assert api.get(f"/v1/feedback/{published['id']}").status_code == 404
        assert ask(api, held, "publish")["version"] == 3
        assert served_rows(api, name) == rows_of(FIRST, LATER, SHIFTED)
