"""A revision has the rows that one upload would have, in blocks that it shares."""

import random
from itertools import chain

import numpy as np
import pytest

from novikoff.datasets import Blocks, Dataset, id_samples
from novikoff.errors import InvalidError
from novikoff.revisions import draft, grouping
from tests.support.block_store import check_nothing_is_spare, linked_blocks, stored_blocks
from tests.support.client import ok, problem

one_database = pytest.mark.one_database

COLUMNS = ["code", "size", "colour", "shop_id", "note", "placed", "w", "site", "label"]
READ = {"id_column": "code", "weight_column": "w", "group_column": "site", "text": "note"}
FACTS = ["n_rows", "feature_names", "categories", "labels", "optional_columns", "has_ids"]


def made_up(count, seed, colours="bdf", labels="mp"):
    rng = random.Random(seed)
    return [
        {
            "code": f"c{seed}-{n}",
            "size": rng.choice(["", 1, -0.5, 300, 70_000]),
            "colour": rng.choice([*colours, *colours, ""]),
            "shop_id": f"s{rng.randrange(30 + 9 * seed)}",
            "note": rng.choice(["ok", "no"]),
            "placed": f"2025-01-{rng.randrange(1, 29):02}",
            "w": rng.randrange(1, 4),
            "site": f"g{rng.randrange(9)}",
            "label": labels[n % len(labels)],
        }
        for n in range(count)
    ]


def as_csv(rows, columns=COLUMNS):
    lines = [columns, *([row[name] for name in columns] for row in rows)]
    return "\n".join(",".join(map(str, line)) for line in lines).encode()


def rows_of(api, dataset):
    rows = api.pages(f"/v1/datasets/{dataset['id']}/rows", "rows")
    return [row | {"line": None} for row in rows]


def loaded(api, dataset):
    return api.context.instance(Blocks), api.context.database.load(Dataset, dataset["id"])


def check_alike(api, ours, theirs):
    assert [ours[fact] for fact in FACTS] == [theirs[fact] for fact in FACTS]
    assert ours["detected"]["missing_cells"] == theirs["detected"]["missing_cells"]
    assert rows_of(api, ours) == rows_of(api, theirs)
    (blocks, one), (_, other) = loaded(api, ours), loaded(api, theirs)
    assert one.n_cells == pytest.approx(other.n_cells, abs=10)
    views = [x.using(["shop_id", "placed"]) for x in (one, other)]
    assert views[0].categories == views[1].categories
    first, second = (blocks.span(view, 3, one.n_rows - 2) for view in views)
    assert np.array_equal(first.cells.numbers, second.cells.numbers, equal_nan=True)
    assert np.array_equal(first.label_codes, second.label_codes)


def test_parts_that_are_joined_have_the_rows_of_one_upload_and_none_is_loaded(small):
    parts = [made_up(90, 0), made_up(47, 1, "abg", "pz"), made_up(61, 2, "c", "am")]
    first = small.upload(as_csv(parts[0]), **READ)
    others = [small.upload(as_csv(rows), like=first["id"])["id"] for rows in parts[1:]]
    before = stored_blocks(small.sql)
    joined = small.revise(first["id"], append=others)
    assert (small.fetched, stored_blocks(small.sql)) == ([], before)
    assert joined["changes"]["appended"] == [
        {"dataset_id": others[0], "n_rows": 47},
        {"dataset_id": others[1], "n_rows": 61},
    ]
    for part in (first["id"], *others):
        assert small.delete(f"/v1/datasets/{part}").status_code == 204
    check_alike(small, joined, small.upload(as_csv(chain(*parts)), **READ))


@one_database
@pytest.mark.parametrize("seed", range(3))
def test_any_series_of_revisions_has_the_rows_of_the_file_with_the_same_changes(small, seed):
    rng, rows = random.Random(seed), made_up(80, 0)
    first = dataset = small.upload(as_csv(rows), **READ)
    for step in range(1, 9):
        # Some drop every row of a category, which then shifts the codes of the others.
        gone = {at for at, row in enumerate(rows) if row["colour"] == "abcdefgh"[step - 1]}
        gone = sorted(gone if step % 3 == 2 else rng.sample(range(len(rows)), rng.randrange(3)))
        row = rng.choice(sorted(set(range(len(rows))) - set(gone)))
        rows[row] = rows[row] | {"label": rng.choice("ampz")}
        edits = {"drop_rows": gone, "relabel": [{"row": row, "label": rows[row]["label"]}]}
        rows, parts = [one for at, one in enumerate(rows) if at not in gone], []
        for number in range(rng.randrange(3)):
            more = made_up(rng.choice([1, 2, 14]), 3 * step + number, rng.sample("abcdefgh", 2))
            parts.append(small.upload(as_csv(more), like=first["id"], one_label=True)["id"])
            rows += more
        dataset = small.revise(dataset["id"], append=parts, **edits)
        check_alike(small, dataset, small.upload(as_csv(rows), like=first["id"]))


def numbers(count, start=0):
    rows = (f"{n},{'ab'[n % 2]},{n % 7},{n % 2}\n" for n in range(start, start + count))
    return f"x,colour,z,label\n{''.join(rows)}".encode()


