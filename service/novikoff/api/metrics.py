"""The service's figures, in Prometheus's text format. Every API process gives the same."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate

from flask import Response
from prometheus_client import generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)

from novikoff.api.current import context
from novikoff.api.routing import Routes
from novikoff.operations import census
from novikoff.storage.counters import Tally

routes = Routes("metrics", "For Prometheus.")

_BUCKETS = ("0.001", "0.005", "0.025", "0.1", "0.25", "1.0", "2.5", "10.0", "60.0", "+Inf")
_CONTENT = {"text/plain": {"schema": {"type": "string"}}}


@routes.operation("GET", "/metrics")
@routes.doc(responses={200: {"description": "Prometheus's text format", "content": _CONTENT}})
def get_metrics() -> Response:
    """Get the totals of all API processes and workers"""
    text = generate_latest(_Collector(census.take(context())))
    return Response(text, content_type="text/plain; version=0.0.4; charset=utf-8")


def count_request(tally: Tally, route: tuple[str, str], status: int, seconds: float) -> None:
    """`route` is a method and a rule."""
    tally.add("requests", *route, str(status))
    tally.add("request_seconds", *route, amount=seconds)
    tally.add("request_buckets", *route, next(top for top in _BUCKETS if seconds <= float(top)))


@dataclass(frozen=True)
class _Collector:
    found: census.Census

    def collect(self) -> Iterator[Metric]:
        found = self.found
        yield self._counter("requests", "Requests answered.", "method", "route", "status")
        yield self._latency()
        yield self._counter("updates", "Updates that training has stored.")
        yield self._counter("takeovers", "Jobs queued again because their worker died.")
        yield _gauge("queue_depth", "Jobs that wait for a slot.", "queue", found.queue_depths)
        yield _gauge("runs", "Stored runs.", "status", found.runs)
        yield GaugeMetricFamily("novikoff_workers", "Workers that are alive.", found.workers)
        yield GaugeMetricFamily("novikoff_trace_bytes", "Stored traces.", found.trace_bytes)

    def _counter(self, name: str, meaning: str, *labels: str) -> Metric:
        family = CounterMetricFamily(f"novikoff_{name}", meaning, labels=labels)
        for values, total in (self.found.totals[name] or ({} if labels else {(): 0})).items():
            family.add_metric(values, total)
        return family

    def _latency(self) -> Metric:
        family = HistogramMetricFamily(
            "novikoff_request_duration_seconds",
            "Time until the response begins.",
            labels=("method", "route"),
        )
        buckets = self.found.totals["request_buckets"]
        for route, seconds in self.found.totals["request_seconds"].items():
            counts = accumulate(buckets.get((*route, top), 0) for top in _BUCKETS)
            family.add_metric(route, list(zip(_BUCKETS, counts, strict=True)), seconds)
        return family


def _gauge(name: str, meaning: str, label: str, counts: Mapping[str, int]) -> Metric:
    family = GaugeMetricFamily(f"novikoff_{name}", meaning, labels=[label])
    for value, count in counts.items():
        family.add_metric([value], count)
    return family
