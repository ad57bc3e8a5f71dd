"""Measure the figures of the manual in one run, and write them between its markers.

A table stands between the lines `<!-- name -->` and `<!-- /name -->`.
"""

import platform
import re
import tempfile
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path

import psutil

from benchmarks import (
    audits,
    boosting,
    drift,
    guarding,
    intervals,
    large,
    runs,
    scoring,
    serving,
    solvers,
    uploads,
    workers,
)
from benchmarks.boosting import US, Contest
from benchmarks.results import Result, figure, table_line
from benchmarks.service import Service, running
from novikoff.settings import usable_cores

PROJECT = Path(__file__).parents[1]
PAGES = [PROJECT / "docs/reference/performance.md", PROJECT / "README.md"]
_TABLE = re.compile(r"(<!-- (\w+) -->\n).*?(<!-- /\2 -->)", re.DOTALL)


def rewrite_tables() -> None:
    """A run that breaks off leaves its later tables empty, so no page mixes two runs."""
    tables = {}
    for name, table in _measured():
        tables[name] = table
        print(table, flush=True)
        for page in PAGES:
            page.write_text(with_tables(page.read_text(), tables))


def with_tables(text: str, tables: dict[str, str]) -> str:
    return _TABLE.sub(lambda found: found[1] + tables.get(found[2], "") + found[3], text)


def _measured() -> Iterator[tuple[str, str]]:
    yield "machine", _machine()
    yield "perceptrons", _speeds([*runs.first_and_later(), *_first(3, runs.on_sonar())])
    yield "serving", _speeds(_serving())
    with boosting.warmed_up() as service:
        yield "models", _speeds(_models(service))
        contests = boosting.on_tables(service)
    yield "summary", _summary(list(contests.values()))
    yield "tables", _each_table(contests)
    yield "intervals", _intervals()
    yield "large", _large()
    yield "workers", _speeds(workers.measure())
    yield "audits", _audits()
    yield "drift", _drift()
    yield "guard", _guard()


def _machine() -> str:
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"They were measured on {date.today()}, on {usable_cores()} cores "
        f"({processor[0] if processor else platform.machine()}) with "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB and Python {platform.python_version()}.\n"
    )


def _models(service: Service) -> Iterator[Result]:
    yield from _first(2, boosting.on_a_million_rows(service))
    yield from solvers.on_texts(service)
    yield from solvers.on_noisy_rows(service)


def _serving() -> Iterator[Result]:
    yield from _first(1, uploads.large_csv())
    yield from _first(2, serving.measure())
    yield from serving.probabilities()
    yield from serving.many_rows()
    yield from _first(5, scoring.measure())


def _first(count: int, results: Iterable[Result]) -> list[Result]:
    """The benchmark runs to its end all the same, since it may check its answers there."""
    return list(results)[:count]


def _speeds(results: Iterable[Result]) -> str:
    return _table(["Work", "Novikoff", "Peer", "Ratio"], [one.cells() for one in results])


def _summary(contests: list[Contest]) -> str:
    of_two = [one for one in contests if one[US].auc]
    of_more = [one for one in contests if not one[US].auc]
    two, more = boosting.mean_of(of_two), boosting.mean_of(of_more)
    header = ["", f"AUC on {len(of_two)} tables of two labels", "Log loss", "Total time"]
    return _table(
        [*header, f"Accuracy on {len(of_more)} tables of more labels"],
        [
            [
                who[0].upper() + who[1:],
                f"{one.auc:.2%}",
                f"{one.log_loss:.3f}",
                f"{figure(len(of_two) * one.seconds)} s",
                f"{more[who].accuracy:.1%}",
            ]
            for who, one in two.items()
        ],
    )


def _each_table(contests: dict[str, Contest]) -> str:
    shown = [US, boosting.EBM, boosting.TUNED]
    rows = [
        [
            name.split(".")[0] + ("" if contest[US].auc else "†"),
            *(f"{100 * (contest[who].auc or contest[who].accuracy):.1f}" for who in shown),
        ]
        for name, contest in contests.items()
    ]
    return _table(
        ["Table", US, "EBM", "Tuned LightGBM"], sorted(rows, key=lambda row: row[0].lower())
    )


def _intervals() -> str:
    found = intervals.percentages()
    rows = [[f"A {what}", *(f"{one:.0f}%" for one in of.values())] for what, of in found.items()]
    return _table(["", *found["run"]], rows)


def _large() -> str:
    rows = [
        [f"{size:,}", who, f"{figure(seconds)} s", f"{figure(peak)} MiB", f"{auc:.2%}"]
        for size, contest in large.contests()
        for who, (seconds, peak, auc) in contest.items()
    ]
    return _table(["Rows", "Novikoff on, or the peer", "Time", "Peak memory", "AUC"], rows)


def _audits() -> str:
    with running() as service:
        *each, mean = audits.flipped_labels(service)
    return (
        f"An audit found {mean.ours:.0f}% of the flipped rows, and cleanlab {mean.peer:.0f}%. The "
        f"audit found fewer on {sum(one.ratio < 1 for one in each)} of the {len(each)} tables.\n"
    )


def _drift() -> str:
    with tempfile.TemporaryDirectory() as folder, drift.watching_server(Path(folder)) as server:
        rows = [[one.work, f"{one.ours:.1f}%"] for one in drift.findings(server)]
    return _table(["Trials", "Share"], rows)


def _guard() -> str:
    held = guarding.held_batches(seeds=5, first_seed=100)

    def count(key: str) -> str:
        return f"{held[key][True]} of {held[key].total()}" if key in held else ""

    rows = [
        [kind.replace("_", " ").capitalize(), *map(count, [kind, f"{kind}, harmful"])]
        for kind in guarding.TRUE_BATCHES + guarding.WRONG_BATCHES
    ]
    return _table(["Batch", "Held", "Of the harmful ones"], rows)


def _table(header: list[str], rows: list[list[str]]) -> str:
    lines = [table_line(header), "|---" * len(header) + "|", *map(table_line, rows)]
    return "\n" + "\n".join(lines) + "\n\n"
