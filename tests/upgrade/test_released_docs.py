"""The examples in a release's docs run on the current server, and print what those docs say."""

import json
import re
import sys

import pytest

from tests.support.client import LI_HANG, ROOT, WAIT, ok
from tests.support.manual import shell
from tests.support.service import Server
from tests.upgrade import on_purpose
from tests.upgrade.answers import changes, select
from tests.upgrade.releases import released_examples

pytestmark = [pytest.mark.upgrade, pytest.mark.xdist_group("released-docs")]

VERSION = "0.2.0"
GUIDES = ["api", "rules", "serving", "command-line", "sweeps", "validation", "audits"]
GUIDES += ["feedback", "finding", "events"]


@pytest.fixture(scope="module")
def fresh_server(tmp_path_factory):
    """The examples count on names that those of today's docs use too."""
    folder = tmp_path_factory.mktemp("released-docs")
    with Server(folder, f"sqlite:///{folder / 'novikoff.db'}") as server:
        yield server
        assert "Traceback" not in server.log, server.log


def examples(page, language="sh"):
    return released_examples(VERSION, page, language)


def check_shown(shown, printed):
    """Each of the first is a part of its counterpart."""
    assert shown
    missing = {}
    for text, output in zip(shown, printed, strict=True):
        if text in on_purpose.EXAMPLES:
            assert text not in output, "It needs no exception."
            text = on_purpose.EXAMPLES[text].now
        if text not in output:
            missing[text] = output
    assert missing == {}


def check_comments(page, server, folder):
    """A comment line holds part of what the command before it prints."""
    script = "".join(examples(page))
    printed = shell(re.sub(r"^# .*$", "echo ======", script, flags=re.MULTILINE), server, folder)
    check_shown(re.findall(r"^# (.*)$", script, re.MULTILINE), printed.split("======")[:-1])


@pytest.mark.parametrize("guide", GUIDES)
def test_a_guide_prints_what_its_comments_showed(fresh_server, tmp_path, guide):
    check_comments(f"docs/{guide}.md", fresh_server, tmp_path)


def test_the_tutorial_prints_what_its_comments_showed(fresh_server, tmp_path, real_file):
    (tmp_path / "penguins.csv").write_bytes(real_file("penguins.csv"))
    check_comments("docs/tutorial.md", fresh_server, tmp_path)


def test_the_readme_goes_from_a_file_to_the_answer_that_it_showed(fresh_server, tmp_path):
    (tmp_path / ".venv").symlink_to(sys.prefix)
    script = next(block for block in examples("README.md") if "novikoff train" in block)
    shown = [line for line in examples("README.md", "text")[0].splitlines() if "http" not in line]
    check_shown(shown, [shell(script, fresh_server, tmp_path)] * len(shown))


def test_the_file_on_the_page_about_datasets_is_read_as_it_showed(fresh_server, tmp_path):
    upload, again = (
        script.replace("http://127.0.0.1:8000", fresh_server.url)
        for script in examples("docs/datasets.md")
    )
    shown = json.loads(examples("docs/datasets.md", "json")[0])
    (change,) = changes(shown, json.loads(shell(upload, fresh_server, tmp_path)))
    assert change.startswith("/warnings/2: ")
    assert on_purpose.GAPS_WARNING.now in change
    assert json.loads(shell(again, fresh_server, tmp_path))["detected"]["label_column"] == "colour"


def test_the_queries_for_analysts_give_the_rows_that_they_showed(fresh_server):
    api = fresh_server.api
    dataset = api.add(LI_HANG | {"name": "points"})["id"]
    run_id = api.train(dataset)["id"]
    api.train(dataset, name="capped", max_epochs=2, learning_rate=0.5)
    ok(api.put("/v1/models/sizes", json={"run_id": run_id}))
    ok(api.post(f"/v1/runs/{run_id}/trace/materialize", json={"from_step": 0}, headers=WAIT))
    for query in examples("docs/sql.md", "sql"):
        rows = select(fresh_server.database_url, query.replace("'RUN'", f"'{run_id}'"))
        printed = [
            " | ".join(
                f"{cell:g}" if isinstance(cell, float) else str(cell) for cell in row.values()
            )
            for row in rows
        ]
        check_shown(re.findall(r"^-- (.*)$", query, re.MULTILINE), printed)


def test_the_changelog_tells_of_each_change_that_these_tests_allow():
    changelog = " ".join((ROOT / "CHANGELOG.md").read_text().split(f"## {VERSION}")[0].split())
    allowed = [*on_purpose.EXAMPLES.values(), *on_purpose.STORED_THINGS, *on_purpose.PENDING_WORK]
    allowed += [*on_purpose.OPENAPI, on_purpose.NEW_MISTAKE_BOUND, on_purpose.GAPS_WARNING]
    assert [change.entry for change in allowed if change.entry not in changelog] == []
