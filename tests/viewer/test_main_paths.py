"""From a file to a served model, and from wrong labels to right ones."""

import io
import json
import os
import re
import subprocess
import uuid
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.support.client import ok
from tests.viewer.parcels import FLIPPED, parcels
from tests.viewer.thresholds import COSTS, flagged, flagged_above, give_costs, on_show
from tests.viewer.visit import Visit

pytestmark = pytest.mark.browser


@pytest.fixture
def visit(browser, server):
    with Visit(browser, server.url) as visiting:
        visiting.page.goto("/")
        yield visiting


def saved(visit, button):
    with visit.page.expect_download() as download:
        visit.press(button)
    return download.value.suggested_filename, download.value.path().read_text()


@pytest.fixture
def customers():
    """The public file telco.csv, or without it a made-up table with some of its columns."""
    if folder := os.environ.get("NOVIKOFF_TEST_DATA"):
        return pd.read_csv(Path(folder) / "telco.csv", dtype=str, keep_default_na=False)
    generator = np.random.default_rng(0)
    tenure, charges = generator.integers(1, 72, 600), generator.uniform(20, 120, 600).round(2)
    leaves = generator.logistic(size=600) < charges / 40 - np.log(tenure)
    columns = {"tenure": tenure, "MonthlyCharges": charges, "Churn": np.where(leaves, "Yes", "No")}
    return pd.DataFrame({"customerID": [f"C{n:04}" for n in range(600)]} | columns)


def test_a_file_gets_curves_and_a_threshold_and_its_model_scores_files_and_sees_drift(
    visit, page, server, customers
):
    name, march = f"churn-{uuid.uuid4().hex}", customers.drop(columns="Churn")
    visit.upload("telco.csv", customers.to_csv(index=False))
    visit.press("Find the best model")
    visit.follow("Open the best model")
    visit.settle()
    first, tenure = on_show(page, server.api), visit.drawn("tenure", "curve")
    months = customers["tenure"].astype(int)
    assert (tenure["x"][0], tenure["x"][-1]) == (months.min(), months.max())
    assert tenure["y"][0] > 0 > tenure["y"][-1]

    give_costs(page)
    foreseen = flagged(visit)
    assert foreseen == flagged_above(first, 0.2)
    visit.press("Train with this threshold")
    visit.settle("telco.csv, costs 1 to 4")
    expect(page.get_by_text(re.compile("As it is, .* Yes above .* 20%"))).to_be_visible()
    assert flagged(visit) == pytest.approx(foreseen, rel=0.02)
    second = on_show(page, server.api)
    assert second["params"]["threshold"] == {"costs": COSTS}
    differing = {key for key, one in first["params"].items() if second["params"][key] != one}
    assert differing <= {"threshold", "max_seconds"}

    page.get_by_label("Model name").fill(name)
    visit.press("Publish")
    visit.settle("Score a file")
    assert ok(server.api.get(f"/v1/models/{name}"))["run_id"] == second["id"]
    visit.upload("march.csv", march.to_csv(index=False))
    result = page.get_by_role("group", name="Scored file")
    expect(result).to_contain_text(f"Version 1 scored {len(march):,} rows.")
    expect(result).to_contain_text("No column has drifted")
    n_columns = ok(server.api.get(f"/v1/datasets/{second['dataset_id']}"))["n_features"]
    expect(result).to_contain_text(f"Columns that are as in training ({n_columns})")
    file_name, text = saved(visit, "Save as CSV")
    scored = pd.read_csv(io.StringIO(text))
    predicted = ok(server.api.post(f"/v1/models/{name}/predict", content=march.to_csv(index=False)))
    assert file_name == "march-scored.csv"
    assert list(scored["customerID"]) == list(march["customerID"])
    assert list(scored["label"]) == predicted["labels"]
    assert list(scored["label"] == "Yes") == list(scored["probability_Yes"] > 0.2)
    # A row has no reason if none of its columns speaks for its label.
    named = {reason.split()[0] for reason in scored["reason_1"].dropna()}
    assert {"tenure"} <= named <= set(march.columns)

    in_cents = march.assign(MonthlyCharges=march["MonthlyCharges"].astype(float) * 100)
    visit.upload("april.csv", in_cents.to_csv(index=False))
    expect(result).to_contain_text("1 column has drifted")
    changes = {cells[0]: cells[1] for cells in visit.table("Drifted columns of the file")}
    assert changes["MonthlyCharges"].startswith("100.0% of the rows are above")


