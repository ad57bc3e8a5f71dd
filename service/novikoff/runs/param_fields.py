"""The fields of requests and responses that follow from `Params`."""

import typing
from collections.abc import Callable
from enum import EnumType
from functools import partial
from typing import Any, ClassVar

from marshmallow import Schema, ValidationError, fields, post_load, validate, validates_schema

from novikoff.learning import params as declared
from novikoff.learning.rules import RULES
from novikoff.web.fields import (
    LARGEST_COUNT,
    NUMBERS,
    POSITIVE,
    Flag,
    LabelField,
    Real,
    Text,
    Whole,
    object_of,
)
from novikoff.web.records import Reply
from novikoff.web.schemas import Body

_NOT_NEGATIVE = validate.Range(0, error="Must be 0 or more, not {input}.")


class KernelSchema(Body):
    type = Text(choices=declared.KernelType, required=True)
    gamma = Real("For polynomial and rbf; 1 by default.", validate=POSITIVE)
    coef0 = Real("For polynomial; 1 by default.", validate=_NOT_NEGATIVE)
    degree = Whole("For polynomial; 2 by default.", least=1, most=1000)

    @post_load
    def _complete(self, data: Any, **_: Any) -> object:
        kind = data["type"]
        for name in sorted(data.keys() - {"type", *declared.KERNEL_SETTINGS[kind]}):
            raise ValidationError(f"A kernel of type {kind} has no {name}.", name)
        return declared.Kernel.from_json(data).to_json()


def _share(description: str, may_be_whole: bool = False) -> Real:
    error = f"Must be greater than 0 and {'at most' if may_be_whole else 'less than'} 1."
    limits = validate.Range(0, 1, min_inclusive=False, max_inclusive=may_be_whole, error=error)
    return Real(description, validate=limits)


def _one_of(data: dict[str, object], *names: str) -> None:
    if sum(name in data for name in names) != 1:
        raise ValidationError(f"Give exactly one of {', '.join(names[:-1])} and {names[-1]}.")


def copies_field(**options: Any) -> Text:
    return Text(
        "Whether identical rows stay on one side of a split. By default `auto`: true copies do, "
        "and rows that are identical by chance do not.",
        choices=declared.Copies,
        **options,
    )


class ValidationSchema(Body):
    fraction = _share("Hold out this share of the rows.")
    folds = Whole(
        "Score every row out of fold. The run trains on all. Two labels need a row for each "
        "fold, and few groups make fewer folds.",
        2,
        declared.MOST_FOLDS,
    )
    refit = Flag("Measure a fit that holds out the fraction, but train the run on all rows.")
    dataset_id = Text("Score the rows of this dataset.")
    split = Text(
        "`last` goes by row order, and trains on no later row: a fraction is the last rows, "
        "and 5 folds score the last 5 of 6 stretches. A group belongs to the stretch of its "
        "first row. By default stratified, which gives each part its share of each label.",
        choices=("stratified", "last"),
    )
    copies = copies_field()

    @validates_schema
    def _check(self, data: dict[str, object], **_: object) -> None:
        _one_of(data, "fraction", "folds", "dataset_id")
        if "refit" in data and "fraction" not in data:
            raise ValidationError("Only a fraction can be refitted. Omit refit.", "refit")
        if "dataset_id" in data and "split" in data:
            raise ValidationError("With dataset_id no rows are split off. Omit split.", "split")


def _cost(description: str) -> Real:
    limits = validate.Range(1e-12, 1e12, error="Must be from {min:g} to {max:g}, not {input}.")
    return Real(description, required=True, validate=limits)


class CostsSchema(Body):
    false_positive = _cost("Of answering the positive label for a row that lacks it.")
    false_negative = _cost("Of missing a row that has it.")


class ThresholdSchema(Body):
    maximize = Text(choices=("f1", "balanced_accuracy"))
    min_recall = _share("Find at least this share of the positive rows.", may_be_whole=True)
    min_precision = _share(
        "Be right at least this often when saying yes. If no threshold is, the nearest is "
        "taken, and the explanation says so.",
        may_be_whole=True,
    )
    probability = _share("Say yes above this probability.")
    costs = fields.Nested(CostsSchema, metadata={"description": "Make the expected cost least."})

    @validates_schema
    def _check(self, data: dict[str, object], **_: object) -> None:
        _one_of(data, *self.fields)


