"""A real PgBouncer in transaction mode, on loopback."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg
import sqlalchemy as sa

from tests.support.service import eventually, free_port, lacking


@contextlib.contextmanager
def pgbouncer(database_url, connections):
    """Yield the URL of the same database through a pool of that many connections."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        lacking("PgBouncer is not installed")
    direct, port = sa.make_url(database_url), free_port()
    target = {"host": direct.host, "port": direct.port, "user": direct.username}
    target["password"] = direct.password
    settings = f"""\
[databases]
{direct.database} = {" ".join(f"{name}='{value}'" for name, value in target.items() if value)}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = {connections}
max_client_conn = 400
; So that one transaction after another does land on another connection.
server_round_robin = 1
"""
    url = direct.set(host="127.0.0.1", port=port).render_as_string(hide_password=False)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        Path(folder, "pgbouncer.ini").write_text(settings)
        user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
        with subprocess.Popen([program, "pgbouncer.ini"], cwd=folder, user=user) as process:
            try:
                eventually(lambda: _answers(url))
                with every_connection(url, connections):
                    pass
                yield url
            finally:
                process.kill()


@contextlib.contextmanager
def every_connection(url, count):
    """Hold all of the pool, as another program's transactions would."""
    with contextlib.ExitStack() as stack:
        held = [stack.enter_context(psycopg.connect(url)) for _ in range(count)]
        for connection in held:
            connection.execute("SELECT 1")
        yield held


def _answers(url):
    with contextlib.suppress(psycopg.OperationalError), psycopg.connect(url):
        return True
    return False
