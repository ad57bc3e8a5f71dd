import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from novikoff.learning.arrays import Rows
from novikoff.learning.loop.problem import problem_of
from novikoff.learning.trace.replay import replay
from tests.learning import cases, plain_loop
from tests.learning.cases import LEARNING_RATES, seeded, small_rows
from tests.learning.runs import bits, run


def test_li_hang_replays_to_the_table_in_the_book():
    assert run(cases.LI_HANG, chunk_steps=3).trace(cells=6) == [
        (1, 0, 0, [3, 3], 1),
        (1, 2, 7, [2, 2], 0),
        (2, 2, 4, [1, 1], -1),
        (3, 2, 1, [0, 0], -2),
        (4, 0, -2, [3, 3], -1),
        (4, 2, 5, [2, 2], -2),
        (5, 2, 2, [1, 1], -3),
    ]


@seeded(200)
@given(small_rows(), LEARNING_RATES, st.booleans(), st.integers(1, 12), st.integers(1, 20))
def test_the_replayed_trace_equals_the_plain_loop(rows, rate, fit_bias, chunk_steps, cells):
    ours = run(rows, rate, fit_bias, 15, chunk_steps)
    plain = plain_loop.train(*rows[:2], rate, fit_bias, ours.state.position.epochs)
    assert bits(ours.trace(cells)) == bits(plain.steps)


@seeded(150)
@given(st.lists(st.integers(20, 40), min_size=1), st.integers(1, 16))
def test_any_steps_of_a_chunk_replay_alike_whatever_the_size_of_a_piece(steps, cells):
    ours, steps = run(cases.THREE_FOUR, chunk_steps=20), sorted(steps)
    pieces = list(replay(ours.chunks[1], np.array(steps), ours.params, ours.source, cells=cells))
    parts = [(piece.steps, piece.scores, piece.snapshots.vectors) for piece in pieces]
    replayed, scores, vectors = map(np.concatenate, zip(*parts, strict=True))
    plain = [plain_loop.train(*ours.rows[:2]).steps[step - 1] for step in steps]
    assert replayed.tolist() == steps
    assert vectors.tolist() == [[*step.weights, step.bias] for step in plain]
    assert bits(scores) == bits(np.where(replayed == 20, np.nan, [step.score for step in plain]))
    assert all(piece.snapshots.vectors.size <= max(cells, 2) for piece in pieces)


@pytest.mark.parametrize("cells", [3, 6, 9])
def test_a_step_asked_for_twice_has_its_score_both_times(cells):
    ours = run(cases.LI_HANG)
    pieces = replay(
        ours.chunks[0], np.array([2, 2, 2, 7, 7]), ours.params, ours.source, cells=cells
    )
    assert np.concatenate([piece.scores for piece in pieces]).tolist() == [7, 7, 7, 2, 2]


def test_a_short_log_costs_no_pass_over_all_rows(monkeypatch):
    made = []

    def counting(rows, *more, **options):
        made.append(len(rows.signs))
        return problem_of(rows, *more, **options)

    features = np.tile(cases.LI_HANG.features, (1000, 1))
    ours = run(Rows(features, np.tile(cases.LI_HANG.signs, 1000)))
    monkeypatch.setattr("novikoff.learning.trace.replay.problem_of", counting)
    (piece,) = replay(ours.chunks[0], np.array([7]), ours.params, lambda log: (ours.rows, log))
    assert (piece.snapshots.vectors.tolist(), made) == ([[1, 1, -3]], [7])
