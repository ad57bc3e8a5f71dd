"""The tables of runs."""

from dataclasses import asdict
from datetime import datetime
from functools import cached_property
from typing import Annotated, Any, NotRequired, Self, TypedDict

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, Session, column_property, mapped_column, relationship, validates

from novikoff.datasets import Selection, label_text
from novikoff.db import blobs
from novikoff.db.tables import JSON, Base, now, owner_key
from novikoff.jobs.tables import JobRow, Status
from novikoff.learning.duality import Duality
from novikoff.learning.encoding import Encoding
from novikoff.learning.loop.checkpoint import Checkpoint, Stop
from novikoff.learning.params import Label, Params
from novikoff.learning.predictor import Predictor
from novikoff.learning.rules import rule_of, with_defaults
from novikoff.learning.rules.rule import Rule
from novikoff.learning.trace.oscillation import Oscillation
from novikoff.learning.validation.calibration import Calibration
from novikoff.learning.validation.figures import Metric, Quality
from novikoff.predicting.summary import Summary

FIGURES = ("training_accuracy", *map(str, Metric))


class StoredParams(sa.TypeDecorator[Params]):
    impl = JSON
    cache_ok = True

    def process_bind_param(self, value: Params | None, dialect: sa.Dialect) -> object:
        return value and value.to_json()

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> Params:
        # A run from before there were solvers went row by row, and so reads as that.
        return with_defaults(Params.from_json(value))


class StoredCalibration(sa.TypeDecorator[Calibration]):
    impl = JSON
    cache_ok = True

    def process_bind_param(self, value: Calibration | None, dialect: sa.Dialect) -> object:
        return value and asdict(value)

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> Calibration | None:
        return None if value is None else Calibration(**value)


class StoredSummary(sa.TypeDecorator[Summary]):
    impl = sa.LargeBinary
    cache_ok = True

    def process_bind_param(self, value: Summary | None, dialect: sa.Dialect) -> bytes | None:
        return blobs.pack(value.to_dict(), compress=True) if value else None

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> Summary | None:
        return None if value is None else Summary.from_dict(blobs.unpack(value))


class ChosenThreshold(TypedDict):
    probability: Annotated[float, "The positive label is answered above this probability."]
    score: Annotated[float, "The same, as a score."]
    precision: Annotated[float | None, "On the held-out rows. Null if none is answered so."]
    recall: float | None


class ValidationFigures(Quality):
    n_rows: Annotated[int, "The rows that were scored by weights that had not seen them."]
    precisions: NotRequired[
        Annotated[
            list[list[float]],
            "For each classifier, its precision where its recall first reaches 2%, 4% and so on.",
        ]
    ]
    threshold: Annotated[
        ChosenThreshold | None,
        "Null where the run answers the more probable label. The figures count it in.",
    ]


