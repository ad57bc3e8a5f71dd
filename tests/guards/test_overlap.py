"""No version is judged by rows that it was trained on."""

import numpy as np
import pytest

from tests.feedback.tables import MARGIN, as_dataset, table
from tests.ingest.test_reading import xlsx
from tests.support.client import ok, problem
from tests.support.models import named, point

pytestmark = pytest.mark.one_database
TRAINING, FRESH = table(90, 0), table(60, 1)
SMALL = {"max_epochs": 3}
BY_HEART = {"algorithm": "dual", "kernel": {"type": "rbf", "gamma": 5}}


def part(rows, places):
    return rows[0][places], rows[1][places]


def survey(count, seed):
    """Give rows of two small categories, so that any new row equals an old one."""
    random = np.random.default_rng(seed)
    cells = random.choice(["red", "green", "blue"], (count, 2))
    return cells, ((cells[:, 0] == "red") ^ (random.random(count) < 0.2)).astype(int)


def added(api, *parts):
    return api.add(as_dataset(*parts))["id"]


def guard(api, name, dataset_id):
    return api.put(f"/v1/models/{name}/guard", json={"dataset_id": dataset_id, "max_drop": 0.5})


def seen(api, name, dataset_id):
    return problem(guard(api, name, dataset_id), 422, "was trained on", "{}")["seen_rows"]


@pytest.mark.parametrize("rows", [table, survey])
def test_the_training_dataset_its_copy_and_its_revisions_are_refused(api, rows):
    own, fresh = added(api, rows(90, 0)), added(api, rows(60, 1))
    name = named(api, api.train(own, **SMALL))
    fewer = api.revise(own, drop_rows=[0, 1], relabel=[{"row": 5, "label": 1}])["id"]
    joined = api.revise(fresh, append=fewer)["id"]
    found = [seen(api, name, one) for one in (own, added(api, rows(90, 0)), fewer, joined)]
    assert found == [90, 90, 88, 88]
    assert ok(api.get(f"/v1/models/{name}/guard"))["dataset_id"] is None
    assert "warnings" not in ok(guard(api, name, fresh))

    assert seen(api, named(api, api.train(joined, **SMALL)), fresh) == 60
    assert api.teach(name, rows(5, 2)[0].tolist(), rows(5, 2)[1].tolist())["version"] == 2
    assert seen(api, name, own) == 90


def test_the_parts_of_one_file_guard_each_other_unless_they_overlap(api):
    whole = added(api, survey(200, 0))
    first, second, middle = (
        api.revise(whole, drop_rows=sorted({*range(200)} - {*range(start, start + 100)}))["id"]
        for start in (0, 100, 50)
    )
    assert api.delete(f"/v1/datasets/{whole}").status_code == 204
    name = named(api, api.train(first, **SMALL))
    assert "warnings" not in ok(guard(api, name, second))
    assert seen(api, name, middle) == 50


def test_copies_are_found_in_another_file_and_a_few_only_get_a_warning(api):
    first = api.train(as_dataset(TRAINING), **SMALL)
    name = named(api, first)
    assert seen(api, name, added(api, part(TRAINING, slice(None, None, -2)))) == 45
    (warning,) = ok(guard(api, name, added(api, FRESH, part(TRAINING, slice(5)))))["warnings"]
    assert "5 of the 65 rows" in warning
    later = api.train(as_dataset(FRESH), continue_from=first["id"], **SMALL)
    assert seen(api, named(api, later), first["dataset_id"]) == 90


def test_new_rows_of_the_same_groups_make_a_guard(api):
    def at_sites(seed):
        rows = enumerate(zip(*table(40, seed), strict=True))
        lines = "".join(f"{row[0]},site {at % 4},{label}\n" for at, (row, label) in rows)
        return api.upload(f"x,site,label\n{lines}".encode(), group_column="site")["id"]

    name = named(api, api.train(at_sites(0), **SMALL))
    assert "groups" in ok(guard(api, name, at_sites(1)))["warnings"][0]
    assert seen(api, name, at_sites(0)) == 40


def test_a_later_version_that_trained_on_the_guard_is_not_passed_by_it(api):
    name = named(api, api.train(as_dataset(TRAINING), **MARGIN))
    with_a_new_label = FRESH[0], np.append(FRESH[1][:-1], 7)
    ok(guard(api, name, added(api, with_a_new_label)))
    batch = api.teach(name, FRESH[0][:40].tolist(), FRESH[1][:40].tolist())
    assert (batch["outcome"], "40 of the 60 rows" in batch["explanation"]) == ("held", True)
    assert api.teach(name, FRESH[0][:3].tolist(), FRESH[1][:3].tolist())["outcome"] == "published"

    a_little = api.train(as_dataset(TRAINING, part(FRESH, slice(4))), **MARGIN)
    assert "4 of the 60 rows" in point(api, name, a_little)["warnings"][0]
    cheat = api.train(as_dataset(TRAINING, FRESH), **MARGIN)
    refusal = api.put(f"/v1/models/{name}", json={"run_id": cheat["id"]})
    assert problem(refusal, 409, "was trained on", "force")["seen_rows"] == 60
    point(api, name, cheat, force=True)


