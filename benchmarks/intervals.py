"""How often the reported 95% interval holds the accuracy on fresh rows."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.results import Result
from tests.support.service import Server
from tests.support.worlds import WORLDS, interval_holds

SEEDS = range(2000, 2100)


def measure() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), "") as server:
        for world in WORLDS:
            for what, is_sweep in (("run", False), ("sweep", True)):
                held = sum(interval_holds(server.api, world, seed, is_sweep) for seed in SEEDS)
                work, share = f"Intervals of a {what}, {world.__name__}", 100 * held / len(SEEDS)
                yield Result(work, share, 95, "stated", "%", 90 / 95, higher_is_better=True)
