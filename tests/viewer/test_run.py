import json

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.datasets import load_iris

from tests.support.client import LI_HANG, XOR, bundled
from tests.support.planted import CURVES, as_csv, planted

pytestmark = pytest.mark.browser

SLOW = {"features": [[30], [31]], "labels": [-1, 1]}


def test_the_charts_hold_the_trace_and_the_proof(visit, page, api):
    visit.open(api.train(LI_HANG))
    assert visit.drawn("Updates per epoch", "updates")["y"] == [2, 1, 1, 2, 1, 0]
    assert visit.drawn("Loss", "loss")["y"] == [0, 7, 4, 1, 4, 5, 2, 0]
    assert visit.drawn("Weights", "bias")["y"] == [0, 1, 0, -1, -2, -1, -2, -3]
    assert visit.drawn("w·u", "kηγ")["y"][-1] == pytest.approx(7 * 2**0.5 / 3)
    assert visit.drawn("‖w‖²", "‖w‖²")["y"][-1] == 11
    expect(page.get_by_text("at most 117 updates. This run made 7")).to_be_visible()
    for name, level in (("boundary", 4), ("margin", 6)):
        line = visit.drawn("The best separator", name)
        assert np.add(line["x"], line["y"]) == pytest.approx([level, level])


def test_play_goes_through_every_step_and_stops(visit, page, api):
    visit.open(api.train(LI_HANG), "&step=5")
    visit.press("Play")
    expect(visit.state).to_have_text("w = (1, 1), b = −3")
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    assert any("from_step=6&to_step=6" in url for url in visit.requests)


def test_a_long_trace_is_thinned_and_zooms_down_to_single_steps(visit, page, api):
    run = api.train(SLOW, max_epochs=10**6)
    total = run["progress"]["updates"]
    visit.open(run, "&step=1000")
    expect(page.get_by_text("thinned to one in")).to_be_visible()
    drawn = visit.drawn("Loss", "loss")["x"]
    assert len(drawn) <= 402 < total == drawn[-1]
    visit.drag("Loss", 100)
    page.wait_for_url("**from=**")
    visit.press("Zoom in")
    visit.press("Zoom in")
    expect(page.get_by_text("every one drawn")).to_be_visible()
    visit.settle()
    line = visit.drawn("Weights", "bias")
    steps = api.steps(run, from_step=line["x"][0], to_step=line["x"][-1])
    assert line["y"] == [step["bias"] for step in steps]
    page.wait_for_url(f"**from={line['x'][0]}&to={line['x'][-1]}")
    page.reload()
    visit.settle()
    assert visit.drawn("Weights", "bias")["x"] == line["x"]


def test_several_labels_get_a_selector_and_many_features_a_view(visit, page, api):
    run = api.train(bundled(load_iris), standardize=True)
    visit.open(run, "&step=2")
    expect(visit.figure("After step 2")).to_contain_text("seen edge-on")
    # It opens on the first classifier that is not separable.
    (step,) = api.steps(run, classifier=1, from_step=2, to_step=2)
    (scores,) = api.predict(run, [load_iris().data[step["row"]].tolist()], step=2, classifier=1)[
        "scores"
    ]
    assert visit.drawn("After step 2", "corrected")["x"] == pytest.approx(scores)
    visit.choose("Classifier", "2 against the rest: not separable")
    visit.choose("View", "Two features")
    visit.choose("Across", "x3")
    page.wait_for_url("**classifier=2&view=pair&x=x3&y=x1")
    page.reload()
    visit.settle()
    expect(visit.figure("After step")).to_contain_text("The boundary is a slice")
    expect(visit.figure("After step").locator(".xtitle")).to_have_text("x3 (standardized)")
    listed = [int(cells[0]) for cells in visit.table("Witness rows")]
    assert listed == api.bound(run, classifier=2)["witness"]["rows"]


def test_a_kernel_s_regions_are_its_predictions(visit, api):
    run = api.train(XOR, algorithm="dual", kernel={"type": "rbf"}, standardize=True)
    visit.open(run, "&step=2")
    line = visit.drawn("After step 2", "boundary")
    on_it = [[(x + 1) / 2, (y + 1) / 2] for x, y in zip(line["x"], line["y"], strict=True) if x]
    assert len(on_it) > 50
    assert np.abs(api.predict(run, on_it, step=2)["scores"]).max() < 0.005
    best = visit.drawn("The best separator", "positive")
    quadrants = [x * y for x, y in zip(best["x"], best["y"], strict=True) if x]
    assert min(quadrants) < -1 < max(quadrants) < 0.01


