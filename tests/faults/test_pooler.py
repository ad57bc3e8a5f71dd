"""Behind a real PgBouncer in transaction mode."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psycopg
import pytest
import sqlalchemy as sa

from novikoff.context import Context
from novikoff.db.database import Database
from novikoff.jobs.heartbeat import Heartbeat, worker_ids
from novikoff.server.migrating import migrate
from novikoff.settings import Settings
from tests.support.client import LI_HANG
from tests.support.everything import OPERATOR, holder, one_of_everything
from tests.support.pgbouncer import every_connection, pgbouncer
from tests.support.postgres import scratch_database
from tests.support.receiver import Receiver
from tests.support.service import START_SECONDS, Process, Server, eventually

pytestmark = pytest.mark.faults

CONNECTIONS = 4
LEFT_BEHIND = """
    SELECT name FROM pg_prepared_statements
    UNION ALL SELECT pg_listening_channels()
    UNION ALL SELECT name FROM pg_settings WHERE source = 'session' AND name <> 'application_name'
    UNION ALL SELECT locktype FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()
"""


@pytest.fixture
def direct(postgres_server):
    with scratch_database(postgres_server) as url:
        yield url


@pytest.fixture
def pooled(direct):
    with pgbouncer(direct, CONNECTIONS) as url:
        yield url


def left_behind(url):
    with every_connection(url, CONNECTIONS) as all_of_them:
        return [row for one in all_of_them for row in one.execute(LEFT_BEHIND)]


def test_several_may_migrate_at_once_and_leave_nothing_on_the_pool(tmp_path, pooled):
    with ExitStack() as stack:
        for one in [stack.enter_context(Process(tmp_path, pooled, "migrate")) for _ in "123"]:
            assert one.process.wait(START_SECONDS) == 0, one.log
    assert left_behind(pooled) == []


def test_every_kind_of_work_is_done_and_leaves_nothing_on_the_pool(tmp_path, pooled):
    settings = {"api_keys": OPERATOR, "webhook_hosts": "127.0.0.1"}
    with (
        Receiver() as receiver,
        Server(tmp_path, pooled, **settings) as server,
        holder(server, "admin") as api,
        ThreadPoolExecutor(4) as threads,
    ):
        runs = list(threads.map(lambda _: api.train(LI_HANG), range(20)))
        assert [run["classifiers"][0]["weights"] for run in runs] == [[1, 1]] * 20
        one_of_everything(api, receiver)
        assert left_behind(pooled) == []
        assert [line for line in server.events() if line["level"].lower() != "info"] == []


@pytest.mark.parametrize("way", ["direct", "pooled"])
def test_a_transaction_may_not_idle_and_only_a_direct_one_prepares(request, way):
    database = Database(request.getfixturevalue(way))
    for _ in range(8):
        with database.write() as session:
            assert session.scalar(sa.text("SHOW idle_in_transaction_session_timeout")) == "10s"
            prepared = session.scalar(sa.text("SELECT count(*) FROM pg_prepared_statements"))
    assert (prepared > 0) == (way == "direct")
    database.engine.dispose()


@pytest.fixture
def beating(direct):
    """Give a function that makes the heartbeat of a worker, and has it beat once."""
    migrate(direct)
    with ExitStack() as stack:

        def start(url, name):
            context = Context(Settings(database_url=url, takeover_seconds=60), name)
            stack.callback(context.database.engine.dispose)
            stack.callback(context.stopping.set)
            context.listener.subscribe("nothing", lambda: None)
            (heartbeat := Heartbeat(context, name)).beat()
            return context, heartbeat

        yield start


def test_a_busy_worker_that_the_pooler_hides_is_not_taken_for_dead(direct, pooled, beating):
    beating(pooled, "busy")
    context, judge = beating(direct, "judge")
    eventually(lambda: context.listener.is_hearing)
    context.database.channel.seconds_since_start = lambda: 1000
    with context.database.write() as session:
        session.execute(
            sa.text("INSERT INTO workers (id, beat_at) SELECT 'killed', max(beat_at) FROM workers")
        )
        session.execute(sa.text("UPDATE workers SET beat_at = beat_at - 20 WHERE id <> 'judge'"))
    with every_connection(f"{pooled}?application_name=other", CONNECTIONS):
        assert context.database.channel.departed({"busy"}) == {"busy"}
        judge.remove_dead_workers()
    assert worker_ids(context.database) == {"busy", "judge"}


def test_only_the_stuck_transaction_of_a_frozen_worker_is_ended(direct, pooled):
    frozen, judge, own_pid = Database(pooled, "frozen"), Database(direct), "SELECT pg_backend_pid()"
    with ExitStack() as stack:
        sessions = [stack.enter_context(frozen.write()) for _ in range(CONNECTIONS)]
        pids = {session.scalar(sa.text(own_pid)) for session in sessions}
    assert len(pids) == CONNECTIONS
    with frozen.engine.connect() as stuck, psycopg.connect(pooled) as nameless:
        stuck_pid = stuck.scalar(sa.text(own_pid))
        nameless.execute("SELECT 1")
        judge.disconnect("frozen", is_pooled=True)
        eventually(lambda: stuck_pid not in connected(direct))
        assert connected(direct) >= pids - {stuck_pid}
        stuck.invalidate()
    for database in (frozen, judge):
        database.engine.dispose()


def connected(url):
    with psycopg.connect(url) as connection:
        return {pid for (pid,) in connection.execute("SELECT pid FROM pg_stat_activity")}


def test_a_killed_workers_run_goes_on(tmp_path, pooled):
    with Server(tmp_path, pooled, "--no-worker") as server:
        run = server.api.start_endless()
        for _ in "12":
            with Process(tmp_path, pooled, "worker", takeover_seconds=2) as worker:
                worker.worker_id()
                before = server.api.run(run)["progress"]["updates"]
                eventually(lambda at=before: server.api.run(run)["progress"]["updates"] > at)
        assert worker.events("Taking over from a silent worker")
