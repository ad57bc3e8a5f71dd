"""A model as JSON that is enough to predict from."""

from typing import cast

import numpy as np

from novikoff.errors import ConflictError
from novikoff.exports.schemas import (
    ExportedAxis,
    ExportedCalibration,
    ExportedClassifier,
    ExportedEncoding,
    ExportedModel,
    ExportedTable,
)
from novikoff.learning.arrays import Floats
from novikoff.learning.encoding import Encoding
from novikoff.learning.encoding.landmarks import exported_rows
from novikoff.learning.encoding.shaped import Folded, Shaped
from novikoff.learning.encoding.term import Joined
from novikoff.learning.flat import Flat
from novikoff.learning.params import LINEAR, Label
from novikoff.learning.predictor import Predictor
from novikoff.learning.tables.axes import Axis, Knots
from novikoff.limits import Limits
from novikoff.predicting.exported import FORMAT_VERSION
from novikoff.predicting.model import Model
from novikoff.runs import LISTED_WEIGHTS
from novikoff.web.records import shown


def as_json(model: Model, limits: Limits) -> ExportedModel:
    encoding, predictors = model.encoding, model.predictors
    terms, tables = encoding.joined, None
    if shaped := encoding.shaped:
        folded, terms = model.folded, Joined(shaped.others)
        check_size(shaped_numbers(shaped, folded), limits)
        tables = _tables(encoding, shaped, folded)
        predictors = list(map(Predictor, np.hstack([folded.weights, folded.biases])))
    else:
        supports = [one.support.features.size for one in predictors if one.support]
        nonzero = sum(int(np.count_nonzero(one.coefficients)) for one in predictors)
        check_size(int(sum(supports)) + nonzero + terms.exported_numbers, limits)
    calibration = model.calibration
    kernel = predictors[0].support.kernel if predictors[0].support else LINEAR
    return {
        "format_version": FORMAT_VERSION,
        "run_id": model.run_id,
        "labels": model.labels,
        "negative_label": model.rest,
        "threshold_score": model.cut,
        "calibration": shown(ExportedCalibration, calibration) if calibration else None,
        "encoding": _encoding(encoding, terms),
        "tables": tables,
        "kernel": None if kernel.is_linear else kernel.to_json(),
        "classifiers": list(map(_classifier, model.positives, predictors)),
        "summary": model.summary.to_json() if model.summary else None,
    }


def check_size(numbers: int, limits: Limits) -> None:
    if numbers > limits.exported_numbers:
        raise ConflictError(
            f"The export would hold {numbers:,} numbers, and the limit is "
            f"{limits.exported_numbers:,}. Raise NOVIKOFF_MAX_EXPORTED_NUMBERS.",
            limit=limits.exported_numbers,
        )


def shaped_numbers(shaped: Shaped, folded: Folded) -> int:
    own = len(folded.entries) * shaped.tables.basis.shape[0] + np.count_nonzero(folded.weights)
    return int(own) + Joined(shaped.others).exported_numbers


def _tables(encoding: Encoding, shaped: Shaped, folded: Folded) -> list[ExportedTable]:
    tables = shaped.tables.tables
    ends = np.cumsum([table.basis.shape[0] for table in tables], dtype=int)
    return [
        {"axes": [_axis(encoding, axis) for axis in table.axes], "values": values.tolist()}
        for table, values in zip(tables, np.split(folded.entries, ends, axis=1), strict=False)
    ]


def _axis(encoding: Encoding, axis: Axis) -> ExportedAxis:
    column, name = axis.column, encoding.column_name(axis.column)
    if isinstance(axis, Knots):
        return {"column": column, "name": name, "knots": axis.knots.tolist(), "categories": None}
    kept = [encoding.categories[column][code] for code in axis.kept.tolist()]
    return {"column": column, "name": name, "knots": None, "categories": kept}


def _encoding(encoding: Encoding, terms: Joined) -> ExportedEncoding:
    exported: ExportedEncoding = {
        "n_columns": encoding.n_columns,
        "column_names": encoding.names,
        "means": _listed(encoding.means),
        "fills_gaps": encoding.takes_missing,
        "detected": encoding.detected,
        "categories": [
            {"column": at, "values": [*values, None] if at in encoding.gaps else [*values]}
            for at, values in sorted(encoding.categories.items())
        ],
        "width": terms.width,
        "centre": None,
        "scale": None,
        "dates": [],
        "text": [],
        "landmarks": None,
    }
    terms.export(cast(Flat, exported))
    return exported


def _classifier(label: Label, predictor: Predictor) -> ExportedClassifier:
    weights, support = predictor.weights, predictor.support
    wide = weights[None] if weights is not None and len(weights) > LISTED_WEIGHTS else None
    return {
        "positive_label": label,
        "bias": predictor.bias,
        "weights": _listed(weights) if wide is None else None,
        "sparse_weights": None if wide is None else exported_rows(wide)[0],
        "support": exported_rows(support.features) if support else None,
        "coefficients": _listed(predictor.coefficients[:-1]) if support else None,
    }


def _listed(values: Floats | None) -> list[float] | None:
    return None if values is None else list(values.tolist())
