"""Search for a separator or a witness, within a budget of time."""

import math
import multiprocessing
import time
from collections.abc import Iterator
from contextlib import closing

import numpy as np

from novikoff.learning.arrays import Rows
from novikoff.learning.margin import remote
from novikoff.learning.margin.certificate import Certificate, certify
from novikoff.settings import Settings

QUICK_SECONDS = 0.5
# Once the verdict is in, this is how much longer the best margin is looked for.
POLISH_SECONDS = 10
_NARROW = 64
_SMALL_CELLS = 200_000


def is_small(n_rows: int, width: int) -> bool:
    return width <= _NARROW and n_rows * width <= _SMALL_CELLS


def quick_deadline() -> float:
    return time.monotonic() + QUICK_SECONDS


def search_quickly(rows: Rows, fit_bias: bool, deadline: float) -> Certificate | None:
    """Give the best certificate found by `deadline`, or None where it is no use to try."""
    if not (is_small(*rows.features.shape) and _has_short_moves(rows)):
        return None
    for certificate in certify(rows, fit_bias):  # noqa: B007
        if time.monotonic() > deadline:
            break
    return certificate


def search(settings: Settings, rows: Rows, fit_bias: bool) -> Certificate:
    """Give the best certificate found in the time allowed."""
    clock = _Clock(settings.verdict_seconds)
    found = certify(rows, fit_bias) if _has_short_moves(rows) else _apart(rows, fit_bias, clock)
    with closing(found):  # type: ignore[type-var]
        for certificate in found:
            if certificate.separable:
                clock.shorten(POLISH_SECONDS)
            if clock.left() <= 0:
                break
    return certificate


class _Clock:
    def __init__(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds

    def shorten(self, seconds: float) -> None:
        self._deadline = min(self._deadline, time.monotonic() + seconds)

    def left(self) -> float:
        return self._deadline - time.monotonic()


def _has_short_moves(rows: Rows) -> bool:
    """Say whether each move of the search is brief.

    SciPy's solver and exact arithmetic hold the interpreter's lock and cannot be interrupted.
    They take long on wide rows, and on numbers so far apart in size that fractions grow huge.
    """
    if rows.features.shape[1] > _NARROW:
        return False
    sizes = np.abs(rows.features)
    return bool(sizes.max() < 1e40 and sizes.min(initial=1.0, where=sizes > 0) > 1e-40)


def _apart(rows: Rows, fit_bias: bool, clock: _Clock) -> Iterator[Certificate]:
    """Search in a process of its own, which can be killed."""
    spawn = multiprocessing.get_context("spawn")
    ours, theirs = spawn.Pipe()
    process = spawn.Process(target=remote.serve, args=(theirs,))
    process.start()
    theirs.close()
    try:
        ours.send((rows, fit_bias, math.ceil(clock.left())))
        # The first certificate holds the radius alone, and is worth any wait.
        yield (certificate := ours.recv())
        while not certificate.complete and ours.poll(max(0.0, clock.left())):
            yield (certificate := ours.recv())
    except (EOFError, ConnectionError):
        raise RuntimeError("the search ended abruptly, most likely for lack of memory") from None
    finally:
        process.kill()
        process.join()
        ours.close()
