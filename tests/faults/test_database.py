"""The database goes away, fills up, or is set up by several processes at once."""

import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
import psycopg
import pytest

from tests.support.client import LI_HANG, NO_CAP, ok, problem, slow_and_sparing
from tests.support.embedded import embedded
from tests.support.postgres import scratch_database
from tests.support.service import START_SECONDS, Process, Server, eventually, free_port, lacking
from tests.support.sql import querying

pytestmark = pytest.mark.faults


def test_with_postgres_down_requests_get_503_and_then_all_goes_on(tmp_path, cluster):
    with cluster() as postgres, Server(tmp_path, postgres.url) as server:
        api = server.api
        run = api.start_endless()
        eventually(lambda: api.run(run)["progress"]["updates"])
        postgres.stop()
        for response in (api.get("/readyz"), api.get("/v1/runs"), api.start(LI_HANG)):
            problem(response, 503, "database")
            assert response.headers["Retry-After"] == "2"
        ok(api.get("/healthz"))
        eventually(lambda: server.events("Leaving the job for later"))
        postgres.start()
        ok(api.get("/readyz"))
        before = api.run(run)["progress"]["updates"]
        eventually(lambda: api.run(run)["progress"]["updates"] > before)
        assert api.train(LI_HANG)["converged"]
        assert not server.events("The worker ended")


def test_a_silent_workers_locks_are_taken_from_it(tmp_path, postgres_server):
    with scratch_database(postgres_server) as url, embedded(url) as api:
        run = ok(api.start(LI_HANG), 202)
        frozen = psycopg.connect(url, application_name="novikoff frozen")
        frozen.execute("INSERT INTO workers (id, beat_at) VALUES ('frozen', 0)")
        frozen.commit()
        frozen.execute("SELECT 1 FROM runs, workers FOR UPDATE")
        with Process(tmp_path, url, "worker", takeover_seconds=3) as worker:
            worker.worker_id()
            assert api.run(run, wait=True)["status"] == "succeeded"
        with pytest.raises(psycopg.OperationalError):
            frozen.commit()


def test_several_processes_may_migrate_at_once(tmp_path, database_url):
    with ExitStack() as stack:
        all_four = [stack.enter_context(Process(tmp_path, database_url, "migrate")) for _ in "1234"]
        for one in all_four:
            assert one.process.wait(START_SECONDS) == 0, one.log


def test_a_newer_database_stops_every_command_and_fails_readiness(tmp_path):
    url = f"sqlite:///{tmp_path}/n.db"
    with embedded(url) as api:
        with api.context.database.write() as session:
            session.connection().exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
        problem(api.get("/readyz"), 503, "Upgrade Novikoff")
    for arguments in (["worker"], ["serve", "--port", str(free_port())]):
        with Process(tmp_path, url, *arguments) as refused:
            assert refused.process.wait(START_SECONDS) == 1
            assert "Upgrade Novikoff, or restore a backup" in refused.log


@contextmanager
def small_disk():
    folder = Path(tempfile.mkdtemp(prefix="novikoff-disk-"))
    mount = ["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", folder]
    try:
        if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
            lacking("Cannot mount a small disk, which takes root")
        try:
            yield folder
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)
    finally:
        folder.rmdir()


@pytest.fixture(params=["sqlite", "postgres"])
def cramped(request):
    """Give a small disk, and the URL of a database on it."""
    with small_disk() as disk:
        if request.param == "sqlite":
            yield disk, f"sqlite:///{disk}/n.db"
            return
        with request.getfixturevalue("cluster")() as postgres:
            (disk / "tables").mkdir()
            shutil.chown(disk / "tables", postgres.folder.owner())
            with psycopg.connect(postgres.url, autocommit=True) as connection:
                connection.execute(f"CREATE TABLESPACE small LOCATION '{disk}/tables'")
            with scratch_database(postgres.url, options="TABLESPACE small") as url:
                yield disk, url


def test_a_full_disk_fails_the_request_and_the_run_and_spoils_nothing(tmp_path, cramped):
    disk, url = cramped
    random = np.random.default_rng(0)
    noise = {"features": random.normal(size=(3000, 9)).tolist(), "labels": [0, 1] * 1500}
    with Server(tmp_path, url) as server, querying(url) as sql:
        api = server.api
        earlier = api.train(LI_HANG)
        run = ok(api.start(noise, max_epochs=NO_CAP, max_seconds=1e-3), 202)
        api.run(run, wait=True)
        with (disk / "ballast").open("wb") as ballast:
            os.posix_fallocate(ballast.fileno(), 0, shutil.disk_usage(disk).free - 3_000_000)

        run = ok(api.start(run["dataset_id"], max_epochs=NO_CAP), 202)
        eventually(lambda: server.events("The disk is full"))
        problem(api.post("/v1/datasets", json=slow_and_sparing(150_000)), 507, "disk is full")
        assert api.run(earlier) == earlier

        (disk / "ballast").unlink()
        failed = api.run(run, wait=True)
        assert (failed["status"], "disk is full" in failed["error"]) == ("failed", True)
        assert len(api.pages("/v1/datasets", "datasets")) == 2
        assert api.train(LI_HANG)["classifiers"] == earlier["classifiers"]
        if updates := failed["progress"]["updates"]:
            (last,) = api.steps(run, from_step=updates)
            assert last["weights"] == failed["classifiers"][0]["weights"]
        if sql.database.is_sqlite:
            assert sql("PRAGMA integrity_check") == [("ok",)]


