"""Whatever is deleted, in whichever order and however it ends, just the blocks in use are left."""

import os
import random
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import count

import pytest
import sqlalchemy as sa

from novikoff.datasets import Dataset, delete_dataset, purge_abandoned, storing
from novikoff.db import purging
from novikoff.db.database import Database
from novikoff.db.tables import now
from novikoff.retention.pruning import prune
from novikoff.revisions.revising import Revision, revise
from tests.support.block_store import check_nothing_is_spare, linked_blocks, stored_blocks
from tests.support.client import problem
from tests.support.service import Process


class Killed(BaseException):
    """Like a kill, it is past every clean-up."""


@contextmanager
def killed_at(commit, monkeypatch):
    working, commits = Database._commit, count()

    def dying(*arguments):
        if next(commits) >= commit:
            raise Killed
        working(*arguments)

    with monkeypatch.context() as patch, suppress(Killed):
        patch.setattr(Database, "_commit", dying)
        yield


def upload(api, n_rows=400):
    rows = (f"{n}.5,{'ab'[n % 2]},{n % 7},s{n % 40},{n % 2}\n" for n in range(n_rows))
    dataset = api.upload(f"x,colour,z,shop_id,label\n{''.join(rows)}".encode(), group_column="")
    assert dataset["optional_columns"] == [{"name": "shop_id", "kind": "category"}]
    return dataset["id"]


def visible(api):
    return [one for (one,) in api.sql("SELECT id FROM datasets WHERE hidden_since IS NULL")]


def check_nothing_is_lost(api):
    needed = set(linked_blocks(api.sql))
    assert needed <= stored_blocks(api.sql)
    assert needed <= set(api.sql("SELECT dataset_id, block FROM optional_blocks"))
    shown = api.sql("SELECT optional_categories_id FROM datasets WHERE hidden_since IS NULL")
    assert set(shown) <= set(api.sql("SELECT id FROM optional_categories"))


def sweep_up(api, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(purging, "ABANDONED_AFTER", timedelta(0))
        purge_abandoned(api.context)


def age(api, dataset_ids):
    with api.context.database.write() as session:
        old = sa.update(Dataset).where(Dataset.id.in_(dataset_ids))
        session.execute(old.values(created_at=now() - timedelta(days=9)))


def test_revising_deleting_and_pruning_amid_kills_lose_no_block_and_leave_none(small, monkeypatch):
    # Its revisions copy more cells than the fixture allows one request.
    small.context.limits = replace(small.context.limits, cells=100_000)
    rng, sizes, left_hidden = random.Random(0), {upload(small): 400}, 0
    for step in range(45):
        ids = sorted(visible(small))
        for one in set(ids) - sizes.keys():
            sizes[one] = small.context.database.load(Dataset, one).n_rows
        chosen = rng.choice(ids)
        if len(ids) < 4 or rng.random() < 0.4:
            dropped = list(range(rng.randrange(50), sizes[chosen], rng.choice([10, 150, 150])))
            more = [rng.choice(ids)] if sizes[chosen] < 500 else None
            act = partial(revise, small.context, Revision(chosen, dropped, [], more, None), None)
        elif step % 2:
            act = partial(delete_dataset, small.context, chosen)
        else:
            age(small, rng.sample(ids, 2))
            act = partial(list, prune(small.context, 5, dry_run=False))
        with killed_at(rng.choice([1, 2, 3, 99, 99]), monkeypatch):
            act()
        check_nothing_is_lost(small)
        if step % 9 == 8:
            left_hidden += len(small.sql("SELECT id FROM datasets")) - len(visible(small))
            sweep_up(small, monkeypatch)
            check_nothing_is_spare(small.sql)
    assert left_hidden > 5
    for one in visible(small):
        rows = small.pages(f"/v1/datasets/{one}/rows", "rows")
        assert {
            int(row["features"][0]) % 40 == int(row["optional"]["shop_id"][1:]) for row in rows
        } == {True}
        delete_dataset(small.context, one)
    assert stored_blocks(small.sql) == set()
    check_nothing_is_spare(small.sql)


def kill_at_the_second_commit():
    working, commits = Database._commit, count(1)

    def dying(*arguments):
        working(*arguments)
        if next(commits) == 2:
            os.kill(os.getpid(), signal.SIGKILL)

    Database._commit = dying


def test_what_a_killed_prune_leaves_is_freed_later(small, database_url, tmp_path, monkeypatch):
    parent = upload(small)
    kept = small.revise(parent, drop_rows=list(range(0, 300, 10)))["id"]
    age(small, [parent])
    arguments = "prune", "--days", "5"
    with Process(tmp_path, database_url, *arguments, prepare=kill_at_the_second_commit) as pruning:
        assert pruning.process.wait(60) == -signal.SIGKILL, pruning.log
    assert (visible(small), len(stored_blocks(small.sql) - set(linked_blocks(small.sql)))) == (
        [kept],
        14,
    )
    sweep_up(small, monkeypatch)
    check_nothing_is_spare(small.sql)


def test_datasets_that_share_blocks_can_be_revised_and_deleted_all_at_once(small):
    parent = upload(small)
    ids = [parent, *(small.revise(parent, drop_rows=[n])["id"] for n in (0, 111, 222))]
    requests = []
    for one in ids:
        requests.append(partial(small.post, f"/v1/datasets/{one}/revisions", json={"append": ids}))
        requests.append(
            partial(small.post, f"/v1/datasets/{one}/revisions", json={"drop_rows": [5]})
        )
        requests.append(partial(small.delete, f"/v1/datasets/{one}"))
    with ThreadPoolExecutor(6) as threads:
        statuses = list(threads.map(lambda request: request().status_code, requests))
    assert set(statuses[2::3]) == {204}
    assert set(statuses) <= {201, 204, 404}
    check_nothing_is_lost(small)
    check_nothing_is_spare(small.sql)


@pytest.mark.parametrize(("meanwhile", "status"), [("deleted", 404), ("given up", 409)])
def test_a_revision_that_is_overtaken_fails_and_leaves_nothing(
    small, monkeypatch, meanwhile, status
):
    parent, finish = upload(small), storing._Writer.__exit__

    def overtaken(*arguments):
        finish(*arguments)
        if meanwhile == "deleted":
            delete_dataset(small.context, parent)
        else:
            with killed_at(2, monkeypatch):
                sweep_up(small, monkeypatch)

    monkeypatch.setattr(storing._Writer, "__exit__", overtaken)
    body = {"drop_rows": list(range(0, 300, 10))}
    problem(small.post(f"/v1/datasets/{parent}/revisions", json=body), status)
    assert visible(small) == ([] if meanwhile == "deleted" else [parent])
    check_nothing_is_spare(small.sql)
