"""Kill workers and API processes amid every kind of job, and check that nothing is lost or doubled.

    python -m benchmarks.soak [--kills 200]

The kills are shared between SQLite and, if its server is installed, a Postgres of its own. Each
has two workers and two API processes with default settings. It exits with 1 at the first fault.
"""

import os
import statistics
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import click

from benchmarks.soak.killing import Soak
from benchmarks.upkeep import DATABASES, new_database
from tests.support.service import Process


def _soak(has_failed: threading.Event, name: str, kills: int) -> None:
    try:
        with new_database(name) as (folder, url), ExitStack() as stack:
            soak = Soak(stack, folder, url)
            soak.run(kills, has_failed)
    except BaseException:
        has_failed.set()
        raise
    if not has_failed.is_set():
        counts, times = (
            ", ".join(f"{n} in {kind}" for kind, n in soak.kills.items()),
            soak.takeover_seconds,
        )
        click.echo(
            f"{name}: {soak.kills.total()} kills ({counts}). No result changed, and no living "
            f"worker was taken over. A death was noticed in {statistics.median(times):.1f} s, "
            f"and at worst in {max(times):.1f} s."
        )


@click.command(help=__doc__)
@click.option("--kills", default=200, show_default=True, type=click.IntRange(2))
def main(kills: int) -> None:
    # Starting each worker from a process that has its imports behind it saves most of the time.
    Process.forks, has_failed = True, threading.Event()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    shares = [len(range(place, kills, len(DATABASES))) for place in range(len(DATABASES))]
    with ThreadPoolExecutor() as pool:
        try:
            list(pool.map(partial(_soak, has_failed), DATABASES, shares))
        finally:
            has_failed.set()


if __name__ == "__main__":
    main()