def test_dropping_and_relabelling_load_and_store_only_the_blocks_that_change(small):
    parent = small.upload(numbers(300), keep="x")
    new = small.revise(parent["id"], drop_rows=[15], relabel=[{"row": 204, "label": -1}])
    assert set(small.fetched) == {(parent["id"], 1), (parent["id"], 20)}
    own = [source == new["id"] for source, _ in linked_blocks(small.sql, new["id"])]
    assert (len(own), np.flatnonzero(own).tolist()) == (30, [1, 20])
    assert small.delete(f"/v1/datasets/{parent['id']}").status_code == 204
    check_nothing_is_spare(small.sql)
    assert [(row["features"][0], row["label"]) for row in rows_of(small, new)] == [
        (n, -1 if n == 204 else n % 2) for n in range(300) if n != 15
    ]


@one_database
def test_rows_that_come_one_at_a_time_end_in_few_blocks(small):
    first = dataset = small.upload(numbers(100), keep="x")
    for n in range(100, 140):
        one = small.upload(numbers(1, n), like=first["id"], one_label=True)
        dataset = small.revise(dataset["id"], append=one["id"])
    assert len(linked_blocks(small.sql, dataset["id"])) <= 10 + 40 // 5
    assert [row["features"][0] for row in rows_of(small, dataset)] == list(range(140))


@one_database
def test_a_dataset_past_the_limit_on_cells_is_paged_and_revised_but_never_held(small):
    part = small.upload(numbers(300), keep="x")
    joined = small.revise(part["id"], append=[part["id"]] * 3)
    revised = small.revise(joined["id"], drop_rows=[0])
    assert [row["features"][0] for row in rows_of(small, revised)] == [*range(300)][1:] + [
        *range(300)
    ] * 3
    blocks, dataset = loaded(small, revised)
    with pytest.raises(InvalidError, match=r"3,597 cells.*NOVIKOFF_MAX_CELLS"):
        blocks.whole(dataset)


@one_database
def test_a_request_neither_copies_nor_links_without_a_limit(small, monkeypatch):
    part = small.upload(numbers(300), keep="x")
    joined = small.revise(part["id"], append=[part["id"]] * 3)
    path = f"/v1/datasets/{joined['id']}/revisions"
    problem(small.post(path, json={"drop_rows": [*range(0, 1200, 2)]}), 413, "3,600 cells anew")
    monkeypatch.setattr(draft, "_MOST_BLOCKS", 1000)
    problem(small.post(path, json={"append": [joined["id"]] * 1000}), 413, "1,000 blocks")


@one_database
def test_a_label_must_keep_a_row_of_some_weight_in_whichever_block(small):
    lines = [f"{n}.5,{int(n % 2 == 0 or n in (1, 99))},{n % 2}" for n in range(100)]
    parent = small.upload("\n".join(["x,w,label", *lines]).encode(), weight_column="w")
    fewer = small.revise(parent["id"], drop_rows=[1])
    refused = small.post(f"/v1/datasets/{fewer['id']}/revisions", json={"drop_rows": [98]})
    problem(refused, 422, "label 1 has the weight 0")


@one_database
@pytest.mark.parametrize(("second_starts", "has_groups"), [(0, True), (150, False)])
def test_ids_that_repeat_only_across_large_parts_become_the_groups(
    small, monkeypatch, second_starts, has_groups
):
    for module in (id_samples, grouping):
        monkeypatch.setattr(module, "MOST_UNSAMPLED_ROWS", 100)
    monkeypatch.setattr(id_samples, "_SAMPLED_IDS", 60)

    def month(start):
        rows = (f"P{n},{n % 11}.5,{n % 2}\n" for n in range(start, start + 150))
        return f"patient_id,x,label\n{''.join(rows)}".encode()

    first = small.revise(small.upload(month(0))["id"], drop_rows=[0])
    second = small.upload(month(second_starts), like=first["id"])
    small.fetched.clear()
    joined = small.revise(first["id"], append=[second["id"]])
    assert (joined["has_groups"], bool(small.fetched)) == (has_groups, has_groups)
    groups = {row.get("group") for row in rows_of(small, joined)}
    assert len(groups) == (150 if has_groups else 1)


@one_database
@pytest.mark.parametrize(("options", "has_groups"), [({}, True), ({"group_column": ""}, False)])
def test_ids_that_repeat_in_parts_but_not_in_their_model_are_groups_unless_refused(
    api, options, has_groups
):
    def visits(patients):
        rows = (f"P{n % patients},{n % 11}.5,{n % 2}\n" for n in range(60))
        return f"patient_id,x,label\n{''.join(rows)}".encode()

    model = api.upload(visits(60), **options)["id"]
    first, second = (api.upload(visits(40), like=model)["id"] for _ in range(2))
    assert api.revise(first, append=[second])["has_groups"] == has_groups


@one_database
def test_a_bad_list_names_the_dataset_at_fault(api):
    parent, other = api.upload(numbers(9), keep="x")["id"], api.upload(b"z,label\n1,0\n2,1\n")["id"]
    path = f"/v1/datasets/{parent}/revisions"
    problem(api.post(path, json={"append": [parent, other]}), 422, other, "lacks the columns")
    problem(api.post(path, json={"append": [parent, "gone"]}), 404, '"gone"')
    problem(api.post(path, json={"append": [parent, 1]}), 422, "append[1]", "a string")
    problem(api.post(path, json={"append": [parent] * 1001}), 422, "at most 1000")
    problem(api.post(path, json={"append": []}), 422, "changes nothing")
    assert ok(api.post(path, json={"append": [parent]}), 201)["n_rows"] == 18
