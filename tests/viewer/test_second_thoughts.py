"""What a change of mind does: another file, a second click, going back, and a second tab."""

import uuid

import pytest
from playwright.sync_api import expect

from tests.support.client import ok
from tests.support.service import Server
from tests.viewer.parcels import FLIPPED, parcels
from tests.viewer.visit import Visit

pytestmark = pytest.mark.browser

OPEN = "Open the dataset, to audit its labels"
APPLY = "Apply, as a new revision"


@pytest.fixture
def name():
    return f"{uuid.uuid4().hex}.csv"


@pytest.fixture
def audited(api):
    dataset = api.upload(parcels(FLIPPED).encode())
    api.audit(dataset["id"])
    return dataset["id"]


def datasets(api, **query):
    return api.pages("/v1/datasets", "datasets", **query)


def test_an_upload_outlasts_a_broken_file_an_example_and_a_refused_reading(visit, page, api, name):
    page.goto("/")
    visit.upload(name, parcels())
    page.get_by_label("Label column").wait_for()
    page.get_by_text("Reading options").click()
    page.get_by_label("Columns to drop").fill("no such column")
    visit.press("Read again")
    page.get_by_role("alert").wait_for()
    visit.upload("broken.csv", "x,label\n1,a\n2,a\n")
    expect(page.get_by_role("alert")).to_contain_text("“Only one label: Allow”")
    expect(page.get_by_role("link", name=name)).to_be_visible()
    visit.upload(name, parcels(FLIPPED))
    page.get_by_role("link", name=OPEN).wait_for()
    page.get_by_role("button", name="XOR").click()
    expect(page.get_by_role("link", name=name)).to_be_visible()
    assert len(datasets(api, q=name)) == 2
    visit.was_refused(422)


def test_a_deleted_draft_is_read_again_and_opens_with_what_was_only_typed(visit, page, api, name):
    page.goto("/")
    visit.upload(name, parcels())
    link = page.get_by_role("link", name=OPEN)
    first = link.get_attribute("href")
    assert api.delete(f"/v1/datasets/{datasets(api, q=name)[0]['id']}").is_success
    page.get_by_text("Reading options").click()
    visit.press("Read again")
    expect(link).not_to_have_attribute("href", first)
    page.get_by_label("Columns to drop").fill("length")
    link.click()
    assert [cells[0] for cells in visit.table("Columns")] == ["mass"]
    assert len(datasets(api, q=name)) == 1
    visit.was_refused(404)


def test_choices_outlast_a_reload_and_another_audit_and_reach_a_second_tab(visit, page, audited):
    page.goto(f"/?dataset={audited}")
    visit.choose("What to do with row 10", "Drop")
    page.reload()
    with page.expect_response("**/audit"):
        visit.press("Audit again")
    visit.settle("suspect rows")
    expect(page.get_by_label("What to do with row 10", exact=True)).to_have_value("drop")
    with page.expect_popup() as opened:
        page.evaluate("open(location.href)")
    opened.value.get_by_label("What to do with row 60", exact=True).select_option(index=1)
    expect(page.get_by_text("1 row to relabel, 1 row to drop.")).to_be_visible()
    page.once("dialog", lambda question: question.accept())
    visit.press("Keep all rows")
    expect(opened.value.get_by_text("0 rows to relabel, 0 rows to drop.")).to_be_visible()


def test_apply_makes_one_revision_despite_a_lost_answer_a_second_click_and_going_back(
    visit, page, api, audited
):
    def lose_the_answer(route):
        route.fetch()
        route.fulfill(status=502)

    page.goto(f"/?dataset={audited}")
    visit.choose("What to do with row 10", "Drop")
    page.route("**/revisions", lose_the_answer, times=1)
    visit.press(APPLY)
    expect(page.get_by_role("alert")).to_contain_text("502")
    page.get_by_role("button", name=APPLY).dblclick()
    assert visit.table("Changes") == [["10", "Dropped"]]
    page.go_back()
    expect(page.get_by_text("You have applied these")).to_be_visible()
    visit.press(APPLY)
    assert visit.table("Changes") == [["10", "Dropped"]]
    (revision,) = datasets(api, parent_id=audited)
    assert len(api.pages("/v1/audits", "audits", dataset_id=revision["id"])) == 1
    page.go_back()
    visit.choose("What to do with row 60", "Drop")
    visit.press(APPLY)
    assert visit.table("Changes") == [["10", "Dropped"], ["60", "Dropped"]]
    visit.was_refused(502)


def test_an_audit_that_ends_just_after_it_was_listed_is_shown(visit, page, audited):
    def as_it_was_before(route):
        listed = route.fetch().json()
        listed["audits"][0]["status"] = "running"
        route.fulfill(json=listed)

    page.route("**/v1/audits?*", as_it_was_before, times=1)
    page.goto(f"/?dataset={audited}")
    expect(visit.verdict).to_contain_text("gets 3 rows wrong")


def test_a_cancelled_audit_leaves_the_finished_one_standing(browser, tmp_path):
    database = f"sqlite:///{tmp_path / 'novikoff.db'}"
    with Server(tmp_path, database) as server:
        parent = server.api.upload(parcels(FLIPPED).encode())["id"]
        server.api.audit(parent)
        revision = server.api.revise(parent, drop_rows=[10])["id"]
    with Server(tmp_path, database, "--no-worker") as idle, Visit(browser, idle.url) as visit:
        page = visit.page
        page.goto(f"/?dataset={parent}")
        page.get_by_role("button", name="Audit again").dblclick(delay=100)
        expect(visit.verdict).to_contain_text("Queued")
        assert len(idle.api.pages("/v1/audits", "audits", dataset_id=parent)) == 2
        visit.press("Cancel")
        expect(page.get_by_text("a later one was cancelled")).to_be_visible()
        expect(visit.verdict).to_contain_text("gets 3 rows wrong")
        assert len(visit.table("Suspect rows")) >= len(FLIPPED)
        page.goto(f"/?dataset={revision}")
        expect(visit.fact("Verdict before")).to_contain_text("gets 3 rows wrong")


def test_the_page_takes_the_role_of_a_key_that_replaces_a_revoked_one(browser, tmp_path):
    with Server(tmp_path, "", api_keys="operator") as server, Visit(browser, server.url) as visit:
        api, page = server.api, visit.page
        api.headers["Authorization"] = "Bearer operator"
        writer, reader = (
            ok(api.post("/v1/keys", json={"name": role, "role": role}), 201)
            for role in ("write", "read")
        )
        page.goto("/")
        page.get_by_label("API key", exact=True).fill(writer["key"])
        page.keyboard.press("Enter")
        expect(page.get_by_text("No runs yet")).to_be_visible()
        assert api.delete(f"/v1/keys/{writer['id']}").is_success
        page.get_by_label("Search", exact=True).fill("a")
        page.get_by_label("API key", exact=True).fill(reader["key"])
        page.keyboard.press("Enter")
        expect(page.locator("footer")).to_contain_text("with the role read")
        visit.settle("Runs")
        expect(page.locator("[type=file]")).to_have_count(0)
        visit.was_refused(401)
