"""A file with an optional column of each kind. Its label follows from those alone."""

import csv
import io
from datetime import datetime, timedelta

import numpy as np

HEADER = ["id", "placed", "amount", "note", "colour", "shop_id", "customer_id", "late"]
USED = ["placed", "note", "shop_id"]
OPTIONAL = [
    {"name": "placed", "kind": "date"},
    {"name": "note", "kind": "text"},
    {"name": "shop_id", "kind": "category"},
]
LOGISTIC = {"algorithm": "logistic", "cost": 100}


def orders(count=400, seed=0, spelling="%d/%m/%Y %H:%M"):
    """An order is late if two of these hold: a weekend, an urgent note, an odd shop."""
    random, rows = np.random.default_rng(seed), []
    for row in range(count):
        placed = datetime(2021, 1, 1) + timedelta(hours=int(random.integers(20_000)))
        is_urgent, shop = bool(random.integers(2)), int(random.integers(24))
        note = f"{'urgent' if is_urgent else 'usual'} parcel of order {seed} {row}"
        is_late = (placed.weekday() > 4) + is_urgent + shop % 2 >= 2
        colour, customer = ["red", "blue"][random.integers(2)], f"C{seed}{row // 3:04}"
        cells = placed.strftime(spelling), round(random.normal(), 3), note, colour, f"S{shop}"
        rows.append(
            dict(zip(HEADER, [row, *cells, customer, "yes" if is_late else "no"], strict=True))
        )
    return rows


def as_csv(rows, columns=HEADER, header=True):
    text = io.StringIO()
    lines = [[row[name] for name in columns] for row in rows]
    csv.writer(text).writerows([columns, *lines] if header else lines)
    return text.getvalue().encode()


def tickets():
    """Short texts that repeat, in which one word tells the label."""
    things = {"parcel": "shipping", "courier": "shipping", "invoice": "billing", "card": "billing"}
    lines = [
        f"{start} {thing} {end},{team}"
        for thing, team in things.items()
        for start in ("hi my", "help the", "urgent this")
        for end in ("is wrong", "is missing", "please")
    ]
    return "\n".join(["message,team", *lines * 3]).encode()
