"""Search for a separator or a witness, within a budget of time."""

import logging
import math
import multiprocessing
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import closing

import numpy as np

from novikoff.bounds.questions import Question
from novikoff.errors import NovikoffError
from novikoff.learning.arrays import Features, Rows
from novikoff.learning.margin import remote
from novikoff.learning.margin.certificate import certify, is_out_of_reach
from novikoff.learning.margin.findings import Certificate
from novikoff.learning.params import Kernel

QUICK_SECONDS = 0.5
# Once the verdict is in, this is how much longer the best margin is looked for.
POLISH_SECONDS = 10
CHECK_SECONDS = 0.25
_NARROW = 64
_SMALL_CELLS = 200_000
ATTEMPTS = 3
# Longer than a worker takes to hand over, so that one that is stopping starts no new search.
_PAUSE_SECONDS = 2

log = logging.getLogger(__name__)


class SearchDiedError(NovikoffError):
    """No attempt at a search lived to its end."""


class _ProcessEndedError(Exception):
    def __init__(self, exit_code: int | None) -> None:
        self.exit_code = exit_code


def is_small(n_rows: int, width: int) -> bool:
    return width <= _NARROW and n_rows * width <= _SMALL_CELLS


def search_quickly(rows: Rows, question: Question, deadline: float) -> Certificate | None:
    """Give the best certificate found by `deadline`, or None where it is no use to try."""
    kernel = question.kernel
    small = is_small(*rows.features.shape) and _has_short_moves(rows, kernel)
    if not (small or is_out_of_reach(rows, kernel)):
        return None
    for certificate in certify(rows, question.fit_bias, kernel):  # noqa: B007
        if time.monotonic() > deadline:
            break
    return certificate


def search(
    seconds: float, rows: Rows, question: Question, check: Callable[[], None], to_come: int = 0
) -> Certificate:
    """Give the best certificate found in the time allowed. `check` raises if none is wanted.

    `to_come` other searches share that time. A better margin is worth only a fair part of it.
    """
    polish_seconds = min(POLISH_SECONDS, seconds / (to_come + 1))
    crashes = 0
    while True:
        try:
            return _attempt(rows, question, _Clock(seconds, check), polish_seconds)
        except _ProcessEndedError as ended:
            # A signal to the whole process group reaches the search too, and is not its fault.
            if ended.exit_code not in (-signal.SIGTERM, -signal.SIGINT):
                crashes += 1
                log.warning("The search's process died", extra={"exit_code": ended.exit_code})
        if crashes == ATTEMPTS:
            raise SearchDiedError(
                f"the search's process died {ATTEMPTS} times, most likely for lack of memory. "
                "Give the worker more, or send less data."
            )
        time.sleep(_PAUSE_SECONDS)
        check()


def _attempt(rows: Rows, question: Question, clock: "_Clock", polish_seconds: float) -> Certificate:
    kernel = question.kernel
    if _has_short_moves(rows, kernel) or is_out_of_reach(rows, kernel):
        found = certify(rows, question.fit_bias, kernel)
    else:
        found = _search_in_own_process(rows, question.fit_bias, kernel, clock)
    with closing(found):  # type: ignore[type-var]
        for certificate in found:
            if certificate.separator:
                clock.shorten(polish_seconds)
            if clock.left() <= 0:
                break
    return certificate


class _Clock:
    def __init__(self, seconds: float, check: Callable[[], None]) -> None:
        self._checked = time.monotonic()
        self._deadline, self._check = self._checked + seconds, check

    def shorten(self, seconds: float) -> None:
        self._deadline = min(self._deadline, time.monotonic() + seconds)

    def left(self) -> float:
        if time.monotonic() - self._checked > CHECK_SECONDS:
            self._check()
            self._checked = time.monotonic()
        return self._deadline - time.monotonic()


def _has_short_moves(rows: Rows, kernel: Kernel) -> bool:
    """Say whether each move of the search is brief.

    SciPy's solver and exact arithmetic hold the interpreter's lock and cannot be interrupted.
    They take long on wide rows, and on numbers so far apart in size that fractions grow huge.
    """
    count, width = rows.features.shape
    if width > _NARROW or not (kernel.is_linear or (count <= _NARROW and kernel.degree <= 4)):
        return False
    features: Features = rows.features
    sizes = np.abs(features if isinstance(features, np.ndarray) else features.data)
    return bool(sizes.max(initial=1.0) < 1e40 and sizes.min(initial=1.0, where=sizes > 0) > 1e-40)


def _search_in_own_process(
    rows: Rows, fit_bias: bool, kernel: Kernel, clock: _Clock
) -> Iterator[Certificate]:
    """Unlike a thread, a process can be killed when the time is up."""
    spawn = multiprocessing.get_context("spawn")
    ours, theirs = spawn.Pipe()
    process = spawn.Process(target=remote.serve, args=(theirs,))
    process.start()
    theirs.close()
    log.debug("Searching in a process of its own", extra={"search_process": process.pid})
    certificate = None
    try:
        ours.send((rows, fit_bias, kernel, math.ceil(clock.left())))
        # The first certificate holds the radius alone, and is worth waiting for past the end.
        while clock.left() > 0 or certificate is None:
            if ours.poll(CHECK_SECONDS):
                yield (certificate := ours.recv())
                if certificate.complete:
                    return
    except (EOFError, OSError):
        if certificate is None or certificate.separable is None:
            process.join(_PAUSE_SECONDS)
            raise _ProcessEndedError(process.exitcode) from None
    finally:
        process.kill()
        process.join()
        ours.close()
