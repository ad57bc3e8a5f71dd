import io

import numpy as np
import pandas as pd
import pytest

from tests.support.approving import LOGISTIC
from tests.support.client import ok, problem
from tests.support.embedded import embedded
from tests.support.everything import bearer

pytestmark = pytest.mark.one_database

READ = {"label_column": "late", "drop": "sex", "weight_column": "share", "text": "note"}
SAME = ("feature_names", "text", "optional_columns", "has_weights", "has_groups", "has_ids")
DECIDED = ("label_column", "categorical", "drop", "id_column", "group_column", "group_is_detected")


def orders(count=120):
    random = np.random.default_rng(count)
    return pd.DataFrame(
        {
            "ref": [f"R{row:04}" for row in range(count)],
            "customer_id": 1000 + np.arange(count) // 3,
            "late": np.resize(["yes", "no", "no"], count),
            "amount": random.normal(50, 10, count).round(2),
            "bin": np.resize(["01", "02", "7", "A"], count),
            "colour": np.resize(["Red", "Blue", "Blue", "Green", "Red"], count),
            "sex": np.resize(["f", "m"], count),
            "placed": [f"{1 + row % 28:02}/{1 + row % 11:02}/2024" for row in range(count)],
            "note": [f"box {row % 7} of lot {row % 5}" for row in range(count)],
            "share": 1.0 + np.arange(count) % 2,
        }
    )


def next_month():
    """Left to itself, an upload would take each of these columns for something else."""
    changed = {
        "ref": ["x", "x", "y", "y"],
        "customer_id": [1000, 1000, None, 7],
        "late": ["NO", "no", "no", "no."],
        "amount": np.nan,
        "bin": [1, 2, 7, 8],
        "colour": ["red", "Blue", None, "Pink"],
        "placed": ["01/02/2025", "02/02/2025", "03/02/2025", ""],
    }
    frame = orders(4).assign(**changed, extra=[5, 6, 7, 9]).rename(columns={"colour": "Colour"})
    return frame[frame.columns[::-1]]


def written(frame, kind="csv"):
    file = io.BytesIO()
    {
        "csv": lambda: frame.to_csv(file, index=False),
        "semicolons": lambda: frame.to_csv(file, index=False, sep=";", decimal=","),
        "parquet": lambda: frame.to_parquet(file),
        "jsonl": lambda: frame.to_json(file, orient="records", lines=True),
        "bare": lambda: frame.to_csv(file, index=False, header=False),
    }[kind]()
    return file.getvalue()


def rows_of(api, dataset):
    return ok(api.get(f"/v1/datasets/{dataset['id']}/rows"))["rows"]


def post(api, content, **options):
    return api.post("/v1/datasets", content=content, params=options)


@pytest.fixture
def first(api):
    return api.upload(written(orders()), **READ)


@pytest.mark.parametrize("kind", ["csv", "semicolons", "parquet", "jsonl", "object"])
def test_a_file_is_read_as_the_earlier_one_whatever_its_cells_suggest(api, first, kind):
    frame = next_month()
    if kind == "object":
        rows = frame.drop(columns="late").astype(object).where(frame.notna(), None)
        body = {"features": rows.to_dict("records"), "labels": frame.late.tolist()}
        new = ok(api.post("/v1/datasets", json=body, params={"like": first["id"]}), 201)
    else:
        new = api.upload(written(frame, kind), like=first["id"])
    assert [new[name] for name in SAME] == [first[name] for name in SAME]
    expected = first["detected"] | {"drop": [*first["detected"]["drop"], "extra"]}
    assert [new["detected"][name] for name in DECIDED] == [expected[name] for name in DECIDED]
    assert (new["detected"]["like"], new["labels"]) == (first["id"], [{"label": "no", "count": 4}])
    rows = rows_of(api, new)
    assert [row["features"][:3] for row in rows] == [
        [None, "01", "Red"],
        [None, "02", "Blue"],
        [None, "7", None],
        [None, "8", "Pink"],
    ]
    assert [(row["id"], row["weight"]) for row in rows] == [("x", 1), ("x", 2), ("y", 1), ("y", 2)]
    assert rows[0]["group"] == rows_of(api, first)[0]["group"] != rows[2]["group"]
    for words in ('Left out "extra"', '"Pink"', '"red"'):
        assert words in " ".join(new["warnings"])


def test_the_new_dataset_can_be_evaluated_on_appended_continued_on_and_taught(api, first):
    new = api.upload(written(next_month()), like=first["id"])
    run = api.train(first["id"], use=["placed"], max_epochs=2)
    body = {"dataset_id": new["id"], "by": "placed"}
    groups = ok(api.post(f"/v1/runs/{run['id']}/evaluate", json=body))["groups"]
    assert [one["value"] for one in groups] == ["2025-02-01", "2025-02-02", "2025-02-03", None]
    assert api.train(new["id"], continue_from=run["id"], max_epochs=4)["status"] == "succeeded"
    both = api.revise(first["id"], append=new["id"])
    assert both["categories"]["bin"] == ["01", "02", "7", "8", "A"]
    ok(api.put("/v1/models/monthly", json={"run_id": api.train(first["id"], **LOGISTIC)["id"]}))
    whole = api.upload(written(orders(90)[orders().columns[::-1]]), like=both["id"])
    ok(api.put("/v1/models/monthly", json={"run_id": api.train(whole["id"], **LOGISTIC)["id"]}))
    rows = rows_of(api, new)
    batch = api.teach("monthly", [row["features"] for row in rows], [row["label"] for row in rows])
    assert batch["status"] == "succeeded"


