"""A model that is taken elsewhere."""

from typing import Annotated, TypedDict

from novikoff.learning.params import Label
from novikoff.runs import KernelSchema
from novikoff.web.fields import Text
from novikoff.web.schemas import Strict


class ExportQuery(Strict):
    format = Text(choices=("json", "onnx"), load_default="json")


class CategoryColumn(TypedDict):
    column: int
    values: Annotated[list[str | None], "Each becomes a feature of 0 or 1. Null is a missing cell."]


class ExportedEncoding(TypedDict):
    n_columns: int
    column_names: list[str] | None
    means: Annotated[list[float] | None, "By column, for a missing number."]
    fills_gaps: Annotated[bool, "If false, the service refuses a missing number."]
    categories: list[CategoryColumn]
    width: Annotated[int, "How many features the columns become."]
    centre: Annotated[list[float] | None, "A feature is (x − centre)/scale."]
    scale: list[float] | None


class SparseVector(TypedDict):
    indices: list[int]
    values: list[float]


class ExportedClassifier(TypedDict):
    positive_label: Label
    bias: float
    weights: Annotated[list[float] | None, "Null with a kernel, and past 10,000 features."]
    sparse_weights: Annotated[SparseVector | None, "Past 10,000 features, the non-zero weights."]
    support: Annotated[list[SparseVector] | None, "The dual form's encoded rows."]
    coefficients: Annotated[list[float] | None, "α·y for each of those."]


class ExportedModel(TypedDict):
    format_version: int
    run_id: str
    labels: list[Label]
    negative_label: Annotated[Label | None, "A lone classifier's answer for a score of 0 or less."]
    encoding: ExportedEncoding
    kernel: Annotated[dict[str, str | float] | None, "Null if it is linear.", KernelSchema]
    classifiers: list[ExportedClassifier]
