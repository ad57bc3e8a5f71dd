"""The loop in which a job works, stores checkpoints and lets other jobs pass."""

import time
from collections.abc import Callable
from enum import Enum, auto
from typing import Any

from sqlalchemy.orm import Session

from novikoff.jobs.model import Claim, GaveWayError
from novikoff.phases import phase

SLICE_SECONDS = 0.5
# Large checkpoints are dear, so the work between two takes this many times as long as one.
_WORK_PER_CHECKPOINT = 10


class Next(Enum):
    """What a slice of work asks of the loop."""

    GO_ON = auto()
    CHECKPOINT = auto()
    """Store one now, whether or not it is due."""
    GIVE_WAY = auto()
    """Go on in a new job, whether or not others wait."""
    DONE = auto()
    """Return without a checkpoint. The caller stores the result."""


Advance = Callable[[float], Next]
"""Works until about this time, by `time.monotonic`."""


def work_through(
    claim: Claim[Any],
    advance: Advance,
    pack: Callable[[], None] = lambda: None,
    store: Callable[[Session], bool] = lambda session: False,
    may_give_way: Callable[[], bool] = lambda: True,
    checkpoint_seconds: float = 0.0,
) -> None:
    """Return once the work is done. Raise GaveWayError if it goes on in another job.

    A checkpoint has two parts. `pack` brings the claim's row up to date, outside any transaction.
    `store` writes whatever else commits with the row, and says whether that finishes the work.
    `checkpoint_seconds` guesses what the first one takes, which can spare a short job that one.
    """
    stored_at = time.monotonic()
    while (asked := advance(time.monotonic() + SLICE_SECONDS)) is not Next.DONE:
        may_leave = may_give_way() or claim.context.stopping.is_set()
        gives_way = asked is Next.GIVE_WAY or (may_leave and claim.should_give_way())
        began = time.monotonic()
        is_due = began - stored_at > _WORK_PER_CHECKPOINT * checkpoint_seconds
        if not (is_due or gives_way or asked is Next.CHECKPOINT):
            claim.check()
            continue
        with phase("store"):
            pack()
        with claim.write() as session:
            if store(session):
                return
            if gives_way:
                claim.give_way(session)
        if gives_way:
            raise GaveWayError
        stored_at = time.monotonic()
        checkpoint_seconds = stored_at - began
