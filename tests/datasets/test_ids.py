"""A row's id is kept, and shown wherever the row is named. Rows can be had back as a file."""

import io

import pyarrow.parquet as pq
import pytest

from tests.support.client import ok, problem
from tests.support.models import reviews

XOR = b"patient_id,a,b,label\n0070,0,0,no\n0071,0,1,yes\n0072,1,0,yes\n0073,1,1,no\n"
IDS = ["0070", "0071", "0072", "0073"]
one_database = pytest.mark.one_database


def stored(api, dataset):
    return api.pages(f"/v1/datasets/{dataset['id']}/rows", "rows")


def test_a_detected_id_comes_back_wherever_a_row_is_named(api):
    dataset = api.upload(XOR)
    assert (dataset["feature_names"], dataset["detected"]["id_column"]) == (
        ["a", "b"],
        "patient_id",
    )
    run = api.train(dataset["id"])
    path, bound = f"/v1/runs/{run['id']}", api.bound(run)
    corrected = run["classifiers"][0]["oscillation"]["rows"]
    for rows in (
        stored(api, dataset),
        api.steps(run),
        api.pages(f"{path}/rows", "rows"),
        corrected,
    ):
        assert [row["id"] for row in rows] == IDS
    assert bound["witness"]["ids"] == bound["support_ids"] == IDS
    assert (
        ok(api.post(f"{path}/evaluate", json={"dataset_id": dataset["id"]}))["wrong_ids"]
        == IDS[1:3]
    )
    assert api.get(f"{path}/trace?format=csv").text.splitlines()[1].endswith(",0070")
    table = pq.read_table(io.BytesIO(api.get(f"{path}/trace?format=parquet").content))
    assert table["id"].to_pylist() == IDS


@one_database
@pytest.mark.parametrize(
    ("content", "options", "ids"),
    [
        (b"code,a,label\n01,1,x\n,2,y\n1.50,3,y\n", {"id_column": "code"}, ["01", None, "1.50"]),
        (b"5,1,x\n5,2,y\n", {"id_column": "0", "group_column": "0"}, ["5", "5"]),
        (b",id,a,label\n0,p,1,x\n1,q,2,y\n", {}, ["p", "q"]),
        (b"id,a,label\n9007199254740993,1,x\n2,2,y\n", {}, ["9007199254740993", "2"]),
        (b"id,a,label\n1,1,x\n2,,y\n3,3,y\n", {"missing": "drop"}, ["1", "3"]),
        (
            b'{"features": [{"id": 12345678901234567891, "a": 1}, {"id": 6, "a": 2}], '
            b'"labels": [0, 1]}',
            {},
            ["12345678901234567891", "6"],
        ),
        (b'{"features": [{"id": 4, "a": 1}, {"id": 6, "a": 2}], "labels": [0, 1]}', {}, ["4", "6"]),
        (b'{"features": [["p", 1], ["q", 2]], "labels": [0, 1], "id_column": "0"}', {}, ["p", "q"]),
    ],
)
def test_ids_are_kept_as_they_were_written(api, content, options, ids):
    dataset = api.upload(content, **options)
    assert (dataset["n_features"], [row["id"] for row in stored(api, dataset)]) == (1, ids)


@one_database
def test_an_id_that_is_dropped_is_gone_and_one_cannot_be_the_label(api):
    assert "id" not in stored(api, api.upload(XOR, drop="patient_id"))[0]
    both = {"id_column": "label", "label_column": "label"}
    problem(api.post("/v1/datasets", content=XOR, params=both), 422, "id_column", "the label")


@one_database
@pytest.mark.parametrize(
    ("content", "options"),
    [
        (
            b'id;size;colour;w;sold\n007;0,1;"a,b";2;-1\n008;;blue;3;1\n009;1e-300;;0,5;1\n',
            {"weight_column": "w"},
        ),
        (reviews(), {"text": "review"}),
        (b'"",year,label\n"1",2001,up\n"2",2002,down\n', {}),
    ],
    ids=["table", "text", "row names"],
)
def test_the_rows_as_csv_upload_as_the_same_rows(api, content, options):
    dataset = api.upload(content, **options)
    file = api.get(f"/v1/datasets/{dataset['id']}/rows?format=csv&limit=1")
    again = api.upload(file.content, **options)
    assert (again["feature_names"], stored(api, again)) == (
        dataset["feature_names"],
        stored(api, dataset),
    )


@one_database
def test_csv_spells_out_sparse_rows_up_to_a_limit_and_holds_no_formula(api):
    def download(content):
        return api.get(f"/v1/datasets/{api.upload(content)['id']}/rows?format=csv")

    assert download(b"1 2:3\n-1 1:1\n").text == "x0,x1,label\n0,3,1\n1,0,-1\n"
    problem(download(b"1 20000:3\n-1 1:1\n"), 422, "20,000 sparse features")
    assert download(b"@a,label\n1,=x\n2,y\n").text == "'@a,label\n1,'=x\n2,y\n"
