"""A dataset's rows as CSV are laid out like the file that was uploaded."""

import csv
import io

import pytest

from tests.support.client import XOR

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
