import numpy as np
import pytest

from novikoff.learning import interrupting
from novikoff.learning.arrays import Rows
from novikoff.learning.fits.fit import start_fit
from novikoff.learning.interrupting import check_in, checked_threads, checking
from novikoff.learning.kernels import expansions
from novikoff.learning.landmarks import Landmarks
from novikoff.learning.loop.checkpoint import Checkpoint
from novikoff.learning.params import Kernel, KernelType
from novikoff.learning.rules import params_of

FEATURES = np.random.default_rng(0).normal(size=(61, 4))
RBF = Kernel(KernelType.RBF)


class UnwantedError(Exception):
    pass


def refuse():
    raise UnwantedError


def landmark_features():
    return Landmarks.fit(FEATURES, RBF, 15, seed=0).apply(FEATURES)


def kernel_sums():
    return expansions(RBF, FEATURES[:9], FEATURES[:9].T, FEATURES)


def solve():
    rows, params = Rows(FEATURES, np.sign(FEATURES[:, 0])), params_of({"algorithm": "logistic"})
    start_fit([rows], params, [Checkpoint.start(rows, params)]).advance()


def in_another_thread():
    with checked_threads(1, "test") as threads:
        threads.submit(check_in).result()


@pytest.mark.parametrize("work", [landmark_features, kernel_sums, solve, in_another_thread])
def test_long_work_ends_when_its_check_raises(monkeypatch, work):
    monkeypatch.setattr(interrupting, "CHECK_SECONDS", 0)
    with pytest.raises(UnwantedError), checking(refuse):
        work()
    work()


@pytest.mark.parametrize("work", [landmark_features, kernel_sums])
@pytest.mark.parametrize("cost", [1, 5000])
def test_the_size_of_the_pieces_changes_no_bit(monkeypatch, work, cost):
    whole = work()
    monkeypatch.setattr(interrupting, "PIECE_COST", cost)
    assert work().tobytes() == whole.tobytes()
