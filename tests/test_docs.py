"""The examples in the docs work, and print what the docs say."""

import re
import shutil
import sys

import pandas as pd
import pytest

from tests.support.client import ROOT
from tests.support.customers import customers
from tests.support.manual import readme_example, run_examples, wrong_comments
from tests.support.service import lacking

MANUAL = sorted(ROOT.glob("docs/**/*.md"))
PAGES = [*sorted(ROOT.glob("*.md")), *MANUAL]
WITH_EXAMPLES = [
    page
    for page in MANUAL
    if page.parent.name in ("getting-started", "guides") and "```" in page.read_text()
]
ON_TELCO = [page for page in WITH_EXAMPLES if "telco.csv" in page.read_text()]
MOST_WORDS = 25_000

runs_examples = pytest.mark.filterwarnings("ignore::UserWarning")


def stem(page):
    return page.stem


@pytest.fixture
def reader(server, api, monkeypatch):
    """Point Python at the server, and free the names that the docs give their models."""
    monkeypatch.setenv("NOVIKOFF_URL", server.url)

    def free_names():
        for name in ("churn", "exams", "sizes"):
            api.delete(f"/v1/models/{name}")

    free_names()
    yield server
    free_names()


@pytest.mark.one_database
def test_the_readme_goes_from_a_file_to_the_answers_that_it_shows(reader, tmp_path):
    (tmp_path / ".venv").symlink_to(sys.prefix)
    assert wrong_comments(readme_example(), reader, tmp_path) == {}
    given, scored = (pd.read_csv(tmp_path / name) for name in ("exams.csv", "scored.csv"))
    assert (scored["label"] == given["label"]).mean() > 0.85


@pytest.mark.one_database
def test_a_comment_that_is_not_printed_is_noticed(server, tmp_path):
    script = "echo one\n# one\n# two\necho three\n# one\n"
    assert wrong_comments(script, server, tmp_path) == {"# two": "one\n", "# one": "\nthree\n"}


@runs_examples
@pytest.mark.one_database
@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=stem)
def test_a_page_prints_what_its_comments_show(reader, tmp_path, page, request):
    if "| jq " in page.read_text() and not shutil.which("jq"):
        lacking("jq is not installed")
    if page in ON_TELCO:
        (tmp_path / "telco.csv").write_bytes(request.getfixturevalue("real_file")("telco.csv"))
    assert run_examples(page, reader, tmp_path) == {}


@runs_examples
@pytest.mark.one_database
@pytest.mark.parametrize("page", ["getting-started/tutorial", "guides/python"])
def test_the_same_examples_score_another_file_of_customers(reader, tmp_path, page):
    (tmp_path / "telco.csv").write_bytes(customers())
    run_examples(f"docs/{page}.md", reader, tmp_path)
    given, scored = (pd.read_csv(tmp_path / name) for name in ("telco.csv", "scored.csv"))
    assert scored["customerID"].equals(given["customerID"])
    assert (scored["probability_No"] + scored["probability_Yes"]).round(9).eq(1).all()
    chances = scored["probability_Yes"].groupby(given["Churn"]).mean()
    assert chances["Yes"] > chances["No"] + 0.25
    # A reason speaks for the row's label, so a close call may have fewer than three.
    assert scored["reason_3"].notna().mean() > 0.5
    assert "Contract = Two year" in set(scored["reason_1"][scored["label"] == "No"])


def links(page):
    return re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text())


@pytest.mark.parametrize("page", PAGES, ids=stem)
def test_every_link_leads_somewhere(page):
    for target, anchor in links(page):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            prose = re.sub(r"(?s)```.*?```", "", path.read_text())
            headings = re.findall(r"^#+ (.*)$", prose, re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings
            ]


def test_the_readme_leads_to_every_page():
    assert set(MANUAL) <= {ROOT / target for target, _ in links(ROOT / "README.md")}


def test_the_manual_stays_short():
    assert 0 < sum(len(page.read_text().split()) for page in MANUAL) <= MOST_WORDS


def test_every_file_that_the_contributors_pages_name_exists():
    text = "".join(page.read_text() for page in ROOT.glob("docs/contributors/*.md"))
    named = set(re.findall(r"`([\w/]+(?:\.py|\.js|/))`", text))
    folders = ("service", "tests", "fuzz", "migrations")
    paths = [one for name in folders for one in (ROOT / name, *(ROOT / name).rglob("*"))]
    there = [f"{one}/" if one.is_dir() else str(one) for one in paths]
    assert len(named) > 50
    assert {name for name in named if not any(one.endswith(f"/{name}") for one in there)} == set()
