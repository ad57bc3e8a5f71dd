"""A pytest plugin that says on which databases a test runs, beside which others, and when."""

import gc
import os

import pytest

# The markers of the long suites. They start first, so that short tests fill the gaps at the end.
LONG_SUITES = ["upgrade", "packaging", "faults", "browser", "clients"]
# The fixtures that keep a server running from one test to the next.
SERVERS = {"server", "site", "capped", "impatient", "locked", "hooked", "keyed", "crew"}


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since a test spends part of its time waiting."""
    return min(os.cpu_count() + 1, 8)


def pytest_generate_tests(metafunc):
    if "new_database" in metafunc.fixturenames:
        is_one_enough = metafunc.definition.get_closest_marker("one_database")
        postgres = pytest.param("postgres", marks=pytest.mark.postgres)
        kinds = ["sqlite"] if is_one_enough else ["sqlite", postgres]
        metafunc.parametrize("new_database", kinds, indirect=True, scope="session")


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """Keep the tests of a file that share a server in one process, and the short ones too."""
    for item in items:
        is_shared_out = _suite(item) < len(LONG_SUITES) and not _servers(item)
        if not (is_shared_out or item.get_closest_marker("xdist_group")):
            name = "-".join([item.path.parent.name, item.path.stem, *_servers(item)])
            item.add_marker(pytest.mark.xdist_group(name))
    yield
    items.sort(key=lambda item: (_suite(item), *_turn(item), item.path))
    # Or each full collection would go through all that was imported, and all the tests.
    gc.freeze()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item, nextitem):
    """Stop a server after its last test, since even an idle one takes memory."""
    if nextitem and _servers(item) and _servers(item) != _servers(nextitem):
        return item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
    return None


def _suite(item):
    places = (n for n, marker in enumerate(LONG_SUITES) if item.get_closest_marker(marker))
    return next(places, len(LONG_SUITES))


def _servers(item):
    """Name the servers that a test shares with others, and their kind of database."""
    names = sorted(SERVERS.intersection(item.fixturenames))
    if names and "new_database" in item.fixturenames:
        names.append(item.callspec.params["new_database"])
    return names


def _turn(item):
    """Tests with processes of their own take longest, and those with none the least."""
    starts_its_own = "tmp_path" in item.fixturenames and not _servers(item)
    return not starts_its_own, not _servers(item), _servers(item)
