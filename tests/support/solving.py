"""Runs of each solver, and a worker whose solvers are slow enough to be interrupted."""

import time
from unittest import mock

import numpy as np
import pytest

from novikoff.learning.fits.solving import Solving
from tests.learning.solvers.solutions import ROUNDING, objective_of

_ITERATION_SECONDS = 0.3


def as_request(examples):
    return {"features": examples.features.tolist(), "labels": examples.labels.tolist()}


def vectors_of(run):
    return np.transpose([[*one["weights"], one["bias"]] for one in run["classifiers"]])


def check_gap(api, run, examples, least):
    """The run's objective is that of its weights and of its last step, and encloses the least."""
    name, cost = run["params"]["algorithm"], run["params"]["cost"]
    primal = objective_of(name, examples, vectors_of(run), cost)
    for one in run["classifiers"]:
        steps, found = api.steps(run, classifier=one["positive_label"]), one["objective"]
        assert [step["step"] for step in steps] == list(range(1, one["updates"] + 1))
        assert steps[-1]["weights"] == one["weights"]
        assert {name: steps[-1][name] for name in found} == found
        assert found["primal"] == pytest.approx(primal, rel=ROUNDING)
        assert found["dual"] <= least <= found["primal"] * (1 + ROUNDING)


def slow_down():
    """A `prepare` for a worker."""
    iterate = Solving._iterate

    def slowly(fit, solver):
        if len(fit.learners[0].rows.signs) > 20:  # The few rows that warm it up need not wait.
            time.sleep(_ITERATION_SECONDS)
        return iterate(fit, solver)

    mock.patch.object(Solving, "_iterate", slowly).start()
    mock.patch("novikoff.jobs.loop.SLICE_SECONDS", 0.01).start()
    mock.patch("novikoff.jobs.loop._WORK_PER_CHECKPOINT", 0).start()