def test_a_dropped_column_can_be_kept_to_evaluate_by(api, first):
    run = api.train(first["id"], **LOGISTIC)
    body = {"dataset_id": api.upload(written(orders(30)), like=first["id"], keep="sex")["id"]}
    found = ok(api.post(f"/v1/runs/{run['id']}/evaluate", json=body | {"by": "sex"}))
    assert [(one["value"], one["n_rows"]) for one in found["groups"]] == [("f", 15), ("m", 15)]


@pytest.mark.parametrize("column", ["amount", "late", "placed", "ref", "customer_id", "share"])
def test_a_column_that_the_file_lacks_is_named(api, first, column):
    content = written(orders(9).drop(columns=[column, "sex"]))
    problem(post(api, content, like=first["id"]), 422, f'lacks "{column}"')
    if column != "late":
        assert api.upload(content, like=first["id"], drop=column)["n_rows"] == 9


def test_a_word_among_numbers_is_refused_and_not_made_a_category(api, first):
    content = written(orders(9).assign(amount="high"))
    problem(post(api, content, like=first["id"]), 422, 'Line 2, column "amount"', "not a number")
    problem(post(api, content, like="0" * 28), 404)


def test_options_outrank_it(api, first):
    given = {"label_column": "colour", "categorical": "amount", "drop": "bin", "group_column": ""}
    new = api.upload(written(orders(9)), like=first["id"], **given)
    assert (new["feature_names"], list(new["categories"])) == (["amount", "note"], ["amount"])
    assert ([one["label"] for one in new["labels"]], new["has_groups"], new["has_ids"]) == (
        ["Blue", "Green", "Red"],
        False,
        True,
    )


def test_a_file_without_a_header_goes_by_position(api, first):
    frame = orders(9)
    expected = rows_of(api, api.upload(written(frame), like=first["id"]))
    for sent in (frame, frame.drop(columns="sex")):
        new = api.upload(written(sent, "bare"), like=first["id"], header=False)
        assert [row | {"line": row["line"] + 1} for row in rows_of(api, new)] == expected
    content = written(frame.iloc[:, :5], "bare")
    problem(post(api, content, like=first["id"], header=False), 422, "5 columns", "by position")


@pytest.mark.parametrize(
    ("earlier", "options", "later", "expected"),
    [
        ("a,y\n1,x\n-9,z\n", {"missing_values": "-9"}, "a,y\n-9,x\n", ([None], "x")),
        ("a,y\n1,x\n2,z\n", {"missing": "drop"}, "a,y\nNaN,x\n3,z\n", ([3], "z")),
        ("a;y\n1,5;x\n2;z\n", {}, "a;y\n1.234;x\n", ([1234], "x")),
        ("a,y\n1,1\n2,3+\n", {}, "a,y\n1,1\n", ([1], "1")),
        ("a,y\n1,0\n2,1\n", {}, "a,y\n1,true\n", ([1], 1)),
        ("a,y\n1,NA\n2,EU\n3,NA\n", {"categorical": "y"}, "a,y\n1,NA\n", ([1], "NA")),
        ("a,y\n1.1,x\n1.10,z\n", {"categorical": "a"}, "a,y\n1.10,x\n", (["1.10"], "x")),
        ("x,01,5\nz,02,6\n", {"label_index": 0}, "z,2,7\n", (["02", 7], "z")),
        ("1 0:1 2:1\n-1 1:1\n", {}, "+1 1:5\n", ({"x1": 5}, 1)),
        ("1 0:1 2:1\n-1 1:1\n", {}, "0,5,0,1\n0,6,0,1\n", ({"x1": 5}, 1)),
        ("1,2,1\n3,4,-1\n", {}, "-1 1:5\n", ([5, 0], -1)),
        (
            '{"features": [{"a": 1}, {"a": 2}], "labels": [true, false]}',
            {},
            "b,a\n1,7\n",
            ([7], True),
        ),
    ],
)
def test_gaps_marks_codes_and_kinds_of_label_carry_over(api, earlier, options, later, expected):
    row = rows_of(api, api.upload(later, like=api.upload(earlier, **options)["id"]))[0]
    assert (row["features"], row["label"], type(row["label"])) == (*expected, type(expected[1]))


@pytest.mark.parametrize("charset", ["cp1252", "utf-8"])
def test_the_earlier_charset_serves_a_file_that_is_not_utf_8(api, charset):
    text = "town,y\nKöln,x\nBonn,z\n"
    first = api.upload(text.encode("cp1252"), encoding="cp1252")
    assert api.upload(text.encode(charset), like=first["id"])["categories"] == first["categories"]


def test_the_earlier_sheet_is_read_if_the_workbook_has_it(api):
    def workbook(**sheets):
        with pd.ExcelWriter(file := io.BytesIO()) as writer:
            for name, count in sheets.items():
                orders(count).to_excel(writer, sheet_name=name)
        return file.getvalue()

    first = api.upload(workbook(draft=30, final=120), sheet="final", **READ)
    later = workbook(draft=5, final=6), workbook(march=7), written(orders(8))
    assert [api.upload(one, like=first["id"])["n_rows"] for one in later] == [6, 7, 8]


def test_it_cannot_name_a_dataset_of_another_workspace(database_url):
    with embedded(database_url) as api:
        ours = bearer(ok(api.post("/v1/keys", json={"name": "a", "role": "admin"}), 201)["key"])
        other = {"name": "b", "role": "admin", "workspace": "other"}
        theirs = bearer(ok(api.post("/v1/keys", json=other, headers=ours), 201)["key"])
        content = written(orders(9))
        first = ok(api.post("/v1/datasets", content=content, params=READ, headers=ours), 201)
        like = {"content": content, "params": {"like": first["id"]}}
        ok(api.post("/v1/datasets", headers=ours, **like), 201)
        problem(api.post("/v1/datasets", headers=theirs, **like), 404)
