from itertools import product

import numba
import numpy as np
import pytest

from novikoff.learning.loop import cycle
from novikoff.learning.loop.cycle import WINDOW_EPOCHS

_remember = numba.njit(cycle.remember)


def remember(window, epoch, vector):
    return _remember(window, epoch, vector, np.arange(len(vector)))


def new_window(start):
    window = cycle.new_window()
    remember(window, 0, start)
    return window


def first_repeat(values):
    """Close one epoch on each value. Give the epoch and the period of the first repeat."""
    window = new_window(np.array([values[0], 0.0]))
    for epoch, value in enumerate(values[1:], start=1):
        if period := remember(window, epoch, np.array([value, 0.0])):
            return epoch, period
    return None


@pytest.mark.parametrize("lead", [0, 1, WINDOW_EPOCHS - 1, WINDOW_EPOCHS + 7])
@pytest.mark.parametrize("period", [1, 2, WINDOW_EPOCHS - 1, WINDOW_EPOCHS])
def test_a_repeat_within_the_window_is_found_at_once(lead, period):
    assert first_repeat([*range(lead + period), lead]) == (lead + period, period)


def test_a_repeat_beyond_the_window_is_not_seen():
    assert first_repeat([*range(WINDOW_EPOCHS + 1), 0]) is None


@pytest.mark.parametrize("other", [[2, 1, 3], [-1, -2, 3], [1, 2, np.nextafter(3, 4)]])
def test_a_state_that_only_looks_alike_is_no_repeat(other):
    assert remember(new_window(np.array([1.0, 2, 3])), 1, np.array(other, float)) == 0


@pytest.mark.parametrize("length", [1, 2, 5, 6])
def test_each_half_of_a_fingerprint_tells_all_small_states_apart(length):
    fingerprint, places = numba.njit(cycle.fingerprint), np.arange(length)
    states = list(product([0.0, 1.0, -1.0, 2.0, -2.0, 0.5, 5e-324], repeat=length))
    halves = zip(*(fingerprint(np.array(state), places) for state in states), strict=True)
    assert [len(set(half)) for half in halves] == [len(states)] * 2


def test_no_later_weights_hide_a_change_in_earlier_ones():
    # These two would be the fingerprint's keys, had those not been made NaNs.
    later = [1.0619158963867192e109, -2.0693390969965983e134, 0]
    assert remember(new_window(np.array([1.0, 2, *later])), 1, np.array([2.0, 2, *later])) == 0
