"""A Postgres for the tests: the one they are told of, or a cluster of their own."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
import sqlalchemy as sa

from tests.support.service import free_port


def binaries():
    """Find the folder with initdb. Debian keeps it off the PATH."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return found and Path(found).resolve().parent


class Cluster:
    """A throwaway server on loopback, which a test may stop and start."""

    def __init__(self, user="postgres", password=None):
        self.folder = Path(tempfile.mkdtemp(prefix="novikoff-postgres-"))
        # Postgres refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self.folder, self._user)
        self.port = free_port()
        address = sa.URL.create("postgresql", user, password, "127.0.0.1", self.port, "postgres")
        self.url = address.render_as_string(hide_password=False)
        access = ["--auth=trust"]
        if password:
            (self.folder / "password").write_text(password)
            access = ["--auth=scram-sha-256", "--pwfile=password"]
        self._call("initdb", f"--username={user}", *access, "--encoding=UTF8", "--no-sync")

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c fsync=off -N 300"
        self._call("pg_ctl", "start", "--wait", "--log", self.folder / "log", "-o", options)

    def stop(self, mode="fast", check=True):
        self._call("pg_ctl", "stop", "--wait", "--mode", mode, check=check)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop("immediate", check=False)
        shutil.rmtree(self.folder)

    def _call(self, program, *arguments, check=True):
        command = [binaries() / program, "--pgdata", self.folder / "data", *arguments]
        subprocess.run(command, user=self._user, cwd=self.folder, check=check, capture_output=True)


@contextmanager
def scratch_database(server_url, name=None, options=""):
    name = name or f"novikoff_test_{secrets.token_hex(6)}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} {options}")
    try:
        yield sa.make_url(server_url).set(database=name).render_as_string(hide_password=False)
    finally:
        with psycopg.connect(server_url, autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
