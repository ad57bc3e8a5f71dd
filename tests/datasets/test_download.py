"""A dataset's rows as CSV are laid out like the file that was uploaded."""

import csv
import io
from dataclasses import replace

import numpy as np
import pytest

from novikoff.datasets import Block
from novikoff.ingest.columns.special import group_number
from tests.support.client import XOR, ok
from tests.support.embedded import embedded
from tests.support.models import named

pytestmark = pytest.mark.one_database

ORDERS = "".join(
    f"{n + 1},{'ab'[n % 2]},2024-03-{n % 28 + 1:02},00{n},{n / 4:g},s{n % 3},{n % 4 or ''}\n"
    for n in range(60)
)
ORDERS = f"count,kind,day,order_id,price,shop,boxes\n{ORDERS}"
OPTIONS = {"label_column": "kind", "weight_column": "count", "group_column": "shop"}


def downloaded(api, dataset):
    return api.get(f"/v1/datasets/{dataset['id']}/rows?format=csv").text


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (ORDERS, OPTIONS),
        ("yes,3,0.5\nno,-4,1e-7\nyes,9007199254740992,1e300\n", {"label_index": 0}),
        ("007,1,a\n008,2,b\n", {"id_column": "0", "header": False}),
        (",year,label\n1,2001,up\n2,2002,down\n", {}),
        ("0,1,2\n5,6,a\n7,8,b\n", {"header": True}),
        ("label,size\n0.5,1\n2,3\n", {}),
    ],
    ids=["every kind", "no header", "ids with no header", "row names", "numbered", "label first"],
)
def test_a_file_comes_back_as_it_was_sent(api, content, options):
    assert downloaded(api, api.upload(content.encode(), **options)) == content


def test_a_revision_differs_from_the_file_by_just_its_changes(api):
    parent = api.upload(ORDERS.encode(), **OPTIONS)
    revision = api.revise(parent["id"], drop_rows=[3], relabel=[{"row": 0, "label": "b"}])
    lines = ORDERS.splitlines()
    lines[1] = lines[1].replace(",a,", ",b,")
    del lines[4]
    assert downloaded(api, revision).splitlines() == lines


def test_a_dropped_column_is_absent_and_rows_from_no_file_get_a_header(api):
    dataset = api.upload(b"label,junk,size\na,1,2\nb,3,4\n", drop="junk")
    assert downloaded(api, dataset) == "label,size\na,2\nb,4\n"
    assert downloaded(api, api.add(XOR)).startswith("x0,x1,label\n0,0,-1\n")


def test_a_real_file_keeps_every_cell(api, real_file):
    def cells(text):
        return [list(map(value, row)) for row in csv.reader(io.StringIO(text))]

    def value(cell):
        try:
            return float(cell)
        except ValueError:
            return cell.strip()

    content = real_file("telco.csv")
    assert cells(downloaded(api, api.upload(content))) == cells(content.decode())


def visits(names):
    lines = (f"{name},{n % 7}.5,{'ab'[n % 2]}\n" for n, name in enumerate(names * 3))
    return f"patient_id,dose,label\n{''.join(lines)}"


PATIENTS = {
    "numbers": [str(7 * n - 14) for n in range(150)],
    "padded": [f"{n:05}" for n in range(150)],
    "long numbers": [str(2**60 + n) for n in range(150)],
    "words and a gap": [f"Zoë{n}" for n in range(150)] + ["", "P" * 300],
}


@pytest.mark.parametrize("names", PATIENTS.values(), ids=PATIENTS)
def test_every_group_comes_back_as_it_was_written(api, names):
    dataset = api.upload(content := visits(names))
    assert (dataset["has_groups"], dataset["has_ids"]) == (True, False)
    assert downloaded(api, dataset) == content
    rows = api.pages(f"/v1/datasets/{dataset['id']}/rows", "rows")
    assert [row["group_name"] or "" for row in rows] == names * 3


def test_groups_keep_their_names_through_revisions(api):
    first, later = visits(PATIENTS["padded"]), visits([*PATIENTS["padded"][140:], "00999"])
    few = visits(["00007", "00888"])  # By themselves, so few ids are categories.
    appended = [api.upload(later, like=(parent := api.upload(first)["id"])), api.upload(few)]
    revision = api.revise(parent, drop_rows=[0], append=[one["id"] for one in appended])
    revision = api.revise(revision["id"], relabel=[{"row": 0, "label": "a"}])
    header, _, second, *rest = first.splitlines()
    expected = [header, second[:-1] + "a", *rest, *later.splitlines()[1:], *few.splitlines()[1:]]
    assert downloaded(api, revision).splitlines() == expected


def test_groups_keep_their_names_beside_rows_of_feedback_which_have_none(api):
    content = visits(PATIENTS["padded"])
    name = named(api, api.train(api.upload(content)["id"], max_epochs=2))
    run_id = api.teach(name, np.array([[1.5], [2.5]]), np.array(["a", "b"]))["run_id"]
    learned = {"id": ok(api.get(f"/v1/runs/{run_id}"))["dataset_id"]}
    assert downloaded(api, learned) == f"{content},1.5,a\n,2.5,b\n"


@pytest.mark.parametrize("start", [0, 2**60])
def test_the_groups_of_json_rows_come_back(api, start):
    rows = [{"visit": start + n // 2, "x": n} for n in range(300)]
    dataset = api.add({"features": rows, "labels": [0, 1] * 150, "group_column": "visit"})
    stored = csv.DictReader(io.StringIO(downloaded(api, dataset)))
    assert [int(row["visit"]) for row in stored] == [row["visit"] for row in rows]


def test_the_query_ids_of_libsvm_come_back(api):
    dataset = api.upload("".join(f"{n % 2} qid:{n // 2} 1:{n + 1}\n" for n in range(300)))
    stored = csv.DictReader(io.StringIO(downloaded(api, dataset)))
    assert [row["qid"] for row in stored] == [str(n // 2) for n in range(300)]


def test_blocks_without_names_give_numbers_unless_later_rows_name_the_group(
    database_url, monkeypatch
):
    def patients(dataset):
        return [line.split(",")[0] for line in downloaded(api, dataset).splitlines()[1:]]

    names, pack = PATIENTS["padded"], Block.pack
    with embedded(database_url) as api:
        with monkeypatch.context() as patch:
            patch.setattr(Block, "pack", lambda block: pack(replace(block, group_texts=None)))
            old = api.upload(visits(names))
        numbers = [str(group_number(name)) for name in names]
        assert patients(old) == numbers * 3
        joined = api.revise(old["id"], append=api.upload(visits(names[120:]))["id"])
        earlier = names[:100] + numbers[100:120] + names[120:]  # It has always named 100.
        assert patients(joined) == earlier * 3 + names[120:] * 3
