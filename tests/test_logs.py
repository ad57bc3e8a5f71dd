import json
import logging

import pytest

from novikoff import logs
from novikoff.settings import Settings
from tests.support.client import LI_HANG, WAIT, ok
from tests.support.service import eventually


def test_a_run_can_be_followed_from_its_request_to_its_worker(server):
    response = server.api.start(LI_HANG, WAIT | {"X-Request-ID": "from-the-proxy"})
    run_id = ok(response)["id"]
    assert response.headers["X-Request-ID"] == "from-the-proxy"
    (request,) = (one for one in server.events() if one.get("request_id") == "from-the-proxy")
    assert (request["run_id"], request["path"], request["status"]) == (run_id, "/v1/train", 200)
    (job,) = eventually(
        lambda: [one for one in server.events("Job done") if one.get("run_id") == run_id]
    )
    assert set(job["phases"]) == {
        "load",
        "encode",
        "summarize",
        "train",
        "verdict",
        "report",
        "store",
        "other",
    }
    assert sum(job["phases"].values()) == pytest.approx(job["seconds"], abs=0.005)


def test_users_text_neither_forges_a_line_nor_comes_back_as_a_header(server):
    response = server.api.get(
        "/v1/runs/x%0A%7B%22message%22:%22forged%22%7D?key=in-the-query",
        headers={"X-Request-ID": 'a" b', "Authorization": "Bearer in-the-header"},
    )
    assert response.headers["X-Request-ID"].isalnum()
    assert response.headers["X-Content-Type-Options"] == "nosniff"
    eventually(lambda: response.headers["X-Request-ID"] in server.log)
    assert all(json.loads(line)["message"] != "forged" for line in server.log.split("\n")[:-1])
    assert "in-the-" not in server.log


@pytest.fixture
def root_logger():
    root = logging.getLogger()
    handlers, level = root.handlers[:], root.level
    root.handlers = []
    yield
    root.handlers, root.level = handlers, level
    logging.captureWarnings(False)


@pytest.mark.usefixtures("root_logger")
def test_the_text_format_keeps_an_event_on_one_line(capsys):
    logs.start(Settings(log_format="text"))
    with logs.about(run_id="r"):
        logging.getLogger("novikoff").info("a\nb\x1b[0m", extra={"path": "c\nd"})
    assert capsys.readouterr().err.endswith(' INFO a\\nb\\x1b[0m path="c\\nd" run_id="r"\n')
