import io

import pyarrow.parquet as pq
import pytest

from tests.support.client import ENDLESS, LI_HANG, XOR

pytestmark = pytest.mark.one_database


def fetch(api, run, things="trace", **query):
    response = api.get(f"/v1/runs/{run['id']}/{things}", params=query | {"format": "parquet"})
    assert response.headers["Content-Type"] == "application/vnd.apache.parquet", response.text
    return pq.ParquetFile(io.BytesIO(response.content))


def spread(step):
    weights = {f"w_x{n}": weight for n, weight in enumerate(step.pop("weights") or [])}
    return weights | (step.pop("theorem", None) or {}) | step


@pytest.mark.parametrize(
    ("dataset", "params", "query"),
    [
        (LI_HANG, {"learning_rate": 0.1}, {"include": "theorem,loss"}),
        (LI_HANG | {"labels": ["=1+1", "=1+1", "-"]}, {}, {"every": 2}),
        (LI_HANG | {"labels": [True, True, False]}, {"algorithm": "dual"}, {}),
        (LI_HANG, {"algorithm": "batch"}, {}),
        (XOR, {"algorithm": "dual", "kernel": {"type": "rbf"}}, {}),
    ],
)
def test_parquet_holds_what_the_pages_hold(api, dataset, params, query):
    run = api.train(dataset, **params)
    expected = [spread(step) for step in api.steps(run, from_step=0, **query)]
    assert fetch(api, run, from_step=0, **query).read().to_pylist() == expected
    assert fetch(api, run, "epochs").read().to_pylist() == api.epochs(run)


def test_a_long_trace_comes_in_row_groups_and_an_empty_one_keeps_its_columns(api):
    run = api.train(ENDLESS, max_epochs=40_000)
    whole = fetch(api, run)
    assert whole.num_row_groups > 1
    assert whole.read()["step"].to_pylist() == list(range(1, run["progress"]["updates"] + 1))
    empty = fetch(api, run, from_step=10**9)
    assert (empty.metadata.num_rows, empty.schema_arrow) == (0, whole.schema_arrow)
