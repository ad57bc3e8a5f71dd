"""The tables. A change here needs a new migration."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, ClassVar

import sqlalchemy as sa
from sqlalchemy.orm import DeclarativeBase, Mapped, column_property, mapped_column, relationship

from novikoff.storage.ids import new_id


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


PENDING = (Status.QUEUED, Status.RUNNING)


class Moment(sa.TypeDecorator[datetime]):
    """A time in UTC. SQLite forgets the zone."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        if value is None:
            return None
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC)


class Base(DeclarativeBase):
    metadata = sa.MetaData(
        naming_convention={
            "pk": "%(table_name)s_key",
            "fk": "%(table_name)s_%(column_0_name)s_fkey",
            "ix": "%(table_name)s_by_%(column_0_N_name)s",
            "uq": "%(table_name)s_one_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        str: sa.Text,
        int: sa.BigInteger,
        float: sa.Double,
        datetime: Moment,
        dict[str, Any]: sa.JSON(none_as_null=True),
        list[Any]: sa.JSON(none_as_null=True),
    }


def _owner(column: str) -> Mapped[str]:
    return mapped_column(sa.ForeignKey(column, ondelete="CASCADE"), primary_key=True)


class Dataset(Base):
    __tablename__ = "datasets"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    name: Mapped[str | None]
    hidden_since: Mapped[datetime | None] = mapped_column(index=True)
    """Set while its blocks are being written or deleted."""
    n_rows: Mapped[int]
    n_features: Mapped[int]
    block_rows: Mapped[int]
    sparse: Mapped[bool]
    feature_names: Mapped[list[Any] | None]
    categories: Mapped[dict[str, Any]]
    """The values of each category column, by its position."""
    labels: Mapped[list[Any]]
    """`{"label", "count"}` in sort order. Elsewhere a label is its place here: its code."""
    sha256: Mapped[str]
    detected: Mapped[dict[str, Any]]
    warnings: Mapped[list[Any]]
    created_at: Mapped[datetime] = mapped_column(default=now)


class DatasetBlock(Base):
    __tablename__ = "dataset_blocks"

    dataset_id: Mapped[str] = _owner("datasets.id")
    block: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]


class Run(Base):
    __tablename__ = "runs"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    name: Mapped[str | None]
    hidden_since: Mapped[datetime | None] = mapped_column(index=True)
    """Set while its trace is being deleted."""
    dataset_id: Mapped[str] = mapped_column(sa.ForeignKey("datasets.id"), index=True)
    params: Mapped[dict[str, Any]]
    labels: Mapped[list[Any]]
    status: Mapped[str] = mapped_column(default=Status.QUEUED, index=True)
    error: Mapped[str | None]
    job_id: Mapped[str | None] = mapped_column(index=True)
    """The one job that may work on the run. NULL once nothing is left to do."""
    attempt: Mapped[int] = mapped_column(default=0)
    """Rises with each claim, which fences out whoever held the one before."""
    encoding: Mapped[bytes | None] = mapped_column(deferred=True)
    own_encoding: Mapped[bool]
    """False if it was fitted on another dataset, by a run that this one continues."""
    zero_start: Mapped[bool]
    train_seconds: Mapped[float] = mapped_column(default=0.0)
    trace_bytes: Mapped[int] = mapped_column(default=0, server_default="0")
    converged: Mapped[bool | None]
    separable: Mapped[bool | None]
    training_accuracy: Mapped[float | None]
    explanation: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(default=now)
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]

    classifiers: Mapped[list["Classifier"]] = relationship(
        order_by="Classifier.classifier_index", lazy="selectin", passive_deletes=True
    )


class Classifier(Base):
    __tablename__ = "classifiers"

    run_id: Mapped[str] = _owner("runs.id")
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
    oscillation: Mapped[dict[str, Any] | None]
    predictor: Mapped[bytes | None] = mapped_column(deferred=True)
    checkpoint: Mapped[bytes | None] = mapped_column(deferred=True)
    has_begun: Mapped[bool] = column_property(checkpoint.is_not(None))


