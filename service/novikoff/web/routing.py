"""A blueprint that parses strictly, and the conventions that routes share."""

from collections.abc import Callable
from typing import Any, ClassVar, Literal, NoReturn, TypeVar, cast, is_typeddict

import flask_smorest
from marshmallow import RAISE, Schema, ValidationError, fields
from webargs.flaskparser import FlaskParser

from novikoff.errors import InvalidError, quoted
from novikoff.ingest.bodies.json_values import decode_object
from novikoff.limits import Limits
from novikoff.web import access, bodies, current, receipts, waiting
from novikoff.web.idempotency import IDEMPOTENCY_KEY
from novikoff.web.keyring import Role
from novikoff.web.problems import component_of
from novikoff.web.records import schema_of

View = TypeVar("View", bound=Callable[..., Any])

FILE = {"type": "string", "format": "binary"}
PREFER = {
    "name": "Prefer",
    "in": "header",
    "description": f"`wait=N` waits for the work to end, for up to {Limits.wait_seconds} seconds.",
    "schema": {"type": "string"},
    "example": "wait=30",
}
LOCATION = {"Location": {"description": "Where to GET it.", "schema": {"type": "string"}}}


class _Parser(FlaskParser):
    DEFAULT_UNKNOWN_BY_LOCATION: ClassVar = {"json": RAISE, "query": RAISE}  # type: ignore[misc]

    def __init__(self) -> None:
        super().__init__()
        self._defaults: dict[Schema, dict[str, Any]] = {}

    def parse(self, argmap: Any, req: Any = None, **options: Any) -> Any:
        # Most requests have no query, and parsing none costs more than predicting a row.
        if options["location"] != "query" or current.request().query_string:
            return super().parse(argmap, req, **options)
        if argmap not in self._defaults:
            self._defaults[argmap] = super().parse(argmap, req, **options)
        return dict(self._defaults[argmap])

    def load_json(self, req: Any, schema: Schema) -> Any:
        body = bodies.json_body()
        return decode_object(body) if body else {}

    def load_querystring(self, req: Any, schema: Schema) -> Any:
        for name, values in req.args.lists():
            if len(set(values)) > 1 and not isinstance(schema.fields.get(name), fields.List):
                raise InvalidError(
                    f"{quoted(name)}: it is given {len(values)} times. Give it once."
                )
        return super().load_querystring(req, schema)

    def handle_error(self, error: ValidationError, *_: Any, **__: Any) -> NoReturn:
        assert isinstance(error.messages, dict)
        (by_field,) = error.messages.values()
        raise ValidationError(by_field)


class Routes(flask_smorest.Blueprint):  # type: ignore[misc]
    ARGUMENTS_PARSER = _Parser()

    def __init__(self, tag: str, description: str, name: str | None = None) -> None:
        """Folders that share a tag in the OpenAPI document tell their routes apart by `name`."""
        super().__init__(name or tag, __name__, description=description)
        self.tag = tag
        self._with_query: set[str] = set()
        self._waiting: set[str] = set()
        self._roles: dict[str, Role | None] = {}

    def operation(
        self,
        method: str,
        rule: str,
        problems: tuple[int, ...] = (),
        waits: bool = False,
        creates: bool = False,
        role: Role | Literal["usual"] | None = "usual",
    ) -> Callable[[View], View]:
        """Register a route. Its function's name is its operationId.

        If the function returns a record, that is documented as the answer. It usually takes the
        role `read` to GET, and `write` to do anything else. With None, any key will do.
        """
        needed = (Role.READ if method == "GET" else Role.WRITE) if role == "usual" else role
        roles = {"x-roles": [one.value for one in Role if one.may(needed)]}

        def register(view: View) -> View:
            declared = getattr(view, "_apidoc", {}).get("arguments", {}).get("parameters", [])
            if any(parameter["in"] == "query" for parameter in declared):
                self._with_query.add(f"{self.name}.{view.__name__}")
            self._roles[f"{self.name}.{view.__name__}"] = needed
            documented = self.doc(operationId=view.__name__, tags=[self.tag], **roles)(view)
            if is_typeddict(record := view.__annotations__["return"]):
                documented = self.response(200, record)(documented)
            headers, statuses = [], list(problems)
            if waits:
                self._waiting.add(f"{self.name}.{view.__name__}")
                headers.append(PREFER)
                statuses.append(429)
            if creates:
                headers.append(IDEMPOTENCY_KEY)
            for header in headers:
                arguments = documented._apidoc.setdefault("arguments", {})
                arguments.setdefault("parameters", []).append(header)
            if method in ("POST", "PUT", "PATCH") and needed in (Role.WRITE, Role.ADMIN):
                documented = self.response(
                    202,
                    receipts.ReceiptView,
                    content_type=receipts.MEDIA_TYPE,
                    description=receipts.DESCRIPTION,
                )(documented)
            for status in statuses:
                documented = self.alt_response(status, response=component_of(status))(documented)
            self.add_url_rule(rule, view.__name__, documented, methods=[method])
            return view

        return register

    def check(self, request: current.Request) -> None:
        """The gate calls this before any of these routes."""
        access.require(request.caller, self._roles[request.endpoint or ""])
        if request.query_string and request.args and request.endpoint not in self._with_query:
            raise InvalidError(
                f"{quoted(next(iter(request.args)))}: this route takes no query parameters."
            )
        # Before the route does anything, so that a refused request has created nothing.
        if request.endpoint in self._waiting and waiting.asked_seconds():
            waiting.hold()

    def query(self, schema: type[Schema], **options: Any) -> Callable[[View], View]:
        """Pass the query's parameters to the route, by their names."""
        return self.body(schema, location="query", **options)

    def body(self, schema: type[Schema], **options: Any) -> Callable[[View], View]:
        """Pass the fields of the JSON body to the route, by their names."""
        options.setdefault("as_kwargs", True)
        # Given a class, the parser would build a schema for every request.
        parsing = self.arguments(schema(), **options)

        def declare(view: View) -> View:
            parsed = parsing(view)
            parsed._apidoc["arguments"]["responses"][422] = component_of(422)
            return cast(View, parsed)

        return declare

    def response(self, status: int, record: Any = None, **options: Any) -> Callable[[View], View]:
        """Document an answer. What the route returns is sent as it is."""
        return self.alt_response(status, schema=record and schema_of(record), **options)

    def work_response(self, record: type, thing: str) -> Callable[[View], View]:
        """Document a route that answers 202 until its work has ended."""
        ended = self.response(200, record, description=f"The {thing} has ended", headers=LOCATION)
        pending = self.pending_response(record, f"The {thing} is pending")
        return lambda view: ended(pending(view))

    def pending_response(self, record: type, description: str) -> Callable[[View], View]:
        again = {"description": "Seconds until it is worth asking.", "schema": {"type": "integer"}}
        headers = LOCATION | {"Retry-After": again}
        return self.response(202, record, description=description, headers=headers)

    def alt_response(self, status: int, **options: Any) -> Callable[[View], View]:
        return _in_place(super().alt_response(status, **options))

    def doc(self, **entries: Any) -> Callable[[Any], Any]:
        return _in_place(super().doc(**entries))


def _in_place(decorator: Callable[[Any], Any]) -> Callable[[View], View]:
    """Take only the documentation from a decorator that would add a call to every request."""

    def document(view: View) -> View:
        vars(view)["_apidoc"] = decorator(view)._apidoc
        return view

    return document
