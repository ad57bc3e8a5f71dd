"""A made-up file of subscribers who stay or leave, for the tests of scoring."""

import csv
import io

import numpy as np

PLANS = ["monthly", "yearly", "two years"]
CURVES = {"algorithm": "logistic", "curves": True, "pairs": 1}


def subscribers(count, seed=0):
    """Give the lines of a CSV file, of which the first is its header."""
    random = np.random.default_rng(seed)
    months, plans = random.integers(1, 72, count), random.integers(0, 3, count)
    charges = random.normal(65, 20, count).round(2)
    odds = 1.5 - months / 25 - 1.2 * plans + (charges - 65) / 25 * (1 + 2 * (plans == 0))
    leaves = odds + random.logistic(size=count) > 0
    rows = zip(months.tolist(), plans.tolist(), charges.tolist(), leaves.tolist(), strict=True)
    return ["customerID,months,plan,charge,churn"] + [
        f"{row:07}-K,{month},{PLANS[plan]},{charge},{'Yes' if left else 'No'}"
        for row, (month, plan, charge, left) in enumerate(rows)
    ]


def as_file(lines):
    return "\n".join([*lines, ""]).encode()


def csv_rows(response):
    assert response.status_code == 200, response.text
    assert response.headers["Content-Type"] == "text/csv; charset=utf-8"
    return list(csv.DictReader(io.StringIO(response.text, newline="")))
