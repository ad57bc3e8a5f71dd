import pytest

from novikoff.datasets import block, fetching
from tests.support.embedded import embedded
from tests.support.sql import querying


@pytest.fixture
def small(database_url, monkeypatch):
    """An application whose blocks have 30 cells. It lists those that it fetches in `fetched`."""
    fetch = fetching.fetch_blobs

    def listing(database, dataset, source_id, position, numbers):
        api.fetched += [(source_id, number) for number in numbers]
        return fetch(database, dataset, source_id, position, numbers)

    monkeypatch.setattr(block, "BLOCK_CELLS", 30)
    monkeypatch.setattr(fetching, "fetch_blobs", listing)
    with embedded(database_url, max_cells=2000) as api, querying(database_url) as api.sql:
        api.fetched = []
        yield api
