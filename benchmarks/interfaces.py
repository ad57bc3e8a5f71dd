"""What a user waits for most often, through each interface. Each function also runs alone."""

from collections.abc import Iterator

from benchmarks import first_start, runs, serving, uploads, verdicts
from benchmarks.results import Result


def measure() -> Iterator[Result]:
    yield from serving.many_rows()
    yield from serving.probabilities()
    yield from runs.first_and_later()
    yield from uploads.large_csv()
    yield from verdicts.wide_and_noisy()
    yield from first_start.measure()
