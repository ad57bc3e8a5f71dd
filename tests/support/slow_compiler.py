"""Have the training loops stay uncompiled until a file is named after them."""

import time
from functools import partial
from pathlib import Path

import numba

from novikoff.server.compiling import PARTS


def _compile(part, real):
    if not Path(part).exists():
        numba.njit(lambda: 0)()  # No cache has this.
    while not Path(part).exists():
        time.sleep(0.05)
    real()


def prepare():
    for part in ("training", "dual training"):
        PARTS[part] = partial(_compile, part, PARTS[part])
