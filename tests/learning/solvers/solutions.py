"""Make rows for a solver, solve them, and work out what the answer should be."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logsumexp
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from novikoff.learning.arrays import Rows
from novikoff.learning.fits.fit import start_fit
from novikoff.learning.loop.checkpoint import Checkpoint, Stop
from novikoff.learning.loop.chunk import Chunk
from novikoff.learning.rules import RULES, params_of
from novikoff.learning.solvers import SOLVERS

# Rows, columns, and the share of the cells that are not 0. Of tall rows, a solver samples some.
SHAPES = {
    "dense": (120, 6, 1),
    "tall": (17_000, 3, 1),
    "sparse": (150, 40, 0.15),
    "tall and sparse": (17_000, 12, 0.2),
    "wide": (30, 600, 1),
    "wide and sparse": (100, 2600, 0.01),
}
# Each solver, with each number of labels that it takes in one fit
KINDS = [
    (name, count) for name in SOLVERS for count in (2, 4)[: 1 + RULES[name].gives_probabilities]
]
# Two ways to add up one objective differ by less than this share.
ROUNDING = 1e-9


class Examples(NamedTuple):
    features: np.ndarray
    labels: np.ndarray
    n_labels: int = 2
    weights: np.ndarray | None = None

    def classifiers(self):
        positives = [1] if self.n_labels == 2 else range(self.n_labels)
        signs = (np.where(self.labels == one, 1.0, -1.0) for one in positives)
        return [Rows(self.features, one, self.weights) for one in signs]

    def row_weights(self):
        return np.ones(len(self.labels)) if self.weights is None else self.weights


def drawn(shape="dense", n_labels=2, seed=0, noise=0.5):
    generator, (count, width, filled) = np.random.default_rng(seed), SHAPES[shape]
    features = generator.normal(size=(count, width)) * (generator.random((count, width)) < filled)
    features /= np.sqrt(width * filled)
    scores = features @ generator.normal(size=(width, n_labels)) + np.arange(n_labels) / 5
    labels = np.argmax(scores + noise * generator.normal(size=scores.shape), axis=1)
    if noise:
        labels[:n_labels] = range(n_labels)
    return Examples(features if filled == 1 else csr_array(features), labels, n_labels)


class Solution(NamedTuple):
    stop: Stop
    checkpoints: list[Checkpoint]
    steps: np.ndarray
    """Iterations × weights and bias × classifiers"""
    objectives: np.ndarray
    """The primal and the dual after each iteration"""

    @property
    def vectors(self):
        return np.column_stack([one.vector for one in self.checkpoints])

    @property
    def primal(self):
        return self.checkpoints[0].objective[0]

    @property
    def dual(self):
        return self.checkpoints[0].objective[1]

    def agrees_with(self, other):
        """Say whether both can be about one optimum."""
        return max(self.dual, other.dual) <= min(self.primal, other.primal) * (1 + ROUNDING)


def begun(name, examples, start=None, **given):
    """A `start` goes through its stored form."""
    params, rows = params_of({"algorithm": name, **given}), examples.classifiers()
    checkpoints = start or [Checkpoint.start(one, params) for one in rows]
    return start_fit(rows, params, [Checkpoint.from_dict(one.to_dict()) for one in checkpoints])


def finished(fit):
    while not fit.advance():
        pass
    each = [[Chunk.from_dict(one.to_dict()) for one in its.take_chunks()] for its in fit.learners]
    steps = [[vector for chunk in chunks for vector in chunk.vectors] for chunks in each]
    objectives = np.array([pair for chunk in each[0] for pair in chunk.objectives])
    checkpoints = [one.checkpoint for one in fit.learners]
    return Solution(fit.stop, checkpoints, np.moveaxis(steps, 0, -1), objectives)


def solve(name, examples, start=None, **given):
    return finished(begun(name, examples, start, **given))


def scores_of(examples, vectors):
    return examples.features @ vectors[:-1] + vectors[-1]


def answers_of(examples, vectors):
    scores = scores_of(examples, vectors)
    return scores.argmax(axis=1) if examples.n_labels > 2 else (scores.ravel() > 0).astype(int)


def _hinge(examples, vectors, cost):
    margins = (2 * examples.labels - 1) * scores_of(examples, vectors).ravel()
    return (vectors**2).sum() / 2 + cost * examples.row_weights() @ np.maximum(0, 1 - margins)


def _log_loss(examples, vectors, cost):
    scores = scores_of(examples, vectors)
    if examples.n_labels == 2:
        scores = np.column_stack([np.zeros(len(scores)), scores])
    losses = logsumexp(scores - np.take_along_axis(scores, examples.labels[:, None], 1), axis=1)
    return (vectors[:-1] ** 2).sum() / 2 + cost * examples.row_weights() @ losses


# For each solver: its objective, and scikit-learn's model of the same
REFERENCES = {
    "soft_margin": (_hinge, LinearSVC(loss="hinge", tol=1e-10, max_iter=10**6, random_state=0)),
    "logistic": (_log_loss, LogisticRegression(solver="newton-cg", tol=1e-11, max_iter=1000)),
}


def objective_of(name, examples, vectors, cost=1.0):
    return REFERENCES[name][0](examples, vectors, cost)


def least_objective(name, examples, cost=1.0, fit_bias=True):
    peer = REFERENCES[name][1].set_params(C=cost, fit_intercept=fit_bias)
    peer.fit(examples.features, examples.labels, sample_weight=examples.row_weights())
    vectors = np.vstack([peer.coef_.T, peer.intercept_ + np.zeros(len(peer.coef_))])
    return objective_of(name, examples, vectors, cost)
