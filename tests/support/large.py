"""Tables that are too large for a service with these settings, and their uploads in parts."""

import numpy as np
import pandas as pd

SETTINGS = {"max_cells": 60_000, "sample_rows": 2000}
ROWS, PART_ROWS = 24_000, 6000


def drawn(count=ROWS, seed=0, shift=0.0):
    random = np.random.default_rng(seed)
    a, b, c = random.normal(size=(3, count))
    shop = random.integers(5, size=count)
    odds = 2 * np.sin(2 * a) + b + 0.4 * (shop - 2) + shift
    label = (odds + random.logistic(size=count) > 0).astype(int)
    shops = np.array(list("vwxyz"))[shop]
    return pd.DataFrame({"a": a, "b": b, "c": c, "shop": shops, "label": label})


def uploaded(api, frame, **options):
    def upload(start, **options):
        content = frame[start : start + PART_ROWS].to_csv(index=False).encode()
        return api.upload(content, **options)["id"]

    first = upload(0, **options)
    others = [upload(start, like=first) for start in range(PART_ROWS, len(frame), PART_ROWS)]
    return api.revise(first, append=others)["id"] if others else first


def streamed_rows(run):
    """Read from its explanation how many rows a run has trained on."""
    return int(run["explanation"].split("It streamed ")[1].split()[0].replace(",", ""))
