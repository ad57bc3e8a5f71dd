"""Make a model of a JSON export, from this release or an earlier one."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, Self

import msgspec
import numpy as np
from scipy import sparse

from novikoff.errors import InvalidError
from novikoff.learning import flat
from novikoff.learning.arrays import Features, Floats
from novikoff.learning.encoding import Encoding, Inputs
from novikoff.learning.encoding.table_term import Group, TableTerm
from novikoff.learning.encoding.term import Joined
from novikoff.learning.histograms import BINS, EDGES
from novikoff.learning.params import LINEAR, Kernel, KernelType
from novikoff.learning.predictor import Predictor, Support
from novikoff.learning.tables.axes import (
    MOST_KNOTS,
    Axis,
    Knots,
    Pools,
    axis_from_dict,
    axis_to_dict,
)
from novikoff.learning.tables.tables import LookupTable
from novikoff.learning.validation.calibration import Calibration
from novikoff.predicting.model import Model, columns_of
from novikoff.predicting.summary import Summary

FORMAT_VERSION = 3

Json = dict[str, Any]


def read_export(content: bytes) -> Model:
    try:
        export = msgspec.json.decode(content)
        if (version := export["format_version"]) > FORMAT_VERSION:
            raise InvalidError(
                f"The export has format_version {version}, and this Novikoff reads up to "
                f"{FORMAT_VERSION}. Upgrade Novikoff."
            )
        return _model(export)
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InvalidError(
            f"The file is not a JSON export of a run, or it is damaged: {cause}. Export the run "
            "again."
        ) from None


@dataclass(frozen=True)
class _Entries(TableTerm):
    """A table whose weights are its own entries, as an export has them."""

    axes: tuple[Axis, ...]
    kind = "entries"

    @cached_property
    def table(self) -> LookupTable:
        size = math.prod(axis.n_slots for axis in self.axes)
        return LookupTable(self.axes, sparse.eye_array(size, format="csr"))

    @property
    def groups(self) -> list[tuple[Group, int]]:
        return [(Group.CATEGORIES, self.width)]

    def names(self, inputs: Inputs) -> list[str]:
        name = " × ".join(inputs.column_name(axis.column) for axis in self.axes)
        return [f"{name}{list(at)}" for at in product(*(range(a.n_slots) for a in self.axes))]

    def to_dict(self) -> flat.Flat:
        return {"axes": list(map(axis_to_dict, self.axes))}

    @classmethod
    def from_dict(cls, stored: flat.Flat) -> Self:
        return cls(tuple(map(axis_from_dict, stored["axes"])))


def _model(export: Json) -> Model:
    encoding, tables = _encoding(export), export.get("tables") or []
    kernel = Kernel.from_json(export["kernel"]) if export["kernel"] else LINEAR
    predictors = [
        _predictor(one, [table["values"][at] for table in tables], kernel, encoding)
        for at, one in enumerate(export["classifiers"])
    ]
    labels, positives = export["labels"], [one["positive_label"] for one in export["classifiers"]]
    _check(len(predictors) in (1, len(labels)), "the classifiers")
    by_distance = kernel.type == KernelType.RBF and not encoding.standardized
    columns = replace(
        columns_of(encoding, by_distance), takes_missing=export["encoding"]["fills_gaps"]
    )
    calibration = _calibration(export, list(map(labels.index, positives)))
    summary = export.get("summary") and _summary(export["summary"], encoding)
    return Model(
        export["run_id"], columns, encoding, predictors, labels, positives, calibration, summary
    )


def _summary(given: Json, inputs: Inputs) -> Summary:
    summary = Summary.from_dict(given)
    watched, binned = len(summary.watched), summary.category_bins.items()
    _check(
        len(summary.edges) == watched <= inputs.n_columns
        and summary.fences.shape[1] <= (1 if inputs.sparse else inputs.n_columns)
        and (summary.score_edges is None or len(summary.score_edges) == EDGES)
        and all(len(bins) >= len(inputs.categories[at]) for at, bins in binned)
        and all((bins < BINS).all() for _, bins in binned),
        "summary",
    )
    return summary


def _calibration(export: Json, codes: list[int]) -> Calibration | None:
    if (found := export.get("calibration")) is None:
        return None
    slopes = _vector(found["slopes"], len(codes), "slopes").tolist()
    offsets = _vector(found["offsets"], len(export["labels"]), "offsets").tolist()
    cut = float(export["threshold_score"])
    return Calibration(codes, slopes, offsets, cut, found.get("label_weights"))


def _encoding(export: Json) -> Encoding:
    """Put the export in the form in which a run stores its encoding, and read that."""
    given, tables = export["encoding"], export.get("tables")
    count, listed = given["n_columns"], {c["column"]: c["values"] for c in given["categories"]}
    stored: flat.Flat = {
        "n_columns": count,
        "names": given["column_names"],
        "categories": {at: [v for v in values if v is not None] for at, values in listed.items()},
        "gaps": [at for at, values in listed.items() if None in values],
        "means": given["means"] and _vector(given["means"], count, "means"),
        "detected": given.get("detected", {}),
        "date_columns": [one["column"] for one in given.get("dates", ())],
        "dates": [(one["column"], one["parts"], one["has_gaps"]) for one in given.get("dates", ())],
        "vocabularies": [
            (one["column"], one["terms"], _vector(one["idf"], len(one["terms"]), "idf"))
            for one in given.get("text", ())
        ],
        "scale": None,
    }
    plain = Encoding.from_dict(stored)
    special = [*plain.categories, *plain.date_columns, *plain.text_columns]
    _check(all(0 <= at < count for at in special), "the columns")
    _check(plain.names is None or len(plain.names) == count, "column_names")
    if given["scale"] is not None:
        stored |= {key: _vector(given[key], plain.table.width, key) for key in ("centre", "scale")}
    if landmarks := given.get("landmarks"):
        width = plain.width if tables is None else plain.table.width
        rows = _matrix(landmarks["rows"], width, plain)
        factor = np.array(landmarks["factor"], np.float64).T.copy()
        _check(factor.shape == (rows.shape[0],) * 2, "factor")
        stored["landmarks"] = {
            "kernel": landmarks["kernel"],
            "factor": factor,
            **flat.from_features("rows", rows),
        }
    if tables is None:
        return Encoding.from_dict(stored)
    return _with_tables(Encoding.from_dict(stored | {"tables": [], "scales": None}), tables)


def _with_tables(encoding: Encoding, tables: list[Json]) -> Encoding:
    assert encoding.shaped is not None
    # Tables that share an axis locate a row on it once.
    axes = {repr(one): one for table in tables for one in table["axes"]}
    read = {key: _axis(one, encoding) for key, one in axes.items()}
    terms: list[TableTerm] = [_Entries(tuple(read[repr(a)] for a in t["axes"])) for t in tables]
    _check(all(len(table["axes"]) in (1, 2) for table in tables), "axes")
    width = sum(term.width for term in terms) + Joined(encoding.shaped.others).width
    shaped = replace(encoding.shaped, table_terms=terms, scales=np.ones(width))
    return replace(encoding, terms=[shaped])


def _axis(given: Json, inputs: Inputs) -> Axis:
    column = given["column"]
    if given["knots"] is None:
        codes = {value: code for code, value in enumerate(inputs.categories[column])}
        return Pools(column, np.array([codes[value] for value in given["categories"]], np.int64))
    _check(0 <= column < inputs.n_columns and 0 < len(given["knots"]) <= MOST_KNOTS, "knots")
    return Knots(column, _vector(given["knots"], len(given["knots"]), "knots"))


def _predictor(
    given: Json, tables: list[list[float]], kernel: Kernel, encoding: Encoding
) -> Predictor:
    bias = float(given["bias"])
    if given["support"] is not None:
        rows = _matrix(given["support"], encoding.width, encoding)
        shares = _vector(given["coefficients"], rows.shape[0], "coefficients")
        return Predictor(np.append(shares, bias), Support(kernel, np.arange(len(shares)), rows))
    entries, weights = [value for table in tables for value in table], given["weights"]
    width = encoding.width - len(entries)
    if weights is None:
        weights = _sparse([given["sparse_weights"]], width).toarray()[0]
    return Predictor(np.concatenate([entries, _vector(weights, width, "weights"), [bias]]))


def _matrix(rows: list[Json], width: int, inputs: Inputs) -> Features:
    matrix = _sparse(rows, width)
    return matrix if inputs.sparse or inputs.text_columns else matrix.toarray()


def _sparse(rows: list[Json], width: int) -> sparse.csr_array:
    values = np.array([value for row in rows for value in row["values"]], np.float64)
    indices = np.array([index for row in rows for index in row["indices"]], np.int32)
    starts = np.cumsum([0, *(len(row["indices"]) for row in rows)], dtype=np.int32)
    matrix = sparse.csr_array((values, indices, starts), (len(rows), width))
    matrix.check_format(full_check=True)
    return matrix


def _vector(values: Any, length: int, name: str) -> Floats:
    vector = np.array(values, np.float64)
    _check(vector.shape == (length,), name)
    return vector


def _check(fits: bool, name: str) -> None:
    """The compiled loops trust their sizes, and would read outside an array."""
    if not fits:
        raise ValueError(f"the size of {name} does not fit the rest")
