"""Fields that take JSON at its word: "1" is no number, and 1 is no boolean."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from marshmallow import ValidationError, fields, validate

from novikoff.ingest.bodies.json_values import described

LARGEST_COUNT = 2**53
MAX_NAME_LENGTH = 1000

LABEL = {"type": ["string", "number", "boolean"]}
INTEGERS = {"type": "array", "items": {"type": "integer"}}
NUMBERS = {"type": "array", "items": {"type": "number"}}
MAX_TAGS = 50
POSITIVE = validate.Range(0, min_inclusive=False, error="Must be greater than 0, not {input}.")


def object_of(values: object) -> dict[str, object]:
    return {"type": "object", "additionalProperties": values}


CELL = {"type": ["number", "string", "boolean", "null"]}
ROW = {"anyOf": [{"type": "array", "items": CELL}, object_of(CELL)]}


class _Declared:
    """Lets a field state its description and the commonest limits in few words."""

    def __init__(
        self,
        description: str = "",
        least: int | None = None,
        most: int = LARGEST_COUNT,
        choices: Iterable[object] | None = None,
        **options: Any,
    ) -> None:
        if description:
            options["metadata"] = {"description": description}
        if least is not None:
            options["validate"] = validate.Range(least, most, error="Must be from {min} to {max}.")
        if choices is not None:
            options["validate"] = validate.OneOf([getattr(one, "value", one) for one in choices])
        super().__init__(**options)


class Flag(_Declared, fields.Boolean):
    def _deserialize(self, value: Any, *_: Any, **__: Any) -> bool:
        if not isinstance(value, bool):
            raise _wrong("true or false", value)
        return value


class Real(_Declared, fields.Float):
    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> float:
        if type(value) not in (int, float):
            raise _wrong("a number", value)
        return super()._deserialize(value, *args, **kwargs)


class Whole(_Declared, fields.Integer):
    """Also takes 1e6, which is how people write a million."""

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> int:
        if type(value) not in (int, float) or value != int(value):
            raise _wrong("a whole number", value)
        return int(value)


class Text(_Declared, fields.String):
    def _deserialize(self, value: Any, *_: Any, **__: Any) -> str:
        if not isinstance(value, str):
            raise _wrong("a string", value)
        if "\0" in value:
            raise ValidationError("Must not hold a NUL character.")
        return value


class LabelField(_Declared, fields.Field[Any]):
    shape: ClassVar = LABEL

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        if not isinstance(value, str | int | float):
            raise _wrong("a string, a number or a boolean", value)
        return value


class PassedOn(_Declared, fields.Field[Any]):
    """A value that is passed on as it is, since going through it in Python would be slow."""

    def __init__(self, shape: Mapping[str, object], description: str = "", **options: Any) -> None:
        super().__init__(description, **options)
        self.shape = shape


class Undecoded(PassedOn):
    """An array that stays raw JSON, for a reader that decodes it by type."""


class QueryFlag(_Declared, fields.Boolean):
    """A query holds only text, so this reads `true` and `1`."""


class QueryWhole(_Declared, fields.Integer):
    """Reads digits."""


class QueryReal(_Declared, fields.Float):
    """Reads a finite number."""


class CommaList(fields.List[str]):
    """Items in a query string: separated by commas, or in a parameter that is repeated."""

    def __init__(self, description: str, choices: list[str] | None = None) -> None:
        super().__init__(Text(choices=choices), metadata={"description": description})

    def _deserialize(self, value: Any, *args: Any, **kwargs: Any) -> list[str | None]:
        items = [item for items in value for item in items.split(",")]
        return super()._deserialize(items, *args, **kwargs)


def row_numbers(description: str) -> fields.List[int]:
    return fields.List(QueryWhole(least=0), metadata={"description": description})


def name_field(description: str) -> Text:
    length = validate.Length(max=MAX_NAME_LENGTH, error="Must be at most {max} characters long.")
    return Text(description, load_default=None, validate=length)


def tags_field(**options: Any) -> fields.Dict:
    key = validate.Regexp("^[^:]{1,64}$", error="A tag's key has 1 to 64 characters, and no colon.")
    value = validate.Length(max=MAX_NAME_LENGTH, error="Must be at most {max} characters long.")
    count = validate.Length(max=MAX_TAGS, error="There may be at most {max} tags.")
    about = {"description": "Strings to find the run by."}
    return fields.Dict(
        Text(validate=key), Text(validate=value), validate=count, metadata=about, **options
    )


def _wrong(expected: str, value: object) -> ValidationError:
    return ValidationError(f"Must be {expected}, not {described(value)}.")
