"""The request that starts a run."""

from collections.abc import Iterable
from typing import Any, ClassVar

from marshmallow import ValidationError, fields, post_load, validate, validates_schema

from novikoff.api.schemas.common import Body, doc
from novikoff.api.schemas.datasets import NewDataset
from novikoff.api.schemas.fields import (
    NUMBERS,
    POSITIVE,
    Flag,
    Label,
    Real,
    Text,
    Whole,
    between,
    name_field,
)
from novikoff.learning import recipe
from novikoff.operations.params import DEFAULTS

_NOT_NEGATIVE = validate.Range(0, error="Must be 0 or more, not {input}.")
_KERNEL_FIELDS = {"linear": [], "polynomial": ["gamma", "coef0", "degree"], "rbf": ["gamma"]}


def _one_of(choices: Iterable[str]) -> validate.OneOf:
    return validate.OneOf([str(choice) for choice in choices])


def _about(name: str, description: str) -> dict[str, Any]:
    """Document a default without filling it in: a continued run inherits what is left out."""
    return doc(description) | {"default": DEFAULTS[name]}


def positive_label_field(**options: Any) -> Label:
    return Label(allow_none=True, metadata=doc("Take just this label against the rest."), **options)


class Kernel(Body):
    type = Text(required=True, validate=_one_of(recipe.KernelType))
    gamma = Real(validate=POSITIVE, metadata=doc("For polynomial and rbf; 1 by default."))
    coef0 = Real(validate=_NOT_NEGATIVE, metadata=doc("For polynomial; 1 by default."))
    degree = Whole(validate=between(1, 1000), metadata=doc("For polynomial; 2 by default."))

    @post_load
    def _complete(self, data: dict[str, Any], **_: Any) -> dict[str, Any]:
        kind = data.pop("type")
        for name in sorted(data.keys() - _KERNEL_FIELDS[kind]):
            raise ValidationError(f"A kernel of type {kind} has no {name}.", name)
        defaults = {name: getattr(recipe.Kernel, name) for name in _KERNEL_FIELDS[kind]}
        return {"type": kind} | defaults | data


class ClassWeight(fields.Field[Any]):
    shape: ClassVar = {
        "anyOf": [
            {"type": "string", "enum": ["balanced"]},
            {"type": "object", "additionalProperties": {"type": "number", "exclusiveMinimum": 0}},
        ]
    }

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


class TrainRequest(Body):
    dataset_id = Text(load_default=None)
    dataset = fields.Nested(
        NewDataset, load_default=None, metadata=doc("A new dataset, in place of `dataset_id`.")
    )
    name = name_field("Any text to know the run by.")
    algorithm = Text(validate=_one_of(recipe.Algorithm), metadata=_about("algorithm", "The rule."))
    learning_rate = Real(
        validate=POSITIVE, allow_none=True, metadata=doc("By default 1, and for ADALINE 1/(2R²).")
    )
    fit_bias = Flag(metadata=_about("fit_bias", "If false, b stays 0."))
    max_epochs = Whole(
        validate=between(1), metadata=_about("max_epochs", "Counted from the very start.")
    )
    max_seconds = Real(
        validate=POSITIVE,
        metadata=_about("max_seconds", "Training time. The one stop that is not reproducible."),
    )
    positive_label = positive_label_field()
    order = Text(validate=_one_of(recipe.Order), metadata=_about("order", "How rows are visited."))
    seed = Whole(validate=between(0, 2**63 - 1), metadata=_about("seed", "For the random orders."))
    kernel = fields.Nested(Kernel, metadata=doc("For the dual form. By default linear."))
    predictor = Text(
        validate=_one_of(recipe.PredictorKind),
        metadata=_about("predictor", "Which weights the run predicts with."),
    )
    standardize = Flag(
        metadata=_about("standardize", "Trace and bound are then in standardized units.")
    )
    tolerance = Real(
        validate=_NOT_NEGATIVE, allow_none=True, metadata=doc("For ADALINE; 1e-6 by default.")
    )
    class_weight = ClassWeight(
        allow_none=True, metadata=doc("Multiplies η by a row's label, named by its text.")
    )
    initial_weights = InitialWeights(
        allow_none=True, metadata=doc("One list for all classifiers, or one for each.")
    )
    initial_bias = InitialBias(
        allow_none=True, metadata=doc("One number for all classifiers, or one for each.")
    )
    continue_from = Text(
        allow_none=True,
        validate=validate.Length(min=1),
        metadata=doc("A finished run to go on from. Only caps, name and dataset may differ."),
    )

    @validates_schema
    def _one_dataset(self, data: dict[str, Any], **_: Any) -> None:
        given = (data["dataset_id"] is not None) + (data["dataset"] is not None)
        if given > 1 or not (given or data.get("continue_from")):
            raise ValidationError("Give either dataset_id or dataset, and not both.")
