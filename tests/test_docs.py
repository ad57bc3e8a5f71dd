"""The commands in the docs work, and print what the docs say."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.support.client import ROOT
from tests.support.customers import customers


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def shell(script, server, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    addresses = {"URL": server.url, "NOVIKOFF_URL": server.url}
    environment = os.environ | addresses | {"no_proxy": "127.0.0.1", "PATH": path}
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script],
        env=environment,
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def check_comments(page, server, folder):
    """A comment line holds part of what the command before it prints."""
    script = "".join(blocks(page, "sh"))
    shown = re.findall(r"^# (.*)$", script, re.MULTILINE)
    printed = shell(re.sub(r"^# .*$", "echo ======", script, flags=re.MULTILINE), server, folder)
    assert shown
    for expected, output in zip(shown, printed.split("======")[:-1], strict=True):
        assert expected in output


@pytest.mark.one_database
def test_the_readme_goes_from_a_file_to_the_answer_that_it_shows(server, tmp_path):
    (tmp_path / ".venv").symlink_to(sys.prefix)
    script = next(block for block in blocks("README.md", "sh") if "novikoff train" in block)
    printed, shown = shell(script, server, tmp_path), blocks("README.md", "text")[0]
    run_address = re.compile(r"http://\S+/v1/runs/\w+")
    report, explanation = run_address.sub("RUN", printed).split("\n\n")
    assert report == run_address.sub("RUN", shown).rstrip()
    assert "slightly flattering" in explanation


@pytest.mark.one_database
def test_the_api_guide_trains_xor(server, tmp_path):
    shorthands, *examples = blocks("docs/api.md", "sh")
    command = next(block for block in examples if "[0,1,1,0]" in block)
    run = json.loads(shell(shorthands + command, server, tmp_path))
    assert json.loads(blocks("docs/api.md", "json")[0]).items() <= run.items()


@pytest.mark.one_database
def test_the_tutorial_prints_what_its_comments_show(server, tmp_path, real_file):
    (tmp_path / "penguins.csv").write_bytes(real_file("penguins.csv"))
    check_comments("docs/tutorial.md", server, tmp_path)


@pytest.mark.one_database
@pytest.mark.parametrize(
    "page",
    [
        "api",
        "rules",
        "serving",
        "reading",
        "sweeps",
        "curves",
        "validation",
        "audits",
        "feedback",
        "finding",
        "events",
        "exports",
    ],
)
def test_a_guide_prints_what_its_comments_show(server, tmp_path, page):
    check_comments(f"docs/{page}.md", server, tmp_path)


@pytest.fixture(params=["made up", "real"])
def telco(request, api, tmp_path):
    """Put telco.csv in the folder, and free the name that the docs give its model."""
    is_real = request.param == "real"
    content = request.getfixturevalue("real_file")("telco.csv") if is_real else customers()
    (tmp_path / "telco.csv").write_bytes(content)
    api.delete("/v1/models/churn")
    yield is_real
    api.delete("/v1/models/churn")


def check_scored_customers(folder):
    given, scored = (pd.read_csv(folder / name) for name in ("telco.csv", "scored.csv"))
    assert scored["customerID"].equals(given["customerID"])
    assert (scored["probability_No"] + scored["probability_Yes"]).round(9).eq(1).all()
    chances = scored["probability_Yes"].groupby(given["Churn"]).mean()
    assert chances["Yes"] > chances["No"] + 0.25
    # A reason speaks for the row's label, so a close call may have fewer than three.
    assert scored["reason_3"].notna().mean() > 0.5
    assert "Contract = Two year" in set(scored["reason_1"][scored["label"] == "No"])


@pytest.mark.one_database
def test_three_commands_go_from_a_file_to_scored_rows(server, tmp_path, telco):
    commands = re.findall("^[^#\n].*", blocks("docs/command-line.md", "sh")[0], re.MULTILINE)
    assert len(commands) == 3
    if telco:
        shell("\n".join(commands), server, tmp_path)
    else:
        check_comments("docs/command-line.md", server, tmp_path)
    check_scored_customers(tmp_path)


@pytest.mark.one_database
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_five_lines_of_python_do_the_same(server, tmp_path, telco, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NOVIKOFF_URL", server.url)
    first, *others = blocks("docs/python.md", "python")
    assert len(list(filter(None, first.splitlines()))) == 5
    exec(first if telco else "".join([first, *others]), {})
    check_scored_customers(tmp_path)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)$", path.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings
            ]
