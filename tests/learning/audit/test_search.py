import time
from fractions import Fraction
from itertools import combinations, islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array, random_array, vstack
from sklearn.datasets import make_classification, make_moons

from novikoff.audits.folds import audit_folds
from novikoff.learning.arrays import Rows
from novikoff.learning.audit.findings import Estimates, Progress
from novikoff.learning.audit.judges import TableCells, TrainingRows, judges
from novikoff.learning.audit.search import AuditTask, audit
from novikoff.learning.audit.suspects import estimate
from novikoff.learning.encoding import Encoding
from novikoff.learning.margin.certificate import certify
from novikoff.learning.validation.grouping import Grouping
from tests.learning import cases
from tests.learning.cases import GENERATORS, planted, seeded
from tests.learning.margin.proofs import dot, signed, solve
from tests.support.audits import documented_check


def folds_of(classes, seed=0):
    return audit_folds(Grouping.plain(len(classes)), classes, are_named=False, seed=seed)


def findings(rows, fit_bias=True):
    """Yield each report on the one classifier. The ranking is taken as done."""
    classes, encoding = (rows.signs > 0).astype(int), Encoding.fit(rows.features, None, {})
    task = AuditTask(rows.features, encoding, classes, 2, [1], fit_bias, 0, *folds_of(classes))
    ranked = Progress([None], Estimates(*np.zeros((4, len(classes))), is_final=True))
    for progress in audit(task, ranked, time.monotonic() + 60):
        yield from filter(None, progress.findings)


def closed(rows, fit_bias=True):
    return next(one for one in findings(rows, fit_bias) if one.is_closed)


def brute_force(rows, fit_bias):
    every = np.arange(len(rows.signs))
    for count in range(len(every)):
        for dropped in combinations(every, count):
            found = certify(rows.at(np.delete(every, dropped)), fit_bias)
            if next(one.separable for one in found if one.separable is not None):
                return count
    return len(every)


def check_in_fractions(found, rows, fit_bias):
    z = signed(rows, fit_bias)
    unit = [Fraction(value) for value in found.separator.vector[: len(z[0])].tolist()]
    assert [row for row in range(len(z)) if dot(z[row], unit) <= 0] == found.rows.tolist()
    for witness in found.witnesses:
        columns = list(zip(*(z[row] for row in witness.rows), strict=True))
        shares = list(map(Fraction, witness.coefficients))
        if any(dot(column, shares) for column in columns):
            shares = solve([*([*column, 0] for column in columns), [1] * (len(shares) + 1)])
        assert min(shares) > 0
    if found.at_least:
        for few in combinations(range(len(z)), found.at_least - 1):
            assert any(not set(few) & set(witness.rows) for witness in found.witnesses)


@seeded(30)
@given(GENERATORS, st.integers(4, 11), st.integers(1, 3), st.booleans(), st.booleans())
def test_both_ends_meet_at_what_brute_force_finds(generator, count, width, is_grid, fit_bias):
    features = generator.normal(size=(count, width))
    rows = Rows(features.round() if is_grid else features, generator.choice([-1.0, 1.0], count))
    fewest = brute_force(rows, fit_bias)
    for found in findings(rows, fit_bias):
        assert found.at_least <= fewest <= len(found.rows)
        check_in_fractions(found, rows, fit_bias)
    assert found.is_closed


@seeded(20)
@given(cases.small_rows([cases.EXTREME]), st.booleans())
def test_evidence_holds_at_any_magnitude(rows, fit_bias):
    first_two = list(islice(findings(rows, fit_bias), 2))
    assert first_two
    for found in first_two:
        check_in_fractions(found, rows, fit_bias)


def test_labels_flipped_far_from_the_boundary_are_exactly_the_fewest_rows():
    rows = planted(np.random.default_rng(0), 3000, 5)
    *_, best = certify(rows, True)
    scores = rows.signs * (rows.features @ best.separator.weights + best.separator.bias)
    flipped = np.flatnonzero(scores > 0.5)[:30]
    rows.signs[flipped] *= -1
    assert closed(rows).rows.tolist() == flipped.tolist()


