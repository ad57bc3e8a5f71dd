"""A file on its way to a run."""

import pytest
from playwright.sync_api import expect

from tests.support.client import ok

pytestmark = pytest.mark.browser

KINDS = "kind,size,big\na,1,no\nb,,no\na,3,yes\nb,4,yes\n"
DROP = """(names) => {
  const dataTransfer = new DataTransfer();
  for (const name of names) dataTransfer.items.add(new File(["x"], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture(autouse=True)
def at_home(page):
    page.goto("/")


def chosen(page, label):
    return page.get_by_label(label, exact=True).locator("option:checked")


def test_choices_outlast_a_refusal_which_speaks_in_the_page_s_words(visit, page):
    visit.upload("kinds.csv", KINDS)
    expect(chosen(page, "Positive label")).to_have_text("yes (the greater)")
    visit.choose("Label column", "kind")
    visit.choose("Positive label", "a")
    page.get_by_text("Reading options").click()
    visit.choose("Missing cells", "Refuse")
    expect(page.get_by_role("alert")).to_contain_text("and “Missing cells: Refuse”.")
    expect(page.get_by_role("alert")).to_contain_text("“Marks of a missing cell” says")
    expect(chosen(page, "Label column")).to_have_text("kind")
    visit.choose("Missing cells", "Drop the row")
    expect(visit.fact("Rows")).to_have_text("3")
    expect(chosen(page, "Label column")).to_have_text("kind")
    expect(chosen(page, "Positive label")).to_have_text("a")
    visit.was_refused(422)


def test_an_option_that_was_only_typed_counts_and_a_bad_one_is_shown(visit, page, api):
    visit.upload("typed.csv", KINDS)
    visit.by_hand()
    more = page.get_by_text("More options")
    more.click()
    page.get_by_label("Seed").wait_for(state="hidden")
    page.get_by_label("Learning rate").fill("-1")
    more.click()
    visit.press("Train")
    expect(page.get_by_label("Learning rate")).to_be_focused()
    page.get_by_label("Learning rate").fill("1")
    panel = page.get_by_text("Reading options")
    panel.click()
    page.get_by_label("Lines to skip").fill("some")
    panel.click()
    visit.press("Train")
    expect(page.get_by_role("alert")).to_have_text("“Lines to skip”: Not a valid integer.")
    page.get_by_label("Lines to skip").fill("")
    visit.press("Read again")
    page.get_by_role("button", name="Train").wait_for()
    page.get_by_label("Columns to drop").fill("kind")
    visit.press("Train")
    visit.settle()
    expect(page.locator(".title")).to_contain_text("label: big · 4 rows · 1 feature ·")
    names = [one["name"] for one in ok(api.get("/v1/datasets"))["datasets"]]
    assert names.count("typed.csv") == 1
    visit.was_refused(422)


def test_without_a_header_any_column_can_be_the_label_and_has_one_number(visit, page):
    visit.upload("bare.csv", "".join(f"{n}.5,{n % 2},{n}.25\n" for n in range(99)))
    expect(page.get_by_role("alert")).to_contain_text("Name the label with “Label column”.")
    page.get_by_label("Or another column").fill("1")
    page.keyboard.press("Enter")
    headings = page.get_by_role("region", name="First rows").locator("th")
    expect(headings).to_have_text(["Row", "Line", "Label", "Column 0", "Column 2"])
    expect(chosen(page, "Label column")).to_have_text("Column 1")
    visit.by_hand()
    visit.press("Train")
    visit.settle()
    expect(visit.figure("After step").locator(".ytitle")).to_have_text("Column 2")
    visit.was_refused(422)


def test_two_files_a_folder_and_a_changed_file_each_get_their_cause(visit, page, tmp_path):
    page.get_by_text("Drop a file here").wait_for()
    page.evaluate(DROP, ["a.csv", "b.csv"])
    expect(page.get_by_role("alert")).to_contain_text("That is 2 files")
    # Only the browser itself can drop a folder.
    drag = {"x": 200, "y": 200, "data": {"items": [], "files": [str(tmp_path)]}}
    drag["data"]["dragOperationsMask"] = 1
    session = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", drag | {"type": kind})
    expect(page.get_by_role("alert")).to_contain_text("That is a folder")
    (path := tmp_path / "moving.csv").write_text(KINDS)
    page.set_input_files("[type=file]", path)
    page.get_by_label("Label column").wait_for()
    path.unlink()
    visit.choose("Label column", "kind")
    expect(page.get_by_role("alert")).to_contain_text("has changed or moved")


def test_an_abandoned_upload_is_listed_and_can_be_deleted(visit, page):
    visit.upload("abandoned.csv", KINDS)
    page.get_by_label("Label column").wait_for()
    visit.follow("Datasets")
    row = page.locator("tr", has_text="abandoned.csv")
    expect(row).to_contain_text("none")
    page.once("dialog", lambda question: question.accept())
    row.get_by_role("button", name="Delete").click()
    expect(row).to_have_count(0)


def test_an_upload_that_has_been_audited_is_not_replaced(visit, page, api):
    visit.upload("audited.csv", KINDS)
    page.get_by_label("Label column").wait_for()
    path = f"/v1/datasets/{ok(api.get('/v1/datasets'))['datasets'][0]['id']}"
    assert api.post(f"{path}/audit").is_success
    visit.choose("Label column", "kind")
    expect(page.get_by_role("list", name="Labels")).to_contain_text("a2 rows")
    assert ok(api.get(path))["name"] == "audited.csv"
