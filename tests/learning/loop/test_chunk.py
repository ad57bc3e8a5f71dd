import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from novikoff.db import blobs
from novikoff.learning.loop.chunk import Chunk
from novikoff.learning.trace.replay import replay
from tests.learning import plain_loop
from tests.learning.cases import seeded, small_rows
from tests.learning.runs import run


@seeded(150)
@given(small_rows(), st.integers(1, 7), st.lists(st.integers(1, 9)))
def test_each_epoch_closes_on_the_step_and_weights_of_the_plain_loop(rows, chunk_steps, pauses):
    ours = run(rows, max_epochs=12, chunk_steps=chunk_steps, pauses=pauses)
    plain = plain_loop.train(*rows[:2], max_epochs=ours.state.position.epochs)
    expected = []
    for epoch in range(1, plain.epochs + 1):
        so_far = [step for step in plain.steps if step.epoch <= epoch]
        expected.append((len(so_far), [*so_far[-1].weights, so_far[-1].bias]))

    closings, reached = [], (0, 0)
    for chunk in ours.chunks:
        assert (chunk.steps_before, chunk.epochs_before) == reached
        assert len(chunk.rows) <= chunk_steps
        reached = chunk.last_step, chunk.closed_epochs
        for piece in replay(chunk, chunk.closing_steps, ours.params, ours.source, cells=10):
            closings += zip(piece.steps.tolist(), piece.snapshots.vectors.tolist(), strict=True)
    assert closings == expected
    assert reached == (len(plain.steps), plain.epochs)


def stored(rows, n_rows):
    chunk = Chunk(
        np.ones(2), 0, len(rows), 0, 0, np.array(rows, np.int64), np.array([3]), n_rows, 1
    )
    return blobs.unpack(blobs.pack(chunk.to_dict()))


@pytest.mark.parametrize(
    ("rows", "log"),
    [
        ([99_990, 99_999, 99_999, 4], {"first_row": 99_990, "row_gaps": [9, 0, 5]}),
        ([70_000], {"first_row": 70_000, "row_gaps": []}),
        ([70_000, 69_999], {"rows": [70_000, 69_999]}),
        ([1, 2], {"rows": [1, 2]}),
        ([], {"rows": []}),
    ],
)
def test_a_log_is_stored_in_the_documented_form(rows, log):
    flat = stored(rows, 100_000)
    assert {key: np.array(flat[key]).tolist() for key in log} == log
    assert Chunk.from_dict(flat).rows.tolist() == rows


@seeded(200)
@given(st.sampled_from([2, 256, 257, 65_537, 2**33]), st.lists(st.integers(-2, 70_000)))
def test_any_log_comes_back_whole(n_rows, gaps):
    rows = (np.cumsum([n_rows - 1, *gaps]) % n_rows).tolist()
    read = Chunk.from_dict(stored(rows, n_rows)).rows
    assert (read.tolist(), read.dtype) == (rows, np.int64)
