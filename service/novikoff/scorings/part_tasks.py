"""Share a scoring's parts with other workers. A task is a *stretch* of consecutive parts.

The job cuts all parts, since only that shows where a text's rows begin, and stores them in order.
"""

import time
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field

from novikoff.context import Context
from novikoff.ingest.parts.rows import FilePosition, Part
from novikoff.jobs.tables import Status
from novikoff.jobs.tasks import Tasks, task_kind
from novikoff.learning.flat import Flat
from novikoff.learning.interrupting import check_in
from novikoff.scorings.parts import ScoredPart, ScoringParts
from novikoff.scorings.results import set_aside
from novikoff.scorings.tables import Scoring

# A task takes about this long. They get shorter towards the end, so that all workers end together.
LEAST_SECONDS, MOST_SECONDS = 0.25, 1.5
_TASKS_LEFT_PER_WORKER = 4
# The job offers more only between its own parts, so each worker has a stock.
_STOCK = 2
# Each task opens the file anew, which is slow if it is gzipped or can only be read whole.
_WORK_PER_OPENING = 2
# Before the job has timed a part, it shares only a file that has at least so many.
_MANY_PARTS = 10
# The job holds its own results until those before them are in, for at most this long.
_LEAD_SECONDS = 6.0
_WAIT_SECONDS = 0.1


@dataclass(eq=False)
class _PartStretch:
    start: FilePosition
    stop: FilePosition
    share: float
    """Of the file."""
    cut_at: float = field(default_factory=time.monotonic)
    scored: list[ScoredPart] | None = None


class SharedScoring:
    """It knows each task by its stretch."""

    def __init__(self, tasks: Tasks[_PartStretch], scoring: Scoring, parts: ScoringParts) -> None:
        self._tasks, self._scoring_id, self._parts = tasks, scoring.id, parts
        self._in_order: deque[_PartStretch] = deque()
        """What has been cut, and not yet given out. Each of the job's own parts is a stretch."""
        self._own: deque[_PartStretch] = deque()
        self._pace = _Pace(0)

    def scored_from(self, start: FilePosition) -> Generator[ScoredPart | None, None, None]:
        """Give all parts in order, and None now and then while the next one is not ready."""
        with closing(self._parts.score(self._own_parts(start))) as own:
            for scored in own:
                stretch = self._own.popleft()
                stretch.scored = [scored]
                self._pace.done_share += stretch.share
                yield from self._ready()
                while self._is_far_ahead():
                    yield from self._catch_up()
        while self._in_order:
            yield from self._catch_up()

    def _own_parts(self, start: FilePosition) -> Iterator[Part]:
        """Go through all parts, and offer some stretches on the way."""
        parts, memo = self._parts.read(start), self._parts.memo
        began, spared, before = time.monotonic(), memo.seconds, None
        for part in parts:
            if before is None:
                self._pace = _Pace(time.monotonic() - began - (memo.seconds - spared))
                before, share = part.progress, None
            else:
                share = self._pace.share_for_a_task(before, part.progress, self._tasks)
            while share and part.progress < before + share and (following := next(parts, None)):
                part = following
            self._in_order.append(stretch := _PartStretch(start, part.end, part.progress - before))
            start, before = part.end, part.progress
            if share is None:
                self._own.append(stretch)
                yield part
            else:
                given = {"scoring_id": self._scoring_id, "start": stretch.start, "stop": start}
                self._tasks.offer({stretch: given})

    def _ready(self) -> Iterator[ScoredPart | None]:
        self._tasks.look()
        while self._in_order:
            first = self._in_order[0]
            if self._tasks.statuses.get(first) == Status.SUCCEEDED:
                output = self._tasks.take_output(first)
                first.scored = [ScoredPart.from_dict(one) for one in output["parts"]]
            if first.scored is None:
                break
            yield from first.scored
            self._in_order.popleft()
        yield None

    def _is_far_ahead(self) -> bool:
        if not self._in_order or self._in_order[0] not in self._tasks.statuses:
            return False
        first = self._in_order[0]
        has_failed = self._tasks.statuses[first] == Status.FAILED
        return has_failed or time.monotonic() - first.cut_at > _LEAD_SECONDS

    def _catch_up(self) -> Iterator[ScoredPart | None]:
        """Do a stretch that no worker has, or else wait a moment for those that do."""
        statuses = self._tasks.statuses
        if stretch := next(filter(self._tasks.take_back, list(statuses)), None):
            done = []
            for scored in self._parts.score(self._parts.read_between(stretch.start, stretch.stop)):
                done.append(scored)
                yield None
            stretch.scored = done
        elif self._tasks.statuses.get(self._in_order[0]) == Status.RUNNING:
            self._tasks.wait(time.monotonic() + _WAIT_SECONDS)
        yield from self._ready()


class _Pace:
    """How quickly the job gets on with its own parts, which tells how long a task would take."""

    def __init__(self, opening_seconds: float) -> None:
        self._least = max(LEAST_SECONDS, _WORK_PER_OPENING * opening_seconds)
        self._began, self.done_share = time.monotonic(), 0.0

    def share_for_a_task(
        self, start: float, end: float, tasks: Tasks[_PartStretch]
    ) -> float | None:
        """Say what share of the file to offer, if any, where the next part has this progress."""
        spent = time.monotonic() - self._began
        rate = self.done_share / spent if self.done_share else None
        is_large = (1 - end) / rate >= 2 * self._least if rate else end - start < 1 / _MANY_PARTS
        if not is_large or self._least > MOST_SECONDS:
            return None
        if list(tasks.statuses.values()).count(Status.QUEUED) >= _STOCK * tasks.n_idle_workers:
            return None
        if rate is None:
            return 0
        fair = (1 - start) / (_TASKS_LEFT_PER_WORKER * (1 + tasks.n_idle_workers))
        return max(rate * self._least, min(fair, rate * MOST_SECONDS))


def _score_stretch(context: Context, given: Flat) -> Flat:
    parts = ScoringParts(context, context.database.load(Scoring, given["scoring_id"]))
    start, stop, done = FilePosition(*given["start"]), FilePosition(*given["stop"]), []
    for scored in parts.score(parts.read_between(start, stop)):
        assert isinstance(scored.block, bytes)
        key = set_aside(context, given["scoring_id"], scored.block)
        done.append(scored._replace(block=key).to_dict())
        check_in()
    return {"parts": done}


SCORE_STRETCH = task_kind("score_stretch", _score_stretch)
