import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from novikoff.operations import idempotency
from tests.support.client import LI_HANG, WAIT, XOR, ok, problem, slow_and_sparing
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


@pytest.mark.parametrize("dataset", [LI_HANG, slow_and_sparing(20_000)], ids=["small", "blocks"])
def test_concurrent_retries_create_one_run_and_one_dataset(api, sql, key, dataset):
    name = key["Idempotency-Key"]

    def send(_):
        return ok(api.start(dataset | {"name": name}, key | WAIT, name=name, max_epochs=9))["id"]

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(send, range(8)))) == 1
    for table in ("runs", "datasets"):
        assert sql(f"SELECT count(*) FROM {table} WHERE name = :name", name=name) == [(1,)]


@pytest.mark.parametrize("bad", [b"", b"x" * 256, "é".encode()])
def test_a_key_must_be_short_ascii(api, bad):
    problem(api.start(LI_HANG, {"Idempotency-Key": bad}), 422, "255 ASCII")


def test_an_old_key_is_forgotten(database_url, key):
    with embedded(database_url, idempotency_seconds=1) as api:
        first = ok(api.start(LI_HANG, key), 202)
        time.sleep(1.1)
        idempotency.forget_old(api.context)
        assert ok(api.start(LI_HANG, key), 202)["id"] != first["id"]
