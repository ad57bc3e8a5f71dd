import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from novikoff.learning.arrays import Rows
from novikoff.learning.margin.certificate import certify, measure, separates
from tests.learning import cases
from tests.learning.cases import seeded, small_rows
from tests.learning.margin.proofs import check
from tests.learning.runs import sparse


@seeded(80)
@given(small_rows([cases.WHOLE, cases.TENTHS]), st.booleans())
def test_sparse_rows_with_empty_columns_get_the_dense_verdict(rows, fit_bias):
    rows = rows._replace(features=np.insert(rows.features, [0, 1], 0.0, axis=1))
    (*_, ours), (*_, dense) = certify(sparse(rows), fit_bias), certify(rows, fit_bias)
    check(ours, rows, fit_bias)
    assert (ours.separable, ours.radius) == (dense.separable, dense.radius)
    assert (ours.margin or 0) == pytest.approx(dense.margin or 0, rel=1e-8, abs=0)


@seeded(100)
@given(small_rows([cases.WHOLE, cases.TENTHS, cases.EXTREME]), st.booleans())
def test_a_reference_is_judged_alike_on_sparse_and_dense_rows(rows, fit_bias):
    vector = np.append(rows.features[0] * rows.signs[0], 0.5)
    verdict = separates(rows, fit_bias, vector)
    assert separates(sparse(rows), fit_bias, vector) is verdict
    if verdict:
        assert measure(sparse(rows), fit_bias, vector) == measure(rows, fit_bias, vector)


def test_a_billion_cells_of_sparse_rows_get_a_verdict_and_take_a_reference():
    count, columns = 5000, np.arange(5000) * 40
    features = csr_array((np.full(count, 3.0), columns, np.arange(count + 1)), (count, 200_000))
    rows, vector = Rows(features, np.resize([1.0, -1.0], count)), np.zeros(200_001)
    *_, last = certify(rows, fit_bias=False)
    assert (last.separable, last.radius, last.bound) == (True, 3, pytest.approx(count))
    vector[columns] = rows.signs
    assert measure(rows, False, vector).bound == count


def test_a_verdict_needs_no_numba():
    code = "import sys, novikoff.learning.margin.certificate; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
