"""Searching, sorting and renaming datasets."""

import uuid

import pytest

from tests.support.client import XOR, ok, problem


@pytest.fixture
def word():
    """Tells this test's datasets from the others of the server."""
    return f"w{uuid.uuid4().hex}"


def found(api, **query):
    return [one["name"] for one in api.pages("/v1/datasets", "datasets", **query)]


def test_a_search_is_for_plain_text_in_any_case(api, word):
    names = [f"{word} Écoles (a_b).csv", f"{word} écoles 100%", f"{word} ecoles xaxb.csv"]
    for name in names:
        api.add(XOR | {"name": name})
    assert found(api, q=f"{word.upper()} ÉCOLES") == names[1::-1]
    assert found(api, q=f"{word} écoles (A_B).") == names[:1]
    assert found(api, q=f"{word} .coles") == found(api, q=f"{word}[\\") == []
    assert found(api, q="aé" * 500) == []
    page = ok(api.get("/v1/datasets", params={"q": word, "total": True, "limit": 1}))
    assert (len(page["datasets"]), page["total"]) == (1, 3)


def test_pages_follow_each_order_through_ties(api, word):
    given = [
        (f"{word}b_1", 12),
        (f"{word}A", 3),
        (f"{word}b_1", 3),
        (f"{word}c".ljust(1000, "é"), 2),
    ]
    ids = [
        api.add({"features": [[1]] * n, "labels": [0] + [1] * (n - 1), "name": name})["id"]
        for name, n in given
    ]
    orders = {"created_at": [0, 1, 2, 3], "name": [1, 0, 2, 3], "n_rows": [3, 1, 2, 0]}
    for sort, order in orders.items():
        for sign, step in (("", 1), ("-", -1)):
            pages = api.pages("/v1/datasets", "datasets", q=word, sort=sign + sort, limit=1)
            assert [ids.index(one["id"]) for one in pages] == order[::step], sign + sort
    for sort, cursor in [
        ("name", ids[0]),
        ("created_at", f"a_{ids[0]}"),
        ("n_rows", f"a_{ids[0]}"),
    ]:
        problem(api.get("/v1/datasets", params={"sort": sort, "cursor": cursor}), 422, "cursor")


def test_what_has_no_name_is_found_by_its_id_and_as_it_is_shown(api):
    run = api.train(XOR)
    for kind, wanted in (("Run", run["id"]), ("Dataset", run["dataset_id"])):
        things = f"{kind.lower()}s"
        for q in (wanted, wanted[-6:], f"{kind} {wanted[-6:]}"):
            assert [one["id"] for one in api.pages(f"/v1/{things}", things, q=q)] == [wanted]
    assert api.pages("/v1/runs", "runs", q=run["id"], tag="no:such") == []


def test_a_dataset_can_be_renamed_and_nothing_else_changes(api, word):
    dataset = api.add(XOR | {"name": "old"})
    path = f"/v1/datasets/{dataset['id']}"
    assert ok(api.patch(path, json={"name": word})) == dataset | {"name": word}
    assert found(api, q=word) == [word]
    assert ok(api.patch(path, json={"name": None}))["name"] is None
    problem(api.patch(path, json={"name": "n" * 1001}), 422, "name")
    problem(api.patch(path, json={"name": "x", "labels": []}), 422, "labels")


@pytest.mark.one_database
def test_two_uploads_of_one_file_are_compared_as_the_same_rows(api):
    rows = b"size,kind,label\n1,a,no\n2,b,no\n3,a,yes\n4,b,yes\n"

    def trained(content, **options):
        return api.train(api.upload(content, **options)["id"], standardize=True)["id"]

    def warnings(other):
        return ok(api.get(f"/v1/runs/{first}/compare", params={"with": other}))["warnings"]

    first = trained(rows)
    assert warnings(trained(rows)) == []
    assert "different rows" in warnings(trained(rows + b"5,a,yes\n"))[0]
    assert "other labels" in warnings(trained(rows, label_column="kind"))[0]