def test_many_rows_are_thinned_but_the_witness_is_drawn(visit, api):
    points = np.random.default_rng(0).normal(size=(9000, 2))
    run = api.train({"features": points.tolist(), "labels": [0, 1] * 4500}, max_epochs=1)
    visit.open(run)
    expect(visit.figure("After step")).to_contain_text("of 9,000 rows are drawn: one in 5")
    witness = points[api.bound(run)["witness"]["rows"], 0]
    assert visit.drawn("No separator exists", "witness")["x"] == witness.tolist()


def test_data_too_wide_for_listed_weights_is_drawn_by_score(visit, api):
    visit.open(api.train(api.upload(b"1 1:2 20000:3\n-1 2:5\n")["id"]), "&step=1")
    expect(visit.figure("After step 1")).to_contain_text("of 20,000 features are loaded")
    assert visit.drawn("After step 1", "corrected")["x"] == [14]
    assert visit.drawn("Weights", "x19999")["y"] == [0, 3, 3]


def test_a_pending_run_shows_progress_and_can_be_cancelled(visit, page, api):
    run = api.start_endless()
    page.goto(f"/?run={run['id']}")
    expect(visit.verdict).to_contain_text("Training")
    expect(page.locator("dt:text('Updates') + dd")).not_to_have_text("0")
    visit.press("Cancel")
    visit.settle()
    expect(visit.verdict).to_contain_text("Cancelled")
    assert api.run(run)["status"] == "cancelled"


def test_a_failed_run_says_why(visit, page, api):
    run = api.train({"features": [[1e200, 1], [-1e200, 2], [3e200, 1]], "labels": [0, 1, 1]})
    visit.open(run)
    expect(visit.verdict).to_contain_text("Failed")
    expect(page.locator(".explanation")).to_contain_text("overflow")


def test_an_unknown_run_leads_back_to_the_list(visit, page):
    page.goto("/?run=gone")
    expect(page.get_by_role("heading", name="No such run")).to_be_visible()
    visit.was_refused(404)


def test_a_call_that_failed_can_be_tried_again(visit, page, api):
    visit.open(api.train(LI_HANG))
    page.route("**/trace?*", lambda route: route.fulfill(status=503, json={"detail": "Busy."}))
    visit.press("Step back")
    expect(page.get_by_role("alert")).to_contain_text("Busy.")
    page.unroute("**/trace?*")
    visit.press("Try again")
    expect(visit.state).to_have_text("w = (2, 2), b = −2")
    visit.was_refused(503)


def test_the_trace_downloads_for_the_range_on_show(visit, page, api):
    run = api.train(LI_HANG)
    visit.open(run, "&from=2&to=4")
    with page.expect_download() as saved:
        visit.press("Trace as NDJSON")
    lines = saved.value.path().read_text().splitlines()
    assert list(map(json.loads, lines)) == api.steps(run, from_step=2, to_step=4)


def test_the_model_downloads(visit, page, api):
    run = api.train(LI_HANG)
    visit.open(run)
    with page.expect_download() as saved:
        visit.press("Model as JSON")
    exported = api.get(f"/v1/runs/{run['id']}/export", params={"format": "json"})
    assert saved.value.path().read_bytes() == exported.content


def test_downloads_are_named_apart_and_one_that_fails_says_so(visit, page, api):
    run = api.train(bundled(load_iris), name="Iris / plain", max_epochs=2)
    visit.open(run, "&classifier=1&from=1&to=3")
    with page.expect_download() as saved:
        visit.press("Trace as CSV")
    assert saved.value.suggested_filename == f"Iris-plain-{run['id'][-6:]}-1-steps-1-to-3.csv"
    api.delete(f"/v1/runs/{run['id']}")
    visit.press("Trace as CSV")
    expect(page.get_by_role("alert")).to_contain_text(run["id"])
    visit.was_refused(404)


def test_a_short_run_zooms_out_again_and_a_zoomed_plane_stays_through_a_step(visit, page, api):
    visit.open(api.train(LI_HANG))
    visit.drag("Loss", 130)
    expect(page.get_by_text("For all 7, first press All steps")).to_be_visible()
    visit.press("All steps")
    expect(page.get_by_text("Steps 0 to 7, which is all")).to_be_visible()

    def ticks():
        return visit.figure("After step").locator(".plot text").all_text_contents()

    whole = ticks()
    visit.drag("After step", 100, 100)
    zoomed, before = ticks(), visit.figure("After step").get_by_role("heading").inner_text()
    visit.press("Step forward")
    expect(visit.figure("After step").get_by_role("heading")).not_to_have_text(before)
    assert ticks() == zoomed != whole
    visit.press("Show all rows")
    assert ticks() == whole


