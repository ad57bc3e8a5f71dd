import hashlib
import socket

import numpy as np
import pytest

from novikoff.web.bodies import IN_MEMORY
from tests.support.client import LI_HANG, WAIT, ok, problem

CSV = b"a,b,label\n3,3,yes\n4,3,yes\n1,1,no\n"
JSON = {"Content-Type": "application/json"}


def rows_of(api, dataset, **query):
    return api.pages(f"/v1/datasets/{dataset['id']}/rows", "rows", **query)


@pytest.fixture
def stores_nothing(sql):
    def counts():
        return [
            sql(f"SELECT count(*) FROM {table}") for table in ("datasets", "dataset_blocks", "runs")
        ]

    before = counts()
    yield
    assert counts() == before


def test_a_json_dataset_is_described_and_can_be_fetched_again(api):
    response = api.post(
        "/v1/datasets", json=LI_HANG | {"name": "Li Hang", "feature_names": ["a", "b"]}
    )
    dataset = ok(response, 201)
    assert (dataset["name"], dataset["n_rows"], dataset["feature_names"]) == (
        "Li Hang",
        3,
        ["a", "b"],
    )
    assert dataset["labels"] == [{"label": -1, "count": 1}, {"label": 1, "count": 2}]
    assert dataset["sha256"] == hashlib.sha256(response.request.content).hexdigest()
    assert ok(api.get(response.headers["Location"])) == dataset


@pytest.mark.one_database
@pytest.mark.parametrize(
    "sent",
    [
        {"content": CSV},
        {"content": CSV, "headers": {"Content-Type": "text/csv"}},
        {"content": CSV, "headers": {"Content-Type": "application/x-www-form-urlencoded"}},
        {"files": {"file": ("li.csv", CSV)}},
    ],
)
def test_a_file_comes_raw_or_as_a_part(api, sent):
    dataset = ok(api.post("/v1/datasets", **sent), 201)
    assert dataset["sha256"] == hashlib.sha256(CSV).hexdigest()
    assert dataset["feature_names"] == ["a", "b"]
    assert rows_of(api, dataset)[2] == {"row": 2, "features": [1, 1], "label": "no", "line": 4}


@pytest.mark.one_database
@pytest.mark.parametrize("size", [IN_MEMORY, IN_MEMORY + 1])
@pytest.mark.parametrize("as_part", [False, True])
def test_a_large_file_is_hashed_whole(api, size, as_part):
    rows = "".join(f"{n}.{'5' * 1000},{n % 2}\n" for n in range(size // 1009))
    content = rows.encode().ljust(size, b"\n")
    sent = {"files": {"file": ("large.csv", content)}} if as_part else {"content": content}
    dataset = ok(api.post("/v1/datasets", **sent), 201)
    assert dataset["sha256"] == hashlib.sha256(content).hexdigest()
    assert dataset["n_rows"] == size // 1009


@pytest.mark.one_database
def test_the_label_column_is_chosen_by_query_or_by_form(api):
    content = b"kind,a\nx,1\ny,2\n"
    by_form = api.post(
        "/v1/datasets", files={"file": ("k.csv", content)}, data={"label_column": "kind"}
    )
    assert ok(by_form, 201)["name"] == "k.csv"
    for dataset in (
        by_form.json(),
        api.upload(content, label_column="kind"),
        api.upload(content, label_index=0),
    ):
        assert [entry["label"] for entry in dataset["labels"]] == ["x", "y"]


@pytest.mark.parametrize(
    "labels",
    [
        [1, 1, 0],
        ["yes", "yes", "no"],
        [True, True, False],
        [2**63 + 1, 2**63 + 1, 0.5],
        ["é", "é", "z"],
    ],
)
def test_labels_come_back_as_given_and_do_not_change_the_weights(api, labels):
    run = api.train(LI_HANG | {"labels": labels})
    assert (run["classifiers"][0]["weights"], run["classifiers"][0]["bias"]) == ([1, 1], -3)
    assert repr(api.predict(run, LI_HANG["features"])["labels"]) == repr(labels)


def test_a_dataset_of_many_blocks_reads_back_exactly(api):
    features = np.random.default_rng(0).normal(size=(700, 3200)).tolist()
    dataset = api.add({"features": features, "labels": [row % 2 for row in range(700)]})
    assert [row["features"] for row in rows_of(api, dataset, limit=300)] == features
    assert [row["features"] for row in rows_of(api, dataset, row=[699, 5, 700])] == [
        features[5],
        features[699],
    ]


def test_datasets_are_listed_newest_first_across_pages(api):
    ids = [api.add(LI_HANG)["id"] for _ in range(3)]
    first = ok(api.get("/v1/datasets", params={"limit": 2}))
    second = ok(api.get("/v1/datasets", params={"limit": 1, "cursor": first["next"]}))
    assert [one["id"] for one in first["datasets"] + second["datasets"]] == ids[::-1]


def test_a_dataset_is_deleted_only_after_its_runs_and_leaves_nothing(api, sql):
    run = api.train(LI_HANG)
    path = f"/v1/datasets/{run['dataset_id']}"
    problem(api.delete(path), 409, "1 run")
    assert api.delete(f"/v1/runs/{run['id']}").status_code == 204
    assert api.delete(path).status_code == 204
    problem(api.get(path), 404)
    for table in ("classifiers", "trace_chunks", "trace_steps"):
        assert sql(f"SELECT 1 FROM {table} WHERE run_id = :id", id=run["id"]) == []
    for table in ("dataset_blocks", "bounds"):
        assert sql(f"SELECT 1 FROM {table} WHERE dataset_id = :id", id=run["dataset_id"]) == []


@pytest.mark.one_database
@pytest.mark.usefixtures("stores_nothing")
@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ('{"features": [[1, 2], [3]], "labels": [0, 1]}', 422, ["Row 1", "1 value"]),
        ('{"features": [[1], [NaN]], "labels": [0, 1]}', 422, ["features[1][0]", "NaN"]),
        ('{"features": [[-Infinity], [1]], "labels": [0, 1]}', 422, ["features[0][0]", "Infinity"]),
        ('{"features": [[1], [1e999]], "labels": [0, 1]}', 422, ["features[1][0]", "too large"]),
        ('{"features": [[1], ["2"]], "labels": [0, 1]}', 422, ["Row 1, column 0", '"2"']),
        ('{"features": [[1], [true]], "labels": [0, 1]}', 422, ["Row 1, column 0", "true"]),
        ('{"features": [], "labels": []}', 422, ["empty"]),
        ('{"features": [[1], [2]], "labels": [1, 1]}', 422, ["1", "2"]),
        ('{"features": [[1], [2]], "labels": [0, 1, 1]}', 422, ["2 rows", "3 labels"]),
        ('{"features": [[1], [2]], "labels": [0, "1"]}', 422, ["row 1"]),
        ('{"features": [[1], [2]]}', 422, ["labels", "required"]),
        ('{"features": null, "labels": [0, 1]}', 422, ["features", "null"]),
        ('{"features": [[1], [2]], "labels": [0, 1], "lables": 1}', 422, ["lables", "Unknown"]),
        ('{"features": [[1], [2]], "labels": [0, 1], "name": "a\\u0000"}', 422, ["name", "NUL"]),
        ('{"features": [[1], [2]], "labels": [0, 1', 400, ["line 1"]),
    ],
)
def test_a_bad_json_dataset_is_refused_with_its_cause(api, body, status, words):
    problem(api.post("/v1/datasets", content=body, headers=JSON), status, *words)
    problem(api.post("/v1/train", content=f'{{"dataset": {body}}}', headers=JSON), status, *words)


