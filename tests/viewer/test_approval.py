"""What a reviewer needs of a run's page: a threshold, figures to check, and a report."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.client import ok
from tests.support.models import named
from tests.support.planted import CURVES, as_csv, planted
from tests.viewer.thresholds import flagged, flagged_above, give_costs, on_show

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def run(site):
    dataset = site.api.upload(as_csv(*planted(600)[:2]))
    return site.api.train(dataset["id"], **CURVES, validation={"folds": 3}, tags={"team": "risk"})


def test_the_threshold_moves_by_a_drag_and_by_keys_and_comes_back(visit, page, api, run):
    visit.open(run)
    own = [row[1] for row in run["validation"]["confusion"]]
    assert flagged(visit) == own
    expect(page.get_by_role("button", name="Train with")).to_have_count(0)
    visit.drag("at each threshold", -50)
    dragged = visit.drawn("at each threshold", "threshold")["x"][0]
    assert 0.1 < dragged < 0.4
    assert flagged(visit) == flagged_above(run, dragged) != own
    visit.press("Back to its own")
    assert flagged(visit) == own
    page.keyboard.press("ArrowRight")
    assert flagged(visit) == flagged_above(run, 0.51)

    page.get_by_role("button", name="Train with this threshold").dblclick()
    visit.settle("threshold 51%")
    made = on_show(page, api)
    assert made["validation"]["threshold"]["probability"] == pytest.approx(0.51)
    assert (flagged(visit), made["tags"]) == (flagged_above(run, 0.51), run["tags"])
    assert len(ok(api.get("/v1/runs", params={"dataset_id": run["dataset_id"]}))["runs"]) == 2
    page.go_back()
    visit.settle()
    assert on_show(page, api)["params"]["threshold"] is None


def test_a_run_cannot_be_published_while_another_threshold_is_on_show(visit, page, api):
    dataset = api.upload(as_csv(*planted(200)[:2]))
    run = api.train(dataset["id"], algorithm="logistic", validation={"folds": 2})
    visit.open(run)
    own, name = flagged(visit), named(api, api.train(dataset["id"], algorithm="logistic"))
    page.get_by_label("Model name").fill(name)
    visit.press("Publish")
    publishers = page.get_by_role("button", name=re.compile("Publish|Replace it"))
    expect(publishers).to_have_count(2)
    visit.was_refused(409)
    give_costs(page)
    expect(publishers).to_have_count(0)
    visit.press("Keep this run's threshold")
    assert flagged(visit) == own
    expect(page.get_by_label("Model name")).to_be_focused()
    expect(page.get_by_label("Model name")).to_have_value(name)

    page.get_by_role("slider", name="Threshold").press("ArrowRight")
    expect(publishers).to_have_count(0)
    visit.press("Train a run with 51%")
    visit.settle("threshold 51%")
    assert on_show(page, api)["validation"]["threshold"]["probability"] == pytest.approx(0.51)
    expect(publishers).to_have_count(1)


def test_a_cost_of_nothing_says_why_it_moves_no_threshold(visit, page, run):
    visit.open(run)
    give_costs(page)
    hint = page.get_by_text("both are above 0")
    expect(hint).to_have_count(0)
    page.get_by_label("Cost of a miss").fill("0")
    expect(hint).to_be_visible()
    assert flagged(visit) == [row[1] for row in run["validation"]["confusion"]]


def test_a_replacement_says_that_the_threshold_changes(visit, page, api, run):
    keen = api.train(
        run["dataset_id"], **CURVES, validation={"folds": 3}, threshold={"probability": 0.2}
    )
    visit.open(keen)
    page.get_by_label("Model name").fill(named(api, run))
    visit.press("Publish")
    assert ["Threshold", "The usual", "A probability of 20%"] in visit.table("What changes")
    visit.was_refused(409)


def test_only_a_perfect_figure_is_shown_as_one(page):
    page.goto("/")
    shown = page.evaluate(
        """async () => {
          const { figure } = await import("./viewer/format.js");
          return [0.9996, 1, 0.8716, null].map((value) => figure("roc_auc", value));
        }"""
    )
    assert shown == ["0.999", "1", "0.872", "–"]


def test_the_calibration_and_the_figures_by_a_column_are_the_api_s(visit, page, api, run):
    fresh = api.upload(as_csv(*planted(300, seed=1)[:2]))
    visit.open(run)
    bands = run["validation"]["calibration"]
    assert visit.drawn("Calibration", "observed")["y"] == [one["observed"] for one in bands]
    visit.choose("By", "plan")
    visit.press("Measure")
    visit.settle("By plan, on 600 held-out rows")
    right = sum(int(row[1]) * float(row[2][:-1]) / 100 for row in visit.table("Groups"))
    assert right / 600 == pytest.approx(run["validation"]["accuracy"], abs=0.001)
    page.get_by_label("Rows of").select_option(fresh["id"])
    visit.press("Measure")
    visit.settle("By plan, on 300 rows")
    page.reload()
    visit.settle("By plan, on 300 rows")
    asked = {"dataset_id": fresh["id"], "by": "plan"}
    groups = ok(api.post(f"/v1/runs/{run['id']}/evaluate", json=asked))["groups"]
    assert [(row[0], int(row[1]), float(row[2][:-1])) for row in visit.table("Groups")] == [
        (one["value"], one["n_rows"], pytest.approx(100 * one["accuracy"], abs=0.1))
        for one in groups
    ]


def test_figures_on_rows_that_were_trained_on_are_neither_offered_nor_printed(visit, page, api):
    content = as_csv(*planted(200, seed=2)[:2])
    own, again = (api.upload(content)["id"] for _ in range(2))
    revised = api.revise(own, append=api.upload(as_csv(*planted(50, seed=3)[:2]))["id"])["id"]
    run = api.train(own, algorithm="logistic")
    ok(api.post(f"/v1/runs/{run['id']}/evaluate", json={"dataset_id": own, "by": "plan"}))
    visit.open(run)
    groups, rows = page.get_by_role("region", name="Groups"), page.get_by_label("Rows of")
    expect(groups).to_have_count(0)
    assert not {own, again} & set(rows.evaluate("(one) => [...one].map(({ value }) => value)"))
    rows.select_option(revised)
    visit.press("Measure")
    expect(groups).to_be_visible()
    page.emulate_media(media="print")
    expect(groups).to_have_count(0)


def test_the_printed_report_has_the_model_as_it_is_and_no_controls(visit, page, run):
    visit.open(run)
    own = flagged(visit)
    visit.press("Predict")
    expect(visit.figure("age")).to_contain_text("This row")
    give_costs(page)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    headings = sorted(page.locator("h2:visible").all(), key=lambda one: one.bounding_box()["y"])
    assert [one.inner_text() for one in headings if "by a column" not in one.inner_text()][1:] == [
        "Data, method and proof",
        "On 600 held-out rows",
        "The threshold",
        "The model",
    ]
    expect(visit.fact("Measured on")).to_have_text("3 folds, drawn with seed 0")
    least = float(visit.fact("Least possible").inner_text())
    assert least == pytest.approx(run["classifiers"][0]["objective"]["dual"])
    expect(page.locator(":is(input, select, button:not(.link), nav):visible")).to_have_count(0)
    expect(visit.figure("age")).not_to_contain_text("This row")
    assert flagged(visit) == own
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert flagged(visit) == flagged_above(run, 0.2)
