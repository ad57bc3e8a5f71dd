"""Answers as plain values, and what a later answer has lost of an earlier one."""

import csv
import io
import json

import numpy as np
import sqlalchemy as sa

HEADERS = ("Content-Type", "Location", "Novikoff-Model-Version")


def answer(response):
    headers = {name: response.headers[name] for name in HEADERS if name in response.headers}
    return {"status": response.status_code, "headers": headers, "body": _body(response)}


def _body(response):
    match response.headers["Content-Type"].partition(";")[0]:
        case "text/csv":
            return list(csv.DictReader(io.StringIO(response.text)))
        case "application/x-ndjson":
            return [json.loads(line) for line in response.text.splitlines()]
        case "application/x-npy":
            array = np.load(io.BytesIO(response.content))
            return {"dtype": array.dtype.str, "values": array.tolist()}
    return response.json()


def select(database_url, query):
    url = database_url.replace("postgresql://", "postgresql+psycopg://")
    with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
        return [dict(row) for row in connection.execute(sa.text(query)).mappings()]


def changes(old, new, place=""):
    """List where `new` departs from `old`, in any bit.

    It may have more fields, and an explanation, or that of a refusal, may have other words.

    >>> changes({"a": [1.5]}, {"a": [1.5], "b": 2})
    []
    >>> changes({"a": [0.0, 1], "b": 2}, {"a": [-0.0, True]})
    ['/a/0: 0.0 became -0.0', '/a/1: 1 became True', '/b: gone']
    >>> changes({"a": [1]}, {"a": [1, 2]})
    ['/a: 1 items became 2']
    >>> changes([{"explanation": "Yes."}] * 2, [{"explanation": "It is."}, {"explanation": None}])
    ["/1/explanation: 'Yes.' became None"]
    """
    if isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            return [f"{place}: {len(old)} items became {len(new)}"]
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if not (isinstance(old, dict) and isinstance(new, dict)):
        if place.endswith(("/explanation", "/body/detail")) and old and new:
            return []
        return [] if repr(old) == repr(new) else [f"{place}: {old!r} became {new!r}"]
    found = []
    for key, value in old.items():
        here = f"{place}/{key}"
        found += changes(value, new[key], here) if key in new else [f"{here}: gone"]
    return found
