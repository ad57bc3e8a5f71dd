import json
import re
import socket
import subprocess
import sys

import psutil
import pytest

from tests.client.test_command import POINTS, train
from tests.support.models import reviews
from tests.support.service import environment, eventually
from tests.support.sql import querying

pytestmark = pytest.mark.one_database

# The usual port may be someone else's, so the command looks at one that the test holds.
WITH_DEFAULT_URL = (
    "import sys, novikoff.sdk.own_server as own; own.DEFAULT_URL = sys.argv.pop(1); "
    "from novikoff.cli import main; main()"
)


def test_auto_prints_the_figure_the_baseline_and_the_columns_that_matter(server):
    code, out, _ = train(server.url, reviews(), "--auto", "--text", "review", "--folds", 3)
    headings = [line[:10].strip() for line in out.splitlines()]
    assert code == 0
    assert headings[:3] == ["Dataset", "Run", "View"]
    assert headings[3:8] == ["Model", "Held out", "Baseline", "Metric", "Matters"]
    assert "Baseline  50.0%" in out
    assert re.search(r'review: .* for "pos"; .*"not good".* against "pos"', out)


def test_training_flags_hold_for_every_candidate_and_sweep_flags_need_auto(server):
    flags = ["--auto", "--json", "--text", "review", "--grid", '{"max_epochs": [1, 9]}']
    code, out, _ = train(server.url, reviews(), *flags, "--positive-label", "neg", "--metric", "f1")
    result = json.loads(out)
    assert (code, result["sweep"]["metric"], len(result["sweep"]["candidates"])) == (0, "f1", 2)
    assert result["run"]["params"]["positive_label"] == "neg"
    code, _, err = train(server.url, POINTS, "--metric", "f1")
    assert (code, "--metric needs --auto" in err) == (2, True)
    code, _, err = train(server.url, POINTS, "--auto", "--validation", '{"folds": 3}')
    assert (code, "omit --validation" in err) == (2, True)
    code, _, err = train(server.url, POINTS, "--auto")
    assert (code, "has only 1 row" in err) == (3, True)


def test_a_streamed_run_is_reported_without_a_bound(server):
    code, out, _ = train(server.url, POINTS, "--algorithm", "logistic", "--solver", "streaming")
    assert (code, "It streamed 3 of the 3 rows" in " ".join(out.split())) == (0, True)


def test_with_no_server_it_starts_one_and_leaves_only_the_database(tmp_path):
    (tmp_path / "reviews.csv").write_bytes(reviews())
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{held.getsockname()[1]}"
        line = [
            sys.executable,
            "-c",
            WITH_DEFAULT_URL,
            url,
            "train",
            "reviews.csv",
            "--auto",
            "--json",
        ]
        done = subprocess.run(
            line, cwd=tmp_path, env=environment(""), capture_output=True, timeout=300
        )
    assert done.returncode == 0, done.stderr
    with querying(f"sqlite:///{tmp_path / 'novikoff.db'}") as sql:
        assert sql("SELECT run_id FROM run_summaries") == [(json.loads(done.stdout)["run"]["id"],)]
    eventually(
        lambda: all(one.info["cwd"] != str(tmp_path) for one in psutil.process_iter(["cwd"]))
    )
