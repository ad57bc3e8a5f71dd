from dataclasses import replace

import numpy as np
import pytest

from novikoff.learning.validation.estimates import Estimator
from novikoff.learning.validation.grouping import Grouping
from tests.support.known_models import MODELS, estimates, even, intervals_held


@pytest.mark.parametrize("model", MODELS)
def test_every_interval_holds_the_true_figure_about_19_times_in_20(model):
    held = intervals_held(model, 150, range(1, 151))
    assert len(held) >= 6
    for name, each in held.items():
        assert np.mean(each) >= 0.89, name


def test_intervals_narrow_as_the_root_of_the_rows():
    few, many = (estimates(even(np.random.default_rng(1), count)) for count in (1000, 16_000))
    whole = [key for key in few if key[1] is None]
    assert len(whole) == 9
    for key in whole:
        assert np.ptp(few[key][1]) / np.ptp(many[key][1]) == pytest.approx(4, rel=0.25), key
        assert np.ptp(many[key][1]) < 0.04


def test_a_tally_has_the_figures_and_intervals_of_its_cases():
    answers, counts = even(np.random.default_rng(2), 400), np.arange(400) % 4 + 1
    tally = replace(answers, grouping=Grouping(np.arange(400), counts * 1.0, case_weight=1.0))
    cases = replace(answers.at(np.arange(400).repeat(counts)), grouping=Grouping.plain(1000))
    found, expected = estimates(tally), estimates(cases)
    assert found.keys() == expected.keys() != set()
    for key, (value, interval) in expected.items():
        assert [found[key][0], *found[key][1]] == pytest.approx([value, *interval], abs=1e-3), key


def test_a_perfect_ranking_of_few_rows_is_not_called_certain():
    answers = even(np.random.default_rng(3), 10)
    area, (low, high) = Estimator(replace(answers, scored=answers.actual[None] * 1.0)).roc_auc()
    assert (area, high) == (1, 1)
    assert 0.5 < low < 0.85
