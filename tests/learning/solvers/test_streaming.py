import numpy as np
import pytest

from novikoff.learning.fits.fit import start_fit
from novikoff.learning.loop.checkpoint import Checkpoint, Stop
from novikoff.learning.rules import params_of
from tests.learning.solvers.solutions import (
    KINDS,
    ROUNDING,
    drawn,
    finished,
    objective_of,
    solve,
)


class Parts:
    def __init__(self, examples, size):
        count, self.passes = len(examples.labels), 0
        self._parts = [some(examples, slice(at, at + size)) for at in range(0, count, size)]

    def map(self, work):
        self.passes += 1
        return (work(part.classifiers()) for part in self._parts)


def some(examples, rows):
    weights = None if examples.weights is None else examples.weights[rows]
    features, labels = examples.features[rows], examples.labels[rows]
    return examples._replace(features=features, labels=labels, weights=weights)


def streamed(name, examples, start=None, **given):
    params = params_of({"algorithm": name, "solver": "streaming", **given})
    sample = some(examples, slice(0, None, 10)).classifiers()
    checkpoints = start or [Checkpoint.start(one, params) for one in sample]
    checkpoints = [Checkpoint.from_dict(one.to_dict()) for one in checkpoints]
    parts = Parts(examples, size=1 + len(examples.labels) // 3)
    return finished(start_fit(sample, params, checkpoints, stream=parts)), parts.passes


@pytest.mark.parametrize("fit_bias", [True, False])
@pytest.mark.parametrize("shape", ["tall", "tall and sparse", "sparse", "wide and sparse"])
@pytest.mark.parametrize(("name", "n_labels"), KINDS)
def test_it_finds_the_optimum_of_all_rows_and_each_bound_is_true(name, n_labels, shape, fit_bias):
    examples = drawn(shape, n_labels)
    weights = np.random.default_rng(1).uniform(0.5, 2, len(examples.labels))
    examples = examples._replace(weights=weights)
    found, _ = streamed(name, examples, fit_bias=fit_bias, cost=0.5)
    in_memory = solve(name, examples, fit_bias=fit_bias, cost=0.5)

    assert found.stop == Stop.TOLERANCE
    assert found.agrees_with(in_memory)
    assert found.objectives[:, 1].max() <= in_memory.primal * (1 + ROUNDING)
    primals = [objective_of(name, examples, one, cost=0.5) for one in found.steps]
    assert found.objectives[:, 0] == pytest.approx(primals, rel=ROUNDING)


@pytest.mark.parametrize(("name", "n_labels"), KINDS)
def test_many_rows_take_a_few_passes_and_a_pause_adds_none(name, n_labels):
    examples = drawn("tall", n_labels)
    whole, passes = streamed(name, examples)
    paused, before = streamed(name, examples, max_epochs=2)
    resumed, after = streamed(name, examples, start=paused.checkpoints)

    assert 2 < passes <= 8
    assert (paused.stop, resumed.stop) == (Stop.MAX_EPOCHS, Stop.TOLERANCE)
    assert before + after <= passes
    assert resumed.agrees_with(whole)


@pytest.mark.parametrize(("name", "n_labels"), KINDS)
def test_rows_that_are_sorted_by_label_or_separable_or_huge_are_solved_too(name, n_labels):
    noisy = drawn("tall", n_labels)
    for examples in (
        some(noisy, np.argsort(noisy.labels)),
        drawn("tall", n_labels, noise=0),
        noisy._replace(features=noisy.features * [1, 1e3, 1e6] + [0, 0, 5e6]),
    ):
        found, _ = streamed(name, examples)
        assert found.stop == Stop.TOLERANCE
        assert found.agrees_with(solve(name, examples))
