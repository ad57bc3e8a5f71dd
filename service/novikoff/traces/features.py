"""Page through a run's encoded features: their names and weights, and the rows in their units."""

from collections.abc import Iterator, Sequence

import numpy as np

from novikoff import runs
from novikoff.context import Context
from novikoff.datasets import row_ids
from novikoff.errors import ConflictError, InvalidError, quoted
from novikoff.learning.arrays import Integers
from novikoff.learning.encoding import Encoding
from novikoff.learning.predictor import Predictor
from novikoff.learning.tables.tables import spelled_out
from novikoff.runs import Classifier, EncodedRows, Run
from novikoff.traces.schemas import (
    EncodedFeature,
    EncodedRow,
    EncodedRowPage,
    FeaturePage,
    Weight,
    WeightPage,
)
from novikoff.traces.trace import open_trace
from novikoff.web.paging import number_cursor, paged

_MOST_COMMAS = 20
_BATCH_CELLS = 1 << 20


def features_named(encoding: Encoding, pieces: list[str]) -> Integers:
    """Find features in a list that was split at commas, which their names may hold too."""
    found, start = [], 0
    while start < len(pieces):
        for end in range(min(len(pieces), start + _MOST_COMMAS + 1), start, -1):
            if (feature := encoding.feature_named(",".join(pieces[start:end]))) is not None:
                break
        else:
            raise InvalidError(
                f"features: the run has no feature {quoted(pieces[start])}. Its route /features "
                "lists them."
            )
        found.append(feature)
        start = end
    return np.array(found, np.int64)


def read_weights(
    context: Context,
    run_id: str,
    limit: int,
    heaviest: bool,
    classifier: str | None = None,
    step: int | None = None,
    cursor: str | None = None,
) -> WeightPage:
    """Page through the non-zero weights of a step, or of the predictor."""
    _, trace = open_trace(context, run_id, classifier)
    if trace is None:
        raise ConflictError("The run has no weights until a worker takes it up. Ask again soon.")
    if step is None:
        stored = runs.reload_classifier(context, trace.classifier, Classifier.predictor_blob)
        vector = stored.predictor().vector
    else:
        vector = trace.predictor_at(step).vector
    if vector is None:
        raise ConflictError("A run with a non-linear kernel has no weights. Read its `alphas`.")
    encoding = trace.rows.encoding
    places = used = np.flatnonzero(vector[:-1])
    if heaviest:
        places, used = np.arange(len(used)), used[np.argsort(-np.abs(vector[used]), kind="stable")]
    chosen = np.flatnonzero(places >= number_cursor(cursor, 0))[: limit + 1]
    indices = used[chosen].tolist()
    names = encoding.names_of(indices)
    entries = (
        (place, Weight(index=index, feature=name, weight=float(vector[index])))
        for place, index, name in zip(places[chosen], indices, names, strict=True)
    )
    page = paged(entries, limit)
    return {
        "step": step,
        "width": encoding.width,
        "bias": float(vector[-1]),
        "weights": page.items,
        "next": page.next,
    }


def read_features(
    context: Context, run_id: str, limit: int, cursor: str | None = None
) -> FeaturePage:
    """Page through the names of the encoded features, in the order of the weights."""
    run = context.database.load(Run, run_id, *runs.WITH_ENCODING)
    if run.encoding_blob is None:
        raise ConflictError("The run has no features until a worker takes it up. Ask again soon.")
    encoding, first = run.encoding(), number_cursor(cursor, 0)
    places = range(first, min(encoding.width, first + limit + 1))
    entries = zip(places, encoding.names_of(places), strict=True)
    page = paged(entries, limit)
    return {"width": encoding.width, "features": page.items, "next": page.next}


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
) -> EncodedRowPage:
    """Page through rows 0, every, 2·every, …, with their scores at `step` if there is one."""
    if step is None and classifier is None:
        # All of a run's classifiers share one encoding.
        classifier = context.database.load(Run, run_id).classifiers[0].classifier
    _, trace = open_trace(context, run_id, classifier)
    if trace is None:
        raise ConflictError("The run has no encoding until a worker takes it up. Ask again soon.")
    rows, encoding = trace.rows, trace.rows.encoding
    shown = _shown(encoding, features)
    wanted = _places(rows, number_cursor(cursor, 0), every, row)[: limit + 1]
    predictor = None if step is None else trace.predictor_at(step)
    entries = _entries(rows, np.array(wanted, np.int64), shown, predictor)
    page = paged(entries, limit)
    return {
        "width": encoding.width,
        "features": _described(encoding, shown),
        "rows": page.items,
        "next": page.next,
    }


def _places(rows: EncodedRows, first: int, every: int, only: list[int] | None) -> Sequence[int]:
    """Keep every n-th of the run's rows from the number `first` on, and of those `only`."""
    numbers = rows.selection.rows
    least = first if numbers is None else int(np.searchsorted(numbers, first))
    places = range(0, rows.count, every)[-(-least // every) :]
    if only is None:
        return places
    return [place for place in rows.selection.places(sorted(set(only))) if place in places]


def _shown(encoding: Encoding, names: list[str] | None) -> Integers:
    if names is None:
        return np.arange(encoding.width if encoding.width <= runs.LISTED_WEIGHTS else 0)
    return features_named(encoding, names)


def _described(encoding: Encoding, shown: Integers) -> list[EncodedFeature]:
    indices = shown.tolist()
    described = zip(
        indices, encoding.names_of(indices), map(encoding.scaling_of, indices), strict=True
    )
    return [
        {"index": index, "name": name, "centre": centre, "scale": scale}
        for index, name, (centre, scale) in described
    ]


def _entries(
    rows: EncodedRows, wanted: Integers, shown: Integers, predictor: Predictor | None
) -> Iterator[tuple[int, EncodedRow]]:
    size = max(1, min(rows.dataset.block_rows, _BATCH_CELLS // max(1, len(shown))))
    for start in range(0, len(wanted), size):
        places = wanted[start : start + size]
        gathered, positions = rows.gather(places)
        block = gathered.take(positions)
        cells = spelled_out(block.features)[:, shown]
        values = cells if isinstance(cells, np.ndarray) else cells.toarray()
        scores = None if predictor is None else predictor.scores(block.features)
        numbers = rows.selection.numbers(places.tolist())
        ids = row_ids(rows.context, rows.dataset, numbers) if rows.dataset.has_ids else None
        for place, number in enumerate(numbers):
            view: EncodedRow = {
                "row": number,
                "features": values[place].tolist(),
                "label": rows.labels[block.label_codes[place]],
            }
            if ids is not None:
                view["id"] = ids[place]
            if scores is not None:
                view["score"] = float(scores[place])
            yield number, view
