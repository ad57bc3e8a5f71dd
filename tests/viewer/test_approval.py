"""What a reviewer needs of a run's page: a threshold, figures to check, and a report."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.client import ok
from tests.support.planted import CURVES, as_csv, planted
from tests.viewer.visit import Visit

pytestmark = pytest.mark.browser

COSTS = {"false_positive": 1, "false_negative": 4}


@pytest.fixture(scope="module")
def run(site):
    dataset = site.api.upload(as_csv(*planted(600)[:2]))
    return site.api.train(dataset["id"], **CURVES, validation={"folds": 3}, tags={"team": "risk"})


def flagged(visit):
    """The false alarms and the rows found, where the positive label is the later one."""
    rows = visit.table("Counts at the threshold")
    return [int(re.sub(r"\D", "", row[2])) for row in rows]


def flagged_above(run, probability):
    (found,) = (one for one in run["validation"]["thresholds"] if one["probability"] == probability)
    return [found["false_positives"], found["true_positives"]]


def on_show(page, api):
    return api.run({"id": parse_qs(urlsplit(page.url).query)["run"][0]})


def give_costs(page):
    page.get_by_label("Cost of a false alarm").fill("1")
    page.get_by_label("Cost of a miss").fill("4")


def test_a_real_file_gets_curves_and_a_threshold_from_costs(browser, server, real_file):
    with Visit(browser, server.url) as visit:
        page = visit.page
        page.goto("/")
        visit.upload("telco.csv", real_file("telco.csv").decode())
        visit.press("Find the best model")
        visit.follow("Open the best model")
        visit.settle()
        first, tenure = on_show(page, server.api), visit.drawn("tenure", "curve")
        assert (tenure["x"][0], tenure["x"][-1]) == (0, 72)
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
        differing = {name for name, one in first["params"].items() if second["params"][name] != one}
        assert differing <= {"threshold", "max_seconds"}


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


def test_the_calibration_and_the_figures_by_a_column_are_the_api_s(visit, page, api, run):
    fresh = api.upload(as_csv(*planted(300, seed=1)[:2]))
    visit.open(run)
    bands = run["validation"]["calibration"]
    assert visit.drawn("Calibration", "observed")["y"] == [one["observed"] for one in bands]
    visit.choose("By", "plan")
    visit.press("Measure")
    expect(page.get_by_text("trained on 600 of these 600 rows")).to_be_visible()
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
