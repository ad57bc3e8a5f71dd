import json

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.datasets import load_iris

from tests.support.client import LI_HANG, XOR, bundled
from tests.viewer.visit import Visit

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
    plot = visit.figure("Loss").locator(".plot")
    plot.scroll_into_view_if_needed()
    box = plot.bounding_box()
    page.mouse.move(box["x"] + 200, box["y"] + 80)
    page.mouse.down()
    page.mouse.move(box["x"] + 300, box["y"] + 80, steps=4)
    page.mouse.up()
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
    grid = visit.drawn("After step 2", "boundary")
    cells = [(grid["x"][40] + 1) / 2, (grid["y"][5] + 1) / 2]
    assert [[grid["z"][5][40]]] == [pytest.approx(api.predict(run, [cells], step=2)["scores"][0])]
    best = visit.drawn("The best separator", "boundary")["z"]
    assert best[5][40] > 0 > best[5][5]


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


def test_nothing_is_wider_than_a_phone(browser, site, api):
    with Visit(browser, site.url, viewport={"width": 360, "height": 700}, has_touch=True) as visit:
        width = "document.documentElement.scrollWidth"
        visit.open(api.train(bundled(load_iris), name="n" * 150), "&classifier=1&view=pair")
        assert visit.page.evaluate(width) == 360
        visit.page.goto("/")
        visit.page.get_by_role("button", name="Narrow margin").click()
        visit.page.get_by_role("button", name="Train").wait_for()
        assert visit.page.evaluate(width) == 360


def test_the_model_downloads(visit, page, api):
    run = api.train(LI_HANG)
    visit.open(run)
    with page.expect_download() as saved:
        visit.press("Model as JSON")
    exported = api.get(f"/v1/runs/{run['id']}/export", params={"format": "json"})
    assert saved.value.path().read_bytes() == exported.content
