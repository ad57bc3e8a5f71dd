"""What the service costs when it is idle, around a tiny run, and after a kill."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from benchmarks.results import Result
from tests.support import counting, postgres
from tests.support.client import LI_HANG, Client
from tests.support.service import Process, Server, eventually
from tests.support.sql import querying

# As long as the period of the rarest upkeep.
IDLE_SECONDS = 10
RUNS = 15
DATABASES = ["SQLite", "Postgres"] if postgres.binaries() else ["SQLite"]


@contextmanager
def new_database(name: str) -> Iterator[tuple[Path, str]]:
    """Yield a folder to work in, and the URL of an empty database."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        is_postgres = name == "Postgres"
        cluster = stack.enter_context(postgres.Cluster()) if is_postgres else None
        yield folder, cluster.url if cluster else f"sqlite:///{folder}/novikoff.db"


def measure() -> Iterator[Result]:
    for name in DATABASES:
        with (
            new_database(name) as (folder, url),
            Server(folder, url, command=counting.COMMAND) as server,
        ):
            server.worker_id()
            statements, transactions = _tiny_run(folder, server.api)
            yield Result(f"A 3-row run, statements, {name}", statements, 75, "Aim", "", 1)
            yield Result(f"A 3-row run, transactions, {name}", transactions, 18, "Aim", "", 1)
            idle = _idle_percent(server)
            yield Result(f"Idle with its worker, {name}", idle, 3, "Aim", "% of a core", 1)
            yield Result(
                f"Takeover after a kill, {name}", _takeover(folder, server), 5, "Aim", "s", 1
            )


def _tiny_run(folder: Path, api: Client) -> list[float]:
    def run() -> None:
        api.train(LI_HANG)
        time.sleep(0.03)  # After the answer, the worker closes the job and looks for another.

    return list(
        map(
            statistics.median, zip(*(counting.count(folder, run) for _ in range(RUNS)), strict=True)
        )
    )


def _idle_percent(server: Server) -> float:
    def used(processes: list[psutil.Process]) -> float:
        return sum(sum(one.cpu_times()[:2]) for one in processes)

    time.sleep(1)
    processes = server.family()
    before = used(processes)
    time.sleep(IDLE_SECONDS)
    return 100 * (used(processes) - before) / IDLE_SECONDS


def _takeover(folder: Path, server: Server) -> float:
    """Time from the kill of a worker's whole service to the run's next checkpoint elsewhere."""
    url, run = server.database_url, server.api.start_endless()
    with querying(url) as sql:

        def updates() -> int:
            return int(
                sql("SELECT updates FROM classifiers WHERE run_id = :id", id=run["id"])[0][0]
            )

        eventually(updates)
        with Process(folder, url, "worker") as other:
            other.worker_id()
            # Just after a beat, which is the worst moment.
            beat = "SELECT beat_at FROM workers WHERE id = :id"
            latest = sql(beat, id=(victim := server.worker_id()))
            eventually(lambda: sql(beat, id=victim) != latest)
            start = time.monotonic()
            server.kill()
            eventually(lambda: other.events("Queued again"))
            before = updates()
            eventually(lambda: updates() > before)
            return time.monotonic() - start
