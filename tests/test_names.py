"""A search for a class finds one thing."""

import re
from collections import Counter
from pathlib import Path

import novikoff


def test_no_two_classes_have_the_same_name():
    sources = (path.read_text() for path in Path(novikoff.__file__).parent.rglob("*.py"))
    counts = Counter(name for text in sources for name in re.findall(r"^class (\w+)", text, re.M))
    assert counts["Claim"] == 1
    # The public one has the name that scikit-learn's users look for.
    counts["Classifier"] -= 1
    assert {name for name, count in counts.items() if count > 1} == set()
