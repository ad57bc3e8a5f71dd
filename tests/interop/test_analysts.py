"""What docs/reference/sql.md tells analysts to do works, with their own tools."""

import csv
import io
import re
import shutil
import subprocess
from collections import Counter

import pytest
import sqlalchemy as sa

from novikoff.learning.rules import RULES
from novikoff.learning.rules.rule import Pace
from tests.support.client import LI_HANG, ROOT, WAIT, ok
from tests.support.manual import blocks
from tests.support.models import CANCER, IRIS, point
from tests.support.service import lacking

pytestmark = pytest.mark.clients

PAGE = "docs/reference/sql.md"
QUERIES = [block for block in blocks(PAGE, "sql") if "CREATE ROLE" not in block]


def test_pandas_reads_csv_and_parquet_back_to_the_exact_weights(server, api, monkeypatch):
    run = api.train(CANCER, standardize=True, learning_rate=0.1, max_epochs=30)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    names = {"url": server.url, "run_id": run["id"]}
    exec("".join(blocks(PAGE, "python")), names)
    steps = api.steps(run)
    for frame in (names["from_csv"], names["from_parquet"]):
        assert frame.filter(regex="^w_").to_numpy().tolist() == [step["weights"] for step in steps]
        for column in ("step", "epoch", "row", "label", "score", "bias"):
            assert frame[column].tolist() == [step[column] for step in steps]


def ask(server, query):
    """Give the rows that the database's own command line prints, with their header."""
    url = sa.make_url(server.database_url)
    if url.get_backend_name() == "sqlite":
        command = ["sqlite3", "-readonly", "-csv", "-header", url.database, query]
    else:
        command = ["psql", "--no-psqlrc", "--csv", server.database_url, "--command", query]
    if not shutil.which(command[0]):
        lacking(f"{command[0]} is not installed")
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return list(csv.reader(io.StringIO(done.stdout)))


def values(cells):
    return [float(cell) if re.fullmatch(r"-?[0-9.]+", cell) else cell for cell in cells]


def test_the_documented_queries_give_the_documented_rows(server, api):
    dataset = api.add(LI_HANG | {"name": "points"})["id"]
    run = api.train(dataset, name="first")
    api.train(dataset, name="capped", max_epochs=2, learning_rate=0.5)
    point(api, "sizes", run)
    ok(api.post(f"/v1/runs/{run['id']}/trace/materialize", json={"from_step": 0}, headers=WAIT))
    assert len(QUERIES) >= 5
    for query in QUERIES:
        shown = [line.split(" | ") for line in re.findall(r"^-- (.*)$", query, re.MULTILINE)]
        printed = ask(server, query.replace("'RUN'", f"'{run['id']}'"))[1:]
        assert list(map(values, printed)) == list(map(values, shown)), query


def test_a_query_on_part_of_a_trace_is_right_or_says_that_it_cannot_be(server, api):
    run = api.train(IRIS, max_epochs=700)
    path = f"/v1/runs/{run['id']}/trace/materialize"
    _, last_step, most_corrected, *_ = (
        query.replace("'RUN'", f"'{run['id']}'") for query in QUERIES
    )
    steps = {label: api.steps(run, classifier=label) for label in "012"}
    assert len(steps["0"]) < 2000 < len(steps["1"])

    def corrections(label):
        counts = sorted(Counter(step["row"] for step in steps[label]).items())
        ranked = sorted(counts, key=lambda entry: -entry[1])
        return [[label, str(row), str(count), "ok"] for row, count in ranked]

    def of(label, query):
        return [row for row in ask(server, query)[1:] if row[0] == label]

    for part in ({"to_step": 1}, {"to_step": 100}, {"every": len(steps["1"]) - 2}):
        ok(api.post(path, json=part, headers=WAIT))
        assert of("0", most_corrected) == corrections("0")
        assert of("1", most_corrected) == [
            ["1", "", "", "cannot tell: materialize the whole trace"]
        ]
        assert of("1", last_step) == [["1", "", "", "", "not in trace_steps"]]
    ok(api.post(path, json={}, headers=WAIT))
    assert of("1", most_corrected) == corrections("1")
    assert of("1", last_step)[0][1] == str(len(steps["1"]))


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_corrections_are_counted_only_where_a_step_is_one(server, api, rule):
    run = api.train(LI_HANG, algorithm=rule.name, max_epochs=3)
    query = QUERIES[2].replace("'RUN'", f"'{run['id']}'")
    is_one = rule.pace == Pace.SOME_ROWS and rule.corrects_only_mistakes
    assert (ask(server, query)[1][-1] == "ok") == is_one


@pytest.mark.parametrize(
    "table",
    [
        "run_summaries",
        "classifier_summaries",
        "model_summaries",
        "evaluation_summaries",
        "term_summaries",
        "term_points",
        "trace_steps",
    ],
)
def test_the_documented_columns_are_exactly_those_there(server, api, table):
    point(api, "columns", run := api.train(LI_HANG))
    api.post(f"/v1/runs/{run['id']}/evaluate", json={"dataset_id": run["dataset_id"]})
    api.get(f"/v1/runs/{run['id']}/terms")
    section = (ROOT / PAGE).read_text().split(f"### `{table}`")[1].split("\n#")[0]
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE))
    documented = re.findall(r"`(\w+)`", first_cells)
    assert sorted(documented) == sorted(ask(server, f"SELECT * FROM {table} LIMIT 1")[0])
