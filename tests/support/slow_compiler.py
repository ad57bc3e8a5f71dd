"""`novikoff`, whose training loops are not compiled until a file is named after them.

Child processes import this file too.
"""

import time
from functools import partial
from pathlib import Path

import numba

from novikoff.cli import main
from novikoff.server.compiling import PARTS


def _compile(part, real):
    if not Path(part).exists():
        numba.njit(lambda: 0)()  # No cache has this.
    while not Path(part).exists():
        time.sleep(0.05)
    real()


PARTS.update({part: partial(_compile, part, PARTS[part]) for part in ("training", "dual training")})

if __name__ == "__main__":
    main()
