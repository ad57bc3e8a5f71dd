"""docker-compose.yml, without a Docker engine: its services run as local processes."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg
import pytest

from tests.db.test_public_tables import RELEASED_TABLES, restore_two_workspaces
from tests.support.client import LI_HANG, ROOT, Client, problem
from tests.support.embedded import embedded
from tests.support.metrics import metric
from tests.support.postgres import binaries, scratch_database
from tests.support.service import START_SECONDS, eventually, free_port, lacking

pytestmark = pytest.mark.faults

SECRETS = {"POSTGRES_PASSWORD": "p@ss/w:rd#1", "NOVIKOFF_API_KEYS": "the-only-key"}
ANALYST_PASSWORD = "it's \\ only: for reading"


def configure(folder, **variables):
    """Have docker-compose read a copy, which no `.env` of the checkout's is beside."""
    if not shutil.which("docker-compose"):
        lacking("docker-compose is not installed")
    shutil.copy(ROOT / "docker-compose.yml", folder)
    return subprocess.run(
        ["docker-compose", "config", "--format", "json"],
        cwd=folder,
        env={"PATH": os.environ["PATH"], "HOME": str(folder)} | variables,
        capture_output=True,
        text=True,
    )


def services_of(folder, **variables):
    done = configure(folder, **SECRETS, **variables)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


@pytest.mark.parametrize("missing", SECRETS)
def test_no_secret_has_a_default(tmp_path, missing):
    done = configure(tmp_path, **(SECRETS | {missing: ""}))
    assert done.returncode != 0
    assert f"Set {missing}" in done.stderr


def test_only_the_api_is_published_and_workers_can_scale(tmp_path):
    (tmp_path / "novikoff.env").write_text("NOVIKOFF_WORKER_SLOTS=3\n")
    services = services_of(tmp_path)
    assert [name for name, service in services.items() if "ports" in service] == ["api"]
    assert services["api"]["ports"][0]["host_ip"] == "127.0.0.1"
    assert services["postgres"]["volumes"][0]["type"] == "volume"
    assert "container_name" not in services["worker"]
    assert services["worker"]["environment"]["NOVIKOFF_WORKER_SLOTS"] == "3"
    for name in ("api", "worker"):
        condition = services[name]["depends_on"]["migrate"]["condition"]
        assert condition == "service_completed_successfully"
    assert "\nUSER novikoff\n" in (ROOT / "Dockerfile").read_text()


def test_every_service_has_a_memory_limit_and_postgres_time_to_start(tmp_path):
    services = services_of(tmp_path, NOVIKOFF_MEMORY="3g")
    assert all(int(service["mem_limit"]) > 0 for service in services.values())
    assert int(services["worker"]["mem_limit"]) == 3 * 2**30
    assert services["postgres"]["healthcheck"]["start_period"] == "5m0s"
    assert services["postgres"]["shm_size"] == services["postgres"]["mem_limit"]


def test_novikoffs_services_can_write_only_to_a_temporary_folder(tmp_path):
    own = [service for service in services_of(tmp_path).values() if "build" in service]
    assert [service["read_only"] for service in own] == [True] * 3
    assert {volume["target"] for service in own for volume in service["volumes"]} == {"/tmp"}


def check_analyst(url):
    with psycopg.connect(
        url, user="analyst", password=ANALYST_PASSWORD, autocommit=True
    ) as analyst:
        for table in ("run_summaries", "classifier_summaries", "trace_steps"):
            assert analyst.execute(f"SELECT * FROM {table}").fetchone()
        for table in ("model_summaries", "evaluation_summaries", "term_points"):
            assert analyst.execute(f"SELECT * FROM {table}").fetchall() == []
        for statement in (
            "DELETE FROM trace_steps",
            "SELECT * FROM datasets",
            "SELECT * FROM dbos.workflow_status",
            "CREATE TABLE mine (x int)",
        ):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                analyst.execute(statement)


@contextmanager
def deployment(folder, cluster, services, contained=None):
    """Start a Postgres. Give its database's URL, and a function that starts a service on it.

    `contained` turns a command and its environment into a command that runs them in the image.
    """
    login = services["postgres"]["environment"]
    user, password = login["POSTGRES_USER"], login["POSTGRES_PASSWORD"]
    (entry_point,) = (
        json.loads(line.removeprefix("ENTRYPOINT"))
        for line in (ROOT / "Dockerfile").read_text().splitlines()
        if line.startswith("ENTRYPOINT")
    )
    with ExitStack() as stack:
        postgres = stack.enter_context(cluster(user, password))
        url = stack.enter_context(scratch_database(postgres.url, user))
        log = stack.enter_context((folder / "log").open("w"))
        # What Compose's network and the image would give: the host `postgres`, and the programs.
        network = {"PGHOSTADDR": "127.0.0.1", "PGPORT": str(postgres.port)}
        image = {name: value for name, value in os.environ.items() if "NOVIKOFF_" not in name} | {
            "PATH": f"{Path(sys.executable).parent}:{binaries()}:{os.environ['PATH']}",
        }

        def start(name, command=None):
            service = services[name]
            # Compose prints a command with its dollar signs still doubled.
            own = [part.replace("$$", "$") for part in service["command"]]
            command = command or (entry_point + own if "build" in service else own)
            environment = network | service["environment"]
            process = subprocess.Popen(
                contained(command, environment) if contained else command,
                env=image | environment,
                cwd=folder,
                stdout=log,
                stderr=log,
            )
            stack.callback(process.wait)
            stack.callback(process.terminate)
            return process

        yield url, start


