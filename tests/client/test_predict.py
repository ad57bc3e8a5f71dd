import io
import json
import os
import pty
import secrets
import signal
import subprocess
import sys
from contextlib import suppress

import pandas as pd
import pytest
from click.testing import CliRunner

import novikoff
from novikoff.cli import main
from novikoff.sdk.connection import Connection
from novikoff.sdk.failures import NoAnswerError
from tests.client.test_command import POINTS, heed_ctrl_c
from tests.support.customers import customers
from tests.support.service import Server, environment

pytestmark = pytest.mark.one_database


@pytest.fixture
def command(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, **options):
        return CliRunner().invoke(main, [*line.split(), "--url", server.url], **options)

    return run


@pytest.fixture
def name(command, tmp_path):
    """A model, which is also in model.json. In new.csv one row is bad and one is odd."""
    name, lines = f"churn-{secrets.token_hex(4)}", customers(300, seed=1).split(b"\n")
    lines[3], lines[5] = b"bad,many,DSL,One year,No,20,No", b"odd,3,Dial-up,One year,No,20,No"
    (tmp_path / "new.csv").write_bytes(b"\n".join(lines))
    (tmp_path / "old.csv").write_bytes(customers())
    done = command(f"train old.csv --algorithm logistic --model {name}")
    assert f"Named     {name}, version 1" in done.stdout
    assert command(f"models export {name} --output model.json").exit_code == 0
    return name


@pytest.mark.parametrize("flags", ["", "--top 1 --min-probability 0.8 --id-column Churn"])
def test_a_name_a_run_and_an_export_give_the_same_rows(command, name, api, tmp_path, flags):
    done = command(f"predict {name} new.csv {flags}")
    assert (done.exit_code, len(done.stdout.splitlines())) == (0, 301)
    assert f"Scored    299 of 300 rows, by {name}, version 1" in done.stderr
    assert 'The first is row 2: Line 4, column "tenure" is "many"' in done.stderr
    for model in (api.get(f"/v1/models/{name}").json()["run_id"], "model.json"):
        same = command(f"predict {model} new.csv --output out.csv {flags}")
        assert (tmp_path / "out.csv").read_bytes() == done.stdout_bytes
        assert same.stderr.splitlines()[1:] == done.stderr.splitlines()[1:]
        command(f"predict {model} new.csv --output out.parquet {flags}")
        assert pd.read_parquet("out.parquet").to_json() == pd.read_csv("out.csv").to_json()


def test_a_drifted_column_is_named(command, name):
    rows = pd.read_csv("old.csv")
    rows.assign(MonthlyCharges=rows["MonthlyCharges"] * 100).to_csv("cents.csv", sep=";")
    for model in (name, "model.json"):
        assert "Drifted" not in command(f"predict {model} old.csv").stderr
        done = command(f"predict {model} cents.csv --delimiter ; --output out.csv --json")
        assert " MonthlyCharges: 100.0% of the rows are above" in done.stderr.split("Drifted")[1]
        assert json.loads(done.stdout)["n_warned"] == 400


