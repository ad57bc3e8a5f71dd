"""How often the reported 95% interval holds the accuracy on fresh rows."""

import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.results import Result
from tests.support.service import Server
from tests.support.worlds import WORLDS, interval_holds

SEEDS = range(2000, 2100)


def measure() -> Iterator[Result]:
    for what, of_worlds in percentages().items():
        for world, share in of_worlds.items():
            work = f"Intervals of a {what}, {world}"
            yield Result(work, share, 95, "stated", "%", 90 / 95, higher_is_better=True)


def percentages() -> dict[str, dict[str, float]]:
    """Give one for each kind of table, of a run and of a sweep."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), "") as server,
        ThreadPoolExecutor(2) as clients,
    ):

        def held(world: object, is_sweep: bool) -> float:
            holds = partial(interval_holds, server.api, world, is_sweep=is_sweep)
            return 100 * sum(clients.map(holds, SEEDS)) / len(SEEDS)

        return {
            what: {world.__name__: held(world, what == "sweep") for world in WORLDS}
            for what in ("run", "sweep")
        }
