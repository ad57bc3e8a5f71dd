"""The service's figures, for Prometheus. They come from the database, so all processes agree."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any
from urllib.parse import unquote

import sqlalchemy as sa
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)

from novikoff.context import Context
from novikoff.db import counters
from novikoff.db.counters import LATENCY_BUCKETS
from novikoff.db.workspaces import DEFAULT, current_workspace
from novikoff.jobs.heartbeat import count_live_workers
from novikoff.jobs.queue import Queue
from novikoff.jobs.tables import Status
from novikoff.predicting.drift import Drift, drifted_columns
from novikoff.runs import Run
from novikoff.serving import ModelName, Traffic, Watcher, plain_name

# Each is a series of its own, and a model may have a thousand columns.
_MOST_DRIFT_COLUMNS = 50
_Totals = defaultdict[str, dict[tuple[str, ...], float]]


@dataclass(frozen=True)
class Collector:
    context: Context

    def collect(self) -> Iterator[Metric]:
        context = self.context
        # A database that can only be read, as on a full disk, is still worth reporting on.
        with contextlib.suppress(sa.exc.SQLAlchemyError):
            context.tally.flush()
            context.instance(Watcher).flush()
        workspace = current_workspace()
        # Whoever runs the service sees its totals, which name nothing. Others see only their own.
        own = [] if workspace == DEFAULT else [Run.workspace == workspace]
        by_status = sa.select(Run.status, sa.func.count()).filter_by(hidden_since=None).where(*own)
        sizes = sa.select(sa.func.sum(Run.trace_bytes + Run.steps_bytes)).where(*own)
        models = sa.select(ModelName).where(
            ModelName.workspace == workspace, ModelName.run_id.is_not(None)
        )
        is_current = (Traffic.name == ModelName.name) & (Traffic.version == ModelName.version)
        watched = models.with_only_columns(ModelName.name, Traffic.drift).join(Traffic, is_current)
        with context.database.read() as session:
            drifts = {plain_name(name): drift for name, drift in session.execute(watched)}
            totals = counters.totals(session)
            names = {one.counter_labels: plain_name(one.name) for one in session.scalars(models)}
            found = dict(session.execute(by_status.group_by(Run.status)).all())
            trace_bytes, size = int(session.scalar(sizes) or 0), context.database.size(session)
        runs = {status.value: found.get(status, 0) for status in Status}
        yield _gauge("runs", "Stored runs.", "status", runs)
        yield GaugeMetricFamily("novikoff_trace_bytes", "Stored traces and steps.", trace_bytes)
        yield from _of_models(totals, names)
        yield from _of_drift(drifts)
        if workspace != DEFAULT:
            return
        depths, workers = context.instance(Queue).depths(), count_live_workers(context)
        yield _counter(totals, "requests", "Requests answered.", "method", "route", "status")
        yield _latency(totals, "request", "Time until the response begins.", "method", "route")
        yield _counter(totals, "updates", "Updates that training has stored.")
        yield _counter(totals, "takeovers", "Jobs queued again because their worker died.")
        yield _gauge("queue_depth", "Jobs that wait for a slot.", "queue", depths)
        yield GaugeMetricFamily("novikoff_workers", "Workers that are alive.", workers)
        yield GaugeMetricFamily("novikoff_database_bytes", "The whole database.", size)


def _of_models(totals: _Totals, names: Mapping[Any, str]) -> Iterator[Metric]:
    """`names` are those of the models to report on, by the first two labels of their counters."""
    own: _Totals = defaultdict(dict)
    for name, series in totals.items():
        for labels, total in series.items() if name.startswith("model_") else ():
            if model := names.get(labels[:2]):
                own[name][model, *map(unquote, labels[2:])] = total
    yield _counter(own, "model_calls", "Predictions answered.", "model")
    yield _latency(own, "model", "Time to read and score a call's rows.", "model")
    yield _counter(own, "model_predictions", "Rows, by the label answered.", "model", "label")
    yield _counter(own, "model_unknown_categories", "Cells with an unknown category.", "model")
    yield _counter(own, "model_feedback_rows", "Rows of feedback that have been judged.", "model")
    yield _counter(own, "model_feedback_errors", "Those that the model had wrong before.", "model")


def _of_drift(drifts: Mapping[str, Drift]) -> Iterator[Metric]:
    counts = {model: len(drifted_columns(drift)) for model, drift in drifts.items()}
    yield _gauge("model_drifted_columns", "Columns that have drifted lately.", "model", counts)
    distances = GaugeMetricFamily(
        "novikoff_model_drift_distance", "From the training rows.", labels=["model", "column"]
    )
    for model, drift in drifts.items():
        # A column may share its name with the score, and two series must not.
        first = {one["column"]: one for one in reversed(drift["columns"][:_MOST_DRIFT_COLUMNS])}
        for column, one in first.items():
            distances.add_metric([model, column], one["distance"])
    yield distances


def _counter(totals: _Totals, name: str, meaning: str, *labels: str) -> Metric:
    family = CounterMetricFamily(f"novikoff_{name}", meaning, labels=labels)
    for values, total in (totals[name] or ({} if labels else {(): 0})).items():
        family.add_metric(values, total)
    return family


def _latency(totals: _Totals, name: str, meaning: str, *labels: str) -> Metric:
    family = HistogramMetricFamily(f"novikoff_{name}_duration_seconds", meaning, labels=labels)
    for values, seconds in totals[f"{name}_seconds"].items():
        counts = (totals[f"{name}_buckets"].get((*values, top), 0) for top in LATENCY_BUCKETS)
        family.add_metric(
            values, list(zip(LATENCY_BUCKETS, accumulate(counts), strict=True)), seconds
        )
    return family


def _gauge(name: str, meaning: str, label: str, counts: Mapping[str, int]) -> Metric:
    family = GaugeMetricFamily(f"novikoff_{name}", meaning, labels=[label])
    for value, count in counts.items():
        family.add_metric([value], count)
    return family
