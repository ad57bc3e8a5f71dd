"""Roles and workspaces hold on every route of `openapi.yaml`, so a new one cannot be forgotten."""

import json
import re

import pytest
from click.testing import CliRunner

from novikoff.cli import main
from tests.keys.operations import DOCUMENT, OPERATIONS, ROLES
from tests.support.client import LI_HANG, ok, problem
from tests.support.embedded import embedded
from tests.support.everything import OPERATOR, bearer, filled, holder, one_of_everything
from tests.support.models import IRIS, point
from tests.support.receiver import Receiver
from tests.support.service import Server, eventually
from tests.support.sql import querying

NO_SUCH_ID = "0" * 28


@pytest.fixture(scope="session")
def locked(new_database, tmp_path_factory):
    settings = {"api_keys": OPERATOR, "webhook_hosts": "127.0.0.1"}
    with (
        new_database() as url,
        Server(tmp_path_factory.mktemp("locked"), url, **settings) as server,
    ):
        yield server
        assert "Traceback" not in server.log, server.log


def test_only_a_role_that_may_change_things_gets_past_any_route_that_does():
    for method, path, operation in OPERATIONS:
        roles, predicts = set(operation["x-roles"]), path.endswith(("/predict", "/infer"))
        assert ("metrics" in roles) == (path in ("/metrics", "/v1/whoami")), path
        assert ("predict" in roles) == (predicts or path.startswith(("/v2", "/v1/whoami"))), path
        if path.startswith(("/v1/keys", "/v1/webhooks", "/v1/jobs")):
            assert roles == {"admin"}, path
        else:
            assert ("read" in roles, "write" in roles) == (method == "GET" or predicts, True), path


@pytest.mark.one_database
@pytest.mark.parametrize("role", [*ROLES, None])
def test_every_route_lets_in_just_the_roles_that_the_table_marks(locked, role):
    client = holder(locked, f"a key to {role}", role, "roles") if role else locked.api
    for method, path, operation in OPERATIONS:
        status = client.request(method, re.sub(r"{\w+}", NO_SUCH_ID, path)).status_code
        if role in operation["x-roles"]:
            assert status not in (401, 403), (method, path)
        else:
            assert status == (403 if role else 401), (method, path)


def least_body(operation, names):
    """Give one that passes validation, so that the route itself must refuse."""
    values = names | {"features": IRIS["features"][:1], "labels": [0], "drop_rows": [0]}
    values["inputs"] = [{"name": "features", "shape": [1, 4], "datatype": "FP64", "data": [0] * 4}]
    if not (content := operation.get("requestBody", {}).get("content")):
        return None
    schema = DOCUMENT["components"]["schemas"][
        content["application/json"]["schema"]["$ref"].split("/")[-1]
    ]
    wanted = {*schema.get("required", ()), *schema["properties"].keys() & {"features", "drop_rows"}}
    return {name: values[name] for name in wanted}


@pytest.mark.parametrize(
    ("ours", "theirs"), [("red", "blue"), ("default", "green"), ("pink", "default")]
)
def test_a_workspace_sees_nothing_of_another_by_any_route(locked, ours, theirs):
    owner, stranger = (
        holder(locked, f"owner of {ours}", "admin", ours),
        holder(locked, f"beside {ours}", "admin", theirs),
    )
    with Receiver() as receiver, Receiver() as eavesdropper:
        spy = ok(stranger.post("/v1/webhooks", json={"url": eavesdropper.url}), 201)
        names = one_of_everything(owner, receiver)
        # The operator's own workspace manages all keys, and has the other cases' things.
        secrets = [
            value for name, value in names.items() if name.endswith("_id") and name != "key_id"
        ]
        secrets += ["secret", names["key_id"]] * (theirs != "default")
        for method, path, operation in OPERATIONS:
            if theirs == "default" and path.startswith("/v1/jobs"):
                continue  # It sees and cancels all work too: see tests/jobs/test_pending_work.py.
            if "{" in path and not (theirs == "default" and "key_id" in path):
                query = {"with": names["run_id"]} if path.endswith("/compare") else {}
                body = least_body(operation, names)
                answer = stranger.request(method, filled(path, names), json=body, params=query)
                assert answer.status_code == 404, (method, path, answer.text)
            elif method == "GET":
                text = stranger.get(path).raise_for_status().text
                assert not [one for one in secrets if one in text], path
        check_ids_in_bodies(stranger, names)
        eventually(lambda: receiver.calls)
        assert not [one for one in secrets if one in json.dumps(eavesdropper.events)]
        assert stranger.delete(f"/v1/webhooks/{spy['id']}").status_code == 204
        assert owner.delete(f"/v1/webhooks/{names['webhook_id']}").status_code == 204
    assert ok(owner.get("/v1/models/secret"))["key"] == f"owner of {ours}"
    assert 'model="secret"' in owner.get("/metrics").text
    assert owner.delete("/v1/models/secret").status_code == 204


