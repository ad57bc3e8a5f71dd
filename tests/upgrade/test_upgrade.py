"""The current code, on a database that a release has used."""

from dataclasses import dataclass

import pytest

from tests.support.client import ok, problem
from tests.support.service import Process, Server
from tests.upgrade import questions, work
from tests.upgrade.answers import answer, changes
from tests.upgrade.history import TAKEOVER_SECONDS, History, make_history
from tests.upgrade.releases import RELEASES, Installation, commit_of

# One process takes all of these, so that a release is installed and compiled once.
pytestmark = [pytest.mark.upgrade, pytest.mark.xdist_group("upgrade")]


@dataclass
class Upgrade:
    history: History
    server: Server
    changes_before_any_work: list[str]


def changed_answers(recording, server):
    return [
        change
        for asked, old, new in recording.repeat(server)
        for change in changes(old, new, f"{asked} ")
    ]


@pytest.fixture(scope="module", params=RELEASES)
def release(request):
    commit = commit_of(request.param)
    installation = Installation(request.config.cache.mkdir(f"release-{commit}"))
    installation.install(commit)
    return installation


@pytest.fixture(scope="module")
def upgrade(release, new_database, tmp_path_factory):
    folder = tmp_path_factory.mktemp("upgrade")
    with new_database() as url, new_database() as spare_url:
        history = make_history(release, folder, url, spare_url)
        with Server(folder, url, "--no-worker") as server:
            assert not release.is_what_runs(server)
            found = changed_answers(history.at_the_stop, server)
            with Process(folder, url, "worker", takeover_seconds=TAKEOVER_SECONDS) as worker:
                worker.worker_id()
                for pending in history.pending.values():
                    work.ended(server.api, pending.path)
                yield Upgrade(history, server, found)
                assert "Traceback" not in server.log + worker.log, server.log + worker.log


def test_the_release_left_its_long_runs_part_way(upgrade):
    begun = [one for one in upgrade.history.pending.values() if one.stopped]
    assert len(begun) == 2 * len(work.HALF_WAY)
    for one in begun:
        assert one.stopped["status"] == "running"
        assert 0 < one.stopped["progress"]["updates"] < one.twin["progress"]["updates"]
        assert one.twin["progress"]["epoch"] == one.twin["progress"]["max_epochs"]


def test_lists_views_and_pending_work_stand_as_the_release_left_them(upgrade):
    assert upgrade.changes_before_any_work == []


def test_every_answer_keeps_its_fields_and_values(upgrade):
    assert changed_answers(upgrade.history.lasting, upgrade.server) == []


@pytest.mark.parametrize("how", ["killed", "terminated", "queued"])
def test_pending_work_ends_as_the_release_would_have_ended_it(upgrade, how):
    pending = {name: one for name, one in upgrade.history.pending.items() if name.startswith(how)}
    twins = {name: one.twin for name, one in pending.items()}
    outcomes = {
        name: questions.outcome(upgrade.server, one.path, one.stopped)
        for name, one in pending.items()
    }
    assert twins
    assert changes(twins, outcomes) == []


def test_a_repeated_idempotency_key_gives_what_the_release_made(upgrade):
    api, keyed = upgrade.server.api, upgrade.history.keyed
    for key, (request, old) in keyed.items():
        response = work.post_with_key(api, key, request)
        assert changes(old, answer(response), key) == []
        assert response.headers["Idempotent-Replayed"] == "true"
    problem(work.post_with_key(api, "run", keyed["inline"][0]), 422, "Idempotency-Key")


def test_a_new_run_finds_the_stored_bound_and_ends_like_the_old_run(upgrade):
    api, history = upgrade.server.api, upgrade.history
    runs = {name: work.start_run(api, history.dataset_ids, name) for name in work.FINISHED}
    assert {name: work.bound(api, run)["id"] for name, run in runs.items()} == history.bound_ids
    for name, run in runs.items():
        old, new = (questions.shared(ok(api.get(path))) for path in (history.runs[name], run))
        assert changes(old, new, name) == []
