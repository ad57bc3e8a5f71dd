"""A follower never misses an event without being told."""

from datetime import timedelta

import pytest
import sqlalchemy as sa

from novikoff import retention
from novikoff.db.tables import now
from novikoff.db.workspaces import working_in
from novikoff.events import Event
from novikoff.retention import old_events
from tests.support.client import WAIT, ok, problem
from tests.support.embedded import embedded


@pytest.fixture
def api(database_url):
    with embedded(database_url) as api:
        yield api


def tell(api, names, days_ago=0):
    for name in names:
        with api.context.database.write() as session:
            then = now() - timedelta(days=days_ago)
            session.add(Event(type="run.failed", data={"name": name}, created_at=then))


def read(api, cursor=None, **query):
    page = ok(api.get("/v1/events", params=query | ({"cursor": cursor} if cursor else {})))
    return "".join(event["data"]["name"] for event in page["events"]), page["next"]


def refusal(api, cursor, reason, *words):
    """Give the cursor to go on with. A request that would wait is refused at once."""
    found = problem(api.get("/v1/events", params={"cursor": cursor}, headers=WAIT), 409, *words)
    assert found["reason"] == reason
    assert f"cursor={found['cursor']}." in found["detail"]
    return found["cursor"]


def restore_to(api, number):
    with api.context.database.write() as session:
        session.execute(sa.delete(Event).where(Event.number > number))


def prune(api):
    list(retention.prune(api.context, 1, dry_run=False))


@pytest.mark.parametrize("since", ["", "x", "xy", "xyz"])
@pytest.mark.parametrize("backed_up", [0, 2])
def test_after_a_restore_a_follower_is_sent_back_to_just_what_is_new(api, backed_up, since):
    tell(api, "abcd")
    _, cursor = read(api)
    restore_to(api, backed_up)
    tell(api, since)
    assert read(api, refusal(api, cursor, "unknown", "restored"))[0] == since


def test_a_restore_is_noticed_by_a_follower_of_some_types_and_not_by_one_behind_the_backup(api):
    tell(api, "abcd")
    (_, behind), (_, choosy) = read(api, limit=2), read(api, types="model.switched")
    restore_to(api, 2)
    tell(api, "xyz")
    assert read(api, behind)[0] == read(api, refusal(api, choosy, "unknown"))[0] == "xyz"


def test_a_cursor_that_is_a_bare_number_holds_up_to_the_end(api):
    tell(api, "abc")
    assert [read(api, number)[0] for number in "013"] == ["abc", "bc", ""]
    assert read(api, refusal(api, "4", "unknown"))[0] == "abc"
    for cursor in ("", "-1", "1-", "1-a", "a-" + "0" * 28, "9" * 19):
        problem(api.get("/v1/events", params={"cursor": cursor}), 422, "not a cursor")


def test_a_cursor_from_before_retention_is_told_how_many_it_missed(api, monkeypatch):
    monkeypatch.setattr(old_events, "_AT_ONCE", 2)
    cursors = [read(api)[1]]
    for name in "abc":
        tell(api, name, days_ago=2)
        cursors.append(read(api)[1])
    tell(api, "de")
    prune(api)
    for cursor, missed in zip(cursors[:3], ("3 events", "2 events", "1 event "), strict=True):
        assert read(api, refusal(api, cursor, "pruned", missed))[0] == "de"
    assert read(api, cursors[3])[0] == read(api)[0] == "de"


def test_events_that_nobody_had_read_leave_a_gap_too(api):
    tell(api, "a", days_ago=2)
    _, cursor = read(api)
    tell(api, "bcd", days_ago=2)
    prune(api)
    assert read(api, refusal(api, cursor, "pruned", "2 events"))[0] == "d"


def test_retention_leaves_no_hole_in_any_workspace_s_feed(api):
    for workspace in ("default", "other"):
        with working_in(workspace):
            for name, days_ago in zip("abcd", (2, 0, 2, 0), strict=True):
                tell(api, name, days_ago)
    prune(api)
    with api.context.database.read() as session:
        assert sorted(session.scalars(sa.select(Event.number))) == [2, 2, 3, 3, 4, 4]
    assert read(api)[0] == "bcd"
