"""Columns of text, of weights and of groups."""

import numpy as np
import pytest

from tests.support.client import ok, problem
from tests.support.models import named, reviews, saved

pytestmark = pytest.mark.one_database

MARGIN = {"algorithm": "soft_margin", "cost": 10}
ONLY_TEXT = b"\n".join(line.partition(b",")[2] for line in reviews().splitlines())
TEXTS = ["not good, the plot", "#1 film; not bad", "review", "Total: good."]


def predicted(api, run, content, **query):
    return ok(api.post(f"/v1/runs/{run['id']}/predict", content=content, params=query))


def test_text_is_left_out_unless_it_is_named_or_all_there_is(api):
    plain = api.upload(reviews())
    assert (plain["feature_names"], plain["text"]) == (["stars"], [])
    assert any('"review"' in one and "`text`" in one for one in plain["warnings"])
    assert (
        api.upload(ONLY_TEXT)["text"] == api.upload(reviews(), text="review")["text"] == ["review"]
    )


def test_text_without_spaces_is_used_unasked_and_learned(api):
    things = ["电影", "书", "菜", "店", "歌", "车", "茶", "酒", "房间", "服务"]
    lines = [f"{a}和{b}{word},{label}" for a in things for b in things[:3] for word, label in
             (("很好", "yes"), ("太差", "no"))]  # fmt: skip
    run = api.train(api.upload("\n".join(["评论,label", *lines]).encode())["id"], **MARGIN)
    assert api.predict(run, [["手机很好"], ["这个太差了"]])["labels"] == ["yes", "no"]


def test_text_is_stored_as_it_came_across_blocks_and_its_weights_have_names(api):
    long = [f"{'wort ' * 20_000}nr{row} {'gut' if row % 2 else 'übel'}" for row in range(12)]
    dataset = api.add({"features": [[text] for text in long], "labels": [0, 1] * 6, "text": ["0"]})
    assert [row["features"] for row in api.pages(f"/v1/datasets/{dataset['id']}/rows", "rows")] == [
        [text] for text in long
    ]
    run = api.train(dataset["id"], **MARGIN)
    weights = {
        w["feature"]: w["weight"] for w in api.pages(f"/v1/runs/{run['id']}/weights", "weights")
    }
    assert weights["x0:gut"] > 0 > weights["x0:übel"]
    last = api.steps(run, from_step=run["classifiers"][0]["updates"])[0]
    assert last["weights"] == run["classifiers"][0]["weights"]


def test_raw_text_is_predicted_alike_by_every_way_in(api):
    run = api.train(api.upload(ONLY_TEXT)["id"], **MARGIN)
    expected = api.predict(run, [[text] for text in TEXTS])["scores"]
    quoted = [f'"{text}"' for text in TEXTS]
    files = {
        "a header": ["review", *quoted],
        "a header, and no quotes": ["review", *TEXTS],
        "bare lines": TEXTS,
        "with the label": ["label,review", *(f"pos,{text}" for text in quoted)],
        "with the label, and no header": [f"{text},pos" for text in quoted],
    }
    for name, lines in files.items():
        assert predicted(api, run, "\n".join(lines).encode())["scores"] == expected, name
    assert api.predict(run, [{"review": text} for text in TEXTS])["scores"] == expected
    assert predicted(api, run, saved(np.array(TEXTS)[:, None]))["scores"] == expected
    tensor = {"name": "features", "shape": [4, 1], "datatype": "BYTES", "data": TEXTS}
    answer = ok(api.post(f"/v2/models/{named(api, run)}/infer", json={"inputs": [tensor]}))
    assert answer["outputs"][1]["data"] == np.ravel(expected).tolist()
    bias = run["classifiers"][0]["bias"]
    assert api.predict(run, [[None], [""], ["unheard"]])["scores"] == [[bias]] * 3


def test_another_dataset_must_have_the_same_text_columns_in_any_order(api):
    run = api.train(api.upload(reviews(), text="review")["id"], **MARGIN)
    rows = [{"review": "not good", "stars": 1}, {"review": "not bad", "stars": 1}]
    path, dataset = f"/v1/runs/{run['id']}/evaluate", {"features": rows, "labels": ["neg", "pos"]}
    fitting = api.add(dataset | {"text": ["review"]})["id"]
    assert ok(api.post(path, json={"dataset_id": fitting}))["accuracy"] == 1
    problem(api.post(path, json={"dataset_id": api.add(dataset)["id"]}), 422, '"review"', "`text`")


