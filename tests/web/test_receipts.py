"""A request whose write has committed is not answered with an error."""

import sqlite3
from contextlib import contextmanager

import pytest
import sqlalchemy as sa

from novikoff.web import receipts
from tests.support.client import LI_HANG, ok, openapi_document, problem
from tests.support.embedded import embedded, embedded_with_worker
from tests.support.everything import OPERATOR, bearer
from tests.support.models import point


@contextmanager
def outage(api, after_commits=1, error=None):
    """Have the database go away once that many writes have committed."""
    database, commits = api.context.database, []

    def count(_):
        commits.append(1)

    def refuse(*_):
        if len(commits) >= after_commits:
            raise error or sa.exc.OperationalError("", (), sqlite3.OperationalError("It is away"))

    engines = {database.engine, database.write_engine}
    listeners = [(database.write_engine, "commit", count)]
    listeners += [(engine, "before_cursor_execute", refuse) for engine in engines]
    for listener in listeners:
        sa.event.listen(*listener)
    try:
        yield commits
    finally:
        for listener in listeners:
            sa.event.remove(*listener)


def writing_operations():
    return {
        (method.upper(), path)
        for path, operations in openapi_document()["paths"].items()
        for method in operations.keys() & {"post", "put", "patch", "delete"}
        if "read" not in operations[method]["x-roles"]
    }


def test_no_route_answers_with_an_error_if_the_database_goes_once_it_has_committed(
    tmp_path, database_url
):
    settings = {"api_keys": OPERATOR, "webhook_hosts": "127.0.0.1"}
    with embedded_with_worker(tmp_path, database_url, **settings) as api:
        api.headers.update(bearer(OPERATOR))
        ids = {
            "dataset_id": api.add({part: rows * 5 for part, rows in LI_HANG.items()})["id"],
            "name": "model",
        }
        first, second = (api.train(ids["dataset_id"]) for _ in "12")
        point(api, "model", first)
        ok(api.get(f"/v1/runs/{first['id']}/updates"))
        api.worker.stop()
        ok(api.get("/v1/events"))
        ids["run_id"], tried = first["id"], set()

        def send(method, path, body=None, keep=None):
            tried.add((method, path))
            with outage(api) as commits:
                answer = api.request(method, path.format(**ids), json=body)
            assert (answer.is_success, len(commits)) == (True, 1), (method, path, answer.text)
            if answer.headers.get("Content-Type") == receipts.MEDIA_TYPE and answer.json()["id"]:
                stored = api.get(answer.headers["Location"]).json()
                assert stored["id"] == answer.json()["id"]
                assert stored.get("status") == answer.json()["status"]
            if keep:
                ids[keep] = answer.json()["id"]
            return answer

        def delete(path):
            assert send("DELETE", path).status_code == 204
            assert api.delete(path.format(**ids)).status_code == 404

        on_dataset = {"dataset_id": ids["dataset_id"]}
        assert send("POST", "/v1/keys", {"name": "k", "role": "read"}, "key_id").json()["key"]
        delete("/v1/keys/{key_id}")
        send("POST", "/v1/datasets/{dataset_id}/bound", {"standardize": True}, "bound_id")
        send("POST", "/v1/runs/{run_id}/trace/materialize", keep="job_id")
        send("POST", "/v1/jobs/{job_id}/cancel")
        send("PATCH", "/v1/runs/{run_id}", {"name": "changed"})
        send("PATCH", "/v1/datasets/{dataset_id}", {"name": "changed"})
        send("DELETE", "/v1/runs/{run_id}/updates")
        for thing, path, body in [
            ("audit", "/v1/datasets/{dataset_id}/audit", None),
            ("sweep", "/v1/sweeps", on_dataset | {"grid": {"seed": [0]}}),
            ("scoring", "/v1/scorings", on_dataset | {"model": "model"}),
            ("evaluation", "/v1/runs/{run_id}/evaluate", on_dataset),
        ]:
            send("POST", path, body, f"{thing}_id")
            cancelled = send("POST", f"/v1/{thing}s/{{{thing}_id}}/cancel").json()
            assert (cancelled["id"], cancelled["status"]) == (ids[f"{thing}_id"], "cancelled")
            delete(f"/v1/{thing}s/{{{thing}_id}}")

        send("POST", "/v1/models/{name}/feedback", LI_HANG, "feedback_id")
        for action in ("cancel", "retry", "cancel", "publish"):
            send("POST", f"/v1/feedback/{{feedback_id}}/{action}")
        delete("/v1/feedback/{feedback_id}")
        send("PUT", "/v1/models/{name}", {"run_id": second["id"]})
        assert send("POST", "/v1/models/{name}/rollback").headers["Location"] == "/v1/models/model"
        assert ok(api.get("/v1/models/model"))["version"] == 3
        send("PUT", "/v1/models/{name}/guard", {})
        send("DELETE", "/v1/models/{name}/guard")
        delete("/v1/models/{name}")

        send(
            "POST",
            "/v1/train",
            on_dataset | {"kernel": {"type": "polynomial"}, "algorithm": "dual"},
            "run_id",
        )
        send("POST", "/v1/runs/{run_id}/bound", keep="bound_id")
        send("POST", "/v1/runs/{run_id}/cancel")
        delete("/v1/runs/{run_id}")
        send("POST", "/v1/datasets/{dataset_id}/revisions", {"drop_rows": [0]}, "dataset_id")
        send("POST", "/v1/datasets", LI_HANG, "dataset_id")
        delete("/v1/datasets/{dataset_id}")
        ok(api.get("/v1/events"))
        send("POST", "/v1/webhooks", {"url": "http://127.0.0.1:1/never"}, "webhook_id")
        send("POST", "/v1/webhooks/{webhook_id}/enable")
        delete("/v1/webhooks/{webhook_id}")
    assert tried == writing_operations()


@pytest.mark.one_database
@pytest.mark.parametrize("error", [MemoryError(), ZeroDivisionError()], ids=repr)
def test_a_fault_of_any_kind_is_an_error_only_before_the_commit(database_url, error):
    with embedded(database_url) as api:
        with outage(api, 0, error):
            assert api.start(LI_HANG).is_server_error
        with outage(api, 1, error):
            run = ok(api.start(LI_HANG), 202)
        assert [one["id"] for one in api.pages("/v1/runs", "runs")] == [run["id"]]


@pytest.mark.one_database
def test_a_commit_that_was_only_a_step_gets_no_receipt(tmp_path, database_url):
    with embedded_with_worker(tmp_path, database_url) as api:
        run = api.train(LI_HANG)
        point(api, "model", run)
        for ask in (
            lambda: api.put("/v1/models/model/guard", json={"dataset_id": run["dataset_id"]}),
            lambda: api.start_scoring(b"x0,x1\n" + b"1,2\n" * 2_500_000, model="model"),
        ):
            with outage(api) as commits:
                problem(ask(), 503, "database")
            assert commits
        assert ok(api.get("/v1/models/model/guard"))["dataset_id"] is None
        assert api.pages("/v1/scorings", "scorings") == []
