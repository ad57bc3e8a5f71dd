"""The sweep with no options, beside boosting and logistic regression on the same splits."""

import csv
import io
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime

import numpy as np

from benchmarks import workloads
from benchmarks.boosting import made_up
from benchmarks.boosting.contenders import Figures, judged, ours, peer
from benchmarks.quality import tables
from benchmarks.quality.tables import Table
from benchmarks.results import Result, seconds
from benchmarks.service import MIB, Service, added_memory, running
from novikoff.settings import usable_cores

US, EBM, TUNED, LOGISTIC = "Novikoff", "EBM", "tuned LightGBM", "logistic regression"
# A smaller table has few rows to test on, so it is split three times.
_ROWS_FOR_ONE_SPLIT = 5000
# The ratios aimed at: of the AUC, the log loss and the time.
_TARGETS = {EBM: (1, 1, 20), TUNED: (1, None, 2), LOGISTIC: (None, None, None)}

Contest = dict[str, Figures]
"""Each contender's figures on one table."""


def measure() -> Iterator[Result]:
    with warmed_up() as service:
        yield from on_a_million_rows(service)
        yield from _on_superstore(service)
        contests = on_tables(service)
    for name, contest in contests.items():
        figure, title = ("auc", "AUC") if contest[US].auc else ("accuracy", "Accuracy")
        theirs = {who: 100 * getattr(one, figure) for who, one in contest.items()}
        own, best = theirs.pop(US), max(theirs, key=theirs.__getitem__)
        yield Result(f"{title} on {name}", own, theirs[best], best, "%", 0.98, True)
    yield from _in_all([one for one in contests.values() if one[US].auc])


@contextmanager
def warmed_up() -> Iterator[Service]:
    with running(max_body_bytes=1024 * MIB) as service:
        ours(service, *tables.read("titanic.csv").split(seed=99))  # It loads the compiled loops.
        yield service


def on_tables(service: Service) -> dict[str, Contest]:
    splits = {name: _splits(tables.read(name)) for name in tables.LABEL_COLUMNS}
    with ThreadPoolExecutor(usable_cores()) as cores:  # EBM takes long, on one core for each fit.
        by_ebm = {
            name: [cores.submit(peer, EBM, *split) for split in each]
            for name, each in reversed(splits.items())
        }
    return {
        name: {
            US: Figures.mean([ours(service, *split) for split in each]),
            EBM: Figures.mean([one.result() for one in by_ebm[name]]),
            TUNED: Figures.mean([peer(TUNED, *split) for split in each]),
            LOGISTIC: Figures.mean([peer(LOGISTIC, *split) for split in each]),
        }
        for name, each in splits.items()
    }


def _splits(table: Table) -> list[tuple[Table, Table]]:
    count = 3 if len(table.labels) < _ROWS_FOR_ONE_SPLIT else 1
    return [table.split(seed) for seed in range(count)]


def mean_of(contests: list[Contest]) -> Contest:
    return {who: Figures.mean([one[who] for one in contests]) for who in contests[0]}


def _in_all(contests: list[Contest]) -> Iterator[Result]:
    means, count = mean_of(contests), len(contests)
    us = means[US]
    for who, (auc, loss, speed) in _TARGETS.items():
        they, work = means[who], f"Mean AUC of the {count} tables of two labels"
        yield Result(work, 100 * us.auc, 100 * they.auc, who, "%", auc, higher_is_better=True)
        yield Result("Their mean log loss", us.log_loss, they.log_loss, who, "", loss)
        yield Result("Their total time", count * us.seconds, count * they.seconds, who, "s", speed)


def on_a_million_rows(service: Service) -> Iterator[Result]:
    train, test = made_up.mixed(1_000_000, seed=0), made_up.mixed(50_000, seed=1)
    dataset_id, sweep = service.upload(made_up.as_parquet(train)), {}
    with added_memory(service) as rise:
        taken = seconds(lambda: sweep.update(service.sweep(dataset_id)))
    us = judged(service, sweep, made_up.as_parquet(test), test.labels, taken)
    they, name = peer("LightGBM", train, test), "LightGBM"
    yield Result("A sweep on 1,000,000 × 20, made up", us.seconds, they.seconds, name, "s", 1)
    yield Result("Its AUC", 100 * us.auc, 100 * they.auc, name, "%", 1, higher_is_better=True)
    yield Result("Its added memory", rise[0], 3 * train.cells.nbytes / MIB, "3× the data", "MiB", 1)


def _on_superstore(service: Service) -> Iterator[Result]:
    """Hold out the last fifth of the orders, and tell which lose money. Ours gets the raw file."""
    header, *rows = csv.reader(
        io.StringIO(workloads.real_file("superstore.csv").read_text("utf-8-sig"))
    )
    rows.sort(key=lambda row: _date(row[header.index("Order Date")]))
    labels = np.array([float(row[-1]) < 0 for row in rows], int)
    lines, count = (
        [[*row[:-1], label] for row, label in zip(rows, labels, strict=True)],
        len(rows) * 4 // 5,
    )
    trained, new = (
        tables.as_csv([*header[:-1], "loss"], part) for part in (lines[:count], lines[count:])
    )
    sweep = service.sweep(service.upload(trained, label_column="loss"))
    us = judged(service, sweep, new, labels[count:], 0)
    columns = dict(zip(header[1:-1], list(zip(*rows, strict=True))[1:-1], strict=True))
    table = _for_the_peer(columns, labels)
    for who in ("LightGBM", TUNED):
        they = peer(who, table.at(slice(count)), table.at(slice(count, None)))
        work, target = "AUC on superstore.csv, held out by time", 1 - 0.01 / they.auc
        yield Result(work, 100 * us.auc, 100 * they.auc, who, "%", target, higher_is_better=True)


def _for_the_peer(columns: dict[str, tuple[str, ...]], labels: np.ndarray) -> Table:
    """Give it each date's month and weekday, and all other text as categories."""
    cells, categories = [], {}
    for name, values in columns.items():
        if name.endswith("Date"):
            cells += zip(*((day.month, day.weekday()) for day in map(_date, values)), strict=True)
        elif name in ("Sales", "Quantity", "Discount"):
            cells.append(np.array(values, float))
        else:
            categories[len(cells)], codes = np.unique(values, return_inverse=True)
            cells.append(codes)
    return Table(np.column_stack(cells), labels, [], categories)


def _date(text: str) -> datetime:
    return datetime.strptime(text, "%d/%m/%y")
