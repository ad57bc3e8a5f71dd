"""What the schemas of all requests build on."""

from typing import Any

import msgspec
from marshmallow import Schema, ValidationError, fields, post_load, pre_load

from novikoff.ingest.bodies.json_values import decode_value
from novikoff.web.current import context
from novikoff.web.fields import QueryWhole, Text, Undecoded

_NULL = msgspec.Raw(b"null")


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


def limit_field(default: int) -> QueryWhole:
    about = "A page is also capped in bytes and in work, so it may be shorter."
    return QueryWhole(about, least=1, load_default=default)


def format_field(description: str) -> Text:
    return Text(description, choices=("json", "csv"), load_default="json")


class PageQuery(Strict):
    limit = limit_field(100)
    cursor = Text("The `next` of the page before.")

    @post_load
    def _cap(self, data: dict[str, int], **_: Any) -> dict[str, int]:
        return data | {"limit": min(data["limit"], context().limits.page_items)}
