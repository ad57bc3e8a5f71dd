"""What all schemas build on."""

from typing import Any

import msgspec
from marshmallow import INCLUDE, Schema, ValidationError, fields, post_load, pre_load, validate

from novikoff.ingest.bodies.json_values import decode_value
from novikoff.jobs.tables import Status
from novikoff.web.current import context
from novikoff.web.fields import Text, Undecoded, between

_NULL = msgspec.Raw(b"null")


def doc(description: str, optional: bool = False) -> dict[str, object]:
    """Describe a field. An optional one may be absent from a response."""
    return {"description": description} | ({"optional": True} if optional else {})


class Strict(Schema):
    """A request. It names the fields that it takes when it is sent another."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.error_messages = {
            "unknown": f"Unknown field. The fields here are {', '.join(self.load_fields)}.",
            "type": "Must be an object.",
        }


class Body(Strict):
    """A JSON object, whose fields arrive undecoded so that large arrays can stay so."""

    @pre_load
    def _decode(self, data: Any, **_: Any) -> Any:
        if isinstance(data, msgspec.Raw):
            try:
                data = msgspec.json.decode(data, type=dict[str, msgspec.Raw])
            except (msgspec.DecodeError, UnicodeError):
                raise ValidationError("Must be an object.") from None
        if not isinstance(data, dict):
            return data
        depth = context().limits.json_depth
        return {
            name: value if self._stays_raw(name, value) else decode_value(value, name, depth)
            for name, value in data.items()
        }

    def _stays_raw(self, name: str, value: Any) -> bool:
        field = self.load_fields.get(name)
        if field is None or not isinstance(value, msgspec.Raw):
            return True
        return isinstance(field, Undecoded | fields.Nested) and value != _NULL


class Reply(Schema):
    """A response. Its fields are always present, unless marked optional."""

    def on_bind_field(self, field_name: str, field_obj: fields.Field[Any]) -> None:
        field_obj.required = not field_obj.metadata.get("optional")

    class Meta:
        # Documents that fields may be added.
        unknown = INCLUDE


def limit_field(default: int) -> fields.Integer:
    about = doc("A page is also capped in bytes and in work, so it may be shorter.")
    return fields.Integer(load_default=default, validate=between(1), metadata=about)


class PageQuery(Strict):
    limit = limit_field(100)
    cursor = Text(metadata=doc("The `next` of the page before."))

    @post_load
    def _cap(self, data: dict[str, int], **_: Any) -> dict[str, int]:
        return data | {"limit": min(data["limit"], context().limits.page_items)}


def next_field() -> fields.String:
    return fields.String(allow_none=True, metadata=doc("The `cursor` of the next page, if any."))


STATUS = validate.OneOf([status.value for status in Status])


class Problem(Reply):
    type = fields.String()
    title = fields.String()
    status = fields.Integer()
    detail = fields.String(
        metadata={
            "description": "The cause, the place and the way out.",
            "example": "Row 2 of features has 1 value but row 0 has 2.",
        }
    )
