import pytest
from click.testing import CliRunner

from novikoff.client import managing
from tests.support.client import LI_HANG, XOR, ok, problem
from tests.support.embedded import embedded
from tests.support.everything import OPERATOR, bearer
from tests.support.models import IRIS, point
from tests.support.service import Process, Server


@pytest.fixture
def api(database_url):
    with embedded(database_url, api_keys=OPERATOR) as api:
        yield api


def key(api, workspace, role="admin"):
    body = {"name": role, "role": role, "workspace": workspace}
    return bearer(ok(api.post("/v1/keys", json=body, headers=bearer(OPERATOR)), 201)["key"])


def test_an_operator_sees_and_cancels_every_kind_of_another_workspace_s_work(
    api, tmp_path, database_url
):
    api.headers.update(team := key(api, "team"))
    with Process(tmp_path, database_url, "worker"):
        run = api.train(dataset := api.add(LI_HANG)["id"])
    point(api, "m", run)
    later = {"Prefer": "respond-async"}
    started = {
        "run": api.start(dataset),
        "sweep": api.start_sweep(api.add(IRIS)["id"]),
        "audit": api.post(f"/v1/datasets/{dataset}/audit"),
        "scoring": api.start_scoring(dataset, model="m"),
        "feedback": api.send_feedback("m", [[1, 1]], [1]),
        "evaluation": api.post(
            f"/v1/runs/{run['id']}/evaluate", json={"dataset_id": dataset}, headers=later
        ),
        "bound": api.post(f"/v1/datasets/{api.add(XOR)['id']}/bound"),
    }
    ids = {kind: ok(response, 202)["id"] for kind, response in started.items()}

    api.headers.update(bearer(OPERATOR))
    own = ok(api.start(LI_HANG), 202)
    listed = api.pages("/v1/jobs", "jobs", limit=2, workspace="team")
    assert [(job["kind"], job["id"]) for job in listed] == list(ids.items())[::-1]
    assert [job["workspace"] for job in api.pages("/v1/jobs", "jobs")] == ["default", *["team"] * 7]
    for kind, job_id in ids.items():
        status = ok(api.post(f"/v1/jobs/{job_id}/cancel"))["status"]
        assert status == ("failed" if kind == "bound" else "cancelled")
        seen = api.get(started[kind].headers["Location"], headers=team)
        assert seen.json()["status"] == status
    assert [job["id"] for job in api.pages("/v1/jobs", "jobs")] == [own["id"]]


def test_no_one_else_sees_or_cancels_another_workspace_s_work(api):
    run = ok(api.start(LI_HANG, bearer(OPERATOR)), 202)
    problem(api.get("/v1/jobs", headers=key(api, "default", "write")), 403)
    api.headers.update(key(api, "team"))
    assert api.pages("/v1/jobs", "jobs") == api.pages("/v1/jobs", "jobs", workspace="default") == []
    problem(api.post(f"/v1/jobs/{run['id']}/cancel"), 404)


@pytest.mark.one_database
def test_the_command_lists_and_cancels_a_workspace_s_work(tmp_path, database_url):
    with Server(tmp_path, database_url, "--no-worker", api_keys=OPERATOR) as server:
        run = ok(server.api.start(LI_HANG, key(server.api, "team")), 202)

        def jobs(*words):
            flags = ["--url", server.url, "--api-key", OPERATOR]
            done = CliRunner().invoke(managing.jobs, [*words, *flags])
            assert done.exit_code == 0, done.output
            return [line.split()[:4] for line in done.output.splitlines()[1:]]

        assert jobs("list") == [[run["id"], "run", "team", "queued"]]
        assert jobs("cancel", "--workspace", "team") == [[run["id"], "run", "team", "cancelled"]]
        assert jobs("list") == []
