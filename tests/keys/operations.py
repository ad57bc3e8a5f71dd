"""The operations of openapi.yaml that take a key."""

import yaml

from tests.support.client import ROOT

ROLES = ("metrics", "predict", "read", "write", "admin")
DOCUMENT = yaml.safe_load((ROOT / "openapi.yaml").read_text())
OPERATIONS = [
    (method.upper(), path, operation)
    for path, operations in DOCUMENT["paths"].items()
    for method, operation in operations.items()
    if method != "parameters" and operation.get("security") != []
]
