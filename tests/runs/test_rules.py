"""What every rule gets from describing itself."""

import ast

import pytest
from sklearn.datasets import load_iris

from novikoff.learning.params import DECLARATIONS, Order
from novikoff.learning.rules import RULES
from novikoff.learning.solvers import SOLVERS
from tests.learning.cases import LOOP_RULES
from tests.support.client import LI_HANG, ROOT, bundled, ok, problem

IRIS = bundled(load_iris)
# A value other than the default, for each parameter that not every rule takes.
SOME_RULES_TAKE = {
    "learning_rate": 0.01,
    "tolerance": 0.1,
    "kernel": {"type": "rbf"},
    "cost": 2,
    "solver": "newton",
}


def libsvm(dataset):
    lines = (
        " ".join([str(label), *(f"{column}:{x!r}" for column, x in enumerate(row, 1))])
        for row, label in zip(dataset["features"], dataset["labels"], strict=True)
    )
    return "\n".join(lines).encode()


@pytest.mark.one_database
@pytest.mark.parametrize("name", RULES)
def test_a_rule_takes_the_parameters_and_orders_that_it_lists_and_refuses_the_others(api, name):
    (rule,) = (one for one in ok(api.get("/v1/rules"))["rules"] if one["name"] == name)
    assert {name for name, about in DECLARATIONS.items() if about.refusal} == set(SOME_RULES_TAKE)
    dataset = api.add(LI_HANG)["id"]
    for field, value in [*SOME_RULES_TAKE.items(), *(("order", order) for order in Order)]:
        answer = api.start(dataset, algorithm=name, max_epochs=1, **{field: value})
        if field in rule["parameters"] or value in rule["orders"]:
            assert answer.json()["params"]["algorithm"] == name
        else:
            assert field in problem(answer, 422, name)["fields"]


@pytest.mark.one_database
@pytest.mark.parametrize("name", LOOP_RULES)
def test_a_rule_has_a_trace_resumes_and_takes_sparse_rows_and_several_labels(api, name):
    params = {"algorithm": name, "solver": RULES[name].parameters.get("solver")}
    whole, half = (api.train(IRIS, **params, max_epochs=epochs) for epochs in (6, 3))
    continued = api.train(half["dataset_id"], continue_from=half["id"], max_epochs=6)
    sparse = api.train(api.upload(libsvm(IRIS))["id"], **params, max_epochs=6)
    assert whole["status"] == "succeeded"
    assert len(whole["classifiers"]) == 3
    for classifier in whole["classifiers"]:
        steps = api.steps(whole, classifier=classifier["positive_label"])
        assert len(steps) == classifier["updates"] > 0
        assert steps[-1]["weights"] == classifier["weights"]
        for other in (continued, sparse):
            assert api.steps(other, classifier=classifier["positive_label"]) == steps
    assert api.bound(whole, classifier=0)["applies"] == RULES[name].has_theorem


@pytest.mark.one_database
@pytest.mark.parametrize("name", SOLVERS)
def test_a_solver_resumes_and_takes_sparse_rows_and_several_labels_within_its_gap(api, name):
    whole, half = (api.train(IRIS, algorithm=name, max_epochs=epochs) for epochs in (100, 2))
    continued = api.train(half["dataset_id"], continue_from=half["id"], max_epochs=100)
    sparse = api.train(api.upload(libsvm(IRIS))["id"], algorithm=name)
    assert [run["converged"] for run in (whole, half, continued, sparse)] == [1, 0, 1, 1]
    each = list(zip(*(run["classifiers"] for run in (whole, continued, sparse)), strict=True))
    assert len(each) == 3
    for classifiers in each:
        found = [one["objective"] for one in classifiers]
        assert max(one["dual"] for one in found) <= min(one["primal"] for one in found)


def test_no_code_outside_the_rules_holds_a_rules_name():
    package = ROOT / "service" / "novikoff"
    found = {
        (path.name, node.value)
        for path in package.rglob("*.py")
        if path.parent != package / "learning" / "rules"
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Constant) and node.value in RULES
    }
    # The default, and an example in the OpenAPI document.
    assert found == {("params.py", "perceptron"), ("routes.py", "dual")}
