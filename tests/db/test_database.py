import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from novikoff.db import database as module
from novikoff.db.database import Database


@pytest.fixture
def impatient(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "BUSY_SECONDS", 2)
    database = Database(f"sqlite:///{tmp_path}/n.db")
    yield database
    database.engine.dispose()


def write(database):
    with database.write() as session:
        time.sleep(0.05)
        return session.scalar(sa.select(1))


def test_a_writer_waits_out_a_long_line_that_moves(impatient):
    with ThreadPoolExecutor(60) as pool:
        assert list(pool.map(write, [impatient] * 60)) == [1] * 60


def test_a_writer_gives_up_behind_one_that_is_stuck(impatient):
    with ThreadPoolExecutor(1) as pool, impatient.write(), pytest.raises(sa.exc.TimeoutError):
        pool.submit(write, impatient).result()
