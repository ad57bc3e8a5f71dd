"""With no server, a Python process starts one of its own."""

import socket
import subprocess
import sys

import psutil
import pytest

from tests.support.service import environment, eventually
from tests.support.sql import querying

FIT = """
import novikoff
rows, labels = [[n % 10] for n in range(40)], [n % 10 > 4 for n in range(40)]
model = novikoff.Classifier(grid={"algorithm": ["logistic"]}, folds=2)
"""


@pytest.fixture
def without_server(tmp_path):
    """Give an environment. The usual port may be someone else's, so it names one that we hold."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        (site := tmp_path / "site").mkdir()
        (site / "sitecustomize.py").write_text(
            "import novikoff.sdk.own_server as own\n"
            f"own.DEFAULT_URL = 'http://127.0.0.1:{held.getsockname()[1]}'"
        )
        yield environment("") | {"PYTHONPATH": str(site)}
    eventually(lambda: not processes_in(tmp_path))


def processes_in(folder):
    return [one for one in psutil.process_iter(["cwd"]) if one.info["cwd"] == str(folder)]


def python(folder, variables, *arguments):
    options = {"cwd": folder, "env": variables, "capture_output": True, "text": True}
    return subprocess.run([sys.executable, *arguments], timeout=300, **options)


def test_a_script_without_a_guard_starts_one_for_all_its_fits_and_may_be_killed(
    tmp_path, without_server
):
    (tmp_path / "script.py").write_text(f"""{FIT}
import os, sys
ids = [model.fit(rows, labels).run_id_ for _ in range(2)]
print(novikoff.Client().get("runs", ids[0])["status"], model.predict([[0], [9]]).tolist())
print(len(__import__("psutil").Process().children()), "sklearn" in sys.modules, flush=True)
os.kill(os.getpid(), 9)
""")
    (tmp_path / "flask.py").write_text("raise SystemExit('The server took a file of the folder.')")
    done = python(tmp_path, without_server, "script.py")
    assert (done.stdout, done.stderr) == ("succeeded [False, True]\n1 False\n", "")


def test_a_server_that_cannot_start_says_why(tmp_path, without_server):
    variables = without_server | {"NOVIKOFF_WORKER_SLOTS": "many"}
    done = python(tmp_path, variables, "-c", "import novikoff; novikoff.Client()")
    assert "NOVIKOFF_WORKER_SLOTS must be a whole number" in done.stderr


@pytest.mark.clients
def test_the_processes_of_a_cross_validation_share_a_new_database(tmp_path, without_server):
    script = f"""{FIT}
from sklearn.model_selection import cross_val_score
print(cross_val_score(model, rows, labels, cv=4, n_jobs=2, error_score="raise").tolist())
"""
    done = python(tmp_path, without_server, "-c", script)
    assert done.stdout == "[1.0, 1.0, 1.0, 1.0]\n", done.stderr
    with querying(f"sqlite:///{tmp_path / 'novikoff.db'}") as sql:
        assert sql("SELECT count(*) FROM run_summaries") == [(4,)]


@pytest.mark.clients
def test_a_notebook_shows_progress_and_its_server_outlives_an_interrupt(tmp_path, without_server):
    from jupyter_client.manager import KernelManager

    variables = without_server | {"IPYTHONDIR": str(tmp_path / "ipython")}
    kernel = KernelManager(connection_file=str(tmp_path / "kernel.json"))
    kernel.start_kernel(cwd=tmp_path, env=variables)
    notebook, shown = kernel.blocking_client(), []

    def run(cell):
        reply = notebook.execute_interactive(cell, output_hook=shown.append, timeout=300)
        assert reply["content"]["status"] == "ok", reply["content"]

    try:
        notebook.wait_for_ready(120)
        run(f"{FIT}\nmodel.fit(rows, labels); client = novikoff.Client()")
        kernel.interrupt_kernel()
        run("assert client.train(rows, labels)['converged']")
    finally:
        notebook.stop_channels()
        kernel.shutdown_kernel(now=True)
    pages = [one["content"].get("data", {}).get("text/html", "") for one in shown]
    assert any(page.startswith('Trying candidates <progress value="1.000">') for page in pages)
