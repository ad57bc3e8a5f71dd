"""Finding runs and datasets."""

import uuid

import pytest
from playwright.sync_api import expect

from tests.support.client import XOR, ok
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
    shown = [cells[1].split() for cells in visit.table("Runs")]
    assert shown == [["gate", "pocket", "study:gates"], ["gate", "last", "study:gates"]]
    visit.follow("Compare the two")
    assert visit.table("Parameters")[-1] == ["Predictor", "pocket", "last"]


def test_cancel_outlasts_a_refresh_and_the_verdict_reaches_the_list(visit, page, api):
    run = api.start_endless()
    ok(api.patch(f"/v1/runs/{run['id']}", json={"name": "  "}))
    page.goto("/")
    shown = f"Run {run['id'][-6:]}"
    page.get_by_label("Search", exact=True).fill(f"{shown} ")
    expect(page.get_by_text("1 run ·")).to_be_visible()
    row = page.locator("tr", has=page.get_by_role("link", name=shown))
    expect(row).to_contain_text("Running")
    row.get_by_role("button", name="Cancel").hover()
    page.mouse.down()
    expect(row).not_to_have_text(row.text_content())
    page.mouse.up()
    expect(row).to_contain_text("Separable, not convergedCancelled")


def test_datasets_are_searched_sorted_and_paged_and_an_emptied_page_leads_back(visit, page, api):
    word = uuid.uuid4().hex
    names = [f"{word} {letter} {'long ' * 20}name" for letter in "KABCDEFGHIJ"]
    for name in names:
        api.add(XOR | {"name": name})
    page.goto("/?page=datasets")
    page.get_by_label("Search", exact=True).fill(f" {word} ")
    expect(page.get_by_text("11 datasets")).to_be_visible()
    visit.choose("Sort by", "Name")
    first = page.locator("tbody a").first
    expect(first).to_have_text(names[1])
    assert first.evaluate("(link) => link.scrollWidth <= link.clientWidth")
    visit.press("Next")
    page.wait_for_url("**datasets_page=*")
    page.reload()
    expect(page.get_by_text("Page 2")).to_be_visible()
    expect(page.locator("tbody a")).to_have_text(names[:1])
    page.once("dialog", lambda question: question.accept())
    visit.press("Delete")
    expect(page.locator("tbody a")).to_have_text(names[1:])
    page.goto(f"/?page=datasets&q={word}&datasets_page=mangled")
    expect(page.locator("tbody a")).to_have_count(10)
    visit.was_refused(422)


def test_a_dataset_is_renamed_by_keyboard(visit, page, api):
    page.goto(f"/?dataset={api.add(XOR | {'name': 'old'})['id']}")
    page.get_by_role("button", name="Rename").press("Enter")
    page.keyboard.type("Gates ")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Gates")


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
