"""Publishing a run, and looking after a model."""

import uuid

import pytest
from playwright.sync_api import expect

from tests.support.client import LI_HANG, XOR, ok
from tests.support.models import named, point
from tests.viewer.parcels import parcels

pytestmark = pytest.mark.browser

INVERTED = LI_HANG["features"] * 9, [-label for label in LI_HANG["labels"]] * 9


def served(api, name):
    model = ok(api.get(f"/v1/models/{name}"))
    return model["version"], model["run_id"]


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_refused_name_is_not_replaced_once_another_is_typed(visit, page, api):
    live, other = api.train(LI_HANG), api.train(api.upload(parcels().encode())["id"])
    name, new_name = named(api, live), uuid.uuid4().hex
    page.goto("/?page=models")
    page.get_by_label("Run", exact=True).select_option(other["id"])
    page.get_by_label("Model name").fill(name)
    visit.press("Publish")
    expect(page.get_by_role("alert")).to_contain_text("The new run's columns are")
    expect(page.get_by_role("alert")).not_to_contain_text("force")
    assert ["Labels", "-1, 1", "large, small"] in visit.table("What changes")
    page.get_by_label("Model name").fill(new_name)
    expect(button(page, "Replace it anyway")).to_have_count(0)
    visit.press("Publish")
    page.wait_for_url(f"**model={new_name}")
    assert (served(api, name), served(api, new_name)) == ((1, live["id"]), (1, other["id"]))
    page.go_back()
    page.get_by_label("Run", exact=True).select_option(other["id"])
    page.get_by_label("Model name").fill(name)
    visit.press("Publish")
    visit.press("Replace it anyway")
    page.wait_for_url(f"**model={name}")
    assert served(api, name) == (2, other["id"])
    visit.was_refused(409)


def test_a_name_that_no_model_can_have_is_refused_with_the_cause(visit, page, api):
    visit.open(api.train(LI_HANG))
    causes = {"risk/churn": "no slash", "..": "starts with", "my model": "“Model name”: "}
    for name, cause in causes.items():
        page.get_by_label("Model name").fill(name)
        visit.press("Publish")
        expect(page.get_by_role("alert")).to_contain_text(cause)
    visit.was_refused(422)


def test_a_file_named_in_signs_is_saved_under_a_plain_name(visit, page, api):
    for name, saved in {"(new) parcels!": "new-parcels.csv", "???": "novikoff.csv"}.items():
        page.goto(f"/?dataset={api.upload(parcels().encode(), name=name)['id']}")
        with page.expect_download() as download:
            visit.press("Download the rows")
        assert download.value.suggested_filename == saved


def test_a_live_model_is_replaced_only_if_it_is_the_version_that_was_shown(visit, page, api):
    first, second, third = (api.train(LI_HANG, name=name) for name in ("one", "two", "three"))
    page.goto(f"/?model={(name := named(api, first))}")
    visit.press("Publish")
    expect(page.get_by_label("Run", exact=True)).to_be_focused()
    page.get_by_label("Run", exact=True).select_option(second["id"])
    visit.press("Publish")
    assert visit.table("What changes")[0] == ["Run", "one", "two"]
    visit.press("Keep version 1")
    expect(button(page, "Publish")).to_be_focused()
    visit.press("Publish")
    button(page, "Replace it").wait_for()
    point(api, name, third)
    visit.press("Replace it")
    expect(page.get_by_role("alert")).to_contain_text("has gone on to version 2, so nothing")
    expect(page.locator(".title")).to_contain_text("Version 2 · three")
    expect(page.get_by_text("has gone from version 1 to version 2")).to_be_visible()
    assert served(api, name) == (2, third["id"])
    visit.press("Publish")
    visit.press("Replace it")
    expect(page.locator(".title")).to_contain_text("Version 3 · two")
    page.once("dialog", lambda question: question.dismiss())
    visit.press("Roll back to version 1")
    assert served(api, name) == (3, second["id"])
    assert api.delete(f"/v1/models/{name}").is_success
    expect(page.get_by_text("This model has been deleted")).to_be_visible()
    visit.was_refused(409)
    visit.was_refused(404)


def test_held_feedback_can_be_published_and_rolled_back_although_its_run_is_gone(visit, page, api):
    run = api.train(LI_HANG)
    name = named(api, run)
    held = api.teach(name, *INVERTED)
    api.teach(name, [[5, 5]], [1])
    page.goto(f"/?model={name}")
    published, kept_back = visit.table("Batches")
    assert (published[0].split("\n")[-1], kept_back[0].split("\n")[-1]) == ("In version 2", "Held")
    assert "worse by more than" in kept_back[4]
    page.get_by_label("Run", exact=True).select_option(held["run_id"])
    visit.press("Publish")
    expect(page.get_by_role("alert")).to_contain_text("worse by more than")
    expect(page.get_by_role("alert")).not_to_contain_text("force")
    with page.expect_response("**/retry"):
        visit.press("Try again")
    again = api.learned(held)["run_id"]
    assert again != held["run_id"]
    assert api.delete(f"/v1/runs/{again}").is_success
    visit.choose("Show batches", "Held")
    page.wait_for_url("**feedback=held")
    page.reload()
    expect(page.get_by_text("Its run has been deleted")).to_be_visible()
    page.on("dialog", lambda question: question.accept())
    visit.press("Publish anyway")
    expect(page.get_by_text("No batch is held")).to_be_visible()
    expect(page.locator(".title")).to_contain_text("Version 3")
    learned = api.run({"id": served(api, name)[1]})
    assert ok(api.get(f"/v1/datasets/{learned['dataset_id']}"))["n_rows"] == 3 + 1 + 27
    visit.press("Roll back to version 1")
    expect(page.locator(".title")).to_contain_text("Version 4")
    assert served(api, name) == (4, run["id"])
    visit.was_refused(409)
    visit.was_refused(404)


