"""A server that lasts as long as one command, for someone who has started none."""

import secrets
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from novikoff import logs
from novikoff.errors import SetupError
from novikoff.server import lifetime, migrating
from novikoff.settings import Settings

_HOST = "127.0.0.1"


@contextmanager
def temporary_server(settings: Settings) -> Iterator[tuple[str, str]]:
    """Yield its URL, and a key that no one else has."""
    key = secrets.token_urlsafe()
    settings = replace(settings, api_keys=(key,), log_level="error")
    logs.start(settings)
    migrating.migrate(settings.database_url)
    with socket.create_server((_HOST, 0)) as probe:
        port = probe.getsockname()[1]
    process = lifetime.SPAWN.Process(target=_serve, args=(settings, port), name="server")
    process.start()
    try:
        while not _listens(port):
            if not process.is_alive():
                raise SetupError("The server ended as it started. Run `novikoff serve` to see why.")
            time.sleep(0.05)
        yield f"http://{_HOST}:{port}", key
    finally:
        process.terminate()
        process.join(2 * lifetime.GRACE_SECONDS)
        process.kill()


def _serve(settings: Settings, port: int) -> None:
    from novikoff.server import api

    logs.start(settings)
    lifetime.end_with_parent()
    api.serve(settings, _HOST, port, with_worker=True)


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((_HOST, port)) == 0
