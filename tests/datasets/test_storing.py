import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import sqlalchemy as sa

from novikoff.datasets import block, blocks, storing
from novikoff.datasets.tables import Dataset, DatasetBlock
from novikoff.datasets.uploads import NewTable
from novikoff.db.workspaces import working_in
from tests.ingest.files import read
from tests.support.embedded import embedded

ROWS = 3 * storing.BLOCKS_PER_COMMIT + 1


@pytest.fixture
def context(database_url, monkeypatch):
    """Each row is a block, so that the upload takes four commits."""
    monkeypatch.setattr(block, "BLOCK_CELLS", 1)
    with embedded(database_url) as api:
        yield api.context


@pytest.fixture
def new():
    return NewTable(read("".join(f"{n}.5,{n % 2}\n" for n in range(ROWS))), None, "")


def test_a_dataset_of_several_commits_is_stored_whole_in_the_callers_workspace(context, new):
    with working_in("team"):
        dataset = context.database.load(Dataset, storing.add_dataset(context, new, None))
    assert dataset.workspace == "team"
    assert np.array_equal(context.instance(blocks.Blocks).whole(dataset).cells, new.table.cells)


@pytest.mark.parametrize(
    ("owner", "step", "calls"),
    [(storing, "_insert", 1), (storing, "_insert", 3), (block.Block, "pack", 20)],
)
def test_an_upload_that_fails_on_either_thread_leaves_nothing(
    context, new, monkeypatch, owner, step, calls
):
    working, left = getattr(owner, step), iter(range(calls))

    def failing(*arguments, **options):
        if next(left, None) is None:
            raise MemoryError
        return working(*arguments, **options)

    monkeypatch.setattr(owner, step, failing)
    with pytest.raises(MemoryError):
        storing.add_dataset(context, new, None)
    with context.database.read() as session:
        assert not session.scalars(sa.select(Dataset.id)).all()
        assert not session.scalars(sa.select(DatasetBlock.block)).all()


def test_threads_that_want_the_same_thing_make_it_once(context):
    made, cache = [], context.instance(blocks.Blocks)

    def make():
        made.append(np.zeros(1))
        time.sleep(0.1)
        return made[-1]

    with ThreadPoolExecutor(3) as threads:
        found = list(threads.map(cache.cached, ["key"] * 3, [make] * 3))
    assert len(made) == 1
    assert all(one is made[0] for one in found)
