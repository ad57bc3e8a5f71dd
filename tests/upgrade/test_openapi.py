"""openapi.yaml breaks nothing that a release's document promised."""

import copy

import pytest
import yaml

from tests.support.client import ROOT
from tests.upgrade import on_purpose
from tests.upgrade.openapi_breaks import breaks
from tests.upgrade.releases import RELEASES, released_file


@pytest.mark.parametrize("version", RELEASES)
def test_the_document_keeps_what_the_release_promised(version):
    released = yaml.load(released_file(version, "openapi.yaml"), yaml.CSafeLoader)
    current = yaml.load((ROOT / "openapi.yaml").read_text(), yaml.CSafeLoader)
    assert on_purpose.without(on_purpose.OPENAPI, breaks(released, current)) == []


DOCUMENT = yaml.safe_load("""
security: [{key: []}, {}]
paths:
  /runs:
    parameters:
    - {in: query, name: limit, schema: {type: integer, default: 10, minimum: 1, maximum: 99}}
    post:
      operationId: train
      requestBody:
        content: {json: {schema: {$ref: '#/components/schemas/Request'}}}
      responses:
        '202':
          headers: {Location: {schema: {type: string}}}
          content: {json: {schema: {type: array, items: {$ref: '#/components/schemas/Run'}}}}
components:
  schemas:
    Request:
      type: object
      additionalProperties: false
      required: [rule]
      properties:
        rule: {type: string, enum: [batch, dual]}
        name: {type: [string, 'null'], default: null}
        weights:
          anyOf:
          - {type: array, items: {type: number}}
          - {type: array, items: {type: array, items: {type: number}}}
          - {type: object, additionalProperties: {type: number}}
    Run:
      type: object
      required: [updates, status]
      properties:
        updates: {type: integer}
        status: {type: string, enum: [queued]}
        cycle:
          anyOf: [{$ref: '#/components/schemas/Cycle'}, {type: 'null'}]
    Cycle:
      type: object
      properties: {period: {type: integer}}
""")
GONE = object()
POST = "paths /runs post"
LIMIT = "paths /runs parameters 0"
ACCEPTED = f"{POST} responses 202"
REQUEST, RUN = "components schemas Request", "components schemas Run"
PAGE = {"in": "query", "name": "page", "schema": {"type": "integer"}}


def edited(place, value):
    document = node = copy.deepcopy(DOCUMENT)
    for word in place.split():
        parent, key = node, int(word) if isinstance(node, list) else word
        node = parent[key] if isinstance(parent, list) else parent.get(key)
    if value is GONE:
        del parent[key]
    else:
        parent[key] = value
    return document


@pytest.mark.parametrize(
    ("place", "value", "report"),
    [
        ("paths /runs", GONE, "route POST /runs: removed"),
        (POST, GONE, "route POST /runs: removed"),
        (f"{POST} operationId", "start", "operationId changed"),
        ("security 1", GONE, "security narrowed"),
        (LIMIT, GONE, "parameter limit in query: removed"),
        (f"{LIMIT} required", True, "parameter limit in query: newly required"),
        (f"{POST} parameters", [PAGE | {"required": True}], "page in query: newly required"),
        (f"{LIMIT} schema type", "string", "type integer refused"),
        (f"{LIMIT} schema default", 20, "default changed"),
        (f"{LIMIT} schema minimum", 2, "minimum narrowed"),
        (f"{LIMIT} schema maximum", 98, "maximum narrowed"),
        (f"{POST} requestBody required", True, "body: newly required"),
        (f"{POST} requestBody content json", GONE, "media type json: removed"),
        (f"{REQUEST} required", ["rule", "name"], "field name: newly required"),
        (f"{REQUEST} properties name", GONE, "field name: removed"),
        (f"{REQUEST} properties name type", "string", "field name: type null refused"),
        (f"{REQUEST} properties name default", GONE, "field name: default changed"),
        (f"{REQUEST} properties name maxLength", 5, "field name: maxLength narrowed"),
        (f"{REQUEST} properties name pattern", "^a", "field name: pattern narrowed"),
        (f"{REQUEST} properties name enum", ["a"], "field name: enum narrowed"),
        (f"{REQUEST} properties rule enum", ["dual"], "field rule: enum narrowed"),
        (f"{REQUEST} properties weights anyOf 1", GONE, "field weights: type array refused"),
        (f"{REQUEST} properties weights anyOf 0 items type", "integer", "type number refused"),
        (f"{REQUEST} properties weights anyOf 2 additionalProperties", False, "number refused"),
        (ACCEPTED, GONE, "status 202: removed"),
        (f"{ACCEPTED} headers", GONE, "header Location: removed"),
        (f"{ACCEPTED} content json", GONE, "status 202: media type json: removed"),
        (f"{RUN} properties updates", GONE, "field updates: removed"),
        (f"{RUN} properties updates type", "number", "field updates: type number added"),
        (f"{RUN} properties updates type", ["integer", "null"], "field updates: type null added"),
        (f"{RUN} required", ["status"], "field updates: became optional"),
        (f"{RUN} properties cycle anyOf 0", GONE, "field cycle: type object removed"),
        ("components schemas Cycle properties period", GONE, "cycle: field period: removed"),
    ],
)
def test_each_kind_of_break_is_found(place, value, report):
    found = breaks(DOCUMENT, edited(place, value))
    assert any(one.endswith(report) for one in found), found


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("paths /models", {"get": {"responses": {}}}),
        (f"{POST} description", "Starts a run."),
        (f"{POST} parameters", [PAGE]),
        (f"{POST} responses 200", {}),
        (f"{LIMIT} schema maximum", GONE),
        (f"{LIMIT} schema minimum", 0),
        (f"{REQUEST} required", GONE),
        (f"{REQUEST} properties cost", {"type": "number"}),
        (f"{REQUEST} properties rule enum", ["adaline", "batch", "dual"]),
        (f"{RUN} properties cost", {"type": "number"}),
        (f"{RUN} properties status enum", ["queued", "paused"]),
        (f"{RUN} properties cycle", DOCUMENT["components"]["schemas"]["Cycle"]),
    ],
)
def test_what_no_caller_would_notice_is_no_break(place, value):
    assert breaks(DOCUMENT, edited(place, value)) == []
