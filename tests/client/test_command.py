import json
import os
import pty
import re
import signal
import subprocess
import sys

import click
import pytest

from novikoff.client import flags
from novikoff.datasets.schemas import UploadQuery
from novikoff.runs import KernelSchema
from novikoff.training.schemas import TrainRequest
from tests.support.client import ok
from tests.support.service import Server, environment

pytestmark = pytest.mark.one_database

POINTS = b"x,y,label\n3,3,1\n4,3,1\n1,1,-1\n"
XOR = b"a,b,label\n0,0,no\n0,1,yes\n1,0,yes\n1,1,no\n"
ENDLESS = b"x,label\n1000000,-1\n1000001,1\n"


def start(url, *arguments, **options):
    line = [sys.executable, "-m", "novikoff", "train", "--url", url, *map(str, arguments)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    options = {"env": environment("")} | pipes | options
    return subprocess.Popen(line, preexec_fn=heed_ctrl_c, **options)


def heed_ctrl_c():
    """A shell has its background jobs ignore SIGINT, and their children inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def train(url, content, *arguments, **options):
    with start(url, "-", *arguments, **options) as process:
        out, err = process.communicate(content, timeout=120)
    return process.returncode, out.decode(), err.decode()


def test_every_option_of_the_api_has_a_flag():
    def names(group):
        return {flag.name for flag in group}

    for_pieces = {"line_numbers", "file_counts"}
    assert names(flags.UPLOAD) == UploadQuery().fields.keys() - {"name", *for_pieces}
    assert names(flags.TRAINING) == TrainRequest().fields.keys() - {"dataset", "dataset_id"}
    assert names(flags.KERNEL) == KernelSchema().fields.keys() - {"type"}


@pytest.mark.parametrize(
    ("words", "value"),
    [
        ("--seed 9007199254740993", 2**53 + 1),
        ("--max-epochs 1e6", 10**6),
        ("--learning-rate 0.5", 0.5),
        ("--no-standardize", False),
        ("--order shuffle", "shuffle"),
        ("--positive-label 01", "01"),
        ("--class-weight balanced", "balanced"),
        ('--class-weight {"a":2}', {"a": 2}),
        ("--initial-weights [1,2]", [1, 2]),
        ("--initial-bias [1,2]", [1, 2]),
        ("--use placed,note", ["placed", "note"]),
        ('--use ["a,b"]', ["a,b"]),
    ],
)
def test_a_flag_reads_its_parameter_s_type_and_the_others_stay_unset(words, value):
    command = click.Command("train", params=flags.TRAINING)
    read = command.make_context("train", words.split()).params.values()
    assert [one for one in read if one is not None] == [value]


@pytest.mark.parametrize("words", ["--seed 1.5", "--order up", "--initial-bias [", "--kernel x"])
def test_a_value_of_the_wrong_type_is_a_fault_in_the_command_line(words):
    flag, value = words.split()
    with pytest.raises(click.BadParameter) as raised:
        click.Command("train", params=flags.TRAINING).make_context("train", [flag, value])
    assert flag in raised.value.format_message()


def test_the_command_starts_without_the_server_s_libraries():
    script = "import sys, novikoff.cli, novikoff.client.training; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"flask", "numba", "numpy", "sqlalchemy"} & set(loaded)


def test_an_unknown_rule_is_refused_with_the_server_s_list_before_the_upload(server, api):
    names = ", ".join(repr(rule["name"]) for rule in ok(api.get("/v1/rules"))["rules"])
    code, out, err = train(server.url, b"", "--algorithm", "svm", "--json")
    assert (code, out) == (2, "")
    assert f"Invalid value for '--algorithm': 'svm' is not one of {names}." in err


def test_json_is_one_object_and_options_reach_the_server(server):
    line = "--json --positive-label -1.0 --max-epochs 1e3 --drop y --algorithm dual --kernel rbf"
    code, out, _ = train(server.url, POINTS, *line.split(), "--gamma", 2, "--no-fit-bias")
    found = json.loads(out)
    assert (code, found["error"], found["dataset"]["feature_names"]) == (0, None, ["x"])
    expected = {"positive_label": -1, "kernel": {"type": "rbf", "gamma": 2}, "fit_bias": False}
    assert expected.items() <= found["run"]["params"].items()
    assert found["classifiers"][0]["bound"]["holds"] is True


def test_data_that_is_not_separable_succeeds_unless_convergence_is_required(server):
    code, out, _ = train(server.url, XOR, "--require-convergence", "--json")
    rows = json.loads(out)["classifiers"][0]["rows"]
    assert code == 5
    assert [(row["line"], row["in_witness"]) for row in rows] == [(n, True) for n in (2, 3, 4, 5)]


def test_several_labels_get_a_verdict_each(server):
    code, out, _ = train(server.url, b"x,label\n1,a\n2,b\n3,c\n")
    assert code == 0
    assert re.findall(r'^"[abc]" against the rest: (.*)', out, re.M) == [
        "separable",
        "not separable",
        "separable",
    ]


def test_exit_codes_tell_failures_apart(server, api):
    code, _, err = train(server.url, POINTS, "--learning-rate", "1e308")
    assert (code, "overflow" in err) == (1, True)
    code, _, err = train(server.url, POINTS, "--gamma", "1")
    assert (code, "needs --kernel" in err) == (2, True)
    before = ok(api.get("/v1/datasets?limit=1"))
    code, out, err = train(server.url, POINTS, "--learning-rate", "nan", "--json")
    assert (code, "learning_rate" in err, json.loads(out)["error"] in err) == (3, True, True)
    assert ok(api.get("/v1/datasets?limit=1")) == before
    code, _, err = train(server.url, b"")
    assert (code, err) == (
        3,
        f"Error: {api.post('/v1/datasets', files={'file': b''}).json()['detail']}\n",
    )


def test_a_key_is_sent_and_a_server_that_is_gone_is_named(tmp_path):
    database = f"sqlite:///{tmp_path}/novikoff.db"
    with Server(tmp_path, database, api_keys="sesame") as locked:
        code, _, err = train(locked.url, POINTS)
        assert (code, "--api-key" in err) == (3, True)
        assert train(locked.url, POINTS, env=environment("", api_key="sesame"))[0] == 0
        locked.stop()
    code, _, err = train(locked.url, POINTS)
    assert (code, f"No answer from {locked.url}" in err) == (4, True)


def test_a_files_text_cannot_act_on_the_terminal(server):
    content = XOR.replace(b"yes", "y\x1b]0;\x9b2J\u202es".encode()).replace(b"\n", b",k\n")
    code, out, err = train(server.url, content.replace(b"l,k", b"l,\x1b[2Jid"))
    assert code == 0, err
    assert r"\x9b2J\u202e" in out
    assert (out + err).replace("\n", "").isprintable()


def test_upload_warnings_go_to_standard_error(server):
    code, out, err = train(server.url, b"x,label\n1,a\n?,b\n3,b\n", "--json")
    warnings = json.loads(out)["dataset"]["warnings"]
    assert (code, bool(warnings)) == (0, True)
    assert err.splitlines() == [f"Warning: {w}".replace("`missing", "`--missing") for w in warnings]


def test_the_label_column_is_named_and_advice_names_flags(server):
    assert 'labels in column "label": -1 (1), 1 (2)' in train(server.url, POINTS)[1]
    code, _, err = train(server.url, b"a,b\n1,0.5\n2,0.25\n3,0.75\n")
    assert (code, "`--label-column` or `--label-index`" in err) == (3, True)


@pytest.mark.parametrize("ending", ["interrupt", "cancel"])
def test_a_terminal_shows_progress_and_ctrl_c_says_how_to_cancel(server, api, tmp_path, ending):
    (tmp_path / "endless.csv").write_bytes(ENDLESS)
    screen, terminal = pty.openpty()
    line = ("--max-epochs", "1e15", "--max-seconds", 60)
    with start(server.url, tmp_path / "endless.csv", *line, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while not re.search(rb"Training.*epoch [1-9]", shown):
            shown += os.read(screen, 4096)
        run = ok(api.get("/v1/runs?limit=1"))["runs"][0]
        if ending == "interrupt":
            process.send_signal(signal.SIGINT)
            expected = (130, f"curl -X POST {server.url}/v1/runs/{run['id']}/cancel")
        else:
            api.cancel(run)
            expected = (1, "The run was cancelled.")
        while expected[1].encode() not in shown:
            shown += os.read(screen, 4096)
        assert process.wait(60) == expected[0]
    os.close(screen)
    assert api.run(run)["status"] == ("running" if ending == "interrupt" else "cancelled")
    api.cancel(run)


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_reader_that_leaves_early_is_no_fault(server, flags):
    with start(server.url, "-", *flags) as process:
        process.stdout.close()
        process.stdin.write(XOR)
        process.stdin.close()
        assert (process.stderr.read(), process.wait(120)) == (b"", 0)


def test_an_empty_list_of_missing_values_lets_na_be_a_label(server):
    code, out, _ = train(server.url, b"x,label\n1,NA\n2,EU\n", "--missing-values", "")
    assert (code, '"EU" (1), "NA" (1)' in out) == (0, True)


@pytest.mark.parametrize(
    ("words", "work"),
    [
        ("--algorithm logistic", r"\d+ iterations?"),
        ("--algorithm soft_margin --solver newton", r"\d+ iterations?"),
        ("--algorithm soft_margin --solver coordinate", r"\d+ updates in \d+ epochs"),
    ],
)
def test_a_solver_s_work_and_its_objective_are_reported(server, words, work):
    code, out, _ = train(server.url, POINTS, *words.split())
    assert code == 0
    assert re.search(rf"Training  {work} \(tolerance\)\nObjective [\d.]+; no weights get", out)
