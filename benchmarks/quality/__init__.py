"""How good the models are, beside scikit-learn's on the same splits."""

from collections.abc import Iterator

from benchmarks.quality import accuracy, probabilities
from benchmarks.results import Result
from benchmarks.service import running


def measure() -> Iterator[Result]:
    with running() as service:
        yield from accuracy.on_text(service)
        yield from accuracy.on_shuffled_labels(service)
        yield from probabilities.on_rare_labels(service)
        yield from accuracy.objectives(service)