@pytest.mark.one_database
def test_a_file_becomes_a_served_model_with_no_typing_but_its_name(visit, page):
    visit.upload("parcels.csv", parcels())
    visit.press("Find the best model")
    page.get_by_role("link", name="Open the best model").wait_for()
    baseline, best, *_ = visit.table("Candidates")
    assert (baseline[0], baseline[3], float(best[0]) < 0.01) == ("0.693", "Baseline", True)
    visit.follow("Open the best model")
    visit.settle()
    expect(visit.verdict).to_contain_text("100% right on held-out rows")
    assert visit.table("Confusion matrix") == [["large", "60", "0"], ["small", "0", "60"]]
    page.get_by_label("Model name").fill(f"parcels-{uuid.uuid4().hex}")
    visit.press("Publish")
    visit.settle("Versions")
    visit.press("Predict")
    expect(visit.fact("Predicted")).to_have_text("small")
    command = page.locator("pre").inner_text()
    answer = subprocess.run(command, shell=True, capture_output=True, check=True).stdout
    assert json.loads(answer)["labels"] == ["small"]


def test_flipped_labels_are_found_and_fixed_and_the_verdict_changes(visit, page):
    visit.upload("parcels.csv", parcels(FLIPPED))
    visit.follow("Open the dataset, to audit its labels")
    visit.press("Audit the labels")
    expect(visit.verdict).to_contain_text("Not separable: the best boundary gets 3 rows wrong")
    assert {cells[2] for cells in visit.table("Suspect rows")[:3]} == {f"P{n}" for n in FLIPPED}
    visit.choose("What to do with row 10", "Drop")
    visit.press("Choose the suggested label for the likely ones")
    expect(page.get_by_text("2 rows to relabel, 1 row to drop.")).to_be_visible()
    visit.press("Apply, as a new revision")
    assert visit.table("Changes") == [
        ["10", "Dropped"],
        ["60", "Relabelled from large to small"],
        ["110", "Relabelled from large to small"],
    ]
    expect(visit.fact("Verdict before")).to_contain_text("Not separable")
    expect(visit.verdict).to_have_text("✓Separable")
    fixed = parcels().replace("P10,3,10,small\n", "")
    assert saved(visit, "Download the rows") == ("parcels-revised.csv", fixed)
    visit.follow("parcels.csv")
    assert [cells[0] for cells in visit.table("Revisions")] == ["parcels.csv, revised"]


@pytest.mark.one_database
def test_figures_name_their_label_and_the_baseline_counts_weights(visit, page, server):
    api = server.api
    rows = b"shop,count,label\na,90,ok\na,2,fraud\nb,3,ok\nb,5,fraud\n"
    sweep = api.sweep(api.upload(rows, weight_column="count")["id"], metric="average_precision")
    page.goto(f"/?sweep={sweep['id']}")
    page.get_by_role("link", name="Open the best model").wait_for()
    expect(page.get_by_role("columnheader", name="Average precision for fraud")).to_be_visible()
    assert visit.table("Candidates")[0][0] == "0.07"
    visit.follow("Open the best model")
    visit.settle()
    expect(visit.fact("F1 for fraud")).to_be_visible()
    assert [sum(map(int, cells[1:])) for cells in visit.table("Confusion matrix")] == [7, 93]