def test_a_failed_batch_is_listed_with_its_cause(visit, page, api):
    name = named(api, api.train(LI_HANG))
    held = api.teach(name, *INVERTED)
    point(api, name, api.train(api.upload(parcels().encode())["id"]), force=True)
    assert api.post(f"/v1/feedback/{held['id']}/retry").is_success
    page.goto(f"/?model={name}&feedback=failed")
    assert api.learned(held)["status"] == "failed"
    page.reload()
    assert "The rows do not fit the model any more" in visit.table("Batches")[0][4]


def test_the_guard_is_set_refused_and_switched_off(visit, page, api):
    run = api.train(api.upload(parcels().encode())["id"], standardize=True)
    trusted = api.upload(b"mass,length,label\n1.5,2.5,small\n12.5,3.5,large\n")
    path = f"/v1/models/{(name := named(api, run))}/guard"
    page.goto(f"/?model={name}")
    expect(page.get_by_text("accuracy on the rows that the model already knew")).to_be_visible()
    page.get_by_text("Change the guard").click()
    page.get_by_label("Judge on").select_option(run["dataset_id"])
    visit.press("Set the guard")
    expect(page.get_by_role("alert")).to_contain_text("“Judge on”: ")
    expect(page.get_by_role("alert")).not_to_contain_text("/v1/")
    page.get_by_label("Judge on").select_option(trusted["id"])
    visit.choose("Judge by", "Balanced accuracy")
    page.get_by_label("Largest drop").fill("0.05")
    visit.press("Set the guard")
    expect(page.get_by_text("is worse by more than 0.05")).to_be_visible()
    wanted = {"dataset_id": trusted["id"], "metric": "balanced_accuracy", "max_drop": 0.05}
    assert ok(api.get(path)) == wanted
    page.get_by_text("Change the guard").click()
    page.once("dialog", lambda question: question.accept())
    visit.press("Switch it off")
    expect(page.get_by_text("The model has no guard")).to_be_visible()
    page.get_by_text("Change the guard").click()
    visit.press("Use the default")
    expect(page.get_by_text("is worse by more than 0.02")).to_be_visible()
    visit.was_refused(422)
    visit.was_refused(404)


def test_drift_and_reasons_call_a_column_without_a_name_as_the_page_does(visit, page, api):
    rows = [(n % 2, n % 2 * 9 + n % 7, n % 11) for n in range(200)]
    bare = "".join(f"{'ab'[label]},{mass},{length}\n" for label, mass, length in rows)
    name = named(api, api.train(api.upload(bare.encode(), label_index=0)["id"]))
    moved = [[mass, length * 100] for _, mass, length in rows]
    ok(api.post(f"/v1/models/{name}/predict", json={"features": moved}))
    page.goto(f"/?model={name}")
    assert "Column 2" in [cells[0] for cells in visit.table("Drifted columns of the traffic")]
    visit.upload("moved.csv", "".join(f"{mass},{length}\n" for mass, length in moved))
    assert "Column 2" in [cells[0] for cells in visit.table("Drifted columns of the file")]
    expect(page.get_by_role("region", name="First answers")).to_contain_text("Column 2")
    expect(page.locator("main")).not_to_contain_text("x1")


def test_a_file_that_cannot_be_scored_says_why_and_a_bad_row_fails_alone(visit, page, api):
    run = api.train(XOR, algorithm="dual", kernel={"type": "rbf"})
    page.goto(f"/?model={named(api, run)}")
    visit.upload("narrow.csv", "height\n1\n2\n")
    expect(page.get_by_role("alert")).to_contain_text("other columns in “Columns to drop”.")
    visit.upload("mixed.csv", "9,0,1\n9,one,1\n9,1,1\n")
    page.get_by_text("Reading options").click()
    page.get_by_label("Columns to drop").fill("0")
    with page.expect_response("**/scorings?drop=0*"):
        visit.press("Score it again")
    expect(page.get_by_text("scored 2 rows. 1 could not be scored")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    page.wait_for_url("**scoring=*")
    page.reload()
    assert [cells[1] for cells in visit.table("First answers")] == ["1", "", "-1"]
    page.once("dialog", lambda question: question.accept())
    button(page, "Delete the answers for mixed.csv").first.click()
    expect(page.get_by_role("group", name="Scored file")).to_have_count(0)
