"""A model is drawn term by term, and a row that is tried is explained and marked."""

import datetime

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.datasets import load_iris

from tests.support.client import bundled, ok
from tests.support.planted import COLUMNS, CURVES, as_csv, planted

pytestmark = pytest.mark.browser


def value_of(text):
    return float(text.replace("−", "-"))


def terms_of(api, run, **query):
    terms = ok(api.get(f"/v1/runs/{run['id']}/terms", params=query))["terms"]
    return {" × ".join(term["columns"]): term for term in terms}


def marked(page, name):
    return page.get_by_role("region", name=name, exact=True).locator("[aria-current]")


def cell(page, name):
    return page.get_by_role("form", name="Try a row").get_by_label(name, exact=True)


@pytest.fixture(scope="module")
def shaped(site):
    dataset = site.api.upload(as_csv(*planted(1500)[:2]))
    return site.api.train(dataset["id"], **CURVES, pairs=1)


def test_the_pictures_come_first_and_hold_the_terms(visit, page, api, shaped):
    visit.open(shaped)
    terms = terms_of(api, shaped)
    assert page.locator("section > h2").first.inner_text() == "The model"
    assert [row[0] for row in visit.table("Columns by importance")] == list(terms)
    curve, points = visit.drawn("age", "curve"), terms["age"]["points"]
    assert list(zip(curve["x"], curve["y"], strict=True)) == [
        (one["at"], one["contribution"]) for one in points
    ]
    plans = {name: (rows, value_of(adds)) for name, rows, adds, _ in visit.table("plan")}
    assert plans == {
        one["at"]: (str(one["n_rows"]), pytest.approx(one["contribution"], rel=0.05))
        for one in terms["plan"]["points"]
    }
    assert page.get_by_role("region", name="a × b").locator("tbody td").count() == len(
        terms["a × b"]["points"]
    )
    visit.press("income")
    expect(visit.figure("income")).to_be_focused()


def test_a_histogram_has_the_shape_of_the_column(visit, shaped):
    visit.open(shaped)
    bars = visit.drawn("income", "histogram")
    edges, heights = [*bars["x"][::5], bars["x"][-2]], np.subtract(bars["y"][1::5], bars["y"][0])
    counts, _ = np.histogram([row[1] for row in planted(1500)[0]], edges)
    assert heights / heights.sum() == pytest.approx(counts / counts.sum(), abs=0.015)


def test_a_row_s_reasons_lead_to_its_score_and_are_marked_until_it_is_edited(
    visit, page, api, shaped
):
    visit.open(shaped)
    row = dict(zip(COLUMNS, [52.5, 41_000, "pro", 0.9, -0.9, 0], strict=True))
    for name in set(COLUMNS) - {"plan"}:
        cell(page, name).fill(str(row[name]))
    cell(page, "plan").select_option(label="pro")
    visit.press("Predict")
    adds = {name: value_of(figure) for name, _, figure, _ in visit.table("Contributions")}
    ((score,),) = api.predict(shaped, [row])["scores"]
    assert adds.pop("Score") == pytest.approx(score, rel=1e-3)
    assert sum(adds.values()) == pytest.approx(score, abs=0.01)
    for name in ("age", "income"):
        mark = visit.drawn(name, "row")
        assert mark["x"] + mark["y"] == pytest.approx([row[name], adds[name]], rel=1e-3)
    expect(marked(page, "plan")).to_contain_text("pro")
    place = marked(page, "a × b").get_attribute("title").split(":")[0]
    assert list(map(value_of, place.split(", "))) == pytest.approx([0.9, -0.9], abs=0.2)

    cell(page, "age").fill("53")
    expect(visit.fact("Predicted")).to_have_count(0)
    expect(page.locator(".terms [aria-current]")).to_have_count(0)
    expect(visit.figure("age")).not_to_contain_text("This row")


def test_an_answer_that_comes_after_an_edit_is_not_shown(visit, page, shaped):
    visit.open(shaped)
    held = []
    page.route("**/predict?*", lambda route: held.append(route))
    with page.expect_request("**/predict?*"):
        visit.press("Predict")
    cell(page, "age").fill("53")
    held[0].continue_()
    expect(page.get_by_role("button", name="Predict")).to_be_enabled()
    expect(visit.fact("Predicted")).to_have_count(0)


def test_dates_and_words_are_drawn_and_a_tried_row_has_them(visit, page, api):
    days = [datetime.date(2024, 1, 6) + datetime.timedelta(n) for n in range(300)]
    notes = [["terrible film", "lovely film", "some film"][n % 3] for n in range(300)]
    rows = [[n % 5, day, note] for n, (day, note) in enumerate(zip(days, notes, strict=True))]
    labels = [
        "negative" if "terr" in note or day.weekday() > 4 else "positive" for _, day, note in rows
    ]
    dataset = api.upload(as_csv(rows, labels, ["n", "day", "review"]), text="review")
    visit.open(api.train(dataset["id"], **CURVES, use=["day"]))
    expect(page.locator(".report")).to_contain_text("a run takes it if you choose it.")
    assert value_of({row[0]: row[2] for row in visit.table("review")}["terrible"]) < 0
    visit.press("Predict")
    expect(marked(page, "day").locator("td:first-child")).to_have_text(["Saturday", "January"])
    expect(marked(page, "review").filter(has_text="terrible").first).to_be_visible()
    expect(marked(page, "review").filter(has_text="lovely")).to_have_count(0)
    assert ["day", "2024-01-06"] in [row[:2] for row in visit.table("Contributions")]


def test_each_label_has_its_own_lines_and_no_stray_accuracy(visit, page, api):
    run = api.train(bundled(load_iris), algorithm="soft_margin", validation={"folds": 3})
    visit.open(run, "&classifier=0")
    expect(visit.figure("Accuracy over epochs")).to_have_count(0)
    visit.press("Predict")
    visit.fact("Predicted").wait_for()
    page.get_by_label("Classifier").select_option("2")
    expect(page.get_by_text("Above 0 speaks for label 2")).to_be_visible()
    points = terms_of(api, run, classifier=2)["x3"]["points"]
    assert visit.drawn("x3", "curve")["y"] == [one["contribution"] for one in points]
    assert visit.drawn("x3", "row")["x"] == [0.2]
