"""Finding runs, and looking after a model."""

import pytest
from playwright.sync_api import expect

from tests.support.client import LI_HANG, XOR, ok
from tests.support.models import named
from tests.support.service import Server
from tests.viewer.parcels import parcels
from tests.viewer.visit import Visit

pytestmark = pytest.mark.browser


def test_a_search_its_order_and_a_comparison_are_kept_in_the_address(visit, page, api):
    tags = {"study": "gates"}
    api.train(XOR, name="gate pocket", predictor="pocket", tags=tags)
    api.train(XOR, name="gate last", tags=tags)
    api.train(XOR, name="gate untagged")
    page.goto("/")
    page.get_by_label("Search", exact=True).fill("GATE")
    expect(page.get_by_text("3 runs")).to_be_visible()
    page.get_by_label("Tags").fill("study:gates")
    page.keyboard.press("Enter")
    visit.choose("Sort by", "Oldest")
    expect(page.get_by_text("2 runs")).to_be_visible()
    for name in ("pocket", "last"):
        page.get_by_label(f"Pick gate {name}").check()
    page.wait_for_url("**pick=*pick=*")
    page.reload()
    assert [cells[1] for cells in visit.table("Runs")] == ["gate pocket", "gate last"]
    visit.follow("Compare the two")
    assert visit.table("Parameters")[-1] == ["Predictor", "pocket", "last"]


def test_cancel_outlasts_a_refresh_and_the_verdict_reaches_the_list(visit, page, api):
    run = api.start_endless()
    ok(api.patch(f"/v1/runs/{run['id']}", json={"name": "  "}))
    page.goto("/")
    row = page.locator("tr", has=page.get_by_role("link", name=f"Run {run['id'][-6:]}"))
    expect(row).to_contain_text("Running")
    row.get_by_role("button", name="Cancel").hover()
    page.mouse.down()
    expect(row).not_to_have_text(row.text_content())
    page.mouse.up()
    expect(row).to_contain_text("Separable, not convergedCancelled")


def test_held_feedback_can_be_published_and_rolled_back(visit, page, api):
    run = api.train(LI_HANG)
    name = named(api, run)
    held = api.teach(name, LI_HANG["features"] * 9, [-label for label in LI_HANG["labels"]] * 9)
    api.teach(name, [[5, 5]], [1])
    page.goto("/?page=models")
    visit.follow(name)
    region = page.get_by_role("region", name="Held feedback").first
    expect(region).to_contain_text("accuracy on the rows that the model already knew is worse")
    assert "worse by more than" in visit.table("Held feedback")[0][3]
    page.get_by_label("Run", exact=True).select_option(held["run_id"])
    visit.press("Publish")
    expect(page.get_by_role("alert")).to_contain_text("worse by more than")
    expect(page.get_by_role("button", name="Publish anyway")).to_have_count(2)
    with page.expect_navigation():
        region.get_by_text("Try again").click()
    assert api.learned(held)["run_id"] != held["run_id"]
    page.once("dialog", lambda question: question.accept())
    region.get_by_text("Publish anyway").click()
    expect(region).to_contain_text("No feedback is held back")
    served = api.run({"id": ok(api.get(f"/v1/models/{name}"))["run_id"]})
    assert ok(api.get(f"/v1/datasets/{served['dataset_id']}"))["n_rows"] == 3 + 1 + 27
    visit.press("Roll back to version 1")
    expect(page.locator(".title")).to_contain_text("Version 4")
    assert ok(api.get(f"/v1/models/{name}"))["run_id"] == run["id"]
    visit.was_refused(409)


def test_work_that_no_worker_has_taken_is_shown_and_can_be_cancelled(browser, tmp_path):
    with Server(tmp_path, "", "--no-worker") as idle, Visit(browser, idle.url) as visit:
        visit.page.goto("/")
        visit.upload("parcels.csv", parcels())
        visit.press("Find the best model")
        expect(visit.verdict).to_contain_text("Queued")
        visit.press("Cancel")
        expect(visit.verdict).to_contain_text("Cancelled")


def test_a_run_and_then_its_dataset_can_be_deleted(visit, page, api):
    run = api.train(XOR)
    page.on("dialog", lambda question: question.accept())
    page.goto(f"/?dataset={run['dataset_id']}")
    visit.press("Delete")
    expect(page.get_by_role("alert")).to_contain_text("It has runs")
    visit.open(run)
    visit.press("Delete")
    visit.settle("Revisions")
    visit.press("Delete")
    page.wait_for_url("**page=datasets")
    assert api.get(f"/v1/datasets/{run['dataset_id']}").status_code == 404
