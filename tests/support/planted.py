"""A made-up table whose log odds are a known sum of curves, categories and one pair."""

import csv
import io

import numpy as np
from scipy.special import expit

COLUMNS = ["age", "income", "plan", "a", "b", "noise"]
PLANS = {"basic": 0.8, "plus": 0.0, "pro": -0.8}
CURVES = {"algorithm": "logistic", "curves": True}


def of_age(age):
    return 1.5 * np.cos((age - 20) / 10)


def of_income(income):
    return -np.log(income / 30_000)


def of_pair(a, b):
    return 3 * a * b


def planted(count, seed=0):
    """Give rows, their labels, and the true probability of `yes`."""
    random = np.random.default_rng(seed)
    age, income = random.integers(20, 80, count), random.lognormal(10.3, 0.8, count).round()
    plan = random.choice(list(PLANS), count)
    a, b, noise = random.uniform(-1, 1, (3, count)).round(4)
    chances = expit(of_age(age) + of_income(income) + [PLANS[one] for one in plan] + of_pair(a, b))
    rows = zip(*(column.tolist() for column in (age, income, plan, a, b, noise)), strict=True)
    labels = np.where(random.random(count) < chances, "yes", "no")
    return list(map(list, rows)), labels.tolist(), chances


def as_csv(rows, labels, columns=COLUMNS):
    text = io.StringIO()
    lines = ([*row, label] for row, label in zip(rows, labels, strict=True))
    csv.writer(text).writerows([[*columns, "label"], *lines])
    return text.getvalue().encode()
