"""With no names, measure the manual's tables and write them. With names, print those benchmarks."""

import importlib
import sys

from benchmarks import manual
from benchmarks.results import HEADER

NAMES = (
    "interfaces",
    "boosting",
    "quality",
    "intervals",
    "audits",
    "verdicts",
    "teams",
    "training",
    "runs",
    "solvers",
    "sweeps",
    "serving",
    "scoring",
    "python",
    "drift",
    "approval",
    "fairness",
    "deadlines",
    "uploads",
    "blocks",
    "limits",
    "upkeep",
    "scaling",
    "workers",
    "large",
    "labels",
)

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(NAMES):
        sys.exit(f"There is no benchmark {min(unknown)}. There are {', '.join(NAMES)}.")
    if not sys.argv[1:]:
        manual.rewrite_tables()
        sys.exit()
    print(HEADER)
    for name in sys.argv[1:]:
        for result in importlib.import_module(f"benchmarks.{name}").measure():
            print(result.line(), flush=True)
