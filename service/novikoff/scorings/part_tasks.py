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
from novikoff.scorings.tables import Scoring

# A task takes about this long. They get shorter towards the end, so that all workers end together.
LEAST_SECONDS, MOST_SECONDS = 0.15, 1.0
_TASKS_LEFT_PER_WORKER = 3
# Each task opens the file anew, which is slow if it is gzipped or can only be read whole.
_WORK_PER_OPENING = 2
# The job holds its own results until those before them are in, for at most this long.
_LEAD_SECONDS = 4.0
_WAIT_SECONDS = 0.1


@dataclass(eq=False)
class _Stretch:
    start: FilePosition
    stop: FilePosition
    cut_at: float = field(default_factory=time.monotonic)
    scored: list[ScoredPart] | None = None


class SharedScoring:
    """It knows each task by its stretch."""

    def __init__(self, tasks: Tasks[_Stretch], scoring: Scoring, parts: ScoringParts) -> None:
        self._tasks, self._scoring_id, self._parts = tasks, scoring.id, parts
        self._in_order: deque[_Stretch] = deque()
        """What has been cut, and not yet given out. Each of the job's own parts is a stretch."""
        self._own: deque[_Stretch] = deque()

    def scored_from(self, start: FilePosition) -> Generator[ScoredPart | None, None, None]:
        """Give all parts in order, and None now and then while the next one is not ready."""
        with closing(self._parts.score(self._own_parts(start))) as own:
            for scored in own:
                self._own.popleft().scored = [scored]
                yield from self._ready()
                while self._is_far_ahead():
                    yield from self._catch_up()
        while self._in_order:
            yield from self._catch_up()

    def _own_parts(self, start: FilePosition) -> Iterator[Part]:
        """Go through all parts, and offer some stretches on the way."""
        began, parts, pace = time.monotonic(), self._parts.read(start), None
        for part in parts:
            pace = pace or _Pace(time.monotonic() - began, part.progress)
            share = pace.share_for_a_task(part.progress, self._tasks)
            if share is None:
                self._own.append(stretch := _Stretch(start, part.end))
                self._in_order.append(stretch)
                pace.note_own(part.progress)
                start = part.end
                yield part
                continue
            while part.progress < pace.progress + share and (following := next(parts, None)):
                part = following
            self._in_order.append(stretch := _Stretch(start, part.end))
            given = {"scoring_id": self._scoring_id, "start": start, "stop": part.end}
            self._tasks.offer({stretch: given})
            start, pace.progress = part.end, part.progress

    def _ready(self) -> Iterator[ScoredPart | None]:
        self._tasks.look()
        while self._in_order:
            first = self._in_order[0]
            if self._tasks.statuses.get(first) == Status.SUCCEEDED:
                first.scored = list(
                    map(ScoredPart.from_dict, self._tasks.take_output(first)["parts"])
                )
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

    def __init__(self, opening_seconds: float, progress: float) -> None:
        self._opening_seconds, self._began = opening_seconds, time.monotonic()
        self.progress, self._own_share = progress, 0.0

    def note_own(self, progress: float) -> None:
        self._own_share += progress - self.progress
        self.progress = progress

    def share_for_a_task(self, progress: float, tasks: Tasks[_Stretch]) -> float | None:
        """Say what share of the file to offer next, if any. Each worker has one task in stock."""
        spent = time.monotonic() - self._began
        if spent < LEAST_SECONDS or not self._own_share:
            return None
        if list(tasks.statuses.values()).count(Status.QUEUED) >= tasks.n_idle_workers:
            return None
        rate = self._own_share / spent
        seconds = (1 - progress) / rate / (_TASKS_LEFT_PER_WORKER * (1 + tasks.n_idle_workers))
        seconds = min(seconds, MOST_SECONDS)
        if seconds < max(LEAST_SECONDS, _WORK_PER_OPENING * self._opening_seconds):
            return None
        return rate * seconds


def _score_stretch(context: Context, given: Flat) -> Flat:
    parts = ScoringParts(context, context.database.load(Scoring, given["scoring_id"]))
    start, stop, done = FilePosition(*given["start"]), FilePosition(*given["stop"]), []
    for scored in parts.score(parts.read_between(start, stop)):
        done.append(scored.to_dict())
        check_in()
    return {"parts": done}


SCORE_STRETCH = task_kind("score_stretch", _score_stretch)
