"""The sweep with no options, beside boosting and logistic regression on the same splits."""

import csv
import io
from collections.abc import Iterator
from datetime import datetime

import numpy as np

from benchmarks import workloads
from benchmarks.boosting import made_up
from benchmarks.boosting.contenders import Figures, judged, ours, peer
from benchmarks.quality import tables
from benchmarks.quality.tables import Table
from benchmarks.results import Result, seconds
from benchmarks.service import MIB, Service, added_memory, running

SEEDS = range(3)
US, EBM, TUNED, LOGISTIC = "Novikoff", "EBM", "tuned LightGBM", "logistic regression"


def measure() -> Iterator[Result]:
    with running(max_body_bytes=1024 * MIB) as service:
        ours(service, *tables.read("titanic.csv").split(seed=99))  # It loads the compiled loops.
        yield from _on_a_million_rows(service)
        yield from _on_superstore(service)
        yield from _on_tables(service)


def _on_tables(service: Service) -> Iterator[Result]:
    of_two_labels = []
    for name in tables.LABEL_COLUMNS:
        table = tables.read(name)
        each = [_race(service, *table.split(seed), f"{name}-{seed}") for seed in SEEDS]
        means = {who: Figures.mean([one[who] for one in each]) for who in each[0]}
        us, peers = means[US], [EBM, TUNED, LOGISTIC]
        if len(set(table.labels)) == 2:
            of_two_labels.append(means)
            best = max(peers, key=lambda who: means[who].auc)
            target = 1 - 0.02 / means[best].auc
            yield Result(
                f"AUC on {name}", 100 * us.auc, 100 * means[best].auc, best, "%", target, True
            )
            continue
        for who in peers:
            both = 100 * us.accuracy, 100 * means[who].accuracy
            yield Result(f"Accuracy on {name}", *both, who, "%", None, higher_is_better=True)
            yield Result("Its log loss", us.log_loss, means[who].log_loss, who, "", None)
    yield from _in_all(of_two_labels)


def _in_all(of_tables: list[dict[str, Figures]]) -> Iterator[Result]:
    means = {who: Figures.mean([one[who] for one in of_tables]) for who in of_tables[0]}
    us, count = means[US], len(of_tables)
    for who, (auc, loss, speed) in {
        EBM: (1, 1, 20),
        TUNED: (1, None, 2),
        LOGISTIC: [None] * 3,
    }.items():
        they, work = means[who], f"Mean AUC of the {count} tables of two labels"
        yield Result(work, 100 * us.auc, 100 * they.auc, who, "%", auc, higher_is_better=True)
        yield Result("Their mean log loss", us.log_loss, they.log_loss, who, "", loss)
        yield Result("Their total time", count * us.seconds, count * they.seconds, who, "s", speed)


def _race(service: Service, train: Table, test: Table, name: str) -> dict[str, Figures]:
    found = {US: ours(service, train, test)}
    return found | {who: peer(who, train, test, name) for who in (EBM, TUNED, LOGISTIC)}


def _on_a_million_rows(service: Service) -> Iterator[Result]:
    train, test = made_up.mixed(1_000_000, seed=0), made_up.mixed(50_000, seed=1)
    dataset_id, sweep = service.upload(made_up.as_parquet(train)), {}
    with added_memory(service) as rise:
        taken = seconds(lambda: sweep.update(service.sweep(dataset_id)))
    us = judged(service, sweep, made_up.as_parquet(test), test.labels, taken)
    they, name = peer("LightGBM", train, test, "million"), "LightGBM"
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
        they = peer(who, table.at(slice(count)), table.at(slice(count, None)), "superstore")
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
