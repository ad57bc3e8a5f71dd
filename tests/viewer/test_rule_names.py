"""A new rule must need no change to the page, so no script may know a rule by its name."""

import re

import pytest

from novikoff.learning.rules import RULES
from tests.support.client import ROOT

STATIC = ROOT / "service/novikoff/viewer/static"
NAME = f"(?:{'|'.join(RULES)})"
TITLE = f"(?:{'|'.join(re.escape(rule.title) for rule in RULES.values())})"
# A sentence may hold a name as a word. Code holds it as a string, a pattern, a key or a property.
NAMES_A_RULE = re.compile(rf"""["'`/](?:{NAME}|{TITLE})["'`/]|\b{NAME}:|\.{NAME}\b""")


def test_no_script_tests_or_lists_a_rule_s_name():
    scripts = list(STATIC.rglob("*.js"))
    assert scripts
    assert [
        f"{script.relative_to(STATIC)}: {line.strip()}"
        for script in scripts
        for line in script.read_text().splitlines()
        if NAMES_A_RULE.search(line)
    ] == []


@pytest.mark.parametrize(
    "code",
    [
        'params.algorithm === "adaline"',
        "['dual', 'batch'].includes(name)",
        'rule.title === "ADALINE"',
        "/dual/.test(name)",
        "{ batch: 1 }",
        "ABOUT.perceptron",
    ],
)
def test_each_way_of_naming_a_rule_is_caught(code):
    assert NAMES_A_RULE.search(code)