class TraceChunk(Base):
    __tablename__ = "trace_chunks"
    __table_args__ = (
        sa.Index(
            "trace_chunks_by_epoch", "run_id", "classifier_index", "closed_epochs", "last_step"
        ),
    )

    run_id: Mapped[str] = _owner("runs.id")
    classifier_index: Mapped[int] = mapped_column(primary_key=True)
    last_step: Mapped[int] = mapped_column(primary_key=True)
    closed_epochs: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]


class TraceStep(Base):
    __tablename__ = "trace_steps"

    run_id: Mapped[str] = _owner("runs.id")
    classifier_index: Mapped[int] = mapped_column(primary_key=True)
    step: Mapped[int] = mapped_column(primary_key=True)
    classifier: Mapped[str]
    epoch: Mapped[int]
    row_index: Mapped[int | None]
    score: Mapped[float | None]
    weights: Mapped[list[Any] | None]
    bias: Mapped[float]


class Bound(Base):
    __tablename__ = "bounds"
    __table_args__ = (sa.UniqueConstraint("dataset_id", "fingerprint"),)

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    dataset_id: Mapped[str] = mapped_column(sa.ForeignKey("datasets.id", ondelete="CASCADE"))
    question: Mapped[dict[str, Any]]
    """Which z rows it is about: the positive label, the bias, and so on."""
    fingerprint: Mapped[str]
    """The SHA-256 of `question` and `encoding`."""
    encoding: Mapped[bytes | None] = mapped_column(deferred=True)
    """Only if the encoding was fitted on another dataset."""
    status: Mapped[str] = mapped_column(default=Status.QUEUED)
    error: Mapped[str | None]
    job_id: Mapped[str | None] = mapped_column(index=True)
    certificate: Mapped[bytes | None]
    search_seconds: Mapped[int | None]
    """The time that the search for it was allowed."""
    created_at: Mapped[datetime] = mapped_column(default=now)


class Materialization(Base):
    """A request to write steps from_step, from_step + every, … into `trace_steps`."""

    __tablename__ = "materializations"

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id)
    run_id: Mapped[str] = mapped_column(sa.ForeignKey("runs.id", ondelete="CASCADE"), index=True)
    from_step: Mapped[int]
    every: Mapped[int]
    counts: Mapped[list[Any]]
    """How many steps to write of each of the run's classifiers."""
    written_steps: Mapped[int] = mapped_column(default=0)
    status: Mapped[str] = mapped_column(default=Status.QUEUED)
    error: Mapped[str | None]
    job_id: Mapped[str | None] = mapped_column(index=True)
    created_at: Mapped[datetime] = mapped_column(default=now)


class ModelName(Base):
    __tablename__ = "model_names"

    name: Mapped[str] = mapped_column(primary_key=True)
    version: Mapped[int]
    run_id: Mapped[str | None] = mapped_column(sa.ForeignKey("runs.id"), index=True)
    """NULL once the name is deleted. The row stays, so that no version number is used twice."""


class ModelVersion(Base):
    __tablename__ = "model_versions"

    name: Mapped[str] = _owner("model_names.name")
    version: Mapped[int] = mapped_column(primary_key=True)
    run_id: Mapped[str]
    """No foreign key, since the history outlives its runs."""
    created_at: Mapped[datetime] = mapped_column(default=now)


class Worker(Base):
    __tablename__ = "workers"

    id: Mapped[str] = mapped_column(primary_key=True)
    beat_at: Mapped[float]
    """By the database's clock."""
    host: Mapped[str | None]


class Deaths(Base):
    """How often in a row a worker has died over a run or a bound, with no checkpoint between."""

    __tablename__ = "deaths"

    subject_id: Mapped[str] = mapped_column(primary_key=True)
    count: Mapped[int]
    progress: Mapped[float]
    """How far the work had come. Once it has come further, the count is void."""
    on_trial: Mapped[bool]
    """Whether the present attempt is the one that has a process to itself."""


class IdempotencyKey(Base):
    __tablename__ = "idempotency_keys"

    key: Mapped[str] = mapped_column(primary_key=True)
    fingerprint: Mapped[str]
    """The SHA-256 of what the request asked for."""
    subject_id: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now, index=True)


class Counter(Base):
    __tablename__ = "counters"

    name: Mapped[str] = mapped_column(primary_key=True)
    labels: Mapped[str] = mapped_column(primary_key=True)
    """Their values, separated by spaces."""
    value: Mapped[float]
