"""On another operating system the server is refused, and the clients work."""

import subprocess
import sys

import pytest

from tests.support.service import environment

pytestmark = pytest.mark.one_database

# No Windows is at hand, so Python says that it is one, and goes without what Windows lacks.
AS_WINDOWS = """
import os, platform, select, signal, subprocess, sys
platform.system = lambda: "Windows"
sys.modules.update(dict.fromkeys(["fcntl", "grp", "pwd", "resource", "termios"]))
del os.fork, os.getuid, os.geteuid, os.killpg, os.mkfifo, os.pread, select.poll
del signal.SIGALRM, signal.SIGHUP, signal.SIGKILL, signal.SIGPIPE
import novikoff.sdk.own_server
novikoff.sdk.own_server.is_needed = lambda: True
"""
FIT = """
import novikoff
rows, labels = [[n % 10] for n in range(40)], [n % 10 > 4 for n in range(40)]
model = novikoff.Classifier(grid={"algorithm": ["logistic"]}, folds=2).fit(rows, labels)
print(model.predict([[0], [9]]).tolist())
"""


@pytest.fixture
def on_windows(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(AS_WINDOWS)
    (tmp_path / "rows.csv").write_text("x,y,label\n3,3,1\n4,3,1\n1,1,-1\n")

    def python(*arguments, **settings):
        variables = environment("", **settings) | {"PYTHONPATH": str(tmp_path)}
        options = {"cwd": tmp_path, "env": variables, "capture_output": True, "text": True}
        return subprocess.run([sys.executable, *arguments], timeout=120, **options)

    return python


@pytest.mark.parametrize(
    "command", ["serve", "worker", "worker --check", "migrate", "prune --days 1", "train rows.csv"]
)
def test_a_command_that_needs_the_server_here_is_refused_in_a_sentence(
    tmp_path, on_windows, command
):
    done = on_windows("-m", "novikoff", *command.split())
    assert done.returncode
    assert "runs on Linux and macOS and not on Windows" in done.stderr
    assert "Traceback" not in done.stderr
    assert not list(tmp_path.glob("*.db*"))


def test_the_clients_work_with_a_server_elsewhere(on_windows, server):
    trained = on_windows("-m", "novikoff", "train", "rows.csv", url=server.url)
    assert (trained.returncode, "Converged" in trained.stdout) == (0, True), trained.stderr
    fitted = on_windows("-c", FIT, url=server.url)
    assert fitted.stdout == "[False, True]\n", fitted.stderr
