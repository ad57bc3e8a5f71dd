import os
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support import postgres
from tests.support.service import Process, Server, lacking
from tests.support.sql import querying

pytest_plugins = ["tests.support.scheduling"]


def pytest_configure():
    Process.forks = True
    # The threads of a numeric library spin while they wait, on cores that other tests need.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")


@pytest.fixture(scope="session")
def postgres_server():
    if url := os.environ.get("NOVIKOFF_TEST_POSTGRES_URL"):
        yield url
    elif postgres.binaries():
        with postgres.Cluster() as cluster:
            yield cluster.url
    else:
        lacking("No Postgres: install its server, or set NOVIKOFF_TEST_POSTGRES_URL")


@pytest.fixture
def cluster():
    """Give the class of a Postgres that a test may stop."""
    if not postgres.binaries():
        lacking("No Postgres server is installed")
    return postgres.Cluster


@pytest.fixture(scope="session")
def new_database(request, tmp_path_factory):
    """Give a context manager that makes an empty database, and yields its URL.

    A test runs on SQLite and on Postgres, unless it is marked `one_database`.
    """
    if request.param == "postgres":
        server_url = request.getfixturevalue("postgres_server")
        return lambda: postgres.scratch_database(server_url)

    @contextmanager
    def sqlite():
        yield f"sqlite:///{tmp_path_factory.mktemp('sqlite') / 'novikoff.db'}"

    return sqlite


@pytest.fixture
def database_url(new_database):
    """An empty database for this test alone."""
    with new_database() as url:
        yield url


@pytest.fixture(scope="session")
def server(new_database, tmp_path_factory):
    """`novikoff serve`, shared by the tests that follow each other on one kind of database."""
    with new_database() as url, Server(tmp_path_factory.mktemp("server"), url) as running:
        yield running
        assert "Traceback" not in running.log, running.log


@pytest.fixture
def api(server):
    return server.api


@pytest.fixture(scope="session")
def sql(server):
    """Run a query on the shared server's database."""
    with querying(server.database_url) as query:
        yield query


@pytest.fixture(scope="session")
def real_file():
    """Read one of the public data files, which the project does not hold."""
    return _reader("NOVIKOFF_TEST_DATA", "the public data files")


@pytest.fixture(scope="session")
def case_file():
    """Read one of the small files with known right answers, which the project does not hold."""
    return _reader("NOVIKOFF_TEST_CASES", "the case files")


def _reader(variable, contents):
    folder = os.environ.get(variable)
    if not folder:
        pytest.skip(f"{variable} does not name a folder with {contents}")
    return lambda name: (Path(folder) / name).read_bytes()
