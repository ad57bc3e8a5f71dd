"""The real application on a real database, inside the test's process. It has no worker."""

from contextlib import contextmanager

import httpx

from novikoff.api.app import create_app
from novikoff.operations import setup
from novikoff.settings import Settings
from tests.support.client import Client
from tests.support.service import environment


@contextmanager
def embedded(database_url, **settings):
    setup.migrate(database_url)
    app = create_app(Settings.from_environment(environment(database_url, **settings)))
    with Client("http://localhost", transport=httpx.WSGITransport(app)) as api:
        api.context = app.extensions["novikoff"].context
        try:
            yield api
        finally:
            api.context.database.engine.dispose()
