"""What every run of a solver does, and how a request comes by one."""

import numpy as np
import pytest

from novikoff.learning.solvers import SOLVERS
from tests.learning.solvers.solutions import KINDS, drawn, least_objective
from tests.support.client import LI_HANG, ok, problem
from tests.support.embedded import embedded
from tests.support.service import Process, eventually
from tests.support.solving import as_request, check_gap, slow_down

one_database = pytest.mark.one_database
every_kind = pytest.mark.parametrize(("name", "n_labels"), KINDS)
SOFT, LOGISTIC = {"algorithm": "soft_margin"}, {"algorithm": "logistic"}
PATIENT = {"patience": 2, "validation": {"fraction": 0.3}}


def stops(run):
    return {one["stop_reason"] for one in run["classifiers"]}


@one_database
@pytest.mark.parametrize(
    ("params", "solver"),
    [
        (SOFT, "newton"),
        (SOFT | {"solver": "auto"}, "newton"),
        (SOFT | {"solver": None, "predictor": "last", "patience": None}, "newton"),
        (SOFT | {"solver": "newton", "order": "shuffle"}, "newton"),
        (SOFT | {"solver": "coordinate"}, "coordinate"),
        (SOFT | {"order": "shuffle"}, "coordinate"),
        (SOFT | {"order": "cyclic", "solver": "auto"}, "coordinate"),
        (SOFT | {"predictor": "averaged"}, "coordinate"),
        (SOFT | PATIENT, "coordinate"),
        (LOGISTIC, "newton"),
        (LOGISTIC | {"solver": "auto"}, "newton"),
        ({}, None),
    ],
)
def test_a_run_says_which_solver_it_took_and_its_params_ask_for_the_same(api, params, solver):
    run = api.train(as_request(drawn()), max_epochs=3, **params)
    assert run["params"]["solver"] == solver
    assert (api.steps(run, to_step=1)[0]["row"] is None) == (solver == "newton")
    again = api.train(run["dataset_id"], **run["params"])
    assert (again["params"], again["classifiers"]) == (run["params"], run["classifiers"])


@one_database
@pytest.mark.parametrize(
    ("params", "fields"),
    [
        ({"solver": "newton"}, ["algorithm", "solver"]),
        ({"algorithm": "passive_aggressive", "solver": "auto"}, ["algorithm", "solver"]),
        (LOGISTIC | {"solver": "coordinate"}, ["algorithm", "solver"]),
        (LOGISTIC | {"order": "shuffle"}, ["algorithm", "order"]),
        (LOGISTIC | {"predictor": "pocket"}, ["predictor", "solver"]),
        (LOGISTIC | PATIENT, ["patience", "solver"]),
        (SOFT | {"solver": "newton", "order": "cyclic"}, ["algorithm", "order"]),
        (SOFT | {"solver": "newton", "predictor": "averaged"}, ["predictor", "solver"]),
        (SOFT | PATIENT | {"solver": "newton"}, ["patience", "solver"]),
    ],
)
def test_what_a_solver_cannot_do_is_refused_by_name(api, params, fields):
    refusal = problem(api.start(as_request(drawn()), **params), 422, "Omit")
    assert sorted(refusal["fields"]) == fields


@one_database
def test_an_unknown_solver_is_refused_with_the_choices(api):
    problem(api.start(LI_HANG, **SOFT, solver="lbfgs"), 422, "solver", "newton", "coordinate")


@one_database
@pytest.mark.parametrize(("solver", "other"), [("newton", "coordinate"), ("coordinate", "newton")])
def test_a_continued_run_keeps_its_solver(api, solver, other):
    run = api.train(as_request(drawn()), **SOFT, solver=solver, max_epochs=1)
    dataset, more = run["dataset_id"], {"continue_from": run["id"], "max_epochs": 2}
    for given in ({}, {"solver": "auto"}, {"solver": solver}):
        assert api.train(dataset, **more, **given)["params"]["solver"] == solver
    problem(api.start(dataset, **more, solver=other), 422, "solver", "continue_from")


