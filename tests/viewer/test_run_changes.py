"""Starting, renaming and leaving runs and sweeps, and what their pages do when a part is gone."""

import re
import sys

import numpy as np
import onnx.reference
import pytest
from playwright.sync_api import expect
from sklearn.datasets import load_iris

from tests.support.client import LI_HANG, XOR, bundled, ok
from tests.support.planted import COLUMNS, CURVES, as_csv, planted
from tests.support.service import Server
from tests.viewer.visit import Visit

pytestmark = pytest.mark.browser

REVIEWS = "review,label\n" + "".join(
    f"a terrible film {n},negative\na lovely film {n},positive\n" for n in range(10)
)
CLIPPED = """(plot) => {
  const frame = plot.getBoundingClientRect();
  const boxes = [...plot.querySelectorAll("text")].map((one) => one.getBoundingClientRect());
  const overlap = (a, b) =>
    a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const isBad = (a) => a.left < frame.left - 1 || a.right > frame.right + 1 ||
    boxes.some((b) => overlap(a, b));
  return [boxes.length, boxes.filter(isBad).length];
}"""


def runs_of(api, dataset):
    return ok(api.get("/v1/runs", params={"dataset_id": dataset["id"]}))["runs"]


def test_the_form_trains_curves_and_a_lost_answer_or_a_double_click_makes_one_run(visit, page, api):
    rows, labels, _ = planted(300)
    dated = [[*row, f"2024-03-{1 + at % 28:02}"] for at, row in enumerate(rows)]
    dataset = api.upload(as_csv(dated, labels, [*COLUMNS, "day"]))
    page.goto(f"/?dataset={dataset['id']}")
    visit.by_hand()
    visit.choose("Rule", "Logistic regression")
    page.get_by_label("Give each column a curve").check()
    page.get_by_label("Most pairs of columns").fill("2")
    page.get_by_text("Keep curves to one direction").click()
    visit.choose("income", "Only down")
    page.get_by_label("Use day as a date").check()
    visit.choose("Measure on", "5 folds")
    page.get_by_label("Cost of a miss").fill("5")
    visit.press("Train")
    expect(page.get_by_label("Cost of a false alarm")).to_be_focused()
    page.get_by_label("Cost of a false alarm").fill("1")
    page.get_by_text("More options").click()
    visit.choose("Identical rows", "Deal apart")

    def lose_answer(route):
        route.fetch()
        route.fulfill(status=502, json={"detail": "Lost."})

    page.route("**/v1/train", lose_answer, times=1)
    visit.press("Train")
    expect(page.get_by_role("alert")).to_have_text("Lost.")
    page.get_by_role("button", name="Train", exact=True).dblclick()
    visit.settle()
    (run,) = runs_of(api, dataset)
    wanted = {
        "curves": True,
        "pairs": 2,
        "monotone": {"income": "down"},
        "use": ["day"],
        "validation": {"folds": 5, "copies": "apart"},
        "threshold": {"costs": {"false_positive": 1, "false_negative": 5}},
    }
    assert {name: run["params"][name] for name in wanted} == wanted
    visit.was_refused(502)


def test_a_run_is_renamed_and_tagged_and_another_tab_s_change_stays(visit, page, api):
    run = api.train(LI_HANG, name="first")
    visit.open(run)
    visit.press("Rename or tag")
    page.keyboard.type("dropped")
    visit.press("Cancel")
    expect(page.get_by_role("button", name="Rename or tag")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_label("Name", exact=True)).to_have_value("first")
    page.get_by_label("Tags, one").fill("risk")
    visit.press("Save")
    expect(page.get_by_role("alert")).to_contain_text('Write the tag "risk" as key:value')
    ok(api.patch(f"/v1/runs/{run['id']}", json={"name": "elsewhere"}))
    page.get_by_label("Tags, one").fill("team: risk, credit\n\nat:9:30")
    visit.press("Save")
    expect(page.locator("h1")).to_have_text("elsewhere")
    visit.press("Rename or tag")
    page.get_by_label("Name", exact=True).fill("<b>last</b>")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("<b>last</b>")
    stored = api.run(run)
    assert (stored["name"], stored["tags"]) == (
        "<b>last</b>",
        {"team": "risk, credit", "at": "9:30"},
    )


