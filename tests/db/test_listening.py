import os
import shutil
from contextlib import closing, suppress

import pytest
import sqlalchemy as sa

from novikoff.context import Context
from novikoff.db.database import Database, announce
from novikoff.settings import Settings
from tests.support.service import eventually


@pytest.fixture
def listener(database_url):
    context = Context(Settings(database_url=database_url), "listener")
    with context.listener.awaiting("nothing") as news:
        assert news.wait(60)  # It may have missed something before it began to hear.
    yield context.listener
    context.stopping.set()
    context.database.engine.dispose()


@pytest.fixture
def database(database_url):
    database = Database(database_url)
    yield database
    database.engine.dispose()


def tell(database, *topics):
    with database.write() as session:
        for topic in topics:
            announce(session, topic)


def test_only_what_is_committed_is_heard_and_only_by_those_it_concerns(database, listener):
    with listener.awaiting("undone") as undone, listener.awaiting("done") as done:
        with suppress(ZeroDivisionError), database.write() as session:
            announce(session, "undone")
            raise ZeroDivisionError
        tell(database, "other", "done")
        assert done.wait(60)
        assert not undone.is_set()


def test_a_listener_that_is_cut_off_wakes_everyone_and_hears_again(database, listener):
    with listener.awaiting("topic") as news:
        if database.is_sqlite:
            shutil.rmtree(f"{database.url.database}-listeners")
        database.disconnect("listener")
        assert news.wait(60)
        news.clear()
        tell(database, "topic")
        assert news.wait(60)


@pytest.mark.one_database
def test_a_listener_that_is_frozen_holds_up_no_writer(database):
    with closing(database.channel.listen()) as unread:
        next(unread)
        tell(database, *(f"{number:028}" for number in range(10_000)))
        with database.write() as session:
            announce(session, "more")
            assert session.scalar(sa.select(1))


@pytest.mark.one_database
def test_a_dead_listeners_pipe_is_kept_until_its_death_has_been_noticed(database, listener):
    channel, folder = database.channel, f"{database.url.database}-listeners"
    os.mkfifo(f"{folder}/dead.0.pipe")
    tell(database, "topic")
    channel.tidy(keep={"dead"})
    assert channel.departed({"dead", "listener", "unknown"}) == {"dead"}
    channel.tidy(keep=())
    assert channel.departed({"dead"}) == set()
    with listener.awaiting("topic") as news:
        tell(database, "topic")
        assert eventually(news.is_set)
