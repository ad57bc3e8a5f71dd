"""The service's figures, for Prometheus. They come from the database, so all processes agree."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate

import sqlalchemy as sa
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)

from novikoff.context import Context
from novikoff.db import counters
from novikoff.jobs.heartbeat import count_live_workers
from novikoff.jobs.queue import Queue
from novikoff.jobs.tables import Status
from novikoff.runs import Run
from novikoff.web.gate import LATENCY_BUCKETS

_Totals = Mapping[str, Mapping[tuple[str, ...], float]]


@dataclass(frozen=True)
class Collector:
    context: Context

    def collect(self) -> Iterator[Metric]:
        context = self.context
        # A database that can only be read, as on a full disk, is still worth reporting on.
        with contextlib.suppress(sa.exc.SQLAlchemyError):
            context.tally.flush()
        by_status = sa.select(Run.status, sa.func.count()).filter_by(hidden_since=None)
        with context.database.read() as session:
            totals = counters.totals(session)
            found = dict(session.execute(by_status.group_by(Run.status)).all())
            trace_bytes = int(session.scalar(sa.select(sa.func.sum(Run.trace_bytes))) or 0)
        runs = {status.value: found.get(status, 0) for status in Status}
        depths, workers = context.instance(Queue).depths(), count_live_workers(context)
        yield _counter(totals, "requests", "Requests answered.", "method", "route", "status")
        yield _latency(totals)
        yield _counter(totals, "updates", "Updates that training has stored.")
        yield _counter(totals, "takeovers", "Jobs queued again because their worker died.")
        yield _gauge("queue_depth", "Jobs that wait for a slot.", "queue", depths)
        yield _gauge("runs", "Stored runs.", "status", runs)
        yield GaugeMetricFamily("novikoff_workers", "Workers that are alive.", workers)
        yield GaugeMetricFamily("novikoff_trace_bytes", "Stored traces.", trace_bytes)


def _counter(totals: _Totals, name: str, meaning: str, *labels: str) -> Metric:
    family = CounterMetricFamily(f"novikoff_{name}", meaning, labels=labels)
    for values, total in (totals[name] or ({} if labels else {(): 0})).items():
        family.add_metric(values, total)
    return family


def _latency(totals: _Totals) -> Metric:
    family = HistogramMetricFamily(
        "novikoff_request_duration_seconds",
        "Time until the response begins.",
        labels=("method", "route"),
    )
    for route, seconds in totals["request_seconds"].items():
        counts = (totals["request_buckets"].get((*route, top), 0) for top in LATENCY_BUCKETS)
        family.add_metric(
            route, list(zip(LATENCY_BUCKETS, accumulate(counts), strict=True)), seconds
        )
    return family


def _gauge(name: str, meaning: str, label: str, counts: Mapping[str, int]) -> Metric:
    family = GaugeMetricFamily(f"novikoff_{name}", meaning, labels=[label])
    for value, count in counts.items():
        family.add_metric([value], count)
    return family
