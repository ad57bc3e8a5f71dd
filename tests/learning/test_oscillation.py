import numpy as np

from novikoff.learning import oscillation
from novikoff.learning.scores import weight_norms
from tests.learning import cases
from tests.learning.runs import run


def test_the_window_is_one_turn_of_a_cycle_or_else_the_last_100_epochs():
    assert oscillation.window_epochs(epochs=900, period=300) == 300
    assert oscillation.window_epochs(epochs=900, period=0) == 100
    assert oscillation.window_epochs(epochs=7, period=0) == 7


def test_xor_corrects_each_row_once_a_turn():
    (chunk,) = run(cases.XOR).chunks
    assert oscillation.report(chunk.epoch_updates, np.zeros(1), [chunk.rows], 4, True) == {
        "cycle": {"period_epochs": 1, "period_updates": 4},
        "window_epochs": 1,
        "updates_per_epoch": {"min": 4, "mean": 4, "max": 4},
        "weight_norm": {"min": 0, "max": 0},
        "rows": [{"row": row, "updates": 1} for row in range(4)],
    }


def test_rows_are_counted_over_all_logs_and_the_most_corrected_come_first():
    logs = iter([np.array([1, 4, 0]), np.array([4, 1, 4])])
    assert oscillation.report(np.array([3, 1, 2]), np.array([2.0, 5, 1]), logs, 6, False) == {
        "cycle": None,
        "window_epochs": 3,
        "updates_per_epoch": {"min": 1, "mean": 2, "max": 3},
        "weight_norm": {"min": 1, "max": 5},
        "rows": [{"row": 4, "updates": 3}, {"row": 1, "updates": 2}, {"row": 0, "updates": 1}],
    }


def test_at_most_20_rows_are_named_and_the_earlier_wins_a_tie():
    report = oscillation.report(np.array([50]), np.ones(1), [np.arange(50)], 50, False)
    assert [entry["row"] for entry in report["rows"]] == list(range(20))


def test_a_run_stopped_before_its_first_step_has_an_empty_window():
    report = oscillation.report(np.zeros(0, np.int64), np.zeros(0), [], 3, False)
    assert (report["window_epochs"], report["rows"]) == (0, [])


def test_a_norm_that_overflows_is_null():
    ours = run(cases.rows_of([[1.5e308, 1.5e308], [1, 1]], "+-"))
    norms = np.append(1.0, weight_norms(ours.state.vector[None]))
    report = oscillation.report(np.array([1, 1]), norms, [], 2, False)
    assert report["weight_norm"] == {"min": 1, "max": None}
