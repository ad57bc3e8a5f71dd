"""The table of sweeps."""

from datetime import datetime
from typing import Annotated, Any, NotRequired, TypedDict, cast

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from novikoff.db import blobs
from novikoff.db.tables import JSON, now
from novikoff.jobs.tables import PENDING, JobRow, Status
from novikoff.learning.params import Params, Validation
from novikoff.learning.rules import params_of
from novikoff.learning.validation.figures import Metric
from novikoff.learning.validation.splits import Split
from novikoff.runs import Run
from novikoff.validation import Folds, split_from_dict, split_to_dict
from novikoff.web.fields import object_of

Fields = dict[str, Any]
"""Parameters as a request gives them."""
ONE_PART = 0.2
_MOST_CRASHED = 3
_CRASHED = (
    "Its process died three times in a row, most likely for lack of memory. Give the worker more, "
    "or take fewer features or rows."
)


class Candidate(TypedDict):
    params: Annotated[Fields, "Fields for `POST /v1/train`, with `base`.", object_of(True)]
    status: Annotated[
        Status,
        "`cancelled` if the sweep ended before it did, or its folds took too long to encode.",
    ]
    error: str | None
    mean: Annotated[float | None, "That of `scores`."]
    deviation: Annotated[float | None, "The population deviation of `scores`."]
    scores: Annotated[
        list[float | None],
        "The metric on each fold, or each fifth of a lone one. Null if it has none.",
    ]
    crashed: NotRequired[
        Annotated[bool, "Set if the process kept dying as its turn came. True if it did so alone."]
    ]
    handicap: NotRequired[
        Annotated[
            float,
            "Without a grid, how far it must lead the simplest candidates to rank above them.",
        ]
    ]


class HeavyFeature(TypedDict):
    feature: str
    weight: Annotated[
        float,
        "For a curve or a pair, its standard deviation on the training rows. A curve's is "
        "below 0 if it mostly falls. To rank columns, use the run's terms.",
    ]
    classifier: Annotated[str, "The label that a positive weight speaks for."]


class Sweep(JobRow):
    """Its own work ends once it has queued the run of its best candidate."""

    __tablename__ = "sweeps"

    name: Mapped[str | None]
    tags: Mapped[dict[str, str]] = mapped_column(JSON, default=dict, server_default="{}")
    """Both are passed on to its best run."""
    dataset_id: Mapped[str] = mapped_column(
        sa.ForeignKey("datasets.id", ondelete="CASCADE"), index=True
    )
    base: Mapped[Fields] = mapped_column(JSON)
    metric: Mapped[str]
    folds: Mapped[int]
    split: Mapped[str | None]
    copies: Mapped[str | None]
    seed: Mapped[int]
    max_seconds: Mapped[float]
    seconds: Mapped[float] = mapped_column(default=0.0)
    candidates: Mapped[list[Candidate]] = mapped_column(JSON)
    """In the order in which they are tried. Without a grid, empty until the job has chosen them."""
    heaviest: Mapped[list[HeavyFeature]] = mapped_column(JSON, default=list)
    """Those of the best linear candidate so far, on its first fold."""
    folds_blob: Mapped[bytes | None] = mapped_column("checkpoint", deferred=True)
    best_blob: Mapped[bytes | None] = mapped_column("best_checkpoint", deferred=True)
    """The cross-validations that have begun, and the best finished one."""
    best_run_id: Mapped[str | None] = mapped_column(index=True)
    finished_at: Mapped[datetime | None]

    best_run: Mapped[Run | None] = relationship(
        primaryjoin="and_(foreign(Sweep.best_run_id) == Run.id, Run.hidden_since.is_(None))",
        viewonly=True,
        lazy="selectin",
    )

    @property
    def has_grid(self) -> bool:
        return bool(self.candidates) and "handicap" not in self.candidates[0]

    @property
    def validation(self) -> Validation:
        return self.validation_of(ONE_PART)

    def validation_of(self, part: float) -> Validation:
        """With one fold, it holds out this `part` of the rows."""
        given: Fields = {
            "split": self.split if self.split == "last" else None,
            "copies": self.copies,
        }
        if self.folds == 1:
            return Validation(fraction=part, refit=True, **given)
        return Validation(folds=self.folds, **given)

    @property
    def ranking(self) -> list[int]:
        """The places of the candidates that have a mean: the best first, the earlier on a tie."""
        sign = -1 if Metric(self.metric).higher_is_better else 1
        demerits = {
            at: sign * one["mean"] + one.get("handicap", 0)
            for at, one in enumerate(self.candidates)
            if one["mean"] is not None
        }
        return sorted(demerits, key=demerits.__getitem__)

    @property
    def progress_mark(self) -> float:
        return self.seconds

    @property
    def goes_singly(self) -> bool:
        """Whether it has killed its process, so that it now finds out which candidate does."""
        return any("crashed" in one for one in self.candidates)

    def outlive_crashes(self) -> bool:
        at = next((at for at, one in enumerate(self.candidates) if one["status"] in PENDING), None)
        # Each death also disturbs the worker's other jobs, so there is an end to trying.
        if at is None or sum(one.get("crashed", 0) for one in self.candidates) >= _MOST_CRASHED:
            return False
        if self.goes_singly:
            self.update_candidate(at, crashed=True, status=Status.FAILED, error=_CRASHED)
        else:
            self.update_candidate(at, crashed=False)
        return True

    def params_of(self, fields: Fields) -> Params:
        return params_of({"seed": self.seed, **fields, "validation": self.validation.to_json()})

    def update_candidate(self, at: int, **changes: Any) -> None:
        changed = cast(Candidate, {**self.candidates[at], **changes})
        self.candidates = [*self.candidates[:at], changed, *self.candidates[at + 1 :]]

    def pack_folds(self, split: Split, begun: dict[int, Folds], times: dict[str, float]) -> None:
        """`begun` goes by the candidates' places, and `times` are those of the sweep's clock."""
        each = {at: folds.to_dict() for at, folds in begun.items()}
        self.folds_blob = blobs.pack({"split": split_to_dict(split), "begun": each, "times": times})

    def unpack_folds(self) -> tuple[Split, dict[int, Folds], dict[str, float]] | None:
        if self.folds_blob is None:
            return None
        content = blobs.unpack(self.folds_blob)
        begun = {at: Folds.from_dict(flat) for at, flat in content["begun"].items()}
        return split_from_dict(content["split"]), begun, content.get("times", {})

    def end(self, status: Status = Status.SUCCEEDED, error: str | None = None) -> None:
        super().end(status, error)
        self.finished_at, self.folds_blob, self.best_blob = now(), None, None
        self.candidates = [
            {**one, "status": Status.CANCELLED} if one["status"] in PENDING else one
            for one in self.candidates
        ]