@contextmanager
def restored_backup(url):
    dump = subprocess.check_output([binaries() / "pg_dump", "--format=custom", url])
    with scratch_database(url) as copy:
        subprocess.run([binaries() / "pg_restore", "--dbname", copy], input=dump, check=True)
        yield copy


def test_each_service_works_with_its_own_command_and_environment(tmp_path, cluster):
    port = free_port()
    services = services_of(tmp_path, PORT=str(port), ANALYST_PASSWORD=ANALYST_PASSWORD)
    with deployment(tmp_path, cluster, services) as (url, start), ExitStack() as stack:

        def is_healthy(name):
            return start(name, services[name]["healthcheck"]["test"][1:]).wait(START_SECONDS) == 0

        assert is_healthy("postgres")
        assert start("migrate").wait(START_SECONDS) == 0
        assert not is_healthy("api")
        assert not is_healthy("worker")
        running = [start("api"), start("worker"), start("worker")]
        eventually(lambda: is_healthy("api") and is_healthy("worker"), START_SECONDS)

        api = stack.enter_context(Client(f"http://127.0.0.1:{port}"))
        problem(api.start(LI_HANG), 401)
        problem(api.start(LI_HANG, {"Authorization": "Bearer clé".encode()}), 401)
        api.headers["Authorization"] = f"Bearer {SECRETS['NOVIKOFF_API_KEYS']}"
        run = api.train(LI_HANG)
        assert run["classifiers"][0]["weights"] == [1, 1]
        eventually(lambda: metric(api, "workers") == 2, START_SECONDS)

        for _ in range(2):
            assert start("analyst").wait(START_SECONDS) == 0
        check_analyst(url)
        services["analyst"]["environment"]["ANALYST_PASSWORD"] = ""
        assert start("analyst").wait(START_SECONDS) == 0
        with pytest.raises(psycopg.OperationalError):
            check_analyst(url)

        with restored_backup(url) as copy, embedded(copy) as restored:
            assert (restored.run(run), restored.steps(run)) == (run, api.steps(run))

        for process in running:
            process.terminate()
        assert [process.wait(60) for process in running] == [0, 0, 0]
    assert not any(secret in (tmp_path / "log").read_text() for secret in SECRETS.values())


def test_the_analyst_of_an_upgraded_volume_sees_the_default_workspace_only(tmp_path, cluster):
    services = services_of(tmp_path, ANALYST_PASSWORD=ANALYST_PASSWORD)
    with deployment(tmp_path, cluster, services) as (url, start):
        workspaces = restore_two_workspaces(url)
        with psycopg.connect(url) as owner:
            # As the Compose file of 0.2.0 left it, with a view that someone has built since.
            password = psycopg.sql.quote(ANALYST_PASSWORD)
            owner.execute(f"CREATE ROLE analyst LOGIN PASSWORD {password}")
            owner.execute("CREATE VIEW dashboard AS SELECT run_id, name FROM run_summaries")
            owner.execute(f"GRANT SELECT ON {', '.join(RELEASED_TABLES)}, dashboard TO analyst")

        def check_sees(database_url, *expected):
            with psycopg.connect(
                database_url, user="analyst", password=ANALYST_PASSWORD
            ) as analyst:
                for table in [*RELEASED_TABLES, "dashboard"]:
                    runs = analyst.execute(f"SELECT run_id FROM public.{table}")
                    assert {workspaces[run_id] for (run_id,) in runs} == set(expected), table

        check_sees(url, "default", "fraud")
        for service in ("migrate", "analyst"):
            assert start(service).wait(START_SECONDS) == 0
            check_sees(url, "default")
        with restored_backup(url) as copy:
            check_sees(copy, "default")


def test_every_up_starts_as_many_workers_as_the_env_file_says(tmp_path):
    assert services_of(tmp_path)["worker"]["deploy"]["replicas"] == 1
    (tmp_path / ".env").write_text("WORKERS=3\n")
    assert services_of(tmp_path)["worker"]["deploy"]["replicas"] == 3
