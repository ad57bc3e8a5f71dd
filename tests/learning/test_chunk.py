from hypothesis import given
from hypothesis import strategies as st

from novikoff.learning.replay import replay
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
        for piece in replay(chunk, chunk.closing_steps, ours.recipe, ours.source, cells=10):
            closings += zip(piece.steps.tolist(), piece.states.vectors.tolist(), strict=True)
    assert closings == expected
    assert reached == (len(plain.steps), plain.epochs)
