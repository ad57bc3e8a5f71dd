import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa

from novikoff.db import database as module
from novikoff.db.database import Database
from novikoff.db.failures import is_outage


@pytest.fixture
def impatient(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "BUSY_SECONDS", 2)
    database = Database(f"sqlite:///{tmp_path}/n.db")
    yield database
    database.engine.dispose()


@pytest.fixture
def rival(impatient):
    """Hold the write lock from outside the line, as another process does."""
    with closing(sqlite3.connect(impatient.url.database)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("BEGIN IMMEDIATE")
        yield connection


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


def test_a_writer_keeps_asking_for_a_lock_that_another_process_holds(impatient, rival):
    refusals = []

    @sa.event.listens_for(impatient.write_engine, "handle_error")
    def let_go_at_the_fifth(context):
        refusals.append(context.statement)
        if len(refusals) == 5:
            rival.rollback()

    assert write(impatient) == 1
    assert refusals == ["BEGIN IMMEDIATE"] * 5


def test_a_lock_that_is_never_freed_is_an_outage_and_readers_stay_patient(impatient, rival):
    with pytest.raises(sa.exc.OperationalError, match="database is locked") as caught:
        write(impatient)
    assert is_outage(caught.value)
    with impatient.read() as session:
        assert session.scalar(sa.text("PRAGMA busy_timeout")) == 2000
