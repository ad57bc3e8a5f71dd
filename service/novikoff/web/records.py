"""Answers are declared once, as typed records. Their schemas follow from the types.

`Annotated` adds to a field its description, and in place of its type a JSON schema or a record.
"""

import operator
from collections.abc import Callable
from datetime import datetime
from enum import EnumType
from functools import cache, partial, reduce
from types import NoneType
from typing import Annotated, Any, NotRequired, TypeVar, cast, get_args, get_origin, get_type_hints

from marshmallow import INCLUDE, Schema, fields

from novikoff.learning.params import Label
from novikoff.web.fields import INTEGERS, NUMBERS, LabelField, PassedOn, Text

T = TypeVar("T")

Cursor = Annotated[str | None, "The `cursor` of the next page, if any."]

_FIELDS: dict[object, Callable[..., fields.Field[Any]]] = {
    str: fields.String,
    int: fields.Integer,
    float: fields.Float,
    bool: fields.Boolean,
    datetime: fields.DateTime,
    Label: LabelField,
    list[int]: partial(PassedOn, INTEGERS),
    list[float]: partial(PassedOn, NUMBERS),
}


class Reply(Schema):
    class Meta:
        # Documents that fields may be added.
        unknown = INCLUDE


@cache
def schema_of(record: type) -> type[Schema]:
    """A record whose name another class has ends in View, which the API leaves out."""
    if issubclass(record, Schema):
        return record
    return Reply.from_dict(fields_of(record), name=record.__name__.removesuffix("View"))


def fields_of(record: type, required: bool = True) -> dict[str, fields.Field[Any]]:
    hints = get_type_hints(record, include_extras=True)
    return {name: _field(hint, required=required) for name, hint in hints.items()}


def page_of(name: str, key: str, record: Any) -> type[Schema]:
    hints = {key: list[record], "next": Cursor}
    return Reply.from_dict({k: _field(hint, required=True) for k, hint in hints.items()}, name=name)


def shown(record: type[T], source: object) -> T:
    """Take a record's fields from the attributes or the keys of `source`."""
    return cast(T, _instance(cast(type, record)).dump(source))


@cache
def _instance(record: type) -> Schema:
    return schema_of(record)()


def _field(hint: Any, *notes: Any, **options: Any) -> fields.Field[Any]:
    parts = get_args(hint)
    if get_origin(hint) is NotRequired:
        return _field(parts[0], required=False)
    if get_origin(hint) is Annotated:
        return _field(*parts, **options)
    if NoneType in parts:
        others = reduce(operator.or_, (part for part in parts if part is not NoneType))
        return _field(others, *notes, **options, allow_none=True)
    for note in notes:
        if isinstance(note, str):
            options["metadata"] = {"description": note}
        else:
            hint = note
    if isinstance(hint, dict):
        return PassedOn(hint, **options)
    if hint in _FIELDS:
        return _FIELDS[hint](**options)
    if isinstance(hint, EnumType):
        return Text(choices=hint, **options)
    if get_origin(hint) is list:
        return fields.List(_field(parts[0]), **options)
    return fields.Nested(schema_of(hint), **options)
