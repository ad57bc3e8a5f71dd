"""A model as JSON that is enough to predict from."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from novikoff.errors import ConflictError
from novikoff.exports.schemas import (
    ExportedCalibration,
    ExportedClassifier,
    ExportedLandmarks,
    ExportedModel,
    SparseVector,
)
from novikoff.learning.arrays import Features, Floats
from novikoff.learning.landmarks import Landmarks
from novikoff.learning.params import LINEAR, Label
from novikoff.learning.predictor import Predictor
from novikoff.limits import Limits
from novikoff.runs import LISTED_WEIGHTS
from novikoff.serving import Model
from novikoff.web.records import shown

FORMAT_VERSION = 3


def as_json(model: Model, limits: Limits) -> ExportedModel:
    encoding, predictors = model.encoding, model.predictors
    supports = [one.support.features.size for one in predictors if one.support]
    nonzero = sum(int(np.count_nonzero(one.coefficients)) for one in predictors)
    landmarks, calibration = encoding.landmarks, model.calibration
    supports += [landmarks.rows.size, landmarks.factor.size] if landmarks else []
    check_size(int(sum(supports)) + nonzero + encoding.n_terms, limits)
    kernel = predictors[0].support.kernel if predictors[0].support else LINEAR
    return {
        "format_version": FORMAT_VERSION,
        "run_id": model.run_id,
        "labels": model.labels,
        "negative_label": model.rest,
        "threshold_score": model.cut,
        "calibration": shown(ExportedCalibration, calibration) if calibration else None,
        "encoding": {
            "n_columns": encoding.n_columns,
            "column_names": encoding.names,
            "means": _listed(encoding.means),
            "fills_gaps": model.columns.takes_missing,
            "categories": [
                {"column": column, "values": [*values, None][: encoding.spans[column]]}
                for column, values in sorted(encoding.categories.items())
            ],
            "width": encoding.width,
            "centre": _listed(encoding.centre),
            "scale": _listed(encoding.scale),
            "text": [
                {"column": column, "terms": vocabulary.terms, "idf": vocabulary.idf.tolist()}
                for column, vocabulary in encoding.vocabularies.items()
            ],
            "landmarks": _landmarks(landmarks) if landmarks else None,
        },
        "kernel": None if kernel.is_linear else kernel.to_json(),
        "classifiers": list(map(_classifier, model.positives, predictors)),
    }


def check_size(numbers: int, limits: Limits) -> None:
    if numbers > limits.exported_numbers:
        raise ConflictError(
            f"The export would hold {numbers:,} numbers, and the limit is "
            f"{limits.exported_numbers:,}. Raise NOVIKOFF_MAX_EXPORTED_NUMBERS.",
            limit=limits.exported_numbers,
        )


def _landmarks(landmarks: Landmarks) -> ExportedLandmarks:
    rows, factor = _sparse_rows(landmarks.rows), landmarks.factor.T.tolist()
    return {"kernel": landmarks.kernel.to_json(), "rows": rows, "factor": factor}


def _classifier(label: Label, predictor: Predictor) -> ExportedClassifier:
    weights, support = predictor.weights, predictor.support
    wide = weights[None] if weights is not None and len(weights) > LISTED_WEIGHTS else None
    return {
        "positive_label": label,
        "bias": predictor.bias,
        "weights": _listed(weights) if wide is None else None,
        "sparse_weights": None if wide is None else _sparse_rows(wide)[0],
        "support": _sparse_rows(support.features) if support else None,
        "coefficients": _listed(predictor.coefficients[:-1]) if support else None,
    }


def _sparse_rows(features: Features) -> list[SparseVector]:
    rows = csr_array(features)
    return [
        {"indices": rows.indices[start:end].tolist(), "values": rows.data[start:end].tolist()}
        for start, end in pairwise(rows.indptr)
    ]


def _listed(values: Floats | None) -> list[float] | None:
    return None if values is None else list(values.tolist())