def check_ids_in_bodies(api, names):
    own = api.train(IRIS, positive_label=0, max_epochs=1)
    theirs, run, dataset = (
        {"dataset_id": names["dataset_id"]},
        f"/v1/runs/{own['id']}",
        own["dataset_id"],
    )
    point(api, "own", own)
    for method, path, body in [
        ("POST", "/v1/train", theirs),
        ("POST", "/v1/train", {"continue_from": names["run_id"]}),
        ("POST", "/v1/train", {"dataset_id": dataset, "validation": theirs}),
        ("POST", "/v1/sweeps", theirs),
        ("POST", f"{run}/evaluate", theirs),
        ("POST", f"{run}/predict", theirs),
        ("GET", f"{run}/compare?with={names['run_id']}", None),
        ("POST", f"/v1/datasets/{dataset}/revisions", {"append": names["dataset_id"]}),
        ("PUT", "/v1/models/own", {"run_id": names["run_id"]}),
        ("PUT", "/v1/models/own/guard", theirs),
    ]:
        problem(api.request(method, path, json=body), 404)
    for query in (theirs, {"q": "secret"}, {"tag": "secret:1"}):
        assert names["run_id"] not in api.get("/v1/runs", params=query).text
    if api.key["workspace"] != "default":
        again = api.post("/v1/datasets", json=LI_HANG, headers={"Idempotency-Key": "shared"})
        assert ok(again, 201)["n_rows"] == 3
        problem(
            api.post("/v1/keys", json={"name": "a", "role": "admin", "workspace": "default"}), 403
        )


def test_a_key_is_stored_hashed_named_in_the_log_and_refused_everywhere_once_revoked(locked):
    writer = holder(locked, "nightly job", "write", "logs")
    dataset_id = writer.add(LI_HANG)["id"]
    (line,) = eventually(
        lambda: [one for one in locked.events("Request") if one.get("dataset_id") == dataset_id]
    )
    assert (line["key"], line["workspace"], writer.key["key"] in locked.log) == (
        "nightly job",
        "logs",
        False,
    )
    with querying(locked.database_url) as sql:
        assert writer.key["key"] not in str(sql("SELECT * FROM api_keys"))
    with embedded(locked.database_url, api_keys=OPERATOR) as other:
        assert (
            other.delete(f"/v1/keys/{writer.key['id']}", headers=bearer(OPERATOR)).status_code
            == 204
        )
        problem(other.get("/v1/datasets", headers=writer.headers), 401, "revoked")
    eventually(lambda: writer.get("/v1/datasets").status_code == 401)


@pytest.mark.one_database
def test_a_key_that_may_only_predict_cannot_read_stored_rows_that_way(locked):
    run, predictor = holder(locked, "trainer").train(LI_HANG), holder(locked, "shop", "predict")
    assert predictor.predict(run, [[4, 4]])["labels"] == [1]
    stored = {"dataset_id": run["dataset_id"]}
    problem(predictor.post(f"/v1/runs/{run['id']}/predict", json=stored), 403, "read", '"shop"')


@pytest.mark.one_database
def test_the_first_key_locks_a_server_for_good_and_so_must_be_an_admin(database_url):
    with embedded(database_url) as api:
        problem(api.post("/v1/keys", json={"name": "a", "role": "read"}), 409, "admin")
        sent = {"json": {"name": "a", "role": "admin"}, "headers": {"Idempotency-Key": "first"}}
        made = ok(api.post("/v1/keys", **sent), 201)
        problem(api.get("/v1/runs"), 401)
        api.headers.update(bearer(made["key"]))
        assert ok(api.post("/v1/keys", **sent), 201) == made | {"key": None}
        problem(api.post("/v1/keys", json=sent["json"]), 409, "taken")
        assert api.delete(f"/v1/keys/{made['id']}").status_code == 204
        del api.headers["Authorization"]
        assert (api.get("/v1/runs").status_code, api.get("/healthz").status_code) == (401, 200)


@pytest.mark.one_database
def test_the_command_makes_lists_and_revokes(locked):
    def keys(*words, key=OPERATOR):
        return CliRunner().invoke(main, ["keys", *words, "--url", locked.url, "--api-key", key])

    key = keys("create", "--name", "scraper", "--role", "metrics").stdout.strip()
    assert ok(locked.api.get("/v1/whoami", headers=bearer(key)))["name"] == "scraper"
    assert (keys("list", key=key).exit_code, "role admin" in keys("list", key=key).stderr) == (
        3,
        True,
    )
    (line,) = [one for one in keys("list").stdout.splitlines() if "scraper" in one]
    assert keys("revoke", line.split()[0]).exit_code == 0
    assert "scraper" not in keys("list").stdout
