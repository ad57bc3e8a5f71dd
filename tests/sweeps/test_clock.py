from dataclasses import replace

import numpy as np
import pytest

from novikoff.learning.validation.splits import Split
from novikoff.sweeps.clock import SweepClock, SweepTimes, seconds_for_endless_run, seconds_for_steps
from novikoff.sweeps.tables import Sweep
from novikoff.validation import Folds

SPLIT = Split(np.arange(1000) % 5)


@pytest.mark.parametrize(("spent", "fold", "encoding"), [(1, 0.5, 0.2), (3, 2.8, 0), (3, 2.8, 0.4)])
def test_both_fits_of_a_sampled_winner_and_their_encoding_end_in_time(spent, fold, encoding):
    best = replace(Folds.start(SPLIT, 1), seconds=fold, encoding_seconds=encoding)
    cap = seconds_for_steps(Sweep(max_seconds=10.0, seconds=spent), best, n_rows=4000)
    assert 8 < spent + 2 * (cap + 4 * encoding) < 10


def test_a_resumed_sweep_starts_no_round_that_its_last_one_shows_to_be_too_long(monkeypatch):
    sweep = Sweep(max_seconds=10.0, seconds=0.0, candidates=[])
    clock = SweepClock(sweep, SPLIT, None, began=0.0, times=SweepTimes())
    clock.note_start()
    monkeypatch.setattr("novikoff.sweeps.clock.time", type("Time", (), {"monotonic": lambda: 4.0}))
    clock.note_end(best=None)
    sweep.pack_folds(SPLIT, {}, vars(clock.times))
    split, _, times = sweep.unpack_folds()
    assert SweepClock(sweep, split, None, 4.0, SweepTimes(**times)).is_up([])
    assert not SweepClock(sweep, split, None, 4.0, SweepTimes()).is_up([])


@pytest.mark.parametrize("scoring", [0, 0.3])
def test_an_endless_run_and_its_reports_end_in_time(scoring):
    best = replace(Folds.start(SPLIT, 1), seconds=1, encoding_seconds=0.2, scoring_seconds=scoring)
    cap = seconds_for_endless_run(Sweep(max_seconds=10.0, seconds=4.0), best)
    reports = 8 * scoring * cap / (0.8 - scoring)
    assert 8.5 < 4 + 0.2 + cap + reports < 10
