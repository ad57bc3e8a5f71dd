"""The log loss at some scores, with what Newton's method and the dual need of it.

Any probabilities Q give a dual, cost · Σ weight · entropy(Q) − ½‖cost · Σ weight · (Y − Q) x‖². As
the bias is free, Q must expect as many rows of each label as there are. The model's own P do so
only at the best bias, so each label's rows get Q = Y + s·(P − Y), with the s ≤ 1 that balances
them. Entropy is concave, so that of Q is at least s times that of P.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from novikoff.learning.arrays import Floats, Integers, Rows
from novikoff.learning.solvers.products import Products
from novikoff.learning.solvers.solver import weights_of
from novikoff.learning.solvers.table_products import products_of


class Slopes(NamedTuple):
    """All are for a cost of 1."""

    pull: Floats
    """Σ weight · (Y − P) x, which is minus the loss's gradient."""
    entropy: float
    square: float
    """The dual is cost · entropy − ½ cost² · square."""


class LabelSums(NamedTuple):
    """What the rows of each label add to `Slopes`, before it is known what s each will keep."""

    pulls: Floats
    """Labels × features × classifiers."""
    entropies: Floats
    share_lengths: Floats | float


class TwoLabels:
    """One classifier, whose score is the log odds of y = 1."""

    def __init__(self, scores: Floats, signs: Floats, weights: Floats) -> None:
        self.scores, self._signs, self._weights = scores, signs, weights
        self._small = np.exp(-np.abs(scores.ravel()))
        self.value = float(weights @ self._losses(self._margins()))

    def _margins(self) -> Floats:
        """It keeps few arrays, as on many rows they take more room than the features."""
        return self._signs * self.scores.ravel()

    def _losses(self, margins: Floats) -> Floats:
        losses = np.log1p(self._small)
        losses -= np.minimum(margins, 0)
        return losses

    def _wrong(self, margins: Floats) -> Floats:
        wrong: Floats = np.maximum(self._small, margins < 0)
        wrong /= 1 + self._small
        return wrong

    @cached_property
    def curvatures(self) -> Floats:
        return np.reshape(self._weights * self._small / np.square(1 + self._small), (-1, 1))

    def curved(self, moves: Floats) -> Floats:
        return self.curvatures * moves

    def residuals(self) -> Floats:
        """Give weight · (Y − P), as rows × classifiers."""
        return np.reshape(self._weights * self._wrong(self._margins()) * self._signs, (-1, 1))

    def slopes(self, products: Products) -> Slopes:
        pulls, entropies, length = self.sums_by_label(products)
        keeps = keeps_of(pulls[:, -1], np.arange(2))
        square = products.most_square(keeps[0] * pulls[0] + keeps[1] * pulls[1], length)
        return Slopes(pulls.sum(axis=0), float(keeps @ entropies), square)

    def sums_by_label(self, products: Products) -> LabelSums:
        margins = self._margins()
        shares, entropies = self._wrong(margins), self._losses(margins)
        entropies += np.multiply(shares, margins, out=margins)
        entropies *= self._weights
        shares *= self._weights
        shares *= self._signs
        of_sides = (entropies.sum() + np.array([-1, 1]) * (entropies @ self._signs)) / 2
        pulls = products.sums_by_side(shares).T[:, :, None]
        return LabelSums(pulls, of_sides, float(np.linalg.norm(shares)))


class ManyLabels:
    """A classifier for each label, whose probabilities are the softmax of the scores."""

    def __init__(self, scores: Floats, labels: Integers, weights: Floats) -> None:
        self.scores, self._labels, self._weights = scores, labels, weights
        self._own = np.arange(len(labels)), labels
        self._logits = scores - scores.max(axis=1, keepdims=True)
        self._chances = np.exp(self._logits)
        own, self._chances[self._own] = self._chances[self._own], 0
        # Summed without the row's own label, so that a tiny loss keeps its digits.
        others = self._chances.sum(axis=1)
        self._chances[self._own] = own
        self._chances /= (own + others)[:, None]
        self._wrong = others / (own + others)
        self._log_totals = np.log1p(own - 1 + others)
        self.value = float(weights @ (self._log_totals - self._logits[self._own]))

    @cached_property
    def curvatures(self) -> Floats:
        curvatures: Floats = self._weights[:, None] * self._chances * (1 - self._chances)
        return curvatures

    def curved(self, moves: Floats) -> Floats:
        curved: Floats = moves - np.einsum("ik,ik->i", self._chances, moves)[:, None]
        curved *= self._chances
        curved *= self._weights[:, None]
        return curved

    def residuals(self) -> Floats:
        shares: Floats = self._chances * -self._weights[:, None]
        shares[self._own] = self._weights * self._wrong
        return shares

    def slopes(self, products: Products) -> Slopes:
        shares = self.residuals()
        keeps = self._keeps(shares)[self._labels] if products.fit_bias else np.ones(len(shares))
        entropies = self._entropies()
        kept = shares * keeps[:, None]
        square = products.most_square(products.sums(kept), np.linalg.norm(kept, axis=0))
        return Slopes(products.sums(shares), float((self._weights * keeps) @ entropies), square)

    def sums_by_label(self, products: Products) -> LabelSums:
        shares, count = self.residuals(), self.scores.shape[1]
        pulls = np.zeros((count, products.length, count))
        for label in np.unique(self._labels):
            own = np.flatnonzero(self._labels == label)
            pulls[label] = products_of(products.features[own], products.fit_bias).sums(shares[own])
        entropies = np.bincount(self._labels, self._weights * self._entropies(), count)
        return LabelSums(pulls, entropies.astype(np.float64), np.linalg.norm(shares, axis=0))

    def _entropies(self) -> Floats:
        entropies: Floats = self._log_totals - np.einsum("ik,ik->i", self._chances, self._logits)
        return entropies

    def _keeps(self, shares: Floats) -> Floats:
        count, n_labels = shares.shape
        members = csr_array((np.ones(count), self._own[::-1]), (n_labels, count))
        return keeps_of(members @ shares, np.unique(self._labels))


def loss_of(scores: Floats, rows: list[Rows]) -> TwoLabels | ManyLabels:
    if len(rows) == 1:
        return TwoLabels(scores, rows[0].signs, weights_of(rows[0]))
    return ManyLabels(scores, np.argmax([one.signs for one in rows], axis=0), weights_of(rows[0]))


def keeps_of(flows: Floats, present: Integers) -> Floats:
    """Give each label's s. With them, as much probability flows to a label as away from it.

    `flows` has Σ weight · (Y − P) of each label's rows, as labels × classifiers. Only the labels
    that are `present` have rows.
    """
    if flows.shape[1] == 1:
        totals = np.abs(flows[:, 0])
        return np.asarray(np.divide(totals.min(), totals, out=np.ones(2), where=totals > 0))
    balance, keeps = flows[np.ix_(present, present)].T, np.zeros(len(flows))
    if not np.isfinite(balance).all():
        return keeps
    balance -= np.diag(balance.sum(axis=0))
    keeps[present] = 1 - np.linalg.lstsq(balance, balance.sum(axis=1), rcond=1e-12)[0]
    keeps /= max(keeps.max(), 1)
    return keeps.clip(0)
