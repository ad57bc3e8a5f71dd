"""Datasets, going in and coming out."""

import hashlib
from dataclasses import dataclass
from typing import Any

import msgspec
from marshmallow import fields, post_load, validate

from novikoff.ingest import options
from novikoff.web.fields import (
    LABEL,
    NUMBERS,
    CommaList,
    LabelField,
    Shaped,
    Text,
    Undecoded,
    between,
    name_field,
)
from novikoff.web.schemas import Body, PageQuery, Reply, Strict, doc, limit_field, next_field

EXAMPLE = {"features": [[3, 3], [4, 3], [1, 1]], "labels": [1, 1, -1]}


@dataclass(frozen=True)
class JsonDataset:
    features: msgspec.Raw
    labels: msgspec.Raw
    feature_names: list[str] | None
    name: str | None
    sha256: str
    """Of the object, if it came inside another request."""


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
    def _typed(self, data: Any, original: Any, **_: Any) -> JsonDataset:
        is_nested = isinstance(original, msgspec.Raw)
        return JsonDataset(**data, sha256=hashlib.sha256(original).hexdigest() if is_nested else "")


def _columns(description: str) -> CommaList:
    return CommaList(metadata=doc(f"{description} Names, or positions from 0."))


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
    label = LabelField()
    count = fields.Integer()


_STRINGS = {"type": "array", "items": {"type": "string"}}


class Dataset(Reply):
    id = fields.String()
    name = fields.String(allow_none=True)
    n_rows = fields.Integer()
    n_features = fields.Integer(metadata=doc("The columns kept, before any one-hot encoding."))
    feature_names = Shaped(
        _STRINGS,
        attribute="column_names",
        allow_none=True,
        metadata=doc("Unnamed features are x0, x1, and so on; past 10,000 of those, null."),
    )
    categories = Shaped(
        {"type": "object", "additionalProperties": _STRINGS},
        attribute="categories_by_name",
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


class RowsQuery(PageQuery):
    limit = limit_field(1000)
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
    label = LabelField()
    line = fields.Integer(allow_none=True, metadata=doc("The row's line in its file, from 1."))


class RowPage(Reply):
    rows = fields.List(fields.Nested(Row))
    next = next_field()
