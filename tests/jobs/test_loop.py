"""What the loop does for every job."""

import pytest

from novikoff.jobs.loop import Next, work_through
from novikoff.jobs.model import Claim, ClaimLostError, GaveWayError
from novikoff.runs import Run
from novikoff.training import TRAIN
from tests.support.client import LI_HANG, ok
from tests.support.embedded import embedded

NEVER_DUE = {"checkpoint_seconds": 3600}


@pytest.fixture
def api(database_url):
    with embedded(database_url) as api:
        yield api


@pytest.fixture
def claim(api):
    run = ok(api.start(LI_HANG), 202)
    return Claim(api.context, TRAIN, run["id"], api.context.database.load(Run, run["id"]).job_id)


def asking(*answers):
    answers = iter(answers)
    return lambda until: next(answers)


def stored(claim):
    return claim.context.database.load(Run, claim.row.id)


def counting_in(claim):
    def pack():
        claim.row.train_seconds += 1

    return pack


def test_a_checkpoint_that_is_not_due_is_stored_only_when_asked_for(claim):
    advance = asking(Next.GO_ON, Next.GO_ON, Next.CHECKPOINT, Next.DONE)
    work_through(claim, advance, counting_in(claim), **NEVER_DUE)
    assert stored(claim).train_seconds == 1


def test_a_stopping_worker_stores_and_gives_way_even_where_the_job_would_not(claim):
    job_id = claim.row.job_id
    claim.context.stopping.set()
    with pytest.raises(GaveWayError):
        work_through(
            claim, asking(Next.GO_ON), counting_in(claim), may_give_way=lambda: False, **NEVER_DUE
        )
    assert stored(claim).train_seconds == 1
    assert stored(claim).job_id not in (None, job_id)


def test_a_checkpoint_that_finishes_the_work_does_not_give_way(claim):
    job_id = claim.row.job_id
    work_through(claim, asking(Next.GIVE_WAY), store=lambda session: True)
    assert stored(claim).job_id == job_id


def test_a_cancel_is_noticed_between_checkpoints(api, claim):
    ok(api.post(f"/v1/runs/{claim.row.id}/cancel"))
    with pytest.raises(ClaimLostError):
        work_through(claim, asking(Next.GO_ON, Next.DONE), **NEVER_DUE)
