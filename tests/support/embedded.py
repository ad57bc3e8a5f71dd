"""The real application on a real database, inside the test's process."""

from contextlib import contextmanager

import httpx

from novikoff.context import Context
from novikoff.server.app import create_app
from novikoff.server.migrating import migrate
from novikoff.settings import Settings
from tests.support.client import Client
from tests.support.service import Process, environment


@contextmanager
def embedded(database_url, **settings):
    """It has no worker."""
    migrate(database_url)
    context = Context(Settings.from_environment(environment(database_url, **settings)))
    with Client("http://localhost", transport=httpx.WSGITransport(create_app(context))) as api:
        api.context = context
        try:
            yield api
        finally:
            context.stopping.set()
            context.database.engine.dispose()


@contextmanager
def embedded_with_worker(folder, database_url, **settings):
    """Add a worker process. It is up far sooner than `novikoff serve`."""
    with (
        embedded(database_url, **settings) as api,
        Process(folder, database_url, "worker", **settings) as api.worker,
    ):
        api.worker.worker_id()
        yield api
