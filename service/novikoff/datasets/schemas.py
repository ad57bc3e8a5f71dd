"""Datasets, going in and coming out."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, NotRequired, TypedDict, get_args

import msgspec
from marshmallow import fields, post_load, validate

from novikoff.datasets.tables import Changes, Dataset, LabelCount
from novikoff.ingest import options
from novikoff.ingest.date_text import DATE_ORDERS
from novikoff.ingest.optional import OptionalKind
from novikoff.learning.params import Label
from novikoff.web.fields import (
    LABEL,
    MAX_NAME_LENGTH,
    NUMBERS,
    ROW,
    CommaList,
    QueryFlag,
    QueryWhole,
    Text,
    Undecoded,
    name_field,
    object_of,
    row_numbers,
)
from novikoff.web.records import Cursor, page_of, shown
from novikoff.web.schemas import Body, PageQuery, Strict, format_field, limit_field

# Unnamed features are listed as x0, x1, and so on, up to this many.
NAMED_FEATURES = 10_000
EXAMPLE = {"features": [[3, 3], [4, 3], [1, 1]], "labels": [1, 1, -1]}
_TEXT = "Columns of free text, to be used as words."
_WEIGHTS = (
    "The column of each row's weight, which is finite and not negative. It is no feature. If it is "
    "empty, the weights of an ARFF file are left out."
)
_GROUPS = (
    "Rows that agree in this column stay on one side of every split. It is no feature. By default, "
    "a column of many ids that repeat. If it is empty, the rows have no groups."
)
_IDS = (
    "The column that names each row. It is no feature, and its ids need not be distinct. By "
    "default, one that is detected as ids. To store none, name that column in `drop`."
)
_CHOSEN = "The columns' names, in order. Among objects, a column that is listed here is a feature."
_DETECTED = """What was decided about a file, under the options that override it, and:

- `gzip`: whether it was gzipped. `arrays`: those of an npz file that were read.
- `n_columns`, `drop_indices`: the file's width, and the positions of the columns that are optional
  or left out.
- `group_is_detected`: the groups are ids that no option named. `ungrouped`: `group_column` was
  empty, so ids that repeat once datasets are appended do not become the groups.
- `respelled_labels`, `respelled_categories`: each spelling that was read as another, or as missing
  (null). A run reads the categories of new rows so too.
