"""The training loop and the verdict, in this process, against scikit-learn and SciPy."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from scipy.optimize import linprog
from sklearn.linear_model import Perceptron

from benchmarks import workloads
from benchmarks.results import Result, agree, in_turn, seconds
from novikoff.learning.arrays import Features, Floats, Rows
from novikoff.learning.fast.sketch import padded
from novikoff.learning.loop.checkpoint import Checkpoint
from novikoff.learning.loop.training import Training
from novikoff.learning.margin.certificate import certify
from novikoff.learning.margin.signed import SignedRows
from novikoff.learning.params import Params
from novikoff.settings import usable_cores

ROUNDS = 5


def measure() -> Iterator[Result]:
    yield _loop("100,000 × 100, separable", workloads.separable(), 5)
    yield _loop("100,000 × 100, 5% flipped", workloads.noisy(), 2.5)
    yield _loop("Sonar", workloads.sonar(), 3)
    yield _ten_labels()
    yield _loop("sparse 100,000 × 1,000,000, no bias", workloads.wide(), 2.5, fit_bias=False)
    yield _verdict()
    yield _bandwidth()


def _train(
    features: Features, signs: list[Floats], params: Params, epochs: int
) -> list[Checkpoint]:
    """Advance the classifiers in step, as a job does."""
    if isinstance(features, np.ndarray):
        # A sketch belongs to one array object, so each timing has to build its own.
        features = features.view()
    each_rows = [Rows(features, one) for one in signs]
    going = trainings = [
        Training(rows, replace(params, max_epochs=epochs), Checkpoint.start(rows, params))
        for rows in each_rows
    ]
    with ThreadPoolExecutor(usable_cores()) as cores:
        while going:
            stops = (map if len(going) == 1 else cores.map)(Training.advance, going)
            going = [one for one, stop in zip(going, stops, strict=True) if not stop]
    for one in trainings:
        agree(sum(len(chunk.rows) for chunk in one.take_chunks()), one.checkpoint.position.updates)
    return [one.checkpoint for one in trainings]


def _race(
    features: Features, labels: Floats, signs: list[Floats], params: Params, epochs: int
) -> list[float]:
    states = _train(features, signs, params, epochs)
    peer = Perceptron(
        fit_intercept=params.fit_bias,
        max_iter=max(state.position.epochs for state in states),
        shuffle=False,
        tol=None,
        n_jobs=-1,
    )
    times = in_turn(
        lambda: seconds(lambda: _train(features, signs, params, epochs)),
        lambda: seconds(lambda: peer.fit(features, labels)),
        rounds=ROUNDS,
    )
    theirs = np.column_stack([peer.coef_, peer.intercept_])
    agree([state.vector.tolist() for state in states], theirs.tolist())
    return times


def _loop(
    name: str, workload: tuple[Features, Floats, int], target: float, fit_bias: bool = True
) -> Result:
    features, signs, epochs = workload
    ours, peer = _race(features, signs, [signs], Params(fit_bias=fit_bias), epochs)
    return Result(f"Training loop with its log: {name}", ours, peer, "scikit-learn", "s", target)


def _ten_labels() -> Result:
    """Ten rows are mislabelled, or some of ours would converge and do less than the peer."""
    features, labels, epochs = workloads.digits()
    labels[:10] = np.roll(labels[:10], 1)
    signs = [np.where(labels == label, 1.0, -1.0) for label in np.unique(labels)]
    ours, peer = _race(features, labels.astype(float), signs, Params(), epochs)
    work = f"Ten labels on all cores: digits tiled to 100,000 rows, {epochs} epochs"
    return Result(work, ours, peer, "scikit-learn", "s", 3)


def _verdict() -> Result:
    rows = Rows(*workloads.separable(20_000, 50)[:2])
    z = SignedRows(rows.features, rows.signs, fit_bias=True)[:]

    def certified() -> None:
        *_, last = certify(rows, fit_bias=True)
        agree((last.separable, last.settled), (True, True))
        agree(math.isclose((z @ last.separator.vector).min(), last.margin, rel_tol=1e-9), True)

    def feasible() -> None:
        solved = linprog(np.zeros(z.shape[1]), -z, -np.ones(len(z)), bounds=(None, None))
        agree(solved.success, True)

    ours, peer = in_turn(lambda: seconds(certified), lambda: seconds(feasible), rounds=ROUNDS)
    work = "Verdict and best margin: 20,000 × 50"
    return Result(work, ours, peer, "HiGHS, feasibility alone", "s", 10)


def _bandwidth() -> Result:
    """Count the bytes that the loop cannot do without, against one core reading the matrix."""
    features, signs, epochs = workloads.separable()
    count, width = features.shape
    (state,) = _train(features, [signs], Params(), epochs)
    # A visit reads the sketch's row, its unit, its sign and its place in the order.
    visits = state.position.epochs * count * (2 * padded(width) + 3 * 8)
    needed = features.nbytes + visits + state.position.updates * 8 * width
    ours, peer = in_turn(
        lambda: seconds(lambda: _train(features, [signs], Params(), epochs)),
        lambda: seconds(lambda: [features.max() for _ in range(10)]) / 10,
        rounds=ROUNDS,
    )
    rates = needed / ours / 1e9, features.nbytes / peer / 1e9
    work = "Memory read by the loop: 100,000 × 100, separable"
    return Result(work, *rates, "one core's bandwidth", "GB/s", None, higher_is_better=True)