def test_another_sheet_of_the_training_workbook_is_other_rows(api):
    def sheet(rows):
        features, labels = rows
        return [
            [*cells, label] for cells, label in zip(features.tolist(), labels.tolist(), strict=True)
        ]

    book = xlsx(train=sheet(table(60, 0)), test=sheet(FRESH))
    trained, fresh = (api.upload(book, sheet=name)["id"] for name in ("train", "test"))
    run, body = api.train(trained, **SMALL), {"dataset_id": fresh}
    assert ok(api.post(f"/v1/runs/{run['id']}/evaluate", json=body))["seen_rows"] == 0
    assert ok(api.put(f"/v1/models/{named(api, run)}/guard", json=body))["dataset_id"] == fresh


def test_fresh_rows_make_a_guard_although_those_of_one_label_hardly_vary(api):
    def biopsies(count, seed):
        random = np.random.default_rng(seed)
        is_varied = random.random(count) < 0.35
        alike = random.geometric(0.8, (count, 9)).clip(1, 10)
        return np.where(
            is_varied[:, None], random.integers(1, 11, (count, 9)), alike
        ), is_varied * 1

    name = named(api, api.train(as_dataset(biopsies(700, 0)), **SMALL))
    (warning,) = ok(guard(api, name, added(api, biopsies(200, 1))))["warnings"]
    assert int(warning.split("trained on ")[1].split()[0]) > 200 / 3
    assert seen(api, name, added(api, part(biopsies(700, 0), slice(200)))) > 200 / 3


def with_exceptions(count, seed):
    """Give rows whose first 30% have the label that the others speak against."""
    features, labels = table(count, seed, noise=0)
    return features, labels ^ (np.arange(count) < 0.3 * count)


@pytest.mark.parametrize("is_traced", [False, True])
def test_a_run_gains_nothing_by_the_guard_s_rows_that_it_knows_by_heart(api, is_traced):
    rows, training = with_exceptions(200, 1), table(300, 0, noise=0)
    trusted = added(api, rows)
    if is_traced:
        learned = api.revise(trusted, drop_rows=list(range(60, 200)), append=added(api, training))
    else:
        learned = api.add(as_dataset(training, part(rows, slice(60))))
    cheat, better = api.train(learned["id"], **BY_HEART), api.train(as_dataset(training), **MARGIN)
    body = {"dataset_id": trusted}
    told = [ok(api.post(f"/v1/runs/{one['id']}/evaluate", json=body)) for one in (cheat, better)]
    assert told[0]["accuracy"] > told[1]["accuracy"] + 0.01
    true = [
        np.mean(api.predict(one, rows[0][60:].tolist())["labels"] == rows[1][60:])
        for one in (better, cheat)
    ]

    name = named(api, better)
    ok(api.put(f"/v1/models/{name}/guard", json=body))
    refusal = api.put(f"/v1/models/{name}", json={"run_id": cheat["id"]})
    found = problem(refusal, 409, "the 140 rows", "neither run")
    assert [found["current"], found["new"]] == pytest.approx(true)
    point(api, name, cheat, force=True)
    assert point(api, name, better)["run_id"] == better["id"]


def test_feedback_gains_nothing_by_teaching_the_guard_s_rows(api):
    rows = with_exceptions(200, 1)
    name = named(api, api.train(as_dataset(table(150, 0, noise=0)), **BY_HEART))
    ok(api.put(f"/v1/models/{name}/guard", json={"dataset_id": added(api, rows)}))
    batch = api.teach(name, rows[0][:60].tolist(), rows[1][:60].tolist())
    assert (batch["outcome"], "the 140 rows" in batch["explanation"]) == ("held", True)


def test_two_runs_that_have_learned_all_of_a_label_cannot_be_compared(api):
    features, labels = FRESH[0], 1 * (np.arange(60) < 12)
    first, second = (
        api.train(as_dataset(TRAINING, part((features, labels), half)), **SMALL)
        for half in (slice(6), slice(6, 12))
    )
    name = named(api, first)
    assert (
        "leaves 6 rows out" in ok(guard(api, name, added(api, (features, labels))))["warnings"][0]
    )
    refusal = api.put(f"/v1/models/{name}", json={"run_id": second["id"]})
    problem(refusal, 409, "cannot compare", "force")
