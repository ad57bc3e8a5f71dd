"""A run's rows as its classifiers see them, in the units of its weights."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from novikoff.errors import ConflictError
from novikoff.learning.arrays import Integers
from novikoff.learning.encoding import Encoding
from novikoff.learning.predictor import Predictor
from novikoff.operations.context import Context
from novikoff.operations.examples import Examples, features_named
from novikoff.operations.finding import find, number_cursor, paged
from novikoff.operations.labels import label_text
from novikoff.operations.trace_reads import open_trace
from novikoff.operations.traces import LISTED_WEIGHTS
from novikoff.storage.models import Run

View = dict[str, Any]

_BATCH_CELLS = 1 << 20


def read_encoded_rows(
    context: Context,
    run_id: str,
    limit: int,
    classifier: str | None = None,
    step: int | None = None,
    every: int = 1,
    row: list[int] | None = None,
    features: list[str] | None = None,
    cursor: str | None = None,
) -> View:
    """Page through rows 0, every, 2·every, …, with their scores at `step` if there is one."""
    if step is None and classifier is None:
        classifier = _any_classifier(context, run_id)
    _, trace = open_trace(context, run_id, classifier)
    if trace is None:
        raise ConflictError("The run has no encoding until a worker takes it up. Ask again soon.")
    examples, encoding = trace.examples, trace.examples.encoding
    shown = _shown(encoding, features)
    candidates = range(0, examples.dataset.n_rows, every)
    first = number_cursor(cursor, 0)
    if row is None:
        wanted = list(islice(candidates[-(-first // every) :], limit + 1))
    else:
        wanted = sorted({number for number in row if number >= first and number in candidates})
    predictor = None if step is None else trace.predictor_at(step)
    entries = _entries(examples, np.array(wanted, np.int64), shown, predictor)
    page = paged(entries, limit, context.limits.page_bytes)
    return {
        "width": encoding.width,
        "features": _described(encoding, shown),
        "rows": page.items,
        "next": page.next,
    }


def _any_classifier(context: Context, run_id: str) -> str:
    """All of a run's classifiers share one encoding."""
    with context.database.read() as session:
        run = find(session, Run, run_id)
        return label_text(run.labels[run.classifiers[0].label_code])


def _shown(encoding: Encoding, names: list[str] | None) -> Integers:
    if names is None:
        return np.arange(encoding.width if encoding.width <= LISTED_WEIGHTS else 0)
    return features_named(encoding, names)


def _described(encoding: Encoding, shown: Integers) -> list[View]:
    centre, scale, indices = encoding.centre, encoding.scale, shown.tolist()
    return [
        {
            "index": index,
            "name": name,
            "centre": 0.0 if centre is None else float(centre[index]),
            "scale": 1.0 if scale is None else float(scale[index]),
        }
        for index, name in zip(indices, encoding.names_of(indices), strict=True)
    ]


def _entries(
    examples: Examples, wanted: Integers, shown: Integers, predictor: Predictor | None
) -> Iterator[tuple[int, View]]:
    size = max(1, min(examples.dataset.block_rows, _BATCH_CELLS // max(1, len(shown))))
    for start in range(0, len(wanted), size):
        numbers = wanted[start : start + size]
        gathered, places = examples.gather(numbers)
        block = gathered.take(places)
        cells = block.cells[:, shown]
        values = cells if isinstance(cells, np.ndarray) else cells.toarray()
        scores = None if predictor is None else predictor.scores(block.cells)
        for place, number in enumerate(numbers.tolist()):
            view = {
                "row": number,
                "features": values[place].tolist(),
                "label": examples.labels[block.label_codes[place]],
            }
            if scores is not None:
                view["score"] = float(scores[place])
            yield number, view
