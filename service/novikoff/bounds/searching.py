"""Search for a separator or a witness, within a budget of time."""

import logging
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from novikoff.bounds.questions import Question
from novikoff.errors import NovikoffError
from novikoff.learning.arrays import Features, Rows
from novikoff.learning.margin.certificate import certify
from novikoff.learning.margin.feature_space import WORKING_ROWS
from novikoff.learning.margin.findings import Certificate
from novikoff.learning.params import Kernel, KernelType
from novikoff.learning.remote import POLL_SECONDS, ProcessEndedError, in_own_process

QUICK_SECONDS = 0.5
_NARROW = 64
_SMALL_CELLS = 200_000
ATTEMPTS = 3
# Longer than a worker takes to hand over, so that one that is stopping starts no new search.
_PAUSE_SECONDS = 2

log = logging.getLogger(__name__)


class SearchDiedError(NovikoffError):
    """No attempt at a search lived to its end."""


@dataclass(frozen=True)
class Budget:
    seconds: float
    polish_seconds: float
    """Once the verdict is in, how much longer a better margin or mistake bound is looked for."""
    check: Callable[[], None]
    """It raises if no answer is wanted any more."""
    report: Callable[[Certificate], None] = lambda verdict: None
    """It is told of the verdict as soon as that is proved."""


def is_small(n_rows: int, width: int) -> bool:
    return width <= _NARROW and n_rows * width <= _SMALL_CELLS


def search_quickly(rows: Rows, question: Question, deadline: float) -> Certificate | None:
    """Give the best certificate found by `deadline`, or None where it is no use to try.

    The deadline is in this thread's CPU time, so a busy machine finds as much as an idle one.
    """
    kernel = question.kernel
    found = certify(rows, question.fit_bias, kernel)
    if kernel.type == KernelType.RBF and len(rows.signs) > WORKING_ROWS:
        return next(found)  # Its verdict needs no search.
    if not (is_small(*rows.features.shape) and _has_short_moves(rows, kernel)):
        return None
    for certificate in found:  # noqa: B007
        if time.thread_time() > deadline:
            break
    return certificate


def search(rows: Rows, question: Question, budget: Budget) -> Certificate:
    """Give the best certificate found in the time allowed."""
    crashes = 0
    while True:
        try:
            return _attempt(rows, question, budget)
        except ProcessEndedError as ended:
            if not ended.was_stopped:
                crashes += 1
                log.warning("The search's process died", extra={"exit_code": ended.exit_code})
        if crashes == ATTEMPTS:
            raise SearchDiedError(
                f"the search's process died {ATTEMPTS} times, most likely for lack of memory. "
                "Give the worker more, or send less data."
            )
        time.sleep(_PAUSE_SECONDS)
        budget.check()


def _attempt(rows: Rows, question: Question, budget: Budget) -> Certificate:
    arguments, checked = (rows, question.fit_bias, question.kernel), time.monotonic()
    deadline, best, is_reported = checked + budget.seconds, None, False
    if _has_short_moves(rows, question.kernel):
        search = certify(*arguments)
    else:
        search = in_own_process(certify, *arguments, seconds=budget.seconds)  # type: ignore[assignment]
    try:
        with closing(search):  # type: ignore[type-var]
            for found in search:
                best, now = found or best, time.monotonic()
                if best and _is_proved(best, question):
                    deadline = min(deadline, now + budget.polish_seconds)
                if now - checked > POLL_SECONDS:
                    budget.check()
                    checked = now
                    if best and best.separable is not None and not is_reported:
                        budget.report(best)
                        is_reported = True
                # The first certificate holds the radius alone, and is worth waiting for.
                if best and now >= deadline:
                    break
    except ProcessEndedError:
        if best is None or best.separable is None:
            raise
    assert best is not None
    return best


def _is_proved(found: Certificate, question: Question) -> bool:
    """Without a bias, a witness still leaves to be seen whether one would help."""
    if found.witness and not question.fit_bias:
        return found.separable_with_bias is not None or found.mistake_bound is not None
    return found.separable is not None


def _has_short_moves(rows: Rows, kernel: Kernel) -> bool:
    """Say whether each move of the search is brief, so that it needs no process of its own.

    Moves take long on wide rows, and on numbers so far apart in size that fractions grow huge.
    """
    count, width = rows.features.shape
    if width > _NARROW or not (kernel.is_linear or (count <= _NARROW and kernel.degree <= 4)):
        return False
    features: Features = rows.features
    values = features.reshape(-1) if isinstance(features, np.ndarray) else features.data
    sizes = map(np.abs, np.array_split(values, 1 + len(values) // _SMALL_CELLS))
    return all(s.max(initial=1) < 1e40 and s.min(initial=1, where=s > 0) > 1e-40 for s in sizes)
