"""The job of a scoring. Each block of rows commits with the place where the next one begins."""

import math
import time
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session, undefer

from novikoff.db import blobs
from novikoff.db.tables import find
from novikoff.errors import ConflictError, InvalidError, counted
from novikoff.ingest.parts.rows import FilePosition
from novikoff.jobs.loop import Next, work_through
from novikoff.jobs.model import Claim, JobKind
from novikoff.jobs.queue import TRAINING
from novikoff.jobs.tables import Status
from novikoff.jobs.tasks import offering
from novikoff.predicting.drift import find_drift
from novikoff.predicting.tally import ScoredTally
from novikoff.runs import Run
from novikoff.scorings.part_tasks import SCORE_STRETCH, SharedScoring
from novikoff.scorings.parts import ScoredPart, ScoringParts
from novikoff.scorings.results import delete_set_aside, store_blocks
from novikoff.scorings.tables import Scoring
from novikoff.terms import Breakdown, Description, request_description

# Some files are read from their start after each pause, so a turn lasts this many times as long.
_WORK_PER_OPENING = 3
# About how many multiplications take as long as reading a byte of a file.
_COST_OF_A_BYTE = 200


class _ScoringTurn:
    def __init__(self, claim: Claim[Scoring]) -> None:
        self.claim, self.scoring = claim, claim.row
        stored = blobs.unpack(blob) if (blob := self.scoring.checkpoint_blob) else {}
        self.position = FilePosition(*stored.get("position", ()))
        self.tally = ScoredTally(**stored.get("tally", {}))
        self.blocks: dict[int, bytes | int] = {}
        self.began = time.monotonic()
        self.seconds_before, self.opening = self.scoring.seconds, math.inf

    def run(self) -> None:
        claim, scoring = self.claim, self.scoring
        parts = ScoringParts(claim.context, scoring)
        model = parts.model
        if parts.wanted.reasons and Breakdown(model.encoding, parts.has_kernel).needs_average:
            self._await_terms()
        with (
            offering(claim, SCORE_STRETCH) as tasks,
            closing(SharedScoring(tasks, scoring, parts).scored_from(self.position)) as scored,
        ):
            work_through(
                claim,
                lambda until: self._advance(scored, until),
                self._pack,
                self._store,
                self._may_pause,
            )
        if self.tally.counts is not None:
            scoring.drift = dict(find_drift(model, self.tally.counts))
        scoring.progress, scoring.checkpoint_blob = 1.0, None
        with claim.write() as session:
            self._store(session)
            delete_set_aside(session, scoring.id)
            scoring.end()

    def _await_terms(self) -> None:
        """Some contributions are measured from the run's average row, which another job finds."""
        context, run_id = self.claim.context, self.scoring.run_id
        with context.database.write() as session:
            find(session, Run, run_id, with_for_update={"key_share": True})
            work = session.scalar(sa.select(Description).filter_by(run_id=run_id))
            # Asking again would start a failed one anew, and this job would wait for ever.
            if work is None or self.scoring.attempt == 1:
                work = request_description(context, session, run_id)
        if work.job_id is not None:
            self.claim.wait_for(work.job_id)
        if work.status != Status.SUCCEEDED:
            raise ConflictError(f"the reasons need the run's terms. {work.error or ''}")

    def _advance(self, scored: Iterator[ScoredPart | None], until: float) -> Next:
        for one in scored:
            if one:
                self._add(one)
            spent = time.monotonic() - self.began
            self.opening = min(self.opening, spent)
            self.scoring.seconds = self.seconds_before + spent
            if self.scoring.seconds > self.scoring.max_seconds and self.scoring.progress < 1:
                raise InvalidError(
                    f"max_seconds: the time ran out after {counted(self.scoring.n_rows, 'row')}. "
                    "Send it again with a higher max_seconds."
                )
            if time.monotonic() > until:
                return Next.CHECKPOINT
        return Next.DONE

    def _add(self, scored: ScoredPart) -> None:
        scoring, tally = self.scoring, self.tally
        tally.add(scored.tally)
        self.position, scoring.progress = scored.end, scored.progress
        scoring.n_rows, scoring.n_failed = tally.n_rows, tally.n_failed
        scoring.n_warned, scoring.warnings = tally.n_warned, tally.warnings
        if scored.tally.n_rows:
            self.blocks[scoring.n_rows] = scored.block

    def _pack(self) -> None:
        checkpoint = {"position": self.position, "tally": vars(self.tally)}
        self.scoring.checkpoint_blob = blobs.pack(checkpoint)

    def _store(self, session: Session) -> bool:
        store_blocks(session, self.scoring.id, self.blocks)
        self.blocks = {}
        return False

    def _may_pause(self) -> bool:
        return time.monotonic() - self.began > _WORK_PER_OPENING * self.opening


def _cost(session: Session, scoring: Scoring) -> float:
    return math.inf if scoring.file_bytes is None else _COST_OF_A_BYTE * scoring.file_bytes


SCORE = JobKind(
    "score",
    Scoring,
    TRAINING,
    lambda claim: _ScoringTurn(claim).run(),
    cost=_cost,
    loading=[undefer(Scoring.checkpoint_blob)],
)
JOBS: list[JobKind[Any]] = [SCORE, SCORE_STRETCH]
