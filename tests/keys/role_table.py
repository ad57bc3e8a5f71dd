"""Write the table of every route by every role into the manual.

python -m tests.keys.role_table
"""

import yaml

from tests.support.client import ROOT

ROLES = ("metrics", "predict", "read", "write", "admin")
PAGE = ROOT / "docs/access.md"
DOCUMENT = yaml.safe_load((ROOT / "openapi.yaml").read_text())
OPERATIONS = [
    (method.upper(), path, operation)
    for path, operations in DOCUMENT["paths"].items()
    for method, operation in operations.items()
    if method != "parameters" and operation.get("security") != []
]


def page():
    lines = [["Route", *(f"`{role}`" for role in ROLES)], ["---"] * (1 + len(ROLES))]
    for method, path, operation in OPERATIONS:
        lines.append(
            [f"`{method} {path}`", *("✓" * (role in operation["x-roles"]) for role in ROLES)]
        )
    table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    return PAGE.read_text().partition("| Route |")[0] + table


if __name__ == "__main__":
    PAGE.write_text(page())
