"""Fields that take JSON at its word: "1" is no number, and 1 is no boolean."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

import msgspec
from marshmallow import ValidationError, fields, validate

from novikoff.ingest.bodies.json_values import described

LARGEST_COUNT = 2**53
MAX_NAME_LENGTH = 1000

LABEL = {"type": ["string", "number", "boolean"]}
INTEGERS = {"type": "array", "items": {"type": "integer"}}
NUMBERS = {"type": "array", "items": {"type": "number"}}


def between(least: int, most: int = LARGEST_COUNT) -> validate.Range:
    return validate.Range(least, most, error="Must be from {min} to {max}.")


POSITIVE = validate.Range(0, min_inclusive=False, error="Must be greater than 0, not {input}.")


def _wrong(expected: str, value: object) -> ValidationError:
    return ValidationError(f"Must be {expected}, not {described(value)}.")


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


class Flag(fields.Boolean):
    def _deserialize(self, value: Any, *_: Any, **__: Any) -> bool:
        if not isinstance(value, bool):
            raise _wrong("true or false", value)
        return value


class Real(fields.Float):
    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> float:
        if not _is_number(value):
            raise _wrong("a number", value)
        return super()._deserialize(value, *args, **kwargs)


class Whole(fields.Integer):
    """Also takes 1e6, which is how people write a million."""

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> int:
        if not _is_number(value) or value != int(value):
            raise _wrong("a whole number", value)
        return int(value)


class Text(fields.String):
    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        if not isinstance(value, str):
            raise _wrong("a string", value)
        if "\0" in value:
            raise ValidationError("Must not hold a NUL character.")
        return value


def one_of(choices: Iterable[str]) -> validate.OneOf:
    return validate.OneOf([str(choice) for choice in choices])


def name_field(description: str) -> Text:
    length = validate.Length(max=MAX_NAME_LENGTH, error="Must be at most {max} characters long.")
    return Text(load_default=None, validate=length, metadata={"description": description})


class CommaList(fields.List[str]):
    """Items in a query string: separated by commas, or in a parameter that is repeated."""

    def __init__(self, choices: list[str] | None = None, **options: Any) -> None:
        super().__init__(Text(validate=validate.OneOf(choices) if choices else None), **options)

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> list[str | None]:
        items = [item for items in value for item in items.split(",")]
        return super()._deserialize(items, *args, **kwargs)


class LabelField(fields.Field[Any]):
    shape: ClassVar = LABEL

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        if not isinstance(value, str | int | float):
            raise _wrong("a string, a number or a boolean", value)
        return value


class Shaped(fields.Field[Any]):
    """A value that is passed on as it is, since going through it in Python would be slow."""

    def __init__(self, shape: Mapping[str, object], **options: Any) -> None:
        super().__init__(**options)
        self.shape = shape


class Undecoded(Shaped):
    """An array that stays raw JSON, for a reader that decodes it by type."""

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> msgspec.Raw:
        assert isinstance(value, msgspec.Raw)
        return value
