"""The 95% interval holds the accuracy on fresh rows. A benchmark draws more tables."""

import pytest

from tests.support.worlds import WORLDS, interval_holds

pytestmark = pytest.mark.one_database


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize(("is_sweep", "tables"), [(False, 20), (True, 10)])
def test_it_holds_nine_times_in_ten(api, world, is_sweep, tables):
    assert sum(interval_holds(api, world, seed, is_sweep) for seed in range(tables)) >= 0.9 * tables
