"""The page offers and shows each rule as the server describes it."""

import pytest
from playwright.sync_api import expect

from novikoff.learning.rules import RULES
from tests.support.client import LI_HANG, ok

pytestmark = pytest.mark.browser


@pytest.fixture
def rules(api):
    return {rule["name"]: rule for rule in ok(api.get("/v1/rules"))["rules"]}


def tuning(rule):
    """Give the label of each number that the form offers for a rule."""
    names = (one["name"] for one in rule["numeric_parameters"] if one["name"] != "tolerance")
    return {name: name.replace("_", " ").capitalize() for name in names}


def open_form(page, example):
    page.goto("/")
    page.get_by_role("button", name=example).click()
    page.get_by_text("More options").click()


@pytest.mark.parametrize("name", RULES)
def test_a_rule_trains_from_the_form_and_its_run_is_shown(visit, page, api, rules, name):
    rule = rules[name]
    open_form(page, "AND")
    options = page.get_by_label("Rule", exact=True).locator("option")
    expect(options).to_have_text([one["title"] for one in rules.values()])
    visit.choose("Rule", rule["title"])
    expect(page.get_by_text(rule["description"])).to_be_visible()
    offered = {label: False for one in rules.values() for label in tuning(one).values()}
    offered |= dict.fromkeys(tuning(rule).values(), True)
    offered |= {"Kernel": "kernel" in rule["parameters"], "Order of rows": len(rule["orders"]) > 1}
    shown = {label: page.get_by_label(label, exact=True).is_visible() for label in offered}
    assert shown == offered
    for label in tuning(rule).values():
        page.get_by_label(label, exact=True).fill("0.125")
    visit.press("Train")
    visit.settle()

    (run,) = ok(api.get("/v1/runs?limit=1"))["runs"]
    assert (run["status"], run["params"]["algorithm"]) == ("succeeded", name)
    assert all(run["params"][parameter] == 0.125 for parameter in tuning(rule))
    heading = page.locator(".title .note").inner_text()
    assert rule["title"] in heading
    assert heading.count(" = 0.125") == len(tuning(rule))
    assert run["params"]["solver"] == ("newton" if "solver" in rule["parameters"] else None)
    if run["params"]["solver"]:
        assert visit.drawn("Primal and dual", "primal")["y"]
    else:
        assert visit.drawn("Updates per epoch", "updates")["y"]
    expect(page.get_by_text("The theorem covers")).to_have_count(0 if rule["has_theorem"] else 1)
    expect(page.get_by_text(f"What {rule['title']} lowers")).to_have_count(
        1 if rule["objective"] else 0
    )
    page.goto("/")
    expect(page.locator(".runs tbody tr").first).to_contain_text(rule["title"])


def test_the_example_that_needs_a_kernel_picks_a_rule_that_takes_one(page, rules):
    open_form(page, "Rings")
    assert "kernel" in rules[page.get_by_label("Rule", exact=True).input_value()]["parameters"]
    expect(page.get_by_label("Kernel", exact=True)).to_have_value("rbf")


def test_a_rule_with_an_objective_settles_and_charts_it(visit, page, api):
    run = api.train(LI_HANG, algorithm="adaline")
    visit.open(run)
    expect(visit.verdict).to_contain_text("Settled")
    expect(page.get_by_text("ADALINE takes a step on every row.")).to_be_visible()
    expect(page.get_by_text("covers the perceptron and its dual form, from zero")).to_be_visible()
    errors = visit.drawn("Mean squared error", "error")["y"]
    assert errors[-1] < errors[0]


@pytest.mark.parametrize(
    ("algorithm", "labels"),
    [("soft_margin", "aababbbbb"), ("logistic", "aababbbbb"), ("logistic", "aababcbcc")],
)
def test_a_solver_s_run_is_shown_by_its_iterations(visit, page, api, algorithm, labels):
    rows = {"features": [[at, at % 2] for at in range(9)], "labels": list(labels)}
    run = api.train(rows, algorithm=algorithm)
    shown = run["classifiers"][0]
    visit.open(run, "&classifier=a")
    expect(visit.fact("Iterations")).to_have_text(str(shown["epochs"]))
    expect(page.get_by_text(f"Iteration {shown['epochs']}: one step on all rows")).to_be_visible()
    for name, last in shown["objective"].items():
        drawn = visit.drawn("Primal and dual", name)["y"]
        assert (len(drawn), drawn[-1]) == (shown["epochs"], last)
    heading = page.locator(".title .note").inner_text()
    assert "Newton" in heading
    assert "shuffle" not in heading
    expect(page.get_by_text("row corrected")).to_have_count(0)
    # The sign of one of several logits says nothing.
    has_mistakes = len(run["classifiers"]) == 1
    expect(page.get_by_text("Mistakes now")).to_have_count(int(has_mistakes))
    expect(visit.figure("Mistakes")).to_have_count(int(has_mistakes))
    page.get_by_label("Go to step").fill("0")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No step has been taken.")).to_be_visible()


@pytest.mark.parametrize(
    ("label", "option"), [("Order of rows", "Shuffled"), ("Predict with", "Averaged")]
)
def test_the_soft_margin_goes_row_by_row_if_the_form_asks_for_that(visit, page, api, label, option):
    open_form(page, "AND")
    visit.choose("Rule", "Soft margin")
    order = page.get_by_label("Order of rows", exact=True).locator("option:checked")
    expect(order).to_have_text("All at once")
    visit.choose(label, option)
    expect(order).to_have_text("Shuffled")
    visit.press("Train")
    visit.settle()

    (run,) = ok(api.get("/v1/runs?limit=1"))["runs"]
    assert run["params"]["solver"] == "coordinate"
    assert visit.drawn("Updates per epoch", "updates")["y"]


def test_the_form_sends_logistic_nothing_that_was_chosen_for_another_rule(visit, page):
    open_form(page, "AND")
    visit.choose("Order of rows", "Shuffled")
    visit.choose("Predict with", "Pocket")
    visit.choose("Rule", "Logistic regression")
    visit.press("Train")
    visit.settle()
    expect(visit.verdict).to_contain_text("Converged")
