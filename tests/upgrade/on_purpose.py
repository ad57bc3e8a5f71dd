"""What answers otherwise than in a release, on purpose, and where the changelog says so."""

import math
import re
from typing import NamedTuple


class Change(NamedTuple):
    entry: str
    """Words of the changelog's entry for it."""
    now: str
    """For an example, what it prints now. Otherwise a pattern for what the comparison lists."""


# By what an example in the docs of 0.2.0 showed
EXAMPLES = {
    "Held out  89.3% of 300 rows (85.3% to 92.3%)": Change(
        "folds are dealt", "Held out  88.6% of 300 rows ("
    ),
    "Model     soft_margin, standardized, cost 1.0; the best of 21 candidates": Change(
        "chooses by log loss", "Model     logistic, standardized"
    ),
    'Heaviest  +2.293 for "pass"  hours': Change("`Matters`", "hours: higher values speak"),
    '          +1.594 for "pass"  sleep': Change("`Matters`", "sleep: higher values speak"),
    "P60,4.0,5.0,small": Change("whole numbers have no", "P60,4,5,small"),
    "review:lovely": Change("`Matters`", 'review: "lovely"'),
    '"contributions":[[{"feature":"links","value":4.0,"weight":1.0,"contribution":4.0}]]': Change(
        "`base_scores`", '"cells":[4.0],"value":4.0,"weight":1.0,"contribution":4.0}]]'
    ),
}

_FEED_CURSOR = Change("cursors as text", r"GET /v1/events\S* /body/next: '(\d+)' became '\1-\w+'")
STORED_THINGS = [
    _FEED_CURSOR,
    Change("`format_version`", r"GET \S+/export /body/format_version: [12] became 3"),
    Change("lists `solver`", r"GET \S+/compare\S+ /body/params: 9 items became 10"),
    Change("groups go by their names", r"GET /v1/datasets/\S+=csv /body/\d+/ward: '\d+' became .*"),
    Change("whole numbers have no", r"GET /v1/datasets/\S+=csv /body/.*: '(-?\d+)\.0' became '\1'"),
]
PENDING_WORK = [
    _FEED_CURSOR,
    Change("start again", r"GET /v1/sweeps\S* /body(/sweeps/\d)?/(progress|candidates)/.*"),
    Change("start again", r"GET /v1/evaluations/\w+ /body/evaluated_rows: \d+ became 0"),
]
GAPS_WARNING = Change("missing cells has other words", "Curves give a gap a weight of its own")
NEW_MISTAKE_BOUND = Change(
    "can differ in its last digits", r".*/mistake_bound/\S+: (\S+) became (\S+)"
)
OPENAPI = [
    Change(
        "`confusion`",
        r".*: field (confusion|per_label: field count): type (number added|integer removed)",
    ),
    Change(
        '`"dataset_id": null`',
        r"route (GET|PUT) \S+/guard: status 200: .*: field dataset_id: type null added",
    ),
    Change(
        "`metric` and `max_drop` have no fixed default",
        r"route PUT \S+/guard: .*: field (metric|max_drop): default changed",
    ),
    Change(
        "`scores` and `distances` are no longer required",
        r"route POST \S+/predict: status 200: .*: field (scores|distances): became optional",
    ),
    Change("mistyped `algorithm`", r"route GET /v1/runs: .*algorithm.*enum narrowed"),
    Change("chooses by log loss", r"route POST /v1/sweeps: .*: field metric: default changed"),
]


def without_last_digits(changes):
    """Leave out those of a mistake bound that is the same to nine digits."""
    each = ((one, re.fullmatch(NEW_MISTAKE_BOUND.now, one)) for one in changes)
    return [one for one, it in each if not (it and math.isclose(float(it[1]), float(it[2])))]


def without(meant, changes):
    return [one for one in changes if not any(re.fullmatch(other.now, one) for other in meant)]
