"""The database is missing, or newer than the process."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from novikoff.db import revisions, schema
from tests.support.client import LI_HANG, ok, problem
from tests.support.embedded import embedded
from tests.support.postgres import scratch_database
from tests.support.service import START_SECONDS, Process, Server, eventually
from tests.support.sql import querying


def set_revision(database, revision):
    with database.write() as session:
        session.execute(sa.text("UPDATE alembic_version SET version_num = :to"), {"to": revision})


@pytest.mark.parametrize(
    "command", ["prune --days 1", "prune --days 1 --dry-run", "worker --check"]
)
def test_a_missing_file_is_named_and_not_made(tmp_path, command):
    with Process(tmp_path, "sqlite:///typo.db", *command.split()) as refused:
        assert refused.process.wait(START_SECONDS) == 1
    assert f"There is no file {tmp_path}/typo.db" in refused.log
    assert "Traceback" not in refused.log
    assert list(tmp_path.glob("typo*")) == []


def test_a_worker_waits_for_a_missing_file(tmp_path):
    url = f"sqlite:///{tmp_path}/late.db"
    with Process(tmp_path, url, "worker") as worker:
        eventually(lambda: worker.events("There is no file"), START_SECONDS)
        assert list(tmp_path.glob("late*")) == []
        with embedded(url) as api:
            assert api.train(LI_HANG)["converged"]


def test_a_worker_ends_once_the_database_is_newer_and_writes_no_more(tmp_path, database_url):
    with (
        embedded(database_url) as api,
        querying(database_url) as sql,
        Process(tmp_path, database_url, "worker") as worker,
    ):
        run = api.start_endless()
        eventually(lambda: api.run(run)["progress"]["updates"], START_SECONDS)
        set_revision(sql.database, "9999")
        before = sql("SELECT * FROM runs")
        assert worker.process.wait(30) == 1
        assert worker.events("Upgrade Novikoff")
        assert "Traceback" not in worker.log
        assert sql("SELECT * FROM runs") == before
        problem(api.start(LI_HANG), 503, "Upgrade Novikoff")


@pytest.mark.one_database
def test_a_server_refuses_requests_for_as_long_as_the_database_is_newer(tmp_path, database_url):
    with Server(tmp_path, database_url) as server, querying(database_url) as sql:
        api = server.api
        set_revision(sql.database, "9999")
        eventually(lambda: api.get("/v1/runs").is_error)
        for path in ("/v1/runs", "/readyz"):
            problem(api.get(path), 503, "Upgrade Novikoff")
        ok(api.get("/healthz"))
        eventually(lambda: len(server.events("The worker ended")) >= 2)
        set_revision(sql.database, revisions.known()[-1])
        eventually(lambda: api.get("/v1/runs").is_success)
        assert api.train(LI_HANG)["converged"]
        assert "Traceback" not in server.log


@pytest.mark.postgres
def test_a_write_that_meets_a_migration_waits_for_it_and_is_refused(postgres_server, monkeypatch):
    with (
        scratch_database(postgres_server) as url,
        embedded(url) as api,
        querying(url) as sql,
        ThreadPoolExecutor(1) as thread,
    ):
        asked = []

        def upgrade(config, _):
            asked.append(thread.submit(api.start, LI_HANG))
            waiting = "SELECT 1 FROM pg_locks WHERE NOT granted AND relation = to_regclass(:name)"
            eventually(lambda: sql(waiting, name="alembic_version"), 8)
            connection = config.attributes["connection"]
            connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")

        set_revision(sql.database, revisions.known()[-2])
        monkeypatch.setattr(schema.command, "upgrade", upgrade)
        schema.migrate(sql.database)
        problem(asked[0].result(), 503, "Upgrade Novikoff")
