import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from novikoff.datasets.block import BLOCK_CELLS
from novikoff.datasets.storing import BLOCKS_PER_COMMIT
from novikoff.web import idempotency
from tests.support.client import LI_HANG, WAIT, XOR, ok, problem
from tests.support.embedded import embedded

CSV = "x,label\n1,a\n2,b\n"


@pytest.fixture
def key():
    return {"Idempotency-Key": str(uuid.uuid4())}


def test_a_retry_gets_the_first_run(api, key):
    first, retry = (api.start(LI_HANG, key | WAIT) for _ in range(2))
    assert ok(retry) == ok(first)
    assert retry.headers["Location"] == first.headers["Location"]
    assert [one.headers.get("Idempotent-Replayed") for one in (first, retry)] == [None, "true"]


def test_a_retry_gets_the_first_dataset_whatever_its_multipart_boundary(api, key):
    first, retry = (
        ok(api.post("/v1/datasets", files={"file": ("a.csv", CSV)}, headers=key), 201)
        for _ in range(2)
    )
    assert retry == first


@pytest.mark.one_database
@pytest.mark.parametrize("order", [1, -1])
def test_a_key_in_quotes_is_the_same_key(api, order):
    name = uuid.uuid4()
    keys = [f'{name} "a"', f'"{name} \\"a\\""'][::order]
    first, retry = (api.start(LI_HANG, {"Idempotency-Key": key} | WAIT) for key in keys)
    assert ok(retry) == ok(first)


@pytest.mark.one_database
def test_a_key_that_was_stored_with_its_quotes_is_still_known(database_url):
    with embedded(database_url) as api:
        first = ok(api.start(LI_HANG, {"Idempotency-Key": "old"}), 202)
        with api.context.database.write() as session:
            session.get_one(idempotency.IdempotencyKey, "old").key = '"old"'
        assert ok(api.start(LI_HANG, {"Idempotency-Key": '"old"'}), 202) == first


def test_a_changed_request_is_refused(api, key):
    ok(api.post("/v1/datasets", content=CSV, headers=key), 201)
    for changed in (
        api.post("/v1/datasets", content=CSV + "3,b\n", headers=key),
        api.post("/v1/datasets", content=CSV, params={"name": "other"}, headers=key),
        api.start(LI_HANG, key),
    ):
        problem(changed, 422, "Idempotency-Key", "another request")


def test_a_refused_request_does_not_use_up_its_key(api, key):
    problem(api.start("0" * 28, key), 404)
    ok(api.start(XOR, key | WAIT))
    problem(api.start(XOR, key, learning_rate=2), 422, "another request")


def test_a_retry_does_not_bring_back_what_was_deleted(api, key):
    run = ok(api.start(LI_HANG, key | WAIT))
    api.delete(f"/v1/runs/{run['id']}")
    problem(api.start(LI_HANG, key), 404, "deleted")


def ids_of_eight_at_once(send):
    with ThreadPoolExecutor(8) as pool:
        return set(pool.map(lambda _: send().raise_for_status().json()["id"], range(8)))


def named(sql, table, key):
    """Count hidden rows too."""
    query = f"SELECT id FROM {table} WHERE name = :name"
    return {id for (id,) in sql(query, name=key["Idempotency-Key"])}


def test_concurrent_retries_create_one_run_and_one_dataset(api, sql, key):
    name = key["Idempotency-Key"]
    ids = ids_of_eight_at_once(lambda: api.start(LI_HANG | {"name": name}, key, name=name))
    assert ids == named(sql, "runs", key)
    assert len(ids) == len(named(sql, "datasets", key)) == 1


def test_concurrent_retries_leave_no_copy_of_a_continued_trace(api, sql, key):
    body = {"continue_from": api.train(LI_HANG, max_epochs=2)["id"], "max_epochs": 9}
    body["name"] = key["Idempotency-Key"]
    ids = ids_of_eight_at_once(lambda: api.post("/v1/train", json=body, headers=key))
    assert (ids, len(ids)) == (named(sql, "runs", key), 1)


def test_concurrent_retries_leave_no_part_of_a_dataset_of_several_commits(api, sql, key):
    pair = "".join(f"{n}," * 1000 + f"{label}\n" for n, label in enumerate("ab"))
    content, query = pair * (BLOCK_CELLS * BLOCKS_PER_COMMIT // 1900), {"header": "false"}
    query["name"] = key["Idempotency-Key"]
    ids = ids_of_eight_at_once(
        lambda: api.post("/v1/datasets", content=content, params=query, headers=key)
    )
    assert (ids, len(ids)) == (named(sql, "datasets", key), 1)


@pytest.mark.one_database
@pytest.mark.parametrize("bad", [b"", b"x" * 256, "é".encode()])
def test_a_key_must_be_short_ascii(api, bad):
    problem(api.start(LI_HANG, {"Idempotency-Key": bad}), 422, "255 ASCII")


def test_an_old_key_is_forgotten(database_url, key):
    with embedded(database_url, idempotency_seconds=1) as api:
        first = ok(api.start(LI_HANG, key), 202)
        time.sleep(1.1)
        idempotency.forget_old(api.context)
        assert ok(api.start(LI_HANG, key), 202)["id"] != first["id"]
