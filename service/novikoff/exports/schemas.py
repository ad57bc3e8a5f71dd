"""A model that is taken elsewhere."""

from typing import Annotated, TypedDict

from novikoff.learning.encoding.date import DateColumn
from novikoff.learning.encoding.landmarks import SparseVector
from novikoff.learning.params import Label
from novikoff.runs import KernelSchema
from novikoff.web.fields import Text, object_of
from novikoff.web.schemas import Strict


class ExportQuery(Strict):
    format = Text(choices=("json", "onnx"), load_default="json")


class ExportFormats(TypedDict):
    formats: Annotated[list[str], "Those that this server can write for a run with these columns."]


class CategoryColumn(TypedDict):
    column: int
    values: Annotated[
        list[str | None],
        "Each becomes a feature of 0 or 1, unless `tables` hold it. Null is a missing cell.",
    ]


class TextColumn(TypedDict):
    column: int
    terms: Annotated[list[str], "Each becomes a feature, after those of the other columns."]
    idf: list[float]


class ExportedLandmarks(TypedDict):
    kernel: Annotated[dict[str, str | float], KernelSchema]
    rows: Annotated[
        list[SparseVector],
        "In the features that the steps before give. With `tables`, only in those of numbers and "
        "categories, which then have no weights of their own.",
    ]
    factor: Annotated[list[list[float]], "L. The features f solve L·f = the kernel values."]


class ExportedCalibration(TypedDict):
    slopes: Annotated[list[float], "Each classifier adds slope × score to its label's logit."]
    offsets: Annotated[list[float], "Each label's logit starts here. Their softmax is the answer."]
    label_weights: Annotated[
        list[float] | None,
        "If given, answer the label whose probability times its weight here is highest.",
    ]


class ExportedEncoding(TypedDict):
    n_columns: int
    column_names: list[str] | None
    means: Annotated[list[float] | None, "By column, for a missing number."]
    fills_gaps: Annotated[bool, "If false, the service refuses a missing number."]
    detected: Annotated[
        object, "How the training file was read, by which new rows are read.", object_of(True)
    ]
    categories: list[CategoryColumn]
    width: Annotated[int, "How many features the columns become, besides any `tables`."]
    centre: Annotated[list[float] | None, "A feature is (x − centre)/scale."]
    scale: list[float] | None
    dates: list[DateColumn]
    text: list[TextColumn]
    landmarks: ExportedLandmarks | None


class ExportedAxis(TypedDict):
    """It has a slot for each knot or category, and its last slot is that of a missing cell."""

    column: int
    name: str
    knots: Annotated[
        list[float] | None, "Values are straight between two knots, and flat beyond the outermost."
    ]
    categories: Annotated[list[str] | None, "All others, seen or not, share the slot after these."]


class ExportedTable(TypedDict):
    axes: Annotated[list[ExportedAxis], "One for a column, and two for a pair."]
    values: Annotated[
        list[list[float]],
        "For each classifier, what each slot adds to its score. With two axes there is a value "
        "for each two slots, and those of the second axis run fastest.",
    ]


class ExportedClassifier(TypedDict):
    positive_label: Label
    bias: float
    weights: Annotated[list[float] | None, "Null with a kernel, and past 10,000 features."]
    sparse_weights: Annotated[SparseVector | None, "Past 10,000 features, the non-zero weights."]
    support: Annotated[list[SparseVector] | None, "The dual form's encoded rows."]
    coefficients: Annotated[list[float] | None, "α·y for each of those."]


class ExportedModel(TypedDict):
    format_version: Annotated[int, "3. It rises whenever an older reader could predict wrongly."]
    run_id: str
    labels: list[Label]
    negative_label: Annotated[Label | None, "A lone classifier's answer up to `threshold_score`."]
    threshold_score: float
    calibration: Annotated[ExportedCalibration | None, "For a run with validation."]
    encoding: ExportedEncoding
    tables: Annotated[list[ExportedTable] | None, "For a run with `curves`."]
    kernel: Annotated[dict[str, str | float] | None, "Null if it is linear.", KernelSchema]
    classifiers: list[ExportedClassifier]
    summary: Annotated[
        object,
        "The ranges and bins of the training rows, for `novikoff.load` to warn by. No answer "
        "depends on it, and its form may change.",
        object_of(True) | {"type": ["object", "null"]},
    ]