def test_a_weight_multiplies_its_row_s_steps_and_zero_leaves_the_row_out(api):
    content = b"x,label,w\n3,yes,2\n100,no,0\n1,no,0.5\n"
    dataset = api.upload(content, weight_column="w")
    assert (dataset["feature_names"], dataset["detected"]["label_column"]) == (["x"], "label")
    given = {
        "features": [[3], [100], [1]],
        "labels": ["yes", "no", "no"],
        "row_weights": [2, 0, 0.5],
    }
    by_file, by_json = (api.train(one, standardize=True) for one in (dataset["id"], given))
    assert api.steps(by_file) == api.steps(by_json)
    assert [(s["row"], s["weights"], s["bias"]) for s in api.steps(by_file, to_step=2)] == [
        (0, [2], 2),
        (2, [2.5], 1.5),
    ]
    assert (by_file["separable"], api.bound(by_file)["applies"]) == (True, False)
    assert predicted(api, by_file, content)["labels"] == ["yes", "yes", "no"]


def test_a_whole_weight_is_that_many_copies_to_the_soft_margin(api):
    rows, labels, weights = [[0], [1], [2], [3]], [0, 1, 0, 1], [1, 3, 2, 1]
    given = MARGIN | {"tolerance": 1e-9, "max_epochs": 10**6}
    weighted = api.train({"features": rows, "labels": labels, "row_weights": weights}, **given)
    copies = np.repeat(np.arange(4), weights)
    copied = api.train(
        {"features": [rows[n] for n in copies], "labels": [labels[n] for n in copies]}, **given
    )
    ours, theirs = (run["classifiers"][0]["objective"] for run in (weighted, copied))
    assert ours == pytest.approx(theirs)


@pytest.mark.parametrize(
    ("cell", "options", "words"),
    [
        ("-1", {"weight_column": "w"}, ["Line 3", "negative"]),
        ("", {"weight_column": "w"}, ["Line 3", "missing"]),
        ("inf", {"weight_column": "w"}, ["Line 3", "infinite"]),
        ("much", {"weight_column": "w"}, ["Line 3", '"much"']),
        ("0", {"weight_column": "w"}, ['"no" has the weight 0']),
        ("", {"group_column": "w"}, ["Line 3", "group"]),
        ("1", {"weight_column": "v"}, ["weight_column", "no such column"]),
        ("1", {"weight_column": "w", "group_column": "w"}, ["one use"]),
        ("1", {"text": "label", "label_column": "label"}, ["the label"]),
        ("1", {"text": "x", "drop": "x"}, ["drop"]),
    ],
)
def test_a_bad_special_column_is_refused_with_its_place(api, cell, options, words):
    content = f"x,w,label\n1,1,yes\n2,{cell},no\n".encode()
    problem(api.post("/v1/datasets", content=content, params=options), 422, *words)


@pytest.mark.parametrize("weights", [[1], [1, -1], [1, "1"], [1, None], [1, True], {"a": 1}])
def test_bad_row_weights_are_refused(api, weights):
    body = {"features": [[1], [2]], "labels": [0, 1], "row_weights": weights}
    problem(api.post("/v1/datasets", json=body), 422, "weight")


def test_json_rows_may_hold_their_weight_and_group(api):
    rows = [{"user_id": n // 2, "x": n, "w": n + 1} for n in range(4)]
    body = {"features": rows, "labels": [0, 1, 0, 1], "weight_column": "w"}
    dataset = ok(api.post("/v1/datasets", json=body, params={"group_column": "user_id"}), 201)
    stored = api.pages(f"/v1/datasets/{dataset['id']}/rows", "rows")
    assert [(r["features"], r["weight"]) for r in stored[1:3]] == [([1], 2), ([2], 3)]
    assert stored[0]["group"] == stored[1]["group"] != stored[2]["group"] == stored[3]["group"]
    assert len(api.predict(api.train(dataset["id"]), rows)["labels"]) == 4