@every_kind
def test_a_capped_run_has_a_true_gap_and_is_continued_to_the_optimum(api, name, n_labels):
    examples = drawn(n_labels=n_labels)
    least = least_objective(name, examples)
    capped = api.train(as_request(examples), algorithm=name, tolerance=1e-8, max_epochs=2)
    assert (stops(capped), capped["converged"]) == ({"max_epochs"}, False)
    assert "max_epochs" in capped["explanation"]
    check_gap(api, capped, examples, least)

    run = api.train(capped["dataset_id"], continue_from=capped["id"], max_epochs=100)
    assert (stops(run), run["converged"]) == ({"tolerance"}, True)
    check_gap(api, run, examples, least)
    assert api.steps(run, classifier=1, to_step=2) == api.steps(capped, classifier=1)
    answers = [api.predict(one, examples.features[:1].tolist()) for one in (capped, run)]
    assert answers[0].keys() == answers[1].keys()
    problem(api.start(run["dataset_id"], continue_from=run["id"]), 409, "nothing left", "tolerance")


@one_database
@every_kind
def test_a_run_that_rounding_keeps_from_its_tolerance_says_so(api, name, n_labels):
    examples = drawn(n_labels=n_labels)
    run = api.train(as_request(examples), algorithm=name, tolerance=0)
    assert (run["status"], stops(run), run["converged"]) == ("succeeded", {"stalled"}, False)
    assert all(words in run["explanation"] for words in ("rounding", "raise tolerance"))
    check_gap(api, run, examples, least_objective(name, examples))
    problem(api.start(run["dataset_id"], continue_from=run["id"]), 409, "nothing left", "stalled")


@one_database
@every_kind
@pytest.mark.parametrize("validation", [None, {"folds": 3}])
@pytest.mark.parametrize("size", [1e12, 1e200])
def test_a_huge_column_ends_in_the_right_answers_or_in_advice(
    api, name, n_labels, size, validation
):
    examples = drawn(n_labels=n_labels)
    huge = as_request(examples._replace(features=examples.features * [size, 1, 1, 1, 1, 1]))
    run = api.train(huge, algorithm=name, validation=validation)
    scaled = api.train(huge, algorithm=name, standardize=True)
    assert scaled["converged"]
    if not run["converged"]:
        assert "standardize" in run["explanation"]
    if size == 1e12 or run["converged"]:
        assert run["training_accuracy"] == pytest.approx(scaled["training_accuracy"], abs=0.05)


@one_database
@pytest.mark.parametrize("name", SOLVERS)
@pytest.mark.parametrize("shape", ["dense", "wide"])
def test_separable_rows_with_a_constant_column_are_separated(api, name, shape):
    examples = drawn(shape, noise=0)
    dataset = as_request(examples._replace(features=np.insert(examples.features, 0, 7, axis=1)))
    for standardize in (False, True):
        run = api.train(dataset, algorithm=name, cost=1e6, standardize=standardize)
        assert (run["converged"], run["separable"], run["training_accuracy"]) == (True, True, 1)


@one_database
def test_max_seconds_and_cancel_leave_a_true_gap_and_a_run_to_go_on_from(tmp_path, database_url):
    with embedded(database_url) as api:
        halted = []
        with Process(tmp_path, database_url, "worker", prepare=slow_down) as worker:
            worker.worker_id()
            for name, n_labels in KINDS:
                examples, params = drawn(n_labels=n_labels), {"algorithm": name, "tolerance": 0}
                timed = api.train(as_request(examples), **params, max_seconds=0.01)
                assert (stops(timed), timed["progress"]["epoch"]) == ({"max_seconds"}, 1)
                run = ok(api.start(timed["dataset_id"], **params), 202)
                eventually(lambda run=run: api.run(run)["progress"]["updates"])
                assert api.cancel(run)["status"] == "cancelled"
                halted += [(one, examples) for one in (timed, api.run(run, wait=True))]
        assert halted
        with Process(tmp_path, database_url, "worker"):
            for run, examples in halted:
                least = least_objective(run["params"]["algorithm"], examples)
                check_gap(api, run, examples, least)
                continued = api.train(run["dataset_id"], continue_from=run["id"], max_seconds=60)
                check_gap(api, continued, examples, least)
                assert continued["classifiers"][0]["objective"]["dual"] == pytest.approx(least)
