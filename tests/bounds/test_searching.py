"""Which searches need a process of their own."""

import logging

import numpy as np
import pytest

from novikoff.bounds import Budget, Question, search, search_briefly
from novikoff.learning.params import Params
from tests.learning.cases import planted

QUESTION = Question.of_params(Params(), label_code=1)


def searched(rows, caplog):
    """Give the certificate, and how many processes were started for it."""
    with caplog.at_level(logging.DEBUG, "novikoff.learning.remote"):
        found = search(rows, QUESTION, Budget(120, 120, check=lambda: None))
    return found, sum(hasattr(record, "search_process") for record in caplog.records)


@pytest.mark.parametrize("flips", [0, 100])
def test_floats_settle_rows_of_medium_width_in_this_process(flips, caplog):
    found, processes = searched(planted(np.random.default_rng(0), 1000, 127, flips), caplog)
    assert (found.separable, found.settled, processes) == (not flips, True, 0)


def test_a_search_that_comes_to_a_large_exact_system_moves_to_a_process(caplog):
    rows = planted(np.random.default_rng(0), 1000, 70, flips=100)
    rows.features[:] = (100 * rows.features).round()
    rows.features[:, 0] = rows.features[:, 1:].sum(axis=1)
    assert search_briefly(rows, QUESTION, 120, lambda: False) is None
    found, processes = searched(rows, caplog)
    assert (found.separable, found.complete, processes) == (False, True, 1)
