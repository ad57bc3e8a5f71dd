"""Candidates and folds that train together get what each would get alone."""

import io
import weakref
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.datasets import make_classification

from novikoff.datasets import Blocks, Dataset, Selection
from novikoff.datasets.block import BLOCK_CELLS
from novikoff.learning.fits.team import FEWEST_CELLS
from novikoff.learning.rules import params_of
from novikoff.learning.solvers import SOLVERS
from novikoff.learning.validation.splits import Split
from novikoff.limits import MIB
from novikoff.validation import CrossValidation, Folds, Source, Trial, cross_validation, fits
from tests.learning.solvers.solutions import drawn
from tests.support.embedded import embedded
from tests.support.solving import as_request

AVERAGED = {"predictor": "averaged", "max_epochs": 4}
SOME = {"fit_bias": [True, False], "class_weight": [None, "balanced"]}
BY_ROWS = {"algorithm": "soft_margin", "solver": "coordinate", "max_epochs": 12}
WIDTH = 70


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("labels", "base", "grid"),
    [
        (2, AVERAGED, SOME),
        (3, AVERAGED | {"order": "shuffle", "standardize": True}, {"fit_bias": [True, False]}),
        (2, BY_ROWS, {"cost": [1e-4, 1e-3, 0.01, 0.1]}),
    ],
)
def test_a_candidate_s_scores_do_not_depend_on_its_company(api, labels, base, grid):
    features, classes = make_classification(
        2 * FEWEST_CELLS // WIDTH, WIDTH, n_informative=9, n_classes=labels, random_state=0
    )
    np.savez(file := io.BytesIO(), X=features, y=classes)
    dataset = api.upload(file.getvalue())["id"]
    together = api.sweep(dataset, base=base, grid=grid, folds=3)["candidates"]
    assert len({tuple(one["scores"]) for one in together}) > 1
    for one in together:
        fields = {name: [one["params"][name]] for name in grid}
        assert api.sweep(dataset, base=base, grid=fields, folds=3)["candidates"] == [one]


@pytest.mark.one_database
@pytest.mark.parametrize("name", SOLVERS)
@pytest.mark.parametrize("labels", [2, 3])
def test_a_solver_s_scores_depend_on_its_company_only_within_its_gap(api, name, labels):
    dataset = api.add(as_request(drawn(n_labels=labels)))["id"]
    fields = {"base": {"algorithm": name, "tolerance": 1e-10}, "folds": 3, "metric": "log_loss"}
    together = api.sweep(dataset, grid={"cost": [10, 0.1, 1]}, **fields)["candidates"]
    assert len({tuple(one["scores"]) for one in together}) == 3
    for one in together:
        (alone,) = api.sweep(dataset, grid={"cost": [one["params"]["cost"]]}, **fields)[
            "candidates"
        ]
        assert one["scores"] == pytest.approx(alone["scores"], abs=1e-4)


@pytest.mark.one_database
def test_folds_share_a_dataset_that_the_cache_has_no_room_for(server, api):
    np.savez(file := io.BytesIO(), X=np.ones((BLOCK_CELLS, 2)), y=np.arange(BLOCK_CELLS) % 2)
    dataset_id = api.upload(file.getvalue())["id"]
    with embedded(server.database_url, cache_bytes=MIB) as other:
        blocks, dataset = (
            other.context.instance(Blocks),
            other.context.database.load(Dataset, dataset_id),
        )
        held = blocks.whole(dataset)
        assert blocks.whole(dataset) is held
        gone = weakref.ref(held)
        del held
        assert gone() is None


@pytest.mark.one_database
def test_folds_that_are_slow_to_encode_still_pause_when_the_turn_is_over(server, api, monkeypatch):
    clock = [0.0]

    class SlowFold(cross_validation.Fold):
        def __init__(self, *arguments, **options):
            clock[0] += 1
            super().__init__(*arguments, **options)

    monkeypatch.setattr(cross_validation, "Fold", SlowFold)
    monkeypatch.setattr(cross_validation, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    monkeypatch.setattr(fits, "time", cross_validation.time)
    monkeypatch.setattr(cross_validation, "usable_cores", lambda: 1)
    dataset_id = api.add({"features": [[n] for n in range(20)], "labels": [0, 1] * 10})["id"]
    with embedded(server.database_url) as other:
        dataset = other.context.database.load(Dataset, dataset_id)
        trial = Trial(params_of({"max_epochs": 1}), Folds.start(Split(np.arange(20) // 2), 1))
        source = Source(other.context, dataset, Selection.usable(other.context, dataset), [1])
        CrossValidation(source, [trial]).advance(until=2.5)
    assert trial.folds.finished.sum() == 3
