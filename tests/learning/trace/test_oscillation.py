from collections import Counter

import numpy as np
import pytest

from novikoff.learning.loop.checkpoint import Checkpoint
from novikoff.learning.loop.training import Training
from novikoff.learning.params import Order, Params
from novikoff.learning.rules import RULES, rule_of
from novikoff.learning.trace import oscillation
from tests.learning import cases, plain_family
from tests.learning.runs import run, train


def described(ours):
    position = ours.state.position
    first = oscillation.first_epoch(position)
    chunks = (chunk for chunk in ours.chunks if chunk.closed_epochs >= first - 1)
    return oscillation.describe(position, chunks, ours.params, ours.source)


def test_the_window_is_one_turn_of_a_cycle_or_else_the_last_100_epochs():
    assert oscillation.window_epochs(epochs=900, period=300) == 300
    assert oscillation.window_epochs(epochs=900, period=0) == 100
    assert oscillation.window_epochs(epochs=7, period=0) == 7


def test_xor_corrects_each_row_once_a_turn():
    assert described(run(cases.XOR)) == {
        "cycle": {"period_epochs": 1, "period_updates": 4},
        "window_epochs": 1,
        "updates_per_epoch": {"min": 4, "mean": 4, "max": 4},
        "weight_norm": {"min": 0, "max": 0},
        "rows": [{"row": row, "updates": 1} for row in range(4)],
    }


def test_the_most_corrected_rows_come_first():
    counts = np.array([1, 2, 0, 0, 3, 0])
    assert oscillation.report(np.array([3, 1, 2]), np.array([2.0, 5, 1]), counts, False) == {
        "cycle": None,
        "window_epochs": 3,
        "updates_per_epoch": {"min": 1, "mean": 2, "max": 3},
        "weight_norm": {"min": 1, "max": 5},
        "rows": [{"row": 4, "updates": 3}, {"row": 1, "updates": 2}, {"row": 0, "updates": 1}],
    }


def test_at_most_20_rows_are_named_and_the_earlier_wins_a_tie():
    report = oscillation.report(np.array([50]), np.ones(1), np.ones(50, int), False)
    assert [entry["row"] for entry in report["rows"]] == list(range(20))


def test_a_run_stopped_before_its_first_step_has_an_empty_window():
    report = oscillation.describe(
        Checkpoint.start(cases.XOR, Params()).position, [], Params(), None
    )
    assert (report["window_epochs"], report["rows"]) == (0, [])


def test_a_norm_that_overflows_is_null():
    ours = run(cases.rows_of([[1.5e308, 1.5e308], [1, 1]], "+-"))
    norms = np.append(1.0, ours.predictor.weight_norm)
    report = oscillation.report(np.array([1, 1]), norms, np.zeros(2, int), False)
    assert report["weight_norm"] == {"min": 1, "max": None}


@pytest.mark.parametrize("chunk_steps", [7, None])
@pytest.mark.parametrize("algorithm", cases.LOOP_RULES)
def test_every_rule_reports_the_rows_it_got_wrong_in_the_last_100_epochs(algorithm, chunk_steps):
    rows = cases.planted(np.random.default_rng(3), 15, 2, flips=4)
    order = Order.CYCLIC if algorithm == "batch" else Order.SHUFFLE
    rate = 100.0 if RULES[algorithm].duality else 0.05  # At a low cost it would soon be done.
    params = cases.with_rate(Params(algorithm, order=order, tolerance=0.0), rate)
    report = described(train(rows, params, 130, chunk_steps))
    steps = plain_family.train(rows, params, 130).steps
    wrong = [s.row for s in steps if s.epoch > 30 and rows.signs[s.row] * s.score <= 0]
    if algorithm == "batch":
        scores = [rows.features @ step.weights + step.bias for step in steps[29:-1]]
        wrong = np.nonzero(rows.signs * scores <= 0)[1].tolist()
    closings = np.array(list({s.epoch: s.weights for s in steps if s.epoch > 30}.values()))
    norms = np.linalg.norm(
        closings @ rows.features if rule_of(params).is_dual else closings, axis=1
    )
    assert {entry["row"]: entry["updates"] for entry in report["rows"]} == Counter(wrong)
    assert report["weight_norm"] == pytest.approx({"min": norms.min(), "max": norms.max()})
    assert report["window_epochs"] == 100


def test_a_run_stopped_in_its_first_epoch_is_described_by_that_epoch_so_far():
    training = Training(cases.XOR, Params(), Checkpoint.start(cases.XOR, Params()))
    training.advance(2)
    report = described(
        run(cases.XOR)._replace(state=training.checkpoint, chunks=training.take_chunks())
    )
    assert (report["window_epochs"], report["updates_per_epoch"]["max"]) == (1, 2)
    assert [entry["row"] for entry in report["rows"]] == [0, 1]
