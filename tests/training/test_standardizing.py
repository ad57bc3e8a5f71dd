"""A column that is constant up to rounding is constant."""

import math

import numpy as np
import pytest

from novikoff.learning.encoding import Encoding
from novikoff.runs import Run, pack_encoding
from tests.support.client import WAIT, ok
from tests.support.embedded import embedded

pytestmark = pytest.mark.one_database

NOISY = b"u,c,label\n-1,0.30000000000000004,0\n1,0.3,1\n2,0.3,1\n"


def standardized(column):
    cells = np.array(column, float)[:, None]
    return Encoding.fit(cells, None, {}).standardizing(cells).apply(cells).ravel()


@pytest.mark.parametrize(
    "column",
    [
        [0.1 + 0.2, 0.3, 0.3],
        [1, 0.999999999999999, 1.00000000000001],
        [-1e20, math.nextafter(-1e20, 0), -1e20],
        [3e-200, math.nextafter(3e-200, 1), 3e-200],
        [0.1, 0.1, 0.1, math.nan],
        [0.1 + 0.2 - 0.3, 0, 0],
        [5.55111512312578e-17, -2.22044604925031e-16, 0],
    ],
)
def test_rounding_noise_is_not_scaled_up(column):
    assert np.abs(standardized(column)).max() < 1e-13


@pytest.mark.parametrize(
    "column", [[1.7e15, 1.7e15 + 1], [1e-300, 2e-300], [0, 1.6e-17], [1, 1 + 1e-12]]
)
def test_small_true_differences_are(column):
    assert standardized(column) == pytest.approx([-1, 1], rel=1e-3)


def test_a_noisy_constant_gives_the_run_of_an_exact_one(api):
    noisy, exact = (
        api.train(api.upload(content)["id"], standardize=True)
        for content in (NOISY, NOISY.replace(b"0.30000000000000004", b"0.3"))
    )
    answers = [api.predict(run, [[2, 0.3000001]]) for run in (noisy, exact)]
    assert answers[0]["labels"] == [1]
    assert answers[0]["scores"][0] == pytest.approx(answers[1]["scores"][0])
    assert api.bound(noisy)["bound"] == pytest.approx(api.bound(exact)["bound"])


def test_a_run_that_once_scaled_the_noise_up_keeps_its_own_bound(server, api):
    dataset_id = api.upload(NOISY)["id"]
    old, new = (api.train(dataset_id, standardize=True) for _ in range(2))
    with embedded(server.database_url) as local, local.context.database.write() as session:
        run = session.get_one(Run, old["id"])
        scale = np.array([run.encoding().standardized.scale[0], 4.5e-17])
        stored = run.encoding().to_dict() | {"scale": scale, "levelled": []}
        run.encoding_blob = pack_encoding(Encoding.from_dict(stored))
    for run in (old, new):
        rows = ok(api.get(f"/v1/runs/{run['id']}/rows", headers=WAIT))["rows"]
        radius = max(math.hypot(*row["features"], 1) for row in rows)
        assert api.bound(run)["radius"] == pytest.approx(radius)
    assert api.bound(old)["radius"] != pytest.approx(api.bound(new)["radius"])