class Run(JobRow):
    __tablename__ = "runs"
    __table_args__ = (
        sa.Index("runs_by_status", "status"),
        sa.Index("runs_by_workspace", "workspace", "id"),
        *(sa.Index(f"runs_by_{name}", "workspace", name, "id") for name in ("algorithm", *FIGURES)),
    )

    name: Mapped[str | None]
    tags: Mapped[dict[str, str]] = mapped_column(JSON, default=dict, server_default="{}")
    warnings: Mapped[list[str]] = mapped_column(JSON, default=list, server_default="[]")
    hidden_since: Mapped[datetime | None] = mapped_column(index=True)
    """Set while its trace is being deleted."""
    dataset_id: Mapped[str] = mapped_column(sa.ForeignKey("datasets.id"), index=True)
    selection_blob: Mapped[bytes | None] = mapped_column("selection", deferred=True)
    """The rows that it trains on. If it is streamed, only those that are in the sample."""
    params: Mapped[Params] = mapped_column(StoredParams)
    labels: Mapped[list[Label]] = mapped_column(JSON)
    encoding_blob: Mapped[bytes | None] = mapped_column("encoding", deferred=True)
    """NULL until a worker has fitted it."""
    own_encoding: Mapped[bool]
    """False if it was fitted on another dataset, by a run that this one continues."""
    zero_start: Mapped[bool]
    trace_source_id: Mapped[str | None] = mapped_column(index=True)
    """The run that this one continues, until its trace is copied. Till then it is read there."""
    train_seconds: Mapped[float] = mapped_column(default=0.0)
    trace_bytes: Mapped[int] = mapped_column(default=0, server_default="0")
    converged: Mapped[bool | None]
    separable: Mapped[bool | None]
    training_accuracy: Mapped[float | None]
    validation: Mapped[ValidationFigures | None] = mapped_column(JSON)
    calibration: Mapped[Calibration | None] = mapped_column(StoredCalibration)
    summary: Mapped[Summary | None] = mapped_column(StoredSummary, deferred=True)
    """NULL until a worker has made it. It gains the scores once the weights are final."""
    folds_blob: Mapped[bytes | None] = mapped_column("folds", deferred=True)
    """The checkpoint of its cross-validation, while that goes on."""
    held_out_blob: Mapped[bytes | None] = mapped_column("held_out", deferred=True)
    """With a fraction, the selection of rows that it is measured on."""
    held_out_scores_blob: Mapped[bytes | None] = mapped_column("held_out_scores", deferred=True)
    """The scores behind its validation figures."""
    validation_seconds: Mapped[float] = mapped_column(default=0.0, server_default="0")
    """The time that its folds have taken."""
    validation_dataset_id: Mapped[str | None] = mapped_column(index=True)
    explanation: Mapped[str | None]
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]

    steps_bytes: Mapped[int] = mapped_column(default=0, server_default="0")
    """About what its rows of `trace_steps` take."""

    # These repeat parts of the columns above, so that runs can be found and sorted by an index.
    folded_name: Mapped[str | None]
    algorithm: Mapped[str | None]
    accuracy: Mapped[float | None]
    balanced_accuracy: Mapped[float | None]
    f1: Mapped[float | None]
    roc_auc: Mapped[float | None]
    average_precision: Mapped[float | None]
    log_loss: Mapped[float | None]

    classifiers: Mapped[list["Classifier"]] = relationship(
        order_by="Classifier.classifier_index", lazy="selectin", passive_deletes=True
    )

    @validates("name", "params", "validation")
    def _repeat(self, column: str, value: Any) -> Any:
        if column == "name":
            self.folded_name = value and value.casefold()
        elif column == "params":
            self.algorithm = value.algorithm
            self.validation_dataset_id = value.validation and value.validation.dataset_id
        else:
            for metric in Metric:
                setattr(self, metric, value and value[metric])
        return value

    @property
    def rule(self) -> Rule:
        return rule_of(self.params)

    @property
    def positive_labels(self) -> list[Label]:
        return [self.labels[one.label_code] for one in self.classifiers]

    @property
    def positive_codes(self) -> list[int]:
        return [one.label_code for one in self.classifiers]

    @property
    def is_trained(self) -> bool:
        """Whether its weights and probabilities are final, though it may await its verdict."""
        if self.status == Status.FAILED or (self.params.validation and self.job_id):
            return False
        stops = {one.stop_reason for one in self.classifiers}
        return self.classifiers[0].has_begun and not stops & {None, Stop.DIVERGED}

    @property
    def awaits_verdicts(self) -> bool:
        """One that is asked for figures or probabilities has no need to know what separates."""
        params = self.params
        return not (params.validation or self.rule.gives_probabilities or params.is_streamed)

    @cached_property
    def selection(self) -> Selection:
        return Selection.unpack(self.selection_blob)

    def select(self, selection: Selection) -> None:
        self.selection, self.selection_blob = selection, selection.pack()

    @property
    def progress_mark(self) -> float:
        return self.train_seconds + self.validation_seconds

    def begin(self) -> None:
        super().begin()
        self.started_at = now()

    def end(self, status: Status = Status.SUCCEEDED, error: str | None = None) -> None:
        super().end(status, error)
        self.finished_at, self.folds_blob = self.finished_at or now(), None

    def abandon(self, session: Session) -> None:
        self.end(Status.CANCELLED)  # Its trace is too large to go in one transaction.

    def encoding(self) -> Encoding:
        return unpack_encoding(self.encoding_blob or b"")


class RunTerm(Base):
    """A run has one for each of its tags, and for each three neighbouring letters of its name."""

    __tablename__ = "run_terms"

    term: Mapped[str] = mapped_column(primary_key=True)
    """After its run's workspace and a space."""
    run_id: Mapped[str] = mapped_column(
        sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True, index=True
    )


class Classifier(Base):
    __tablename__ = "classifiers"

    run_id: Mapped[str] = owner_key("runs.id")
    classifier_index: Mapped[int] = mapped_column(primary_key=True)
    classifier: Mapped[str]
    """The text of the positive label."""
    label_code: Mapped[int]
    """The place of the positive label in the run's `labels`."""
    updates: Mapped[int] = mapped_column(default=0)
    epochs: Mapped[int] = mapped_column(default=0)
    closed_epochs: Mapped[int] = mapped_column(default=0)
    stop_reason: Mapped[str | None]
    bias: Mapped[float] = mapped_column(default=0.0)
    training_errors: Mapped[int | None]
    separable: Mapped[bool | None]
    objective: Mapped[Duality | None] = mapped_column(JSON)
    oscillation: Mapped[Oscillation | None] = mapped_column(JSON)
    predictor_blob: Mapped[bytes | None] = mapped_column("predictor", deferred=True)
    checkpoint_blob: Mapped[bytes | None] = mapped_column("checkpoint", deferred=True)
    has_begun: Mapped[bool] = column_property(checkpoint_blob.is_not(None))

    @classmethod
    def each_of(cls, labels: list[Label], positive_codes: list[int]) -> list[Self]:
        return [
            cls(classifier_index=index, classifier=label_text(labels[code]), label_code=code)
            for index, code in enumerate(positive_codes)
        ]

    def predictor(self) -> Predictor:
        return Predictor.from_dict(blobs.unpack(self.predictor_blob or b""))

    def checkpoint(self) -> Checkpoint:
        return Checkpoint.from_dict(blobs.unpack(self.checkpoint_blob or b""))

    def record(self, checkpoint: Checkpoint, predictor: Predictor) -> None:
        position = checkpoint.position
        self.updates, self.epochs = position.updates, position.epochs
        self.closed_epochs, self.bias = position.closed_epochs, predictor.bias
        self.predictor_blob = blobs.pack(predictor.to_dict())
        self.checkpoint_blob = blobs.pack(checkpoint.to_dict())


def pack_encoding(encoding: Encoding) -> bytes:
    return blobs.pack(encoding.to_dict(), compress=True)


def unpack_encoding(blob: bytes) -> Encoding:
    return Encoding.from_dict(blobs.unpack(blob))
