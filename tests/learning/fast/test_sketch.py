import weakref
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from novikoff.learning.fast.sketch import LARGE, NO_SKETCH, sketch_of
from tests.learning.cases import seeded


@seeded(200)
@given(st.lists(st.floats(-LARGE / 2, LARGE / 2) | st.floats(-1, 1), min_size=1, max_size=40))
def test_each_value_is_within_half_a_unit_and_the_padding_is_zero(values):
    cells, (unit,) = sketch_of(np.array([values]))
    for value, cell in zip(values, cells[: len(values)].tolist(), strict=True):
        assert abs(Fraction(value) / Fraction(unit) - cell) <= 0.5 + 2**-36
    assert not cells[len(values) :].any()


@pytest.mark.parametrize("value", [LARGE, -np.inf, np.nan])
def test_a_value_out_of_range_leaves_no_sketch(value):
    assert sketch_of(np.array([[1.0, 2.0], [value, 3.0]])) is NO_SKETCH


def test_threads_share_one_sketch_that_goes_with_its_matrix():
    features = np.ones((1000, 20))
    with ThreadPoolExecutor(4) as threads:
        sketches = list(threads.map(sketch_of, [features] * 8))
    assert all(sketch is sketches[0] for sketch in sketches)
    units = weakref.ref(sketches[0].units)
    del sketches
    assert units() is not None
    del features
    assert units() is None


def test_the_layout_of_the_matrix_does_not_matter():
    features = np.asfortranarray(np.random.default_rng(0).normal(size=(5, 20)))
    assert np.array_equal(sketch_of(features).cells, sketch_of(features.copy()).cells)
