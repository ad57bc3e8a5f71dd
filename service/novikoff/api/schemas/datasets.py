"""Datasets, going in and coming out."""

import hashlib
from typing import Any

import msgspec
from marshmallow import fields, post_load, validate

from novikoff.api.schemas.common import Body, Reply, Strict, doc, next_field, page_query
from novikoff.api.schemas.fields import (
    LABEL,
    NUMBERS,
    Label,
    Listed,
    Shaped,
    Text,
    Undecoded,
    between,
    name_field,
)
from novikoff.ingest import options

EXAMPLE = {"features": [[3, 3], [4, 3], [1, 1]], "labels": [1, 1, -1]}


class NewDataset(Body):
    features = Undecoded({"type": "array", "items": NUMBERS}, required=True)
    labels = Undecoded(
        {"type": "array", "items": LABEL},
        required=True,
        metadata=doc("One per row: all strings, all numbers or all booleans."),
    )
    feature_names = fields.List(Text(), load_default=None)
    name = name_field("Any text to know it by.")

    @post_load(pass_original=True)
    def _hash(self, data: dict[str, Any], original: Any, **_: Any) -> dict[str, Any]:
        if isinstance(original, msgspec.Raw):
            data["sha256"] = hashlib.sha256(original).hexdigest()
        return data


def _columns(description: str) -> Listed:
    return Listed(metadata=doc(f"{description} Names, or positions from 0."))


class FileQuery(Strict):
    """How to read a file. What is left out is detected."""

    format = Text(validate=validate.OneOf(options.FORMATS))
    header = fields.Boolean(metadata=doc("Whether the first row names the columns."))
    delimiter = Text(metadata=doc("One character, `tab`, or `whitespace` for runs of it."))
    decimal = Text(validate=validate.OneOf(options.DECIMALS), metadata=doc("The decimal mark."))
    encoding = Text(metadata=doc("The character set, if it is not UTF-8."))
    sheet = Text(metadata=doc("The sheet of a workbook."))
    skip_lines = fields.Integer(validate=between(0), metadata=doc("Lines above the table."))
    index_base = fields.Integer(
        validate=validate.OneOf(options.INDEX_BASES),
        metadata=doc("The index of the first feature in a LIBSVM file."),
    )


class UploadQuery(FileQuery):
    name = name_field("Any text to know it by. By default, the file's name.")
    label_column = Text(
        metadata=doc("By default a column called label, class, target or y, else the last.")
    )
    label_index = fields.Integer(validate=between(0), metadata=doc("The same, by position from 0."))
    one_label = fields.Boolean(
        metadata=doc("Take rows that all have one label, to evaluate or continue a run on.")
    )
    drop = _columns("Columns to leave out.")
    keep = _columns("Columns to use although they look like ids, dates or free text.")
    categorical = _columns("Columns whose values are categories, although they are numbers.")
    missing = Text(
        validate=validate.OneOf(options.MISSING),
        metadata=doc("What to do with missing cells. By default, `mean`."),
    )


class LabelCount(Reply):
    label = Label()
    count = fields.Integer()


_STRINGS = {"type": "array", "items": {"type": "string"}}


class Dataset(Reply):
    id = fields.String()
    name = fields.String(allow_none=True)
    n_rows = fields.Integer()
    n_features = fields.Integer(metadata=doc("The columns kept, before any one-hot encoding."))
    feature_names = Shaped(
        _STRINGS,
        allow_none=True,
        metadata=doc("Unnamed features are x0, x1, and so on; past 10,000 of those, null."),
    )
    categories = Shaped(
        {"type": "object", "additionalProperties": _STRINGS},
        metadata=doc("The values of each category column."),
    )
    sparse = fields.Boolean()
    labels = fields.List(fields.Nested(LabelCount), metadata=doc("In sort order."))
    sha256 = fields.String(metadata=doc("Of the file, or the JSON object, as it was sent."))
    detected = Shaped(
        {"type": "object", "additionalProperties": True},
        metadata=doc("What was decided about a file, under the options that override it."),
    )
    warnings = fields.List(fields.String())
    created_at = fields.DateTime()


class DatasetPage(Reply):
    datasets = fields.List(fields.Nested(Dataset))
    next = next_field()


DatasetsQuery = page_query(100)


class RowsQuery(page_query(1000)):  # type: ignore[misc]
    row = fields.List(
        fields.Integer(validate=between(0)),
        metadata=doc("Only these rows, such as those of a witness. Repeat it for several."),
    )


class Row(Reply):
    row = fields.Integer()
    features = Shaped(
        {
            "anyOf": [
                {"type": "array", "items": {"type": ["number", "string", "null"]}},
                {"type": "object", "additionalProperties": {"type": "number"}},
            ]
        },
        metadata=doc("Null is a missing cell. A sparse row names its non-zero features."),
    )
    label = Label()
    line = fields.Integer(allow_none=True, metadata=doc("The row's line in its file, from 1."))


class RowPage(Reply):
    rows = fields.List(fields.Nested(Row))
    next = next_field()
