import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

from novikoff.datasets import Blocks, Dataset, block, disk_cache, fetching
from novikoff.datasets.disk_cache import DiskCache
from novikoff.settings import Settings
from tests.support.embedded import embedded


@pytest.fixture(autouse=True)
def any_free_room_will_do(monkeypatch):
    monkeypatch.setattr(disk_cache, "_LEAST_FREE_BYTES", 0)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / f"novikoff-{os.getuid()}-blocks"


def cache_in(parent, most=1000):
    settings = Settings(disk_cache_folder=str(parent), disk_cache_bytes=most)
    return DiskCache(SimpleNamespace(settings=settings))


def copies(folder):
    return sorted(folder.glob("*-*"))


def test_only_a_large_dataset_in_postgres_is_read_from_disk_and_never_a_damaged_copy(
    database_url, tmp_path, folder, monkeypatch
):
    fetch, fetched = fetching.fetch_blobs, []
    monkeypatch.setattr(block, "BLOCK_CELLS", 20)
    monkeypatch.setattr(fetching, "fetch_blobs", lambda *x: fetched.extend(x[-1]) or fetch(*x))
    cells = np.random.default_rng(0).normal(size=(80, 2))
    with embedded(database_url, cache_bytes=1000, disk_cache_folder=tmp_path) as api:
        blocks, database = api.context.instance(Blocks), api.context.database

        def fetches_of_a_pass(dataset):
            fetched.clear()
            stored = database.load(Dataset, dataset["id"])
            assert np.array_equal(blocks.span(stored, 0, 80).cells, cells[: stored.n_rows])
            return sorted(fetched)

        small, large = (
            api.add({"features": cells[:n].tolist(), "labels": [0, 1] * (n // 2)}) for n in (20, 80)
        )
        assert [fetches_of_a_pass(small) for _ in range(2)] == [[0, 1]] * 2
        assert fetches_of_a_pass(large) == [*range(8)]
        if database.is_sqlite:
            assert not folder.exists()
            return
        assert fetches_of_a_pass(large) == []
        files = copies(folder)
        files[0].write_bytes(files[0].read_bytes()[:-8] + bytes(8))
        files[2].write_bytes(b"")
        assert [fetches_of_a_pass(large) for _ in range(2)] == [[0, 2], []]
        shutil.rmtree(folder)
        assert [len(fetches_of_a_pass(large)) for _ in range(2)] == [8, 0]


def test_caches_that_share_a_folder_keep_to_one_size(tmp_path, folder):
    def fill(number):
        cache = cache_in(tmp_path)
        for block_number in range(40):
            cache.put(f"{number}-{block_number}", bytes(100))

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(fill, range(4)))
    assert sum(file.stat().st_size for file in copies(folder)) == 1000
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_what_is_not_read_makes_room_and_in_the_end_goes(tmp_path, folder):
    def age(seconds):
        for file in copies(folder):
            os.utime(file, (file.stat().st_mtime - seconds,) * 2)

    for name in ("a-1", "a-2", "b-1"):
        cache_in(tmp_path).put(name, bytes(500))
    assert [file.name for file in copies(folder)] == ["a-1", "a-2"]
    age(600)
    assert cache_in(tmp_path).get("a-2") == bytes(500)
    cache_in(tmp_path).put("b-1", bytes(500))
    cache_in(tmp_path).tidy()
    assert [file.name for file in copies(folder)] == ["a-2", "b-1"]
    age(4000)
    cache_in(tmp_path).tidy()
    assert copies(folder) == []


@pytest.mark.parametrize("fault", ["open to others", "a link", "cannot be made", "nearly full"])
def test_a_folder_that_will_not_do_is_left_alone(tmp_path, folder, monkeypatch, fault):
    parent = tmp_path
    if fault == "open to others":
        folder.mkdir()
        folder.chmod(0o777)
        (folder / "a-1").write_bytes(b"planted")
    elif fault == "a link":
        (tmp_path / "elsewhere").mkdir(0o700)
        folder.symlink_to(tmp_path / "elsewhere")
    elif fault == "cannot be made":
        (parent := tmp_path / "file").touch()
    else:
        monkeypatch.setattr(disk_cache, "_LEAST_FREE_BYTES", 2**62)
    cache = cache_in(parent)
    cache.put("a-1", b"ours")
    cache.tidy()
    assert cache.get("a-1") is None
