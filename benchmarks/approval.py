"""Whether the figures for approving a model are true of fresh rows."""

import io
import os
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.results import Result, in_turn, seconds
from novikoff.learning.validation.estimates import Estimator
from novikoff.learning.validation.reliability import reliability
from tests.support.approving import LOGISTIC, confidences, reported_and_true
from tests.support.known_models import COSTS, MODELS, grouped, intervals_held
from tests.support.service import Server
from tests.support.worlds import WORLDS

SEEDS = range(3000, 3040)
WAYS: dict[str, Any] = {
    "soft margin, folds": ({"folds": 5}, {"algorithm": "soft_margin", "standardize": True}),
    "soft margin, fraction": ({"fraction": 0.3}, {"algorithm": "soft_margin", "standardize": True}),
    "logistic, folds": ({"folds": 5}, LOGISTIC),
    "logistic, folds, no costs": ({"folds": 5}, LOGISTIC | {"threshold": None}),
    "logistic, fraction, no costs": ({"fraction": 0.3}, LOGISTIC | {"threshold": None}),
    "sweep": (None, {}),
}


def measure() -> Iterator[Result]:
    yield from _of_evaluations()
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), "") as server:
        yield from _of_validations(server.api)
        yield from _of_large_sweeps(server.api)
        if data := os.environ.get("NOVIKOFF_TEST_DATA"):
            yield from _of_tickets(server.api, Path(data))


def _held(work: str, held: list[bool]) -> Result:
    return Result(work, 100 * float(np.mean(held)), 95, "stated", "%", 90 / 95, True)


def _of_evaluations() -> Iterator[Result]:
    each = [intervals_held(one, n, range(1, 301)) for one in MODELS for n in (30, 200, 2000)]
    for name in each[0]:
        worst = min((one[name] for one in each if name in one), key=np.mean)
        yield _held(f"Intervals of an evaluation's {name}, in the worst world", worst)


def _of_validations(api: Any) -> Iterator[Result]:
    for way, (validation, fields) in WAYS.items():
        draws = (world(np.random.default_rng(seed)) for world in WORLDS for seed in SEEDS)
        found = [reported_and_true(api, draw, validation, **fields) for draw in draws]
        for name in found[0]:
            held = [low <= true <= high for one in found for _, (low, high), true in one[name]]
            yield _held(f"Intervals of {name}, {way}", held)
        if "cost" in found[0]:
            stated, true = np.mean([one["cost"][0][::2] for one in found], axis=0)
            yield Result(f"Cost as reported, {way}", stated, true, "on fresh rows", "", 0.97, True)


def _of_large_sweeps(api: Any) -> Iterator[Result]:
    random = np.random.default_rng(0)
    x = random.normal(size=(200_000, 20))
    logits = x[:, 0] * x[:, 1] + np.sin(2 * x[:, 2]) + (x**2).sum(axis=1) / 10 - 2
    np.savez(file := io.BytesIO(), X=x, y=logits + random.normal(size=len(x)) > 0)
    sweep = partial(api.sweep, api.upload(file.getvalue())["id"])
    for more in ({}, {"max_epochs": 5000}):
        taken = seconds(partial(sweep, base={"algorithm": "perceptron"} | more, max_seconds=10))
        yield Result(f"A sweep of perceptrons {more}", taken, 10, "max_seconds", "s", 1 / 1.2)
    by_costs = partial(sweep, base={"threshold": {"costs": COSTS}})
    costly, plain = in_turn(partial(seconds, by_costs), partial(seconds, sweep))
    yield Result("A sweep with costs", costly, plain, "without", "s", 0.9)
    tables = partial(reliability, Estimator(grouped(random, 20_000)), is_final=False)
    yield Result("The tables of 20,000 rows", seconds(tables), plain, "a sweep", "s", 20)


def _of_tickets(api: Any, data: Path) -> Iterator[Result]:
    sweep = api.sweep(api.upload((data / "banking77_train.csv").read_bytes())["id"])
    run, fresh = api.run({"id": sweep["best_run_id"]}), pd.read_csv(data / "banking77_test.csv")
    answer = api.predict(run, fresh.iloc[:, :1].to_numpy().tolist())
    sure, is_right = confidences(run, answer), fresh.iloc[:, 1] == answer["labels"]
    for level in run["validation"]["coverage"]:
        is_answered = sure >= (least := level["min_probability"])
        for name, true in (("share_answered", is_answered), ("accuracy", is_right[is_answered])):
            low, high = (100 * end for end in level[f"{name}_interval"])
            work = f"banking77 from {least}, {name} ({low:.1f}% to {high:.1f}%)"
            yield Result(work, 100 * level[name], 100 * true.mean(), "test file", "%", None, True)
