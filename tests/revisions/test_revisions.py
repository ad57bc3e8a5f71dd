import pytest

from tests.support.client import LI_HANG, ok, problem

SHOP = b"id,size,colour,label\n007,1,red,no\n008,,blue,no\n009,5,green,yes\n010,6,red,maybe\n"
one_database = pytest.mark.one_database


def rows_of(api, dataset, *fields):
    rows = api.pages(f"/v1/datasets/{dataset['id']}/rows", "rows")
    return [tuple(map(row.get, fields)) for row in rows]


def test_a_revision_drops_relabels_and_appends_and_remembers_its_parent(api):
    parent = api.upload(SHOP)
    more = api.upload(b"colour,size,label\namber,2,YES\nred,3,never\n")
    relabel = [{"row": 3, "label": "yes"}]
    new = api.revise(parent["id"], drop_rows=[2, 1, 2], relabel=relabel, append=more["id"])
    assert rows_of(api, new, "row", "line", "id", "features", "label") == [
        (0, 2, "007", [1, "red"], "no"),
        (1, 5, "010", [6, "red"], "yes"),
        (2, 2, None, [2, "amber"], "yes"),
        (3, 3, None, [3, "red"], "never"),
    ]
    assert [one["label"] for one in new["labels"]] == ["never", "no", "yes"]
    children = api.pages("/v1/datasets", "datasets", parent_id=parent["id"])
    assert [one["id"] for one in children] == [new["id"]]
    assert (new["categories"], new["parent_id"]) == ({"colour": ["amber", "red"]}, parent["id"])
    assert new["changes"] == {
        "drop_rows": [1, 2],
        "relabel": [{"row": 3, "label": "yes", "previous_label": "maybe"}],
        "append": more["id"],
        "appended_rows": 2,
    }
    assert '"never"' in new["warnings"][0]
    assert rows_of(api, parent, "label") == [("no",), ("no",), ("yes",), ("maybe",)]
    assert api.delete(f"/v1/datasets/{parent['id']}").status_code == 204
    assert ok(api.get(f"/v1/datasets/{new['id']}")) == new


@one_database
@pytest.mark.parametrize(
    ("header", "lines", "options"),
    [
        ("x,c,label", ["1,b,0", "2,a,1", ",c,0", "4,,1", "5,a,0", "6,b,1"], {}),
        (
            "x,t,w,g,label",
            [f"{n},the word w{n % 3},{n + 1},g{n // 2},{n % 2}" for n in range(6)],
            {"text": "t", "weight_column": "w", "group_column": "g"},
        ),
        ("", ["0 1:1", "1 2:1", "0 1:2 3:1", "1 2:5", "0 9:1", "1 1:1 2:1"], {}),
    ],
)
def test_a_revision_trains_like_the_file_with_the_same_changes(api, header, lines, options):
    def upload(some):
        return api.upload("\n".join([header, *some]).strip().encode(), **options)

    revised = api.revise(upload(lines[:4])["id"], drop_rows=[0], append=upload(lines[4:])["id"])
    edited, fields = upload(lines[1:]), ("features", "label", "weight", "group")
    assert rows_of(api, revised, *fields) == rows_of(api, edited, *fields)
    ours, theirs = (api.train(one["id"], max_epochs=5) for one in (revised, edited))
    assert ours["classifiers"] == theirs["classifiers"]


@one_database
def test_rows_without_weights_or_lines_can_join_rows_that_have_them(api):
    parent = api.upload(b"x0,x1,w,label\n1,1,2,1\n0,0,3,-1\n", weight_column="w")
    new = api.revise(parent["id"], append=api.add(LI_HANG)["id"])
    assert rows_of(api, new, "weight", "line") == [(2, 2), (3, 3), (1, None), (1, None), (1, None)]


@one_database
def test_a_retry_makes_no_second_revision(api):
    path = f"/v1/datasets/{api.upload(SHOP)['id']}/revisions"
    sent = {"json": {"drop_rows": [0]}, "headers": {"Idempotency-Key": path}}
    assert ok(api.post(path, **sent), 201) == ok(api.post(path, **sent), 201)


@one_database
@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({}, ["changes nothing"]),
        ({"drop_rows": [4]}, ["rows 0 to 3", "no row 4"]),
        ({"drop_rows": [10**30]}, ["drop_rows"]),
        ({"drop_rows": [-1]}, ["drop_rows[0]"]),
        ({"drop_rows": [2, 3]}, ['only the label "no"']),
        ({"drop_rows": [0, 1, 2, 3]}, ["no row"]),
        ({"drop_rows": [1], "relabel": [{"row": 1, "label": "no"}]}, ["both name row 1"]),
        ({"relabel": [{"row": 1, "label": "no"}, {"row": 1, "label": "yes"}]}, ["two labels"]),
        ({"relabel": [{"row": 1, "label": 1}]}, ["another kind", '"yes" (1)']),
        ({"relabel": [{"row": 1, "label": " "}]}, ["row 1 is empty"]),
        ({"relabel": [{"row": 1}]}, ["relabel[0].label"]),
        ({"append": b"size,label\n1,no\n2,yes\n"}, ["lacks", '"colour"']),
        ({"append": b"size,colour,z,label\n1,a,1,no\n2,a,2,yes\n"}, ['"z"', "`drop`"]),
        ({"append": b"size,colour,label\n1,2,no\n2,3,yes\n"}, ["numbers", "`categorical`"]),
        ({"append": b"1 1:1\n-1 2:1\n"}, ["append"]),
    ],
)
def test_a_bad_revision_names_its_cause(api, body, words):
    if "append" in body:
        body = {"append": api.upload(body["append"])["id"]}
    problem(api.post(f"/v1/datasets/{api.upload(SHOP)['id']}/revisions", json=body), 422, *words)


@one_database
def test_a_run_knows_the_spellings_that_an_appended_upload_merged(api):
    content = "sex,label\n" + "male,a\nfemale,b\n" * 60
    later = api.upload(f"{content}male.,a\n")
    run = api.train(api.revise(api.upload(content)["id"], append=later["id"])["id"])
    stray, usual, unseen = api.predict(run, [["male."], ["male"], ["other"]])["scores"]
    assert stray == usual != unseen
