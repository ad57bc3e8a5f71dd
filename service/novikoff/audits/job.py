"""The job of an audit: keep a search going in a process of its own, and store what it finds."""

import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sqlalchemy.orm import undefer

from novikoff.audits.explanations import explain_audit
from novikoff.audits.folds import audit_folds
from novikoff.audits.ranking import Ranking
from novikoff.audits.tables import Audit
from novikoff.bounds import listed
from novikoff.datasets import Dataset, Selection, positive_codes, row_ids
from novikoff.db import blobs
from novikoff.errors import NovikoffError
from novikoff.jobs.loop import Next, work_through
from novikoff.jobs.model import Claim, JobKind
from novikoff.jobs.queue import VERDICTS
from novikoff.jobs.tables import Status
from novikoff.learning.arrays import Integers
from novikoff.learning.audit.findings import Finding, Progress
from novikoff.learning.audit.search import AuditTask, audit
from novikoff.learning.params import Params
from novikoff.learning.remote import ProcessEndedError, in_own_process
from novikoff.runs import Alignment, fit_encoding, grouping_of
from novikoff.validation import classes_of

# An audit that is this near its end finishes, since starting again would take as long.
_LAST_SECONDS = 2
# How long past its time a search may take to show something for every label.
_GRACE_SECONDS = 10
_NOTHING_FOUND = (
    "max_seconds: the time ran out before the audit had found anything. Ask again with more."
)


class _AuditTurn:
    def __init__(self, claim: Claim[Audit]) -> None:
        self._claim, self._context, self._audit = claim, claim.context, claim.row
        self._began, self._seconds_before = time.monotonic(), claim.row.seconds
        self._deadline = self._began + claim.row.max_seconds - self._seconds_before
        self._dataset = dataset = self._context.database.load(Dataset, claim.row.dataset_id)
        self._selection = Selection.usable(self._context, dataset)
        self._label_codes = self._selection.label_codes(self._context, dataset)
        code = claim.row.positive_code
        self._positives = positive_codes(dataset, None) if code is None else [code]
        self._classes = classes_of(dataset.label_values, self._positives)
        grouping = grouping_of(self._context, dataset).at(self._selection.rows)
        self._folds, self._is_judged = audit_folds(
            grouping, self._classes.of_label[self._label_codes], dataset.has_groups, claim.row.seed
        )
        blob, nothing = claim.row.checkpoint_blob, Progress([None] * len(self._positives))
        self._progress = Progress.from_dict(blobs.unpack(blob)) if blob else nothing
        self._shown: Progress | None = None

    def work(self) -> None:
        task, seconds = self._task(), self._deadline - self._began
        search = in_own_process(audit, task, self._progress, self._deadline, seconds=seconds)
        with closing(search):
            follow = partial(self._follow, search)
            work_through(self._claim, follow, self._update, may_give_way=self._may_give_way)
        self._shown = None  # What it has had no time for yet, it now never will.
        self._update(is_over=True)
        with self._claim.write():
            if any(self._progress.findings) or self._progress.estimates:
                self._audit.end()
            else:
                self._audit.end(Status.FAILED, _NOTHING_FOUND)

    def _follow(self, search: Iterator[Progress | None], until: float) -> Next:
        try:
            for found in search:
                self._progress, now = found or self._progress, time.monotonic()
                if now > self._deadline + (0.5 if self._progress.is_whole else _GRACE_SECONDS):
                    break
                if now > until:
                    return Next.GO_ON
        except ProcessEndedError as ended:
            if ended.was_stopped:
                return Next.GIVE_WAY
            raise NovikoffError(
                "the audit's process died, most likely for lack of memory. Give the worker "
                "more, or send less data."
            ) from None
        return Next.DONE

    def _may_give_way(self) -> bool:
        return time.monotonic() < self._deadline - _LAST_SECONDS

    def _task(self) -> AuditTask:
        context, dataset, classes = self._context, self._dataset, self._classes
        encoding = fit_encoding(context, dataset, self._selection, Params())
        alignment = Alignment.of(dataset, encoding, dataset.label_values)
        return AuditTask(
            alignment.apply(self._selection.load(context, dataset)).cells,
            encoding,
            classes.of_label[self._label_codes],
            len(classes.names),
            classes.positives,
            self._audit.fit_bias,
            self._audit.seed,
            self._folds,
            self._is_judged,
        )

    def _update(self, is_over: bool = False) -> None:
        """Bring the row up to date, outside any transaction."""
        row, progress = self._audit, self._progress
        # A first turn that is cut before the search has begun to report costs the audit no time.
        if is_over or row.attempt > 1 or any(progress.findings) or progress.estimates:
            row.seconds = self._seconds_before + time.monotonic() - self._began
        if progress is self._shown:
            return
        self._shown, labels = progress, [self._dataset.label_values[at] for at in self._positives]
        if progress.estimates and progress.twins is not None:
            about = self._selection, self._label_codes, self._classes, self._is_judged
            ranking = Ranking.of(*about, progress.twins, progress.estimates, progress.findings)
            row.ranking_blob, row.suspects = ranking.pack(), ranking.counts()
        views = [
            {"positive_label": label} | self._view(one)
            for label, one in zip(labels, progress.findings, strict=True)
        ]
        row.classifiers_blob = blobs.pack({"classifiers": views}, compress=True)
        row.checkpoint_blob = blobs.pack(vars(progress))
        row.explanation = explain_audit(
            labels, progress.findings, row.suspects, self._loses_a_class(), is_over
        )

    def _loses_a_class(self) -> bool:
        classes = self._classes.of_label[self._label_codes]
        pairs = zip(self._classes.positives, self._progress.findings, strict=True)
        return any(
            one and len(np.unique(np.delete(classes == own, one.rows))) < 2 for own, one in pairs
        )

    def _view(self, finding: Finding | None) -> dict[str, Any]:
        if finding is None:
            return {"fewest_rows": None, "mistake_bound": None}
        witnesses = [vars(one) | {"rows": self._numbers(one.rows)} for one in finding.witnesses]
        fewest = {
            "at_least": finding.at_least,
            "at_most": len(finding.rows),
            "rows": self._numbers(finding.rows),
            "separator": replace(finding.separator, weights=finding.separator.vector[:-1].tolist()),
            "witnesses": witnesses,
        }
        if self._dataset.has_ids:
            named: list[Any] = [fewest, *witnesses]
            ids = iter(
                row_ids(self._context, self._dataset, [row for one in named for row in one["rows"]])
            )
            for one in named:
                one["ids"] = [next(ids) for _ in one["rows"]]
        found = finding.mistake_bound
        return {
            "fewest_rows": fewest,
            "mistake_bound": found and replace(found, separator=listed(found.separator)),
        }

    def _numbers(self, places: Integers | list[int]) -> list[int]:
        return self._selection.numbers(list(map(int, places)))


AUDIT = JobKind(
    "audit",
    Audit,
    VERDICTS,
    lambda claim: _AuditTurn(claim).work(),
    loading=[undefer(Audit.checkpoint_blob)],
    loses_its_place=True,
)
JOBS = [AUDIT]
