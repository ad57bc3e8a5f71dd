"""A model as JSON that is enough to predict from."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from novikoff.errors import ConflictError
from novikoff.learning.arrays import Features, Floats
from novikoff.learning.params import LINEAR
from novikoff.learning.predictor import Predictor
from novikoff.limits import Limits
from novikoff.runs import LISTED_WEIGHTS
from novikoff.serving import Model

Json = dict[str, object]

FORMAT_VERSION = 1


def as_json(model: Model, limits: Limits) -> Json:
    encoding, predictors = model.encoding, model.predictors
    supports = [one.support.features.size for one in predictors if one.support]
    nonzero = sum(int(np.count_nonzero(one.coefficients)) for one in predictors)
    check_size(int(sum(supports)) + nonzero, limits)
    kernel = predictors[0].support.kernel if predictors[0].support else LINEAR
    return {
        "format_version": FORMAT_VERSION,
        "run_id": model.run_id,
        "labels": model.labels,
        "negative_label": model.answers[-1],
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
        },
        "kernel": None if kernel.is_linear else kernel.to_json(),
        "classifiers": [
            {"positive_label": label} | _classifier(predictor)
            for label, predictor in zip(model.answers, predictors, strict=False)
        ],
    }


def check_size(numbers: int, limits: Limits) -> None:
    if numbers > limits.exported_numbers:
        raise ConflictError(
            f"The export would hold {numbers:,} numbers, and the limit is "
            f"{limits.exported_numbers:,}. Raise NOVIKOFF_MAX_EXPORTED_NUMBERS.",
            limit=limits.exported_numbers,
        )


def _classifier(predictor: Predictor) -> Json:
    weights, support = predictor.weights, predictor.support
    view: Json = dict.fromkeys(("weights", "sparse_weights", "support", "coefficients"))
    if weights is not None and len(weights) <= LISTED_WEIGHTS:
        view["weights"] = weights.tolist()
    elif weights is not None:
        (view["sparse_weights"],) = _sparse_rows(weights[None])
    if support is not None:
        view["support"] = _sparse_rows(support.features)
        view["coefficients"] = predictor.coefficients[:-1].tolist()
    return {"bias": predictor.bias} | view


def _sparse_rows(features: Features) -> list[Json]:
    rows = csr_array(features)
    return [
        {"indices": rows.indices[start:end].tolist(), "values": rows.data[start:end].tolist()}
        for start, end in pairwise(rows.indptr)
    ]


def _listed(values: Floats | None) -> list[float] | None:
    return None if values is None else list(values.tolist())