@pytest.mark.one_database
@pytest.mark.usefixtures("stores_nothing")
@pytest.mark.parametrize(
    ("content", "word"),
    [
        (b"", "no rows"),
        (b"1,2,a\n3,b\n5,6,a\n", "ine 2"),
        (b"1,2,a\n3,inf,b\n", "ine 2"),
        (b"1,2,a\n3,NaN,b\n", "ine 2"),
        (b"1,2,a\n3,1e999,b\n", "ine 2"),
        (b"1,2,a\n3,4,a\n", '"a"'),
        (b"1,2,a\n3,4,\xe9\n", "encoding"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(api, content, word):
    problem(api.post("/v1/datasets", content=content), 422, word)


@pytest.mark.usefixtures("stores_nothing")
def test_an_inline_dataset_is_not_kept_if_its_run_is_refused(api):
    dataset = {"features": [[1], [2], [3]], "labels": ["5", "3", "3"]}
    found = problem(api.start(dataset, WAIT, positive_label=7), 422, '"3" (2)', '"5" (1)')
    assert found["labels"] == [{"label": "3", "count": 2}, {"label": "5", "count": 1}]


@pytest.mark.one_database
@pytest.mark.usefixtures("stores_nothing")
def test_an_upload_that_is_cut_off_is_refused(server):
    head = (
        f"POST /v1/datasets HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {len(CSV) + 8}\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        connection.sendall(head.encode() + CSV)
        connection.shutdown(socket.SHUT_WR)
        answer = connection.makefile("rb").read()
    assert answer.startswith(b"HTTP/1.1 400")
    assert b"cut off" in answer


@pytest.mark.one_database
@pytest.mark.usefixtures("stores_nothing")
def test_a_file_whose_end_cannot_be_checked_is_refused(api):
    problem(api.post("/v1/datasets", content=iter([CSV])), 411, "Content-Length")
    part = b'--x\r\nContent-Disposition: form-data; name="file"; filename="f"\r\n\r\n' + CSV
    multipart = {"Content-Type": "multipart/form-data; boundary=x"}
    problem(api.post("/v1/datasets", content=part, headers=multipart), 400, "cut off")
    problem(api.post("/v1/datasets", files={"data": ("f", CSV)}), 422, "`file`", '"data"')