def test_the_onnx_file_downloads_whole(visit, page, api):
    run = api.train(LI_HANG, name="three")
    visit.open(run)
    with page.expect_download() as saved:
        visit.press("Model as ONNX")
    assert saved.value.suggested_filename == f"three-{run['id'][-6:]}-model.onnx"
    evaluator = onnx.reference.ReferenceEvaluator(onnx.load(saved.value.path(), "protobuf"))
    (labels,) = evaluator.run(["labels"], {"features": np.array(LI_HANG["features"], float)})
    assert labels.tolist() == LI_HANG["labels"]


def without_onnx():
    sys.modules["onnx"] = None


def test_a_server_that_cannot_write_onnx_offers_none(browser, tmp_path):
    with Server(tmp_path, "", prepare=without_onnx) as bare, Visit(browser, bare.url) as visit:
        visit.open(bare.api.train(LI_HANG))
        expect(visit.page.get_by_role("button", name="Model as")).to_have_text(["JSON"])


def test_the_weights_stay_scrolled_through_a_step(visit, page, api):
    visit.open(api.train({"features": np.eye(40).tolist(), "labels": [0, 1] * 20}), "&step=1")
    page.get_by_text("Weights by feature").click()
    weights = page.get_by_role("region", name="Weights", exact=True)
    weights.evaluate("(frame) => (frame.scrollTop = 300)")
    visit.press("Step forward")
    visit.figure("After step 2").wait_for()
    assert weights.evaluate("(frame) => frame.scrollTop") == 300


def test_a_double_click_zooms_out_and_keeps_the_step(visit, page, api):
    visit.open(api.train(LI_HANG), "&from=1&to=6&step=2")
    plot = visit.figure("Loss").locator(".plot")
    plot.dblclick(position={"x": 400, "y": 80})
    expect(page.get_by_text("Steps 0 to 7, every one drawn")).to_be_visible()
    expect(page.get_by_label("Go to step")).to_have_value("2")
    plot.click(position={"x": plot.bounding_box()["width"] - 20, "y": 80})
    expect(page.get_by_label("Go to step")).to_have_value("7")


def test_long_figures_on_an_axis_are_whole_and_apart(visit, page, api):
    page.set_viewport_size({"width": 360, "height": 700})
    rows = [[-123_456_700 - at, -987_654_300 - at % 3] for at in range(8)]
    visit.open(api.train({"features": rows, "labels": [0, 1] * 4}, max_epochs=3))
    found = [plot.evaluate(CLIPPED) for plot in page.locator(".plot").all()]
    assert len(found) > 4
    assert [(texts > 2, bad) for texts, bad in found] == [(True, 0)] * len(found)


def test_every_classifier_has_an_explanation(visit, page, api):
    rows = {"features": [[at] for at in range(18)], "labels": list("abcdef") * 3}
    run = api.train(rows, max_epochs=2)
    unexplained = [
        one
        for one in run["classifiers"]
        if f'"{one["positive_label"]}" ag' not in run["explanation"]
    ]
    visit.open(run, f"&classifier={unexplained[0]['positive_label']}")
    said = f"cap on epochs after {unexplained[0]['updates']} updates in 2 epochs"
    expect(page.locator(".explanation")).to_contain_text(said)
    expect(page.locator(".explanation")).to_contain_text("No boundary of this kind separates")


def test_the_steps_and_downloads_outlast_a_failed_bound(visit, page, api):
    page.route("**/bound", lambda route: route.fulfill(status=503, json={"detail": "Busy."}))
    page.goto(f"/?run={api.train(XOR)['id']}")
    expect(page.get_by_role("alert")).to_contain_text("The bound could not be read. Busy.")
    expect(visit.state).to_contain_text("w = (")
    expect(page.get_by_role("button", name="Trace as CSV")).to_be_visible()
    page.unroute("**/bound")
    visit.press("Try again")
    visit.settle("Why no boundary works")
    visit.was_refused(503)


