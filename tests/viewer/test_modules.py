"""How the page's scripts depend on each other."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

from novikoff import viewer


def test_no_scripts_import_each_other_in_a_circle():
    imports = {
        path: {
            (path.parent / name).resolve()
            for name in re.findall(r'from "(\.[^"]+)"', path.read_text())
        }
        for path in Path(viewer.__file__).resolve().parent.rglob("*.js")
    }
    assert any(imports.values())
    assert set(TopologicalSorter(imports).static_order()) == set(imports)