def test_wide_sparse_rows_lose_one_of_each_contradicting_pair():
    features = random_array((400, 5000), density=0.004, format="csr", rng=0)
    signs = np.resize([1.0, -1.0], 400)
    found = closed(Rows(csr_array(vstack([features, features[:7]])), np.append(signs, -signs[:7])))
    assert sorted(row % 400 for row in found.rows) == list(range(7))


def test_shares_prove_more_than_witnesses_that_share_no_row():
    features, labels = make_classification(150, 4, flip_y=0.5, random_state=0)
    rows = Rows(features, labels * 2.0 - 1)
    found = next(f for f in findings(rows) if any(0 < w.share < 1 for w in f.witnesses))
    shown = {"at_least": found.at_least, "at_most": len(found.rows), "rows": found.rows.tolist()}
    shown |= {"separator": vars(found.separator), "witnesses": list(map(vars, found.witnesses))}
    documented_check(shown, features, rows.signs)
    with pytest.raises(AssertionError):
        documented_check(shown | {"witnesses": shown["witnesses"][:3]}, features, rows.signs)


def estimates(cells, classes, seed=0, categories=None, has_curves=True):
    encoding, folds = Encoding.fit(cells, None, categories or {}), folds_of(classes, seed)
    table, random = TableCells.of(cells, encoding) if has_curves else None, np.random.default_rng(0)
    *_, last = estimate(encoding.apply(cells), classes, classes.max() + 1, *folds, random, table)
    return last


def test_flipped_labels_are_the_most_suspect_even_beside_a_curved_boundary():
    features, labels = make_moons(300, noise=0.08, random_state=0)
    labels[:9] ^= 1
    # How sure it is depends on how the folds fall.
    suspicions = np.array([estimates(features, labels, seed).suspicion for seed in range(3)])
    flipped, others = suspicions[:, :9], suspicions[:, 9:].max(axis=1)
    assert (flipped.min(axis=1) > others).all()
    assert np.median(flipped.max(axis=1)) > 0.9 > 0.01 > others.max()


def test_classes_that_overlap_are_not_called_mislabelled():
    labels = np.arange(400) % 2
    found = estimates(np.random.default_rng(0).normal(size=(400, 2)) + labels[:, None], labels)
    assert (found.other_probability > found.own).sum() > 70
    assert (found.suspicion > 0.5).sum() <= 4


def test_curves_and_pairs_find_flipped_labels_that_lines_and_kernels_miss():
    random = np.random.default_rng(0)
    cells = np.c_[random.uniform(-1, 1, (2100, 12)), random.integers(2, size=2100)]
    labels = (np.sin(9 * cells[:, 0]) + 2 * cells[:, 1] * (2 * cells[:, 12] - 1) > 0).astype(int)
    labels[:60] ^= 1
    cells[::10, 2] = np.nan
    found = [estimates(cells, labels, 0, {12: ["a", "b"]}, one) for one in (False, True)]
    without, with_curves = ((np.argsort(one.own)[:60] < 60).sum() for one in found)
    assert with_curves >= 50 > 35 >= without


def test_a_judge_with_curves_learns_nothing_from_the_rows_that_it_judges():
    random = np.random.default_rng(0)
    cells = np.c_[random.normal(size=(600, 2)), random.integers(3, size=600)]
    classes, known = (cells[:, 0] * cells[:, 1] > 0).astype(int), np.arange(400)
    other, logits = np.r_[cells[:400], cells[400:] * [50, 0.1, 0] + [0, 0, 3]], []
    for rows in (cells, other):
        encoding = Encoding.fit(rows, None, {2: list("abcd")})
        shaped = islice(judges(encoding.apply(rows), TableCells(rows, encoding), 0), 2, 4)
        training = TrainingRows(0, known, classes[known], np.ones(400), 2)
        logits.append([judge.fit(training)(known) for judge in shaped])
    assert np.array_equal(*logits)
    assert (logits[0][1].argmax(axis=1) == classes[known]).mean() > 0.9


@pytest.mark.parametrize("cell", [1.0, np.nan])
def test_where_no_column_varies_no_label_is_suspect(cell):
    found = estimates(np.full((40, 2), cell), np.arange(40) % 2)
    assert found.own == pytest.approx(0.5, abs=0.05)
    assert found.suspicion.max() < 0.01
