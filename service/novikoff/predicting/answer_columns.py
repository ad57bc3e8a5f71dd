"""A model's answers as the columns of a table: each row's label, and how sure it is."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from novikoff.ingest.bodies.arrays import label_array
from novikoff.ingest.cell_text import distinct_names
from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.params import Label
from novikoff.predicting.likeliest import are_unsure, likeliest, require_probabilities
from novikoff.predicting.model import Model

NamedColumns = list[tuple[str, Any]]
"""Arrow arrays, each with its name."""


@dataclass(frozen=True)
class Wanted:
    """What a caller wants to know of each row, beyond its label."""

    top: int | None = None
    min_probability: float | None = None
    reasons: int = 0
    strict: bool = False
    """Whether a row that would get a warning gets it as its error."""


def check_wanted(model: Model, wanted: Wanted) -> None:
    for field in ("top", "min_probability"):
        if getattr(wanted, field) is not None:
            require_probabilities(model, field)


def answer_columns(model: Model, scored: Floats, chosen: Integers, wanted: Wanted) -> NamedColumns:
    answers = [*model.positives, *([] if model.rest is None else [model.rest])]
    is_rest_of_several = (chosen < 0) & (model.rest is None)
    columns = [("label", _labels(answers, chosen % len(answers), is_rest_of_several))]
    if model.calibration is None:
        names = [f"score_{name}" for name in _names(model.positives)]
        return columns + list(zip(names, map(pa.array, scored), strict=True))
    probabilities = model.calibration.probabilities(scored)
    if wanted.top:
        places, chances = likeliest(probabilities, wanted.top)
        for rank, (place, chance) in enumerate(zip(places.T, chances.T, strict=True), 1):
            columns.append((f"top_{rank}", _labels(model.labels, place)))
            columns.append((f"top_{rank}_probability", pa.array(chance)))
    else:
        names = [f"probability_{name}" for name in _names(model.labels)]
        columns += zip(names, map(pa.array, probabilities.T), strict=True)
    if wanted.min_probability is not None:
        unsure = are_unsure(model, probabilities, chosen, wanted.min_probability)
        columns.append(("unsure", pa.array(unsure)))
    return columns


def as_table(columns: NamedColumns, ids: tuple[str, Any] | None, id_place: int = 0) -> Any:
    """The ids give up their name if another column has it."""
    columns = [*columns, *([ids] if ids else [])]
    names = distinct_names([name for name, _ in columns])
    table = pa.table([column for _, column in columns], names)
    return table.select([*names[:id_place], names[-1], *names[id_place:-1]]) if ids else table


def _labels(labels: list[Label], places: Integers, is_null: Any = None) -> Any:
    codes = pa.array(places.astype(np.int32), mask=is_null)
    return pa.DictionaryArray.from_arrays(codes, pa.array(label_array(labels)))


def _names(labels: list[Label]) -> list[str]:
    """Spell each as JSON does."""
    return list(label_array([*labels, "text"])[:-1])
