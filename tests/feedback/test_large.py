"""Feedback costs what it adds, however many rows the model knows."""

import io

import numpy as np
import pytest

from novikoff.datasets import Blocks, Dataset, block
from novikoff.feedback.next_version import next_dataset
from novikoff.ingest.table import Table
from tests.support.block_store import dataset_bytes, linked_blocks
from tests.support.client import ok
from tests.support.embedded import embedded, embedded_with_worker
from tests.support.sql import querying


def upload(api, cells, labels):
    np.savez(file := io.BytesIO(), X=cells, y=labels)
    return api.upload(file.getvalue())["id"]


def test_a_hundred_batches_of_one_row_add_less_than_a_tenth(database_url):
    """Each version's dataset is made as the job makes it. Training on them would take minutes."""
    cells, labels = np.random.default_rng(0).normal(size=(100_100, 10)), np.arange(100_100) % 2
    with embedded(database_url) as api, querying(database_url) as sql:
        context, empty = api.context, dataset_bytes(sql)
        dataset_id = upload(api, cells[:100_000], labels[:100_000])
        before = dataset_bytes(sql)
        for row in range(100_000, 100_100):
            known = context.database.load(Dataset, dataset_id)
            batch = Table(cells[[row]], None, known.label_values, labels[[row]])
            dataset, publishing = next_dataset(context, [known], [batch], errors=0)
            with publishing:
                dataset_id = dataset.id
        assert dataset_bytes(sql) - before < (before - empty) / 10
        assert len(linked_blocks(sql, dataset_id)) <= 8 + 7
        rows = context.instance(Blocks).whole(context.database.load(Dataset, dataset_id))
    assert np.array_equal(rows.cells, cells)
    assert np.array_equal(rows.label_codes, labels)


@pytest.mark.one_database
@pytest.mark.parametrize("validation", [None, {"fraction": 0.2}])
def test_a_model_on_more_rows_than_can_be_held_learns_and_is_guarded(
    tmp_path, database_url, monkeypatch, validation
):
    monkeypatch.setattr(block, "BLOCK_CELLS", 1000)
    cells = np.random.default_rng(0).normal(size=(3000, 4))
    labels = (cells[:, 0] > 0).astype(int)
    with embedded_with_worker(tmp_path, database_url, max_cells=10_000) as api:
        first, second = (upload(api, cells[at::2], labels[at::2]) for at in (0, 1))
        joined = api.revise(first, append=[second])["id"]
        run = api.train(joined, algorithm="logistic", validation=validation)
        ok(api.put("/v1/models/large", json={"run_id": run["id"]}))
        good = api.teach("large", cells[:3], labels[:3])
        assert (good["error"], good["outcome"]) == (None, "published")
        wild = api.teach("large", [cells[0], [0, 1e6, 0, 0]], labels[:2])
        assert (wild["outcome"], 'row 1 in column "x1"' in wild["explanation"]) == ("held", True)
        bad = api.teach("large", 9 * cells[:1200], 1 - labels[:1200])
        assert (bad["error"], bad["outcome"]) == (None, "held")