def test_exit_codes_tell_what_went_wrong_and_no_file_is_harmed(command, name, tmp_path):
    (tmp_path / "points.csv").write_bytes(POINTS)
    (tmp_path / "out.csv").write_text("kept")
    (tmp_path / "link.csv").symlink_to("new.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for line, code, words in [
        (f"{name} new.csv --output link.csv", 2, "overwrite FILE"),
        ("model.json new.csv --output model.json", 2, "overwrite MODEL"),
        (f"{name} new.csv --output out.xlsx", 2, ".csv or .parquet"),
        (f"{name} new.csv --json", 2, "needs --output"),
        ("other.json new.csv", 2, "no file"),
        ("model.json new.csv --version 2", 2, "no --version"),
        ("nobody new.csv --output out.csv", 3, "nobody"),
        ("./old.csv new.csv --output out.csv", 3, "not a JSON export"),
        ("model.json new.csv --reasons 3 --output out.csv", 3, "on its server"),
        ("model.json new.csv --format word --output out.csv", 3, "one of"),
        ("model.json points.csv --output out.csv", 3, 'lacks "tenure"'),
        (f"{name} points.csv --output out.csv", 1, 'lacks "tenure"'),
        (f"{name} new.csv --strict", 5, "298 of 300"),
        ("model.json new.csv --strict", 5, "298 of 300"),
        (f"{name} old.csv --missing reject --missing-values Yes,No,DSL --decimal ,", 1, "0 of 400"),
    ]:
        done = command(f"predict {line}")
        assert (done.exit_code, words in done.stderr) == (code, True), (line, done.output)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_download_that_breaks_off_leaves_the_old_file(command, name, tmp_path, monkeypatch):
    def half(*_, **__):
        yield b"row,label\n"
        raise NoAnswerError("It broke off.")

    (tmp_path / "out.csv").write_text("kept")
    before = set(tmp_path.iterdir())
    monkeypatch.setattr(Connection, "download", half)
    assert command(f"predict {name} new.csv --output out.csv").exit_code == 4
    assert ((tmp_path / "out.csv").read_text(), set(tmp_path.iterdir())) == ("kept", before)


def test_a_name_is_not_switched_to_a_run_that_takes_other_columns(command, name, tmp_path):
    (tmp_path / "points.csv").write_bytes(POINTS)
    assert command("train points.csv --model a/b").exit_code == 2
    done = command(f"train points.csv --model {name}")
    assert (done.exit_code, "Accuracy  100%" in done.stdout) == (3, True)
    forced = command(done.stderr.split("anyway: novikoff ")[1])
    assert f"{name}, version 2" in forced.stdout
    assert name in command("models list").stdout


def start(url, folder, *words, **options):
    line = [sys.executable, "-m", "novikoff", "predict", *words, "--url", url]
    return subprocess.Popen(
        line, cwd=folder, env=environment(""), preexec_fn=heed_ctrl_c, **options
    )


def test_it_reads_a_pipe_and_a_terminal_gets_progress_but_no_escapes(server, name, tmp_path):
    screen, terminal = pty.openpty()
    pipes = {"stdin": subprocess.PIPE, "stdout": terminal, "stderr": terminal}
    with start(server.url, tmp_path, name, "-", **pipes) as process:
        os.close(terminal)
        process.communicate(customers(3).replace(b"ABCD", b"\x1b[2J"), timeout=60)
    shown = b""
    with suppress(OSError), os.fdopen(screen, "rb", 0) as output:
        while piece := output.read(4096):
            shown += piece
    assert b"Scoring  [########################]  100%" in shown
    assert (b"\\x1b[2J" in shown, b"\x1b[2J" in shown) == (True, False)


def test_a_reader_that_leaves_early_is_no_fault(server, name, tmp_path):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with start(server.url, tmp_path, name, "new.csv", **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait(60)) == (b"", 0)


def test_ctrl_c_cancels_the_scoring(tmp_path):
    url = f"sqlite:///{tmp_path / 'novikoff.db'}"
    with Server(tmp_path, url) as first, novikoff.Client(first.url) as client:
        run_id = client.train(io.BytesIO(POINTS))["id"]
    (tmp_path / "new.csv").write_bytes(POINTS)
    with Server(tmp_path, url, "--no-worker") as idle:
        screen, terminal = pty.openpty()
        words = run_id, "new.csv", "--output", "out.csv"
        with start(idle.url, tmp_path, *words, stderr=terminal) as process:
            os.close(terminal)
            shown = b""
            while b"waiting for a worker" not in shown:
                shown += os.read(screen, 4096)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        os.close(screen)
        assert idle.api.get("/v1/scorings").json()["scorings"][0]["status"] == "cancelled"
    assert not (tmp_path / "out.csv").exists()
