"""Generated requests get no 5xx, and no answer outside the document."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.keys.operations import OPERATIONS
from tests.support.client import ROOT
from tests.support.everything import OPERATOR, filled, holder, one_of_everything
from tests.support.postgres import scratch_database
from tests.support.receiver import Receiver
from tests.support.service import Server

pytestmark = pytest.mark.faults

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)
# The other places where a request names a thing, and the path parameter that names its kind.
IDS_OUTSIDE_PATHS = {
    "query.dataset_id": "dataset_id",
    "query.parent_id": "dataset_id",
    "query.with": "run_id",
    "body.dataset_id": "dataset_id",
    "body.validation.dataset_id": "dataset_id",
    "body.append": "dataset_id",
    "body.run_id": "run_id",
    "body.continue_from": "run_id",
}
# In TOML, for a model of irises.
ROW = [5.1, 3.5, 1.4, 0.2]
TENSOR = f'{{name = "features", shape = [1, 4], datatype = "FP64", data = {ROW}}}'


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running


@pytest.fixture
def fuzzed(postgres_server, receiver, tmp_path):
    """On Postgres, which refuses more values than SQLite. A generated run may well be endless."""
    settings = {
        # With no key of its own, the first key that is generated would lock the fuzzer out.
        "api_keys": OPERATOR,
        # A generated webhook can reach nothing else.
        "webhook_hosts": f"127.0.0.1:{receiver.server_port}",
        "max_wait_seconds": 2,
        # Or predictions that succeed would not be logged.
        "log_level": "debug",
    }
    with scratch_database(postgres_server) as url, Server(tmp_path, url, **settings) as server:
        yield server
        assert "Traceback" not in server.log


def fuzz(server, folder, phases, *options):
    """Give the method, path and status of each request, as the server has logged them."""
    logged_before = len(server.events("Request"))
    command = [Path(sys.executable).with_name("schemathesis"), "run", ROOT / "openapi.yaml"]
    command += ["--url", server.url, "--header", f"Authorization: Bearer {OPERATOR}"]
    command += ["--phases", phases, "--checks", CHECKS, "--max-examples", "25", "--seed", "1"]
    command += ["--suppress-health-check", "all", "--request-timeout", "120", *options]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr[-2000:]
    lines = server.events("Request")[logged_before:]
    return {(line["method"], line["path"], line["status"]) for line in lines}


def configure(folder, names, **body):
    """Fix the ids in paths. Any other is swapped in wherever the fuzzer thinks of sending it."""
    lines = ["[dictionaries]"]
    lines += [f'{name}.values = ["{names[name]}"]' for name in ("dataset_id", "run_id")]
    lines += ["[parameters]"]
    lines += [f'"path.{name}" = "{value}"' for name, value in names.items()]
    lines += [f'"{place}".dictionary = "{name}"' for place, name in IDS_OUTSIDE_PATHS.items()]
    lines += [f'"body.{name}" = {value}' for name, value in body.items()]
    (folder / "schemathesis.toml").write_text("\n".join(lines))


def test_with_made_up_ids(fuzzed, tmp_path):
    fuzz(fuzzed, tmp_path, "examples,fuzzing")


def test_with_real_ids_in_every_route(fuzzed, receiver, tmp_path):
    with holder(fuzzed, "owner") as owner:
        names = one_of_everything(owner, receiver)
    routes = {(method, filled(path, names)) for method, path, _ in OPERATIONS}

    # By chance it would hardly make a row that fits the model.
    configure(tmp_path, names, features=[ROW], labels=[0], inputs=f"[{TENSOR}]")
    taking_rows = "^POST .*/(predict|infer|feedback)$"
    answers = fuzz(fuzzed, tmp_path, "fuzzing", "--include-name-regex", taking_rows)
    configure(tmp_path, names)
    answers |= fuzz(fuzzed, tmp_path, "coverage,fuzzing", "--exclude-method", "DELETE")
    answers |= fuzz(fuzzed, tmp_path, "coverage,fuzzing", "--include-method", "DELETE")

    # Whether another request is accepted is a matter of luck, and of what was deleted before it.
    reading = {(method, path) for method, path in routes if method == "GET"}
    posting_rows = {route for route in routes if re.match(taking_rows, " ".join(route))}
    assert routes <= {(method, path) for method, path, status in answers if status != 401}
    assert reading | posting_rows <= {
        (method, path) for method, path, status in answers if status < 300
    }
