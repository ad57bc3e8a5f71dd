import pytest

from tests.support.service import Server, lacking
from tests.viewer import chromium
from tests.viewer.visit import Visit


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """On SQLite, since a page cannot tell which database is behind the API."""
    with Server(tmp_path_factory.mktemp("viewer"), "") as running:
        yield running
        assert "Traceback" not in running.log, running.log


@pytest.fixture
def api(site):
    return site.api


# Playwright keeps an event loop running, which must not outlast the tests that need it.
@pytest.fixture(scope="module")
def browser():
    with chromium.launched(chromium.find() or lacking(chromium.MISSING)) as launched:
        yield launched


@pytest.fixture
def visit(browser, site):
    """Fails its test on any console error, and on any request to another server."""
    with Visit(browser, site.url) as visiting:
        yield visiting


@pytest.fixture
def page(visit):
    return visit.page