class ClassWeight(fields.Field[Any]):
    _by_label = object_of({"type": "number", "exclusiveMinimum": 0})
    shape: ClassVar = {"anyOf": [{"type": "string", "enum": ["balanced"]}, _by_label]}

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        if value == "balanced":
            return value
        if not isinstance(value, dict):
            raise ValidationError('Must be "balanced", or an object with a weight for each label.')
        weights = {}
        for label, weight in value.items():
            try:
                weights[label] = Real(validate=POSITIVE).deserialize(weight)
            except ValidationError as error:
                raise ValidationError({label: error.messages}) from None
        return weights


class InitialWeights(fields.Field[Any]):
    shape: ClassVar = {"anyOf": [NUMBERS, {"type": "array", "items": NUMBERS}]}

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        nested = isinstance(value, list) and bool(value) and isinstance(value[0], list)
        numbers = fields.List(Real())
        return (fields.List(numbers) if nested else numbers).deserialize(value)


class InitialBias(fields.Field[Any]):
    shape: ClassVar = {"anyOf": [{"type": "number"}, NUMBERS]}

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        return (fields.List(Real()) if isinstance(value, list) else Real()).deserialize(value)


def _directions(**options: Any) -> fields.Dict:
    return fields.Dict(Text(), Text(choices=("up", "down")), **options)


_FIELDS: dict[object, Callable[..., fields.Field[Any]]] = {
    bool: Flag,
    int: Whole,
    float: Real,
    str: Text,
    declared.RuleName: Text,
    declared.Kernel: partial(fields.Nested, KernelSchema),
    declared.Validation: partial(fields.Nested, ValidationSchema),
    declared.Threshold: partial(fields.Nested, ThresholdSchema),
    declared.Label | None: LabelField,
    declared.ClassWeight | None: ClassWeight,
    declared.InitialWeights | None: InitialWeights,
    declared.InitialBias | None: InitialBias,
    declared.Directions | None: _directions,
    declared.ColumnNames | None: partial(fields.List, Text()),
}
_TYPES = typing.get_type_hints(declared.Params)


def request_field(name: str, **options: Any) -> fields.Field[Any]:
    """Document the default without filling it in: a continued run inherits what is left out."""
    about, default = declared.DECLARATIONS[name], getattr(declared.Params, name)
    metadata: dict[str, object] = {"description": about.description}
    if isinstance(default, str | int | float):
        metadata["default"] = default
    return _field(name, metadata=metadata, **_constraint(name), **options)


def response_schema(title: str, in_lists: bool = False) -> type[Schema]:
    shown = (n for n, about in declared.DECLARATIONS.items() if about.in_lists or not in_lists)
    return Reply.from_dict({name: _field(name, required=True) for name in shown}, name=title)


def is_number(name: str) -> bool:
    return _TYPES[name] in (int, float, int | None, float | None)


def _field(name: str, **options: Any) -> fields.Field[Any]:
    kind = _TYPES[name]
    members = typing.get_args(kind) or (kind,)
    # A type that has no field here fails at import.
    make = _FIELDS.get(kind) or _FIELDS[str if isinstance(members[0], EnumType) else members[0]]
    return make(allow_none=type(None) in members, **options)


def _constraint(name: str) -> dict[str, object]:
    about, kind = declared.DECLARATIONS[name], _TYPES[name]
    if kind is declared.RuleName:
        return {"choices": RULES}
    if isinstance(first := next(iter(typing.get_args(kind)), kind), EnumType):
        return {"choices": first}
    if kind == str | None:
        return {"validate": validate.Length(min=1)}
    if int in (kind, *typing.get_args(kind)) and about.least is not None:
        return {"least": about.least, "most": about.most or LARGEST_COUNT}
    limits = [
        validate.Range(
            about.above, min_inclusive=False, error="Must be greater than {min}, not {input}."
        ),
        validate.Range(about.least, error="Must be {min} or more, not {input}."),
        validate.Range(max=about.most, error="Must be at most {max}, not {input}."),
    ]
    return {"validate": [limit for limit in limits if (limit.min, limit.max) != (None, None)]}
