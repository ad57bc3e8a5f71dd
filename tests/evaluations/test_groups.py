import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import binomtest
from sklearn import metrics

from tests.support.approving import LOGISTIC, mean_cost
from tests.support.client import ok, problem
from tests.support.known_models import COSTS
from tests.support.models import SPECIES

READ = {"group_column": "site", "id_column": "loan", "label_column": "late"}


def loans(seed, count=600):
    random = np.random.default_rng(seed)
    income = random.normal(50, 10, count).round(1)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 300, count), "D")
    return pd.DataFrame(
        {
            "loan": [f"L{seed}-{row}" for row in range(count)],
            "income": np.where(random.random(count) < 0.05, np.nan, income),
            "children": random.integers(0, 4, count),
            "region": random.choice(["north", "south", None], count, p=[0.5, 0.4, 0.1]),
            "sex": random.choice(["f", "m"], count),
            "site": random.choice([f"site {seed}{letter}" for letter in "abcdef"], count),
            "opened": days.strftime("%Y-%m-%d"),
            "late": np.where(random.random(count) < expit((45 - income) / 5), "yes", "no"),
        }
    )


def upload(api, frame, **options):
    return api.upload(frame.to_csv(index=False).encode(), **options)["id"]


def post(api, run, dataset_id, by):
    return api.post(f"/v1/runs/{run['id']}/evaluate", json={"dataset_id": dataset_id, "by": by})


@pytest.fixture
def run(api):
    fields = {"validation": {"folds": 3}, "threshold": {"costs": COSTS}}
    return api.train(upload(api, loans(0), **READ, drop="sex"), **LOGISTIC, **fields)


@pytest.mark.one_database
@pytest.mark.parametrize("by", ["region", "children", "sex", "site", "income", "opened", "added"])
def test_each_group_has_scikit_learns_figures_of_its_rows(api, run, by):
    frame = loans(1).assign(added=np.arange(600) % 3 / 2, unused=np.arange(600) % 2)
    found = ok(post(api, run, upload(api, frame, **READ), by))
    answer = ok(api.post(f"/v1/runs/{run['id']}/predict", content=loans(1).to_csv(index=False)))
    frame = frame.assign(given=answer["labels"], chance=np.array(answer["probabilities"])[:, 1])
    assert found["by"] == by
    assert sum(group["n_rows"] for group in found["groups"]) == 600
    assert 2 <= len(found["groups"]) <= 11
    for group in found["groups"]:
        if group["kind"] == "band":
            ends = group["value"].split(" to ") if by == "opened" else group["band"]
            own = frame[frame[by].between(*ends)]
        else:
            own = frame[frame[by].isna() if group["value"] is None else frame[by] == group["value"]]
        has_label, is_flagged = own.late == "yes", own.given == "yes"
        expected = {
            "n_rows": len(own),
            "accuracy": (own.late == own.given).mean(),
            "share_positive": has_label.mean(),
            "share_flagged": is_flagged.mean(),
            "precision": has_label[is_flagged].mean(),
            "recall": is_flagged[has_label].mean(),
            "false_positive_rate": is_flagged[~has_label].mean(),
            "log_loss": metrics.log_loss(has_label, own.chance, labels=[False, True]),
            "cost": mean_cost(own.late, own.given, "yes"),
        }
        if has_label.nunique() == 2:
            expected["roc_auc"] = metrics.roc_auc_score(has_label, own.chance)
        for name, value in expected.items():
            assert group[name] == (None if np.isnan(value) else pytest.approx(value)), name
        # The rows of one site count singly. Those of any other group come from just six sites.
        singly = binomtest(int((own.late == own.given).sum()), len(own)).proportion_ci(
            method="wilson"
        )
        if by == "site":
            assert group["accuracy_interval"] == pytest.approx(singly)
        assert np.ptp(group["accuracy_interval"]) >= np.ptp(singly) - 1e-9


@pytest.mark.one_database
def test_many_values_are_bounded_and_no_row_is_lost(api, run):
    frame = loans(1).assign(site=[f"s{row // 2:03}" for row in range(599)] + ["s200"])
    dataset_id = upload(api, frame, **READ)
    by_id, by_site = (ok(post(api, run, dataset_id, by))["groups"] for by in ("loan", "site"))
    assert [one["value"] for one in (by_id[0], by_id[-1])] == ["L1-0", "550 other values"]
    assert (len(by_id), by_id[-1]["kind"], by_id[-1]["n_rows"]) == (51, "other", 550)
    assert [one["value"] for one in by_site[:50]] == ["s200", *(f"s{n:03}" for n in range(49))]


def test_each_column_has_its_own_evaluation_and_asking_again_gives_it(api, run):
    dataset_id = upload(api, loans(1), **READ)
    plain, by_sex, by_label, again = (
        ok(post(api, run, dataset_id, by)) for by in (None, "sex", "late", "SEX")
    )
    assert (plain["by"], "groups" in plain, again) == (None, False, by_sex)
    assert [one["accuracy"] for one in by_label["groups"]] == pytest.approx(
        [one["recall"] for one in plain["per_label"]]
    )
    assert len(ok(api.get(f"/v1/runs/{run['id']}/evaluations"))["evaluations"]) == 3


def test_a_revision_keeps_the_names_of_the_groups_of_both_parts(api, run):
    first, second = (upload(api, loans(seed), **READ) for seed in (1, 2))
    groups = ok(post(api, run, api.revise(first, append=second)["id"], "site"))["groups"]
    assert {one["value"] for one in groups} == {*loans(1).site, *loans(2).site}


@pytest.mark.one_database
def test_a_column_that_is_not_stored_is_refused_with_the_way_out(api, run):
    dataset_id = upload(api, loans(1), **READ, drop="sex")
    problem(post(api, run, dataset_id, "sex"), 422, "never stored", f"like={dataset_id}", "`keep`")
    problem(post(api, run, dataset_id, "age"), 422, 'no column "age"', '"opened"', '"site"')


@pytest.mark.one_database
def test_several_labels_and_sparse_rows_have_groups_too(api):
    run = api.train(SPECIES, **LOGISTIC)
    name = ok(api.get(f"/v1/datasets/{run['dataset_id']}"))["feature_names"][1]
    groups = ok(post(api, run, run["dataset_id"], name))["groups"]
    assert {one["share_flagged"] for one in groups} == {None}
    widths, labels = np.array(SPECIES["features"])[:, 1], np.array(SPECIES["labels"])
    own, scores = (
        widths <= groups[0]["band"][1],
        np.array(api.predict(run, SPECIES["features"])["scores"]),
    )
    expected = metrics.roc_auc_score(labels[own, None] == run["labels"], scores[own])
    assert groups[0]["roc_auc"] == pytest.approx(expected)
    dataset_id = api.upload(b"1 1:1 3:2\n-1 2:1\n1 1:2\n-1 2:2 3:2\n-1 2:3\n")["id"]
    groups = ok(post(api, api.train(dataset_id), dataset_id, "x2"))["groups"]
    assert [(one["value"], one["n_rows"], one["log_loss"]) for one in groups] == [
        (0, 3, None),
        (2, 2, None),
    ]