def test_deleting_gives_sqlites_space_back(tmp_path):
    with (
        embedded(f"sqlite:///{tmp_path}/n.db") as api,
        querying(f"sqlite:///{tmp_path}/n.db") as sql,
    ):
        empty = sql("PRAGMA page_count")
        dataset = api.add(slow_and_sparing())
        assert sql("PRAGMA page_count") > empty
        api.delete(f"/v1/datasets/{dataset['id']}")
        assert sql("PRAGMA page_count") == empty


def test_a_password_in_the_urls_query_works_and_is_never_shown(tmp_path, cluster):
    def migrate(url):
        with Process(tmp_path, url, "migrate", log_level="debug") as process:
            status = process.process.wait(START_SECONDS)
            assert "SECRET" not in process.log
            return status

    with cluster(password="SECRET") as postgres:
        query = f"host=127.0.0.1&port={postgres.port}&password=SECRET&sslpassword=SECRET"
        url = f"postgresql:///postgres?user=postgres&{query}"
        assert migrate(url) == 0
        with Server(tmp_path, url, log_level="debug") as server:
            assert server.api.train(LI_HANG)["converged"]
            assert "SECRET" not in server.log
        postgres.stop()
        assert migrate(f"postgresql://postgres@/postgres?{query}") == 1
        assert migrate(f"postgresql://postgres:a@SECRET@127.0.0.1:{postgres.port}/postgres") == 1


def test_with_postgres_frozen_requests_get_503_and_then_all_goes_on(cluster):
    with cluster() as postgres, embedded(postgres.url) as api:
        ok(api.get("/v1/runs"))
        root = psutil.Process(int((postgres.folder / "data/postmaster.pid").read_text().split()[0]))
        with ExitStack() as thaw:
            for process in [root, *root.children()]:
                with suppress(psutil.NoSuchProcess):
                    process.suspend()
                    thaw.callback(process.resume)
            problem(api.get("/v1/runs"), 503, "database")
        ok(api.get("/v1/runs"))
        postgres.stop()
        postgres.start()
        ok(api.get("/v1/runs"))


def test_a_run_whose_checkpoint_always_times_out_fails(tmp_path, cluster):
    with cluster() as postgres, embedded(postgres.url) as api:
        with psycopg.connect(postgres.url) as connection:
            connection.execute(
                "CREATE FUNCTION time_out() RETURNS trigger LANGUAGE plpgsql AS "
                "$$ BEGIN RAISE query_canceled; END $$;"
                "CREATE TRIGGER slow BEFORE INSERT ON trace_chunks EXECUTE FUNCTION time_out()"
            )
        run = ok(api.start(LI_HANG), 202)
        with Process(tmp_path, postgres.url, "worker", takeover_seconds=2) as worker:
            worker.worker_id()
            run = api.run(run, wait=True)
            assert len(worker.events("Leaving the job for later")) >= 5
        assert (run["status"], "statement_timeout" in run["error"]) == ("failed", True)


def test_a_lack_of_shared_memory_is_not_taken_for_a_full_disk(cluster):
    with small_disk() as disk, cluster() as postgres:
        # Postgres then keeps in this folder what it would keep in /dev/shm.
        shutil.chown(disk, postgres.folder.owner())
        postgres.stop()
        (postgres.folder / "data/pg_dynshmem").rmdir()
        (postgres.folder / "data/pg_dynshmem").symlink_to(disk)
        with (postgres.folder / "data/postgresql.conf").open("a") as settings:
            settings.write("dynamic_shared_memory_type = mmap\n")
        postgres.start()
        with embedded(postgres.url) as api, psycopg.connect(postgres.url, autocommit=True) as admin:
            ok(api.start(LI_HANG), 202)
            is_old = admin.info.server_version < 160_000
            parallel = "force_parallel_mode" if is_old else "debug_parallel_query"
            admin.execute(f"ALTER DATABASE postgres SET {parallel} = on")
            api.context.database.engine.dispose()
            with (disk / "ballast").open("wb") as ballast:
                os.posix_fallocate(ballast.fileno(), 0, shutil.disk_usage(disk).free)
            refusal = problem(api.get("/metrics"), 503, "shared memory", "shm_size")
            assert "disk" not in refusal["detail"]
            (disk / "ballast").unlink()
            assert len(api.pages("/v1/runs", "runs")) == 1
