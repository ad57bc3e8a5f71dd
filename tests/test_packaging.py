"""Install the project as a user would, outside the checkout."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from tests.support.client import LI_HANG, ROOT
from tests.support.service import Server

pytestmark = pytest.mark.packaging

UV = [sys.executable, "-m", "uv"]


def call(*command):
    subprocess.run(command, check=True)


def install(source, venv):
    """Lend it the checkout's compiled loops, which Numba takes only for the same source."""
    call(*UV, "pip", "install", "-q", "--python", venv, "-c", ROOT / "requirements.lock", source)
    (packages,) = venv.glob("lib/*/site-packages")
    for path in (ROOT / "service").rglob("*.nb[ci]"):
        copy = packages / path.relative_to(ROOT / "service")
        if copy.parents[1].is_dir():
            copy.parent.mkdir(exist_ok=True)
            shutil.copy(path, copy)


def wheel(folder, venv):
    """It keeps only the compiled loops that the image's build asks for."""
    call(sys.executable, "-m", "build", "--installer", "uv", "--outdir", folder / "dist", ROOT)
    install(next((folder / "dist").glob("*.whl")), venv)
    (line,) = re.findall(r'^RUN (\["python".*)', (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    # Numba then names each file that it loads or saves.
    command = ["env", "NUMBA_DEBUG_CACHE=1", venv / "bin/python", *json.loads(line)[1:]]
    printed = subprocess.check_output(command, text=True)
    for path in list(venv.rglob("*.nbc")):
        if path.name not in printed:
            path.unlink()


def git_url(_, venv):
    install(f"git+{ROOT.as_uri()}", venv)


@pytest.mark.parametrize("install_from", [wheel, git_url])
def test_an_installed_novikoff_migrates_and_trains(tmp_path, install_from):
    venv = tmp_path / "venv"
    call(*UV, "venv", "-q", "--python", sys.executable, venv)
    install_from(tmp_path, venv)
    compiled = set(venv.rglob("*.nbc"))
    with Server(tmp_path, "", command=[venv / "bin/novikoff"]) as server:
        assert server.api.train(LI_HANG, algorithm="dual")["converged"]
        assert server.api.train(LI_HANG)["classifiers"][0]["weights"] == [1, 1]
        for path in ("/", "/viewer/run/run.js", "/viewer/plot/plot.js"):
            assert server.api.get(path).status_code == 200
    assert (tmp_path / "novikoff.db").exists()
    assert set(venv.rglob("*.nbc")) == compiled or install_from is git_url