- `missing_cells`: how many stored cells are missing. `nan_is_missing`: whether NaN counted as one.
- `decimal_is_known`: whether the mark was given, or shown by the file.
- `feedback_window`: how many rows a model that learns from feedback may keep.
- With `line_numbers`: `first_line` is that of the first row, and `weightless_labels` have only rows
  of weight 0. A sample has no value in the columns `empty_indices`. A piece that was read `like` it
  `is_like_sample`, and if it has values there, is refused with those rows in `unsampled_lines`.
  `counts` are for `file_counts`, and `date_styles` say how each column writes its dates."""


@dataclass(frozen=True)
class JsonDataset:
    features: msgspec.Raw
    labels: msgspec.Raw
    feature_names: list[str] | None
    row_weights: msgspec.Raw | None
    text: list[str] | None
    weight_column: str | None
    group_column: str | None
    id_column: str | None
    name: str | None
    sha256: str
    """Of the object, if it came inside another request."""


class NewDataset(Body):
    features = Undecoded(
        {"type": "array", "items": ROW},
        "Rows, as arrays or as objects by column name. Strings and booleans are categories, and "
        "null is a missing cell. A column may not mix numbers and strings. A column that is named "
        "as ids is treated as in a file, but among arrays distinct ones stay a feature. "
        "Among objects, a column that equals `labels` is left out, unless that may be chance.",
        required=True,
    )
    labels = Undecoded(
        {"type": "array", "items": LABEL},
        "One per row: all strings, all numbers or all booleans. No spellings are merged.",
        required=True,
    )
    feature_names = fields.List(Text(), load_default=None, metadata={"description": _CHOSEN})
    row_weights = Undecoded(NUMBERS, "One per row, finite and not negative.", load_default=None)
    text = fields.List(Text(), load_default=None, metadata={"description": _TEXT})
    weight_column = Text(_WEIGHTS, load_default=None)
    group_column = Text(_GROUPS, load_default=None)
    id_column = Text(_IDS, load_default=None)
    name = name_field("Any text to know it by.")

    @post_load(pass_original=True)
    def _typed(self, data: Any, original: Any, **_: Any) -> JsonDataset:
        is_nested = isinstance(original, msgspec.Raw)
        return JsonDataset(**data, sha256=hashlib.sha256(original).hexdigest() if is_nested else "")


def _columns(description: str) -> CommaList:
    return CommaList(f"{description} Names, or positions from 0.")


class FileQuery(Strict):
    """How to read a file. What is left out is detected."""

    format = Text("By default, it is told from the content.", choices=options.FORMATS)
    header = QueryFlag("Whether the first row names the columns.")
    delimiter = Text("One character, `tab`, or `whitespace` for runs of it.")
    decimal = Text("The decimal mark.", choices=options.DECIMALS)
    encoding = Text("The character set, if it is not UTF-8. It is never guessed.")
    sheet = Text("The sheet of a workbook. By default, the first visible one that holds a table.")
    missing_values = CommaList(
        "The spellings of a missing cell, in place of the usual ones such as NA. If it is empty, "
        "only an empty cell is missing. A number matches however it is written. Rows to predict "
        "take those of the training file, unless others are given."
    )
    skip_lines = QueryWhole("Lines above the table.", least=0)
    index_base = QueryWhole(
        "The index of the first feature in a LIBSVM file.", choices=options.INDEX_BASES
    )


class UploadQuery(FileQuery):
    name = name_field("Any text to know it by. By default, the file's name.")
    like = Text(
        "A dataset's id. Read the file as that one was read: with the same columns, kinds, label "
        "and spellings, and the same `missing`, `missing_values`, `header` and `index_base`. Its "
        "`sheet`, `encoding`, `date_order` and `decimal` hold where they fit the new file. The "
        "format may differ, and one label is enough. Any other option outranks it.",
        validate=validate.Length(min=1),
    )
    label_column = Text("By default a column called label, class, target or y, else the last.")
    label_index = QueryWhole("The same, by position from 0.", least=0)
    one_label = QueryFlag("Take rows that all have one label, to evaluate or continue a run on.")
    merge_labels = QueryFlag(
        "Whether labels such as `Yes` and `yes`, or `01` and `1`, are one. By default a stray "
        "spelling is merged, and spellings with many rows each are kept apart or refused."
    )
    drop = _columns("Columns to leave out.")
    keep = _columns(
        "Columns to use although they look like ids, dates or free text. Numbers stay numbers."
    )
    categorical = _columns(
        "Columns whose values are categories, although they are numbers. Their spellings are kept "
        "apart, so `01` is not `1`. It may name the label."
    )
    text = _columns(_TEXT)
    weight_column = Text(_WEIGHTS)
    group_column = Text(_GROUPS)
    id_column = Text(_IDS)
    date_order = Text(
        "The order of day, month and year, in a column of dates whose own cells do not settle it.",
        choices=DATE_ORDERS,
    )
    line_numbers = CommaList(
        "For a piece of a larger file. `2:500001` says that its line 2 is that file's line 500001, "
        "and so on up to the next pair. Rows, errors and warnings then go by that file's lines. "
        "No row of a piece is taken for totals."
    )
    file_counts = Text(
        "With `line_numbers`: the sum of `detected.counts` over the file's pieces, as JSON. The "
        "columns in it are judged by these counts of categories or days, as in the whole file."
    )
    missing = Text(
        "What to do with missing cells: let a run fill them in (`mean`, the default), `drop` their "
        "rows, or `reject` the file. It does not act on optional columns. If it is given, `NaN` "
        "and `-` among numbers are missing too.",
        choices=options.MISSING,
    )


class DatasetsQuery(PageQuery):
    parent_id = Text("Only the revisions of this dataset.")
    q = Text(
        "Part of the name, in any letter case. Or the id, or its last 6 or more characters.",
        load_default="",
        validate=validate.Length(max=MAX_NAME_LENGTH),
    )
    sort = Text(
        "From low to high, or with `-` from high to low.",
        choices=[sign + name for name in ("created_at", "name", "n_rows") for sign in ("", "-")],
        load_default="-created_at",
    )
    total = QueryFlag("Also count all the datasets that match.", load_default=False)


class DatasetChange(Body):
    name = Text(required=True, allow_none=True, validate=validate.Length(max=MAX_NAME_LENGTH))


class RowsQuery(PageQuery):
    limit = limit_field(1000)
    row = row_numbers("Only these rows, such as those of a witness. Repeat it for several.")
    format = format_field("`csv` streams them all, with the columns of the uploaded file.")


_STRINGS = {"type": "array", "items": {"type": "string"}}
_NAMES = "Unnamed features are x0, x1, and so on; past 10,000 of those, null."
_CELLS = {
    "anyOf": [
        {"type": "array", "items": {"type": ["number", "string", "null"]}},
        {"type": "object", "additionalProperties": {"type": "number"}},
    ]
}


class OptionalColumnView(TypedDict):
    name: str
    kind: Annotated[OptionalKind, {"type": "string", "enum": list(get_args(OptionalKind))}]


class DatasetView(TypedDict):
    id: str
    name: str | None
    n_rows: int
    n_features: Annotated[int, "The columns kept, before any one-hot encoding."]
    feature_names: Annotated[list[str] | None, _NAMES, _STRINGS]
    categories: Annotated[object, "The values of each category column.", object_of(_STRINGS)]
    text: Annotated[list[str], "The columns that are used as words."]
    optional_columns: Annotated[
        list[OptionalColumnView],
        "What a run trains on only if `use` names it. One that is a feature too is then read as "
        "this kind.",
    ]
    has_weights: bool
    has_groups: bool
    has_ids: bool
    parent_id: Annotated[str | None, "For a revision: the dataset that it was made from."]
    changes: NotRequired[Annotated[Changes | None, "For a revision. Lists leave it out."]]
    sparse: bool
    labels: Annotated[list[LabelCount], "In sort order."]
    sha256: Annotated[str, "Of the file, or the JSON object, as it was sent."]
    detected: Annotated[object, _DETECTED, object_of(True)]
    warnings: list[str]
    created_at: datetime


def dataset_view(dataset: Dataset) -> DatasetView:
    names, known = dataset.feature_names, dataset.categories_by_column
    if names is None and dataset.n_features <= NAMED_FEATURES:
        names = [dataset.column_name(column) for column in range(dataset.n_features)]
    categories = {dataset.column_name(column): values for column, values in known.items()}
    text = list(map(dataset.column_name, dataset.text_columns))
    more = {"feature_names": names, "categories": categories, "text": text}
    return shown(DatasetView, vars(dataset) | more)


RowId = Annotated[str | None, "If the dataset has ids: what its file calls the row."]
RowIds = Annotated[list[str | None], "If the dataset has ids: those of these rows."]


class RowView(TypedDict):
    row: int
    features: Annotated[
        object, "Null is a missing cell. A sparse row names its non-zero features.", _CELLS
    ]
    label: Label
    line: Annotated[
        int | None, "Its line in its file, or in a format without lines its record, from 1."
    ]
    optional: NotRequired[
        Annotated[
            object,
            "Its cells in the optional columns that are no features, as they were written.",
            object_of({"type": ["string", "null"]}),
        ]
    ]
    id: NotRequired[RowId]
    weight: NotRequired[float]
    group: NotRequired[Annotated[int, "A number that follows from the group's name."]]
    group_name: NotRequired[
        Annotated[
            str | None,
            "Its group as it was written, or null if it stands alone. Absent if the row was "
            "stored by a release before 0.3.0.",
        ]
    ]


class DatasetPage(TypedDict):
    datasets: list[DatasetView]
    next: Cursor
    total: NotRequired[Annotated[int, "If asked for: how many match, on all pages."]]


RowPage = page_of("RowPage", "rows", RowView)