def test_a_large_run_with_no_verdict_starts_no_search_until_asked(visit, page, api):
    run = api.train(LI_HANG, algorithm="logistic")

    def changing(change):
        return lambda route: route.fulfill(json=change(route.fetch().json()))

    def without_verdict(found):
        return found | {
            "separable": None,
            "classifiers": [found["classifiers"][0] | {"separable": None}],
        }

    page.route(f"**/v1/runs/{run['id']}", changing(without_verdict))
    page.route(f"**/datasets/{run['dataset_id']}", changing(lambda one: one | {"n_rows": 10**6}))
    visit.open(run)
    assert [url for url in visit.requests if re.search(r"/(bound|trace)\b", url)] == []
    visit.press("Show the steps")
    expect(visit.state).to_contain_text("w = (")


def test_a_streamed_run_has_its_page_and_asks_for_no_bound(visit, page, api):
    dataset = api.upload(as_csv(*planted(600)[:2]))
    run = api.train(dataset["id"], **CURVES, solver="streaming", validation={"fraction": 0.2})
    visit.open(run)
    assert visit.drawn("age", "curve")["x"]
    last = run["classifiers"][0]["objective"]["primal"]
    assert visit.drawn("Primal and dual", "primal")["y"][-1] == last
    page.get_by_label("Threshold", exact=True).press("ArrowLeft")
    visit.press("Train with this threshold")
    visit.settle("threshold 49%")
    expect(page.locator(".title")).to_contain_text("streamed")


def test_the_server_names_traces_apart(api):
    """A large trace is saved under that name, whatever the page asks for."""
    run = api.train(bundled(load_iris), max_epochs=2)
    query = {"format": "csv", "classifier": 1, "from_step": 1, "to_step": 3}
    named = api.get(f"/v1/runs/{run['id']}/trace", params=query).headers["Content-Disposition"]
    assert named == f"attachment; filename={run['id']}-1-steps-1-to-3.csv"


def test_a_sweep_says_which_label_a_word_speaks_for_and_outlasts_its_run(visit, page, api):
    dataset = api.upload(REVIEWS.encode(), text="review")
    sweep = api.sweep(dataset["id"], grid={"max_epochs": [3]}, folds=2)
    page.goto(f"/?sweep={sweep['id']}")
    sides = {row[0]: row[1] for row in visit.table("Heaviest features")}
    assert (sides["review:terrible"], sides["review:lovely"]) == ("negative", "positive")
    visit.follow("Open the best model")
    visit.settle()
    expect(page.get_by_role("button", name="Model as")).to_have_text(["JSON"])
    assert api.delete(f"/v1/runs/{sweep['best_run_id']}").status_code == 204
    page.goto(f"/?sweep={sweep['id']}")
    expect(visit.verdict).to_contain_text("Its best model was deleted")
    visit.follow("Search again from the dataset's page")
    expect(page.get_by_role("button", name="Find the best model")).to_be_visible()


def test_a_sweep_that_was_cancelled_in_its_last_run_offers_no_model(visit, page, api):
    run = api.cancel(api.start_endless())
    sweep = api.sweep(api.add(bundled(load_iris))["id"], grid={"max_epochs": [3]}, folds=2)
    # A cancel would have to hit the moment between the last fold and the end of the run.
    cancelled = sweep | {"status": "cancelled", "best_run_id": run["id"]}
    page.route(f"**/v1/sweeps/{sweep['id']}", lambda route: route.fulfill(json=cancelled))
    page.goto(f"/?sweep={sweep['id']}")
    expect(page.get_by_text("is unfinished, and is no model to use")).to_be_visible()
    expect(page.get_by_role("link", name="Open the best model")).to_have_count(0)
    expect(page.get_by_role("heading", name="heaviest")).to_have_count(0)
    visit.follow("Its run")
    expect(visit.verdict).to_contain_text("Cancelled")
    expect(page.get_by_role("button", name="Publish")).to_have_count(0)


def test_the_form_promises_no_positive_label_that_a_search_would_not_take(page, api):
    dataset = api.add({"features": [[1], [2], [3]], "labels": ["fraud", "ok", "ok"]})
    page.goto(f"/?dataset={dataset['id']}")
    expect(page.get_by_label("Positive label").locator("option:checked")).to_have_text("Automatic")
    expect(page.get_by_text("takes the rarer label, and any other run takes ok")).to_be_visible()
