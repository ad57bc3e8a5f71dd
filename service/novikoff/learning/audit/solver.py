"""Ask of some rows at a time: do they hold a witness, or which direction separates them?"""

import contextlib

import numpy as np

from novikoff.learning.arrays import Floats, Integers
from novikoff.learning.margin import wide
from novikoff.learning.margin.guess import nearest_mix
from novikoff.learning.margin.signed import SignedRows, blocks
from novikoff.learning.margin.witness import Witness, confirm_witness

_NARROW, _MOST_CELLS = 200, 100_000_000
_MOST_ROWS = 5000


class SubsetSolver:
    """`eased` are the same rows in units that suit a search, and its directions are for those."""

    def __init__(self, z: SignedRows) -> None:
        self.z, self._standardized, (count, width) = z, z.standardized(), z.shape
        self.eased, self._whitening = self._standardized, None
        if width <= _NARROW and count * width <= _MOST_CELLS:
            self._whitening = _whitening(self._standardized)
            rows = np.empty((count, self._whitening.shape[1]))
            for part in blocks(z):
                rows[part] = self._standardized.dense(part) @ self._whitening
                # A row's length has no part in whether it is right.
                rows[part] /= np.linalg.norm(rows[part], axis=1, keepdims=True).clip(1e-300)
            self.eased = SignedRows(rows, np.ones(count), fit_bias=False)

    def in_given_units(self, direction: Floats) -> Floats:
        if self._whitening is not None:
            direction = self._whitening @ direction
        return self._standardized.in_given_units(direction)

    def decide(self, rows: Integers) -> Witness | Floats | None:
        """A witness is proved, and a direction only likely. Of many rows, it takes the first."""
        if self._whitening is None:
            return self._decide_wide(rows)
        rows = rows[:_MOST_ROWS]
        block = self.eased.features[rows]
        with contextlib.suppress(RuntimeError):
            shares, touches = nearest_mix(block)
            if not touches:
                direction: Floats = shares @ block
                return direction
            if witness := confirm_witness(self.z, rows[shares > 0], exact_rows=0):
                return witness
            # Some columns may follow from others only up to rounding.
            guess = wide.witness_among(
                self.z, np.union1d(rows[shares > 0], rows[: 20 * block.shape[1]])
            )
            return confirm_witness(self.z, guess.rows, exact_rows=0) if guess else None
        return None

    def _decide_wide(self, rows: Integers) -> Witness | Floats | None:
        for found in wide.for_verdict(self._standardized.at(rows)):
            if found and found.direction is not None:
                return found.direction
            if found and (witness := confirm_witness(self.z, rows[found.rows], exact_rows=0)):
                return witness
        return None


def _whitening(z: SignedRows) -> Floats:
    """Give the matrix that makes the columns uncorrelated, without those that add nothing."""
    gram = sum(block.T @ block for block in map(z.dense, blocks(z)))
    sizes, axes = np.linalg.eigh(gram)
    is_kept = sizes > 1e-13 * sizes[-1]
    return axes[:, is_kept] / np.sqrt(sizes[is_kept]) if is_kept.any() else axes[:, :1]