def test_the_verdict_is_that_of_the_chosen_classifier(visit, page, api):
    visit.open(api.train(bundled(load_iris), max_epochs=5))
    expect(visit.verdict).to_contain_text("1 against the rest: not separable")
    expect(page.locator(".explanation")).not_to_contain_text("2 against the rest")
    assert page.locator(".explanation p").count() == 3
    visit.choose("Classifier", "0 against the rest: converged")
    expect(visit.verdict).to_contain_text("0 against the rest: converged")
    expect(page.locator(".explanation")).not_to_contain_text("against the rest")


def test_ties_are_explained_and_the_share_of_the_bound_adds_up(visit, page, api):
    visit.open(api.train(XOR))
    expect(page.locator(".readout")).to_contain_text("4 of 4 rows. A score of exactly 0")
    run = api.train({"features": [[1.5], [-0.5]], "labels": [1, -1]})
    visit.open(run)
    most, made = int(api.bound(run)["bound"]), run["progress"]["updates"]
    said = f"at most {most} updates. This run made {made} updates, {100 * made / most:.0f}%"
    expect(page.get_by_text(said)).to_be_visible()


def test_a_kernel_run_opens_with_both_sides_and_lists_its_alphas(visit, page, api):
    run = api.train(bundled(load_iris), algorithm="dual", kernel={"type": "rbf"})
    visit.open(run)
    assert all(visit.drawn("After step", side)["x"] for side in ("positive", "negative"))
    page.get_by_text("α by row, and").click()
    alphas = run["classifiers"][0]["alphas"]
    listed = [(int(row), float(alpha)) for row, alpha in visit.table("Alphas")]
    assert listed == list(zip(alphas["rows"], alphas["values"], strict=True))


def test_an_averaged_model_shows_its_own_weights_and_a_row_s_contributions(visit, page, api):
    rows = {"features": [[1, 5], [2, -3], [0, 4], [3, 1]], "labels": [1, -1, 1, -1]}
    run = api.train(rows, predictor="averaged")
    visit.open(run)
    weights = run["classifiers"][0]["weights"]

    def numbers(name, column):
        return {row[0]: float(row[column].replace("−", "-")) for row in visit.table(name)}

    assert numbers("Heaviest features", 1) == pytest.approx(
        {"x0": weights[0], "x1": weights[1]}, rel=1e-3
    )
    page.get_by_label("x0", exact=True).fill("10")
    visit.press("Predict")
    assert numbers("Contributions", 2)["x0"] == pytest.approx(10 * weights[0], rel=1e-3)
    expect(visit.fact("Predicted")).to_have_text(str(api.predict(run, [[10, 5]])["labels"][0]))


def test_a_validated_run_shows_its_figures_and_its_threshold_on_the_curve(visit, api):
    run = api.train(
        bundled(load_iris),
        positive_label=2,
        algorithm="soft_margin",
        validation={"fraction": 0.4},
        threshold={"min_recall": 0.8},
    )
    visit.open(run)
    figures = run["validation"]
    assert [list(map(int, row[1:])) for row in visit.table("Confusion matrix")] == figures[
        "confusion"
    ]
    assert visit.drawn("Precision against", "precision")["y"] == figures["precisions"][0]
    point = visit.drawn("Precision against", "threshold")
    assert point["x"] + point["y"] == [figures["threshold"][key] for key in ("recall", "precision")]
    assert 0.5 < visit.drawn("Accuracy over epochs", "held out")["y"][-1] <= 1


@pytest.mark.parametrize("more", [{}, {"landmarks": 20, "kernel": {"type": "rbf"}}])
def test_a_run_with_curves_has_its_page_and_its_row_can_be_tried(visit, page, api, more):
    run = api.train(api.upload(as_csv(*planted(1500)[:2]))["id"], **CURVES, pairs=2, **more)
    visit.open(run)
    page.get_by_role("spinbutton", name="age").fill("52")
    visit.press("Predict")
    assert {row[0]: row[1] for row in visit.table("Contributions")}["age"] == "52"
    expect(page.get_by_text("With a kernel, they are estimates")).to_have_count(len(more) // 2)
    page.goto(f"/?compare={run['id']}&with={api.train(run['dataset_id'], max_epochs=1)['id']}")
    visit.settle("Figures")


def test_a_run_with_curves_on_two_columns_has_its_plane(visit, page, api):
    rows = [[a, b] for a in range(-4, 5) for b in range(-4, 5)]
    dataset = api.add({"features": rows, "labels": [a * a + b * b < 10 for a, b in rows]})["id"]
    sweep = api.sweep(dataset, base=CURVES, grid={"pairs": [1]}, folds=2)
    visit.open({"id": sweep["best_run_id"]})
    page.goto(f"/?sweep={sweep['id']}")
    visit.settle("heaviest features")
    assert {"x0", "x1"} <= {row[0] for row in visit.table("Heaviest features")}
