import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.client import LI_HANG, ROOT
from tests.support.service import Server

pytestmark = pytest.mark.faults

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)


@pytest.mark.parametrize("ids", ["made up", "real"])
def test_generated_requests_get_no_5xx_and_no_answer_outside_the_document(fuzzed, tmp_path, ids):
    options = ["--phases", "examples,fuzzing"]
    if ids == "real":
        run = fuzzed.api.train(LI_HANG)
        real = {"run_id": run["id"], "dataset_id": run["dataset_id"]}
        real["bound_id"] = fuzzed.api.bound(run)["id"]
        lines = [f'"path.{name}" = "{value}"' for name, value in real.items()]
        (tmp_path / "schemathesis.toml").write_text("\n".join(["[parameters]", *lines]))
        options = ["--phases", "coverage,fuzzing", "--exclude-method", "DELETE"]
    command = [Path(sys.executable).with_name("schemathesis"), "run", ROOT / "openapi.yaml"]
    command += ["--url", fuzzed.url, "--checks", CHECKS, "--max-examples", "25", "--seed", "1"]
    command += ["--suppress-health-check", "all", "--request-timeout", "120", *options]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr[-2000:]
    assert "Traceback" not in fuzzed.log


@pytest.fixture(scope="module")
def fuzzed(new_database, tmp_path_factory):
    """A server of its own, since a generated run may well be endless."""
    folder = tmp_path_factory.mktemp("fuzzed")
    with new_database() as url, Server(folder, url, max_wait_seconds=20) as server:
        yield server
