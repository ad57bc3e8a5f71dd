"""Install the project as a user would, outside the checkout."""

import subprocess
import sys

import pytest

from tests.support.client import LI_HANG, ROOT
from tests.support.service import Server

pytestmark = pytest.mark.packaging


def call(*command):
    subprocess.run(command, check=True)


def wheel(folder):
    call(sys.executable, "-m", "build", "--outdir", folder / "dist", ROOT)
    return next((folder / "dist").glob("*.whl"))


def git_url(_):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_novikoff_migrates_and_trains(tmp_path, source):
    tools = tmp_path / "venv" / "bin"
    call(sys.executable, "-m", "venv", tools.parent)
    call(
        tools / "pip",
        "install",
        "-q",
        "--no-compile",
        "-c",
        ROOT / "requirements.lock",
        source(tmp_path),
    )
    with Server(tmp_path, "", command=[tools / "novikoff"]) as server:
        assert server.api.train(LI_HANG)["classifiers"][0]["weights"] == [1, 1]
        for path in ("/", "/viewer/run/run.js", "/viewer/plotly.js"):
            assert server.api.get(path).status_code == 200
    assert (tmp_path / "novikoff.db").exists()
