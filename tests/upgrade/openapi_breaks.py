"""Find what an OpenAPI document breaks for a caller that was written against an older one."""

import operator

METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace")
TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"]
# Keyword: whether a new value is tighter than an old one
LIMITS = {
    **dict.fromkeys(
        ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"), operator.gt
    ),
    **dict.fromkeys(
        ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"), operator.lt
    ),
    **dict.fromkeys(("pattern", "format", "const", "multipleOf", "uniqueItems"), operator.ne),
}


def breaks(old, new):
    """List each break, with its place."""
    old, new = (_operations(_inlined(document, document)) for document in (old, new))
    return list(_each("route", old, new, _operation))


def _inlined(node, document):
    """Put in place of each $ref what it names."""
    if isinstance(node, list):
        return [_inlined(item, document) for item in node]
    if not isinstance(node, dict):
        return node
    named = {}
    if "$ref" in node:
        named = document
        for key in node["$ref"].split("/")[1:]:
            named = named[key]
        named = _inlined(named, document)
    return named | {key: _inlined(value, document) for key, value in node.items() if key != "$ref"}


def _operations(document):
    found = {}
    for path, item in document["paths"].items():
        for method in filter(item.__contains__, METHODS):
            listed = item.get("parameters", []) + item[method].get("parameters", [])
            found[f"{method.upper()} {path}"] = (
                {"security": document.get("security")}
                | item[method]
                | {"parameters": {f"{one['name']} in {one['in']}": one for one in listed}}
            )
    return found


def _each(kind, old, new, compare):
    """Everything that had a name must still be there, and pass `compare`."""
    for name, thing in old.items():
        if name not in new:
            yield f"{kind} {name}: removed"
        else:
            yield from (f"{kind} {name}: {found}" for found in compare(thing, new[name]))


def _same(old, new, *keywords):
    for keyword in keywords:
        if keyword in old and (keyword not in new or old[keyword] != new[keyword]):
            yield f"{keyword} changed"


def _operation(old, new):
    yield from _same(old, new, "operationId")
    # No requirement at all is the same as an empty one.
    if any(way not in (new["security"] or [{}]) for way in old["security"] or [{}]):
        yield "security narrowed"
    yield from _each("parameter", old["parameters"], new["parameters"], _parameter)
    for name, parameter in new["parameters"].items():
        if parameter.get("required") and not old["parameters"].get(name, {}).get("required"):
            yield f"parameter {name}: newly required"
    old_body, new_body = old.get("requestBody", {}), new.get("requestBody", {})
    if new_body.get("required") and not old_body.get("required"):
        yield "body: newly required"
    yield from _content(old_body, new_body, _accepted)
    yield from _each("status", old["responses"], new["responses"], _response)


def _parameter(old, new):
    yield from _same(old, new, "style", "explode")
    yield from _accepted(old["schema"], new["schema"])


def _response(old, new):
    yield from _each("header", old.get("headers", {}), new.get("headers", {}), _header)
    yield from _content(old, new, _answered)


def _header(old, new):
    yield from _answered(old.get("schema", {}), new.get("schema", {}))


def _content(old, new, compare):
    def schemas(message):
        return {name: one.get("schema", {}) for name, one in message.get("content", {}).items()}

    yield from _each("media type", schemas(old), schemas(new), compare)


def _shapes(schema):
    """Split a schema into alternatives of one type each."""
    if isinstance(schema, bool):
        return _shapes({}) if schema else []
    rest = {key: value for key, value in schema.items() if key not in ("anyOf", "oneOf")}
    if alternatives := schema.get("anyOf") or schema.get("oneOf"):
        return [shape for one in alternatives for shape in _shapes(rest | one)]
    types = schema.get("type", TYPES)
    return [schema | {"type": one} for one in ([types] if isinstance(types, str) else types)]


def _fits(shape, other):
    return shape["type"] == other["type"] or (shape["type"], other["type"]) == ("integer", "number")


def _closest(findings):
    """One alternative that fits is enough."""
    return min(map(list, findings), key=len)


def _accepted(old, new):
    """A request must take every value that it took."""
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        yield from _same(old, new, "default")
    for shape in _shapes(old):
        if fitting := [other for other in _shapes(new) if _fits(shape, other)]:
            yield from _closest(_accepted_shape(shape, other) for other in fitting)
        else:
            yield f"type {shape['type']} refused"


def _accepted_shape(old, new):
    for keyword, is_tighter in LIMITS.items():
        if keyword in new and (keyword not in old or is_tighter(new[keyword], old[keyword])):
            yield f"{keyword} narrowed"
    if "enum" in new and ("enum" not in old or any(one not in new["enum"] for one in old["enum"])):
        yield "enum narrowed"
    if old["type"] == "array":
        yield from _accepted(old.get("items", True), new.get("items", True))
    if old["type"] == "object":
        yield from _each("field", old.get("properties", {}), new.get("properties", {}), _accepted)
        yield from _accepted(*(one.get("additionalProperties", True) for one in (old, new)))
        for name in sorted({*new.get("required", [])} - {*old.get("required", [])}):
            yield f"field {name}: newly required"


def _answered(old, new):
    """An answer must keep its types and fields. It may gain fields, and values of an enum."""
    if old == new:
        return
    for shape in _shapes(new):
        if not any(_fits(shape, other) for other in _shapes(old)):
            yield f"type {shape['type']} added"
    for shape in _shapes(old):
        if fitting := [other for other in _shapes(new) if other["type"] == shape["type"]]:
            yield from _closest(_answered_shape(shape, other) for other in fitting)
        elif shape["type"] != "null":
            yield f"type {shape['type']} removed"


def _answered_shape(old, new):
    yield from _same(old, new, "format")
    if old["type"] == "array" and "items" in old:
        yield from _answered(old["items"], new.get("items", True))
    if old["type"] == "object":
        fields = new.get("properties", {})
        yield from _each("field", old.get("properties", {}), fields, _answered)
        if isinstance(values := old.get("additionalProperties"), dict):
            yield from _answered(values, new.get("additionalProperties", True))
        for name in old.get("required", []):
            if name in fields and name not in new.get("required", []):
                yield f"field {name}: became optional"
