"""No row's judge has trained on its copies or its group, and a judge needs rows to learn from."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from novikoff.audits.folds import audit_folds
from novikoff.learning.audit.judges import TableCells
from novikoff.learning.audit.suspects import estimate
from novikoff.learning.encoding.inputs import Inputs
from novikoff.learning.validation.grouping import group_rows


def flipped_table():
    random, labels = np.random.default_rng(0), np.arange(120) % 2
    features = random.normal(size=(120, 6)) + 1.8 * labels[:, None]
    labels[:8] ^= 1
    return features, labels


@pytest.mark.parametrize("are_named", [False, True])
def test_flipped_labels_are_found_though_every_row_stands_three_times(are_named):
    features, labels = (one.repeat(3, axis=0) for one in flipped_table())
    named, random = np.arange(360) // 3 if are_named else None, np.random.default_rng(0)
    features += random.normal(0, 0.01, features.shape) if are_named else 0
    folds = audit_folds(group_rows(features, [], labels, named=named), labels, are_named, 0)
    *_, found = estimate(features, labels, 2, *folds, random, TableCells(features, Inputs(6)))
    assert (found.suspicion[:24] > 0.5).sum() >= 21
    assert (found.suspicion[24:] > 0.5).sum() <= 3


@pytest.mark.one_database
@pytest.mark.parametrize("count", [1, 2])
def test_rows_of_a_label_that_has_too_few_are_not_suspected(api, count):
    labels = np.array([0, 1] * 30 + [2] * count)
    features = np.random.default_rng(0).normal(size=(len(labels), 2)) + 9 * np.eye(3)[labels, 1:]
    audit = api.audit(api.add({"features": features.tolist(), "labels": labels.tolist()})["id"])
    assert (audit["suspects"]["likely_mislabelled"], audit["suspects"]["overlapping"]) == (0, 0)
    rows = api.pages(f"/v1/audits/{audit['id']}/rows", "rows")
    assert rows
    assert {row["label"] for row in rows} == {2}
    for row in rows:
        assert row["suspicion"] < 0.01
        assert "too few rows of its label to judge" in row["reasons"][-1]


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_one_huge_cell_hides_no_flipped_label(form):
    labels = np.arange(120) % 2
    features = np.random.default_rng(0).normal(size=(120, 2)) + np.c_[7 * labels, 0 * labels]
    labels[:6], features[50, 0] = 1 - labels[:6], -99999
    folds = audit_folds(group_rows(features, [], labels), labels, False, 0)
    table = TableCells.of(form(features), Inputs(2))
    *_, found = estimate(form(features), labels, 2, *folds, np.random.default_rng(0), table)
    assert np.flatnonzero(found.suspicion > 0.5).tolist() == list(range(6))
