"""Search for a separator or a witness, within a budget of time."""

import logging
import time
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from dataclasses import dataclass

import numpy as np

from novikoff.bounds.questions import Question
from novikoff.errors import NovikoffError
from novikoff.learning.arrays import Features, Rows
from novikoff.learning.margin import exact
from novikoff.learning.margin.certificate import certify
from novikoff.learning.margin.feature_space import WORKING_ROWS
from novikoff.learning.margin.findings import Certificate
from novikoff.learning.params import Kernel, KernelType
from novikoff.learning.remote import POLL_SECONDS, ProcessEndedError, in_own_process

QUICK_SECONDS = 0.5
_NARROW = 64
_SMALL_CELLS = 200_000
# Up to this width, a move in floats takes some tens of milliseconds at most.
_MEDIUM = 127
_MEDIUM_CELLS = 10_000_000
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


def is_medium(n_rows: int, width: int) -> bool:
    """Such rows are not small, but `search_briefly` is likely to finish with them."""
    return width <= _MEDIUM and n_rows * width <= _MEDIUM_CELLS and not is_small(n_rows, width)


def search_briefly(
    rows: Rows, question: Question, seconds: float, is_dropped: Callable[[], bool]
) -> Certificate | None:
    """Give the complete certificate, if this thread finds it within so much of its CPU time."""
    deadline = time.thread_time() + seconds
    if _has_short_moves(rows, question.kernel):
        with suppress(exact.TooSlowError), exact.only_brief_systems():
            for found in certify(rows, question.fit_bias, question.kernel):
                if found.complete:
                    return found
                if is_dropped() or time.thread_time() > deadline:
                    break
    return None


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
    arguments = rows, question.fit_bias, question.kernel
    deadline = time.monotonic() + budget.seconds
    if _has_short_moves(rows, question.kernel):
        with suppress(exact.TooSlowError), exact.only_brief_systems():
            return _follow(certify(*arguments), question, budget, deadline)
    search = in_own_process(certify, *arguments, seconds=budget.seconds)
    return _follow(search, question, budget, deadline)


def _follow(
    search: Generator[Certificate | None, None, None],
    question: Question,
    budget: Budget,
    deadline: float,
) -> Certificate:
    checked, best, is_reported = time.monotonic(), None, False
    try:
        with closing(search):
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
    On rows of medium width, so do the large exact systems that a few searches come to need.
    """
    count, width = rows.features.shape
    is_tiny = max(count, width) <= _NARROW and kernel.degree <= 4
    if width > _MEDIUM or not (kernel.is_linear or is_tiny):
        return False
    features: Features = rows.features
    values = features.reshape(-1) if isinstance(features, np.ndarray) else features.data
    sizes = map(np.abs, np.array_split(values, 1 + len(values) // _SMALL_CELLS))
    return all(s.max(initial=1) < 1e40 and not s[s <= 1e-40].any() for s in sizes)
