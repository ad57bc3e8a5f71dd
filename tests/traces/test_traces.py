import csv
import io
import json
import re
import socket

import numpy as np
import pytest

from tests.learning import plain_loop
from tests.support.client import ENDLESS, LI_HANG, ok, problem
from tests.support.service import Server, eventually

EPOCHS = 700


@pytest.fixture(scope="module")
def noisy(server):
    """A run whose trace spans several chunks, and the steps that it should have."""
    random = np.random.default_rng(3)
    features, signs = random.normal(size=(50, 2)).tolist(), random.choice([-1, 1], 50).tolist()
    run = server.api.train(
        {"features": features, "labels": signs}, max_epochs=EPOCHS, learning_rate=0.1
    )
    steps = plain_loop.train(features, signs, learning_rate=0.1, max_epochs=EPOCHS).steps
    assert len(steps) > 2 * 8192
    return run, [
        {
            "step": number,
            "epoch": step.epoch,
            "row": step.row,
            "label": signs[step.row],
            "score": step.score,
            "weights": list(step.weights),
            "bias": step.bias,
        }
        for number, step in enumerate(steps, start=1)
    ]


def test_paging_reaches_every_step_bit_for_bit(api, noisy):
    run, steps = noisy
    assert api.steps(run, limit=5000) == steps
    page = ok(api.get(f"/v1/runs/{run['id']}/trace"))
    assert (page["total_steps"], page["complete"], page["steps"]) == (
        len(steps),
        True,
        steps[:1000],
    )


@pytest.mark.parametrize(
    "query",
    [
        {"from_step": 8190, "to_step": 8195},
        {"from_step": 7, "every": 997},
        {"every": 10_000},
        {"epoch": 1},
        {"epoch": 333, "every": 2},
        {"epoch": EPOCHS},
        {"epoch": EPOCHS + 1},
        {"row": 17, "from_step": 5, "every": 3, "to_step": 9000},
        {"row": 17, "epoch": 400},
        {"from_step": 10**9},
    ],
)
def test_filters_select_the_same_steps_at_any_page_size(api, noisy, query):
    run, steps = noisy
    thinned = steps[query.get("from_step", 1) - 1 : query.get("to_step") : query.get("every")]
    expected = [
        s for s in thinned if all(s[key] == query.get(key, s[key]) for key in ("row", "epoch"))
    ]
    assert api.steps(run, **query) == api.steps(run, limit=7, **query) == expected


def test_step_zero_is_the_start(api, noisy):
    start, later = api.steps(noisy[0], from_step=0, to_step=9, every=5)
    assert start == {
        "step": 0,
        "epoch": 0,
        "row": None,
        "label": None,
        "score": None,
        "weights": [0, 0],
        "bias": 0,
    }
    assert later == noisy[1][4]


def test_streams_hold_the_whole_selection_exactly(api, noisy):
    run, steps = noisy
    path = f"/v1/runs/{run['id']}/trace"
    lines = api.get(path, params={"format": "ndjson"})
    assert lines.headers["Content-Type"] == "application/x-ndjson"
    assert [json.loads(line) for line in lines.text.splitlines()] == steps
    header, *table = csv.reader(api.get(path, params={"format": "csv"}).text.splitlines())
    assert header == ["step", "epoch", "row", "label", "score", "w_x0", "w_x1", "bias"]
    assert [list(map(float, row)) for row in table] == [
        [s["step"], s["epoch"], s["row"], s["label"], s["score"], *s["weights"], s["bias"]]
        for s in steps
    ]


def test_text_stays_text_in_a_csv(api):
    run = api.train(
        LI_HANG | {"labels": ["=1+1", "=1+1", '-a,"b"\n'], "feature_names": ["=x", "y,z"]}
    )
    text = api.get(f"/v1/runs/{run['id']}/trace", params={"format": "csv", "from_step": 0}).text
    header, start, first, second, *_ = csv.reader(text.splitlines(keepends=True))
    assert header[5:7] == ["w_=x", "w_y,z"]
    assert (start[2:5], first[3], second[3]) == (["", "", ""], "'=1+1", '\'-a,"b"\n')


@pytest.mark.one_database
@pytest.mark.parametrize("text", ["x;=1+1", "x; +1", 'x;"@a', "x\t=1", "x|-1", "x\n=1", "x;＝1"])
def test_text_stays_text_whatever_a_spreadsheet_splits_on(api, text):
    run = api.train(LI_HANG | {"labels": [text, text, "b"], "feature_names": [text, "y"]})
    written = api.get(f"/v1/runs/{run['id']}/trace", params={"format": "csv"}).text
    assert not re.search(r'[;\t|\n][ "]*[=+@＝-]', written)
    header, first, *_ = csv.reader(io.StringIO(written, newline=""))
    assert [header[5].replace("'", ""), first[3].replace("'", "")] == [f"w_{text}", text]


def test_epochs_count_updates_and_close_on_a_norm(api, noisy):
    run, steps = noisy
    counts = np.bincount([step["epoch"] for step in steps])
    closing = {step["epoch"]: np.linalg.norm(step["weights"]) for step in steps}
    expected = [
        {"epoch": epoch, "updates": counts[epoch], "weight_norm": pytest.approx(norm)}
        for epoch, norm in closing.items()
    ]
    assert api.epochs(run, limit=300) == expected
    assert api.epochs(run, from_epoch=10, to_epoch=610, every=200) == expected[9:610:200]


def test_the_clean_epoch_is_listed(api):
    run = api.train(LI_HANG)
    assert [epoch["updates"] for epoch in api.epochs(run)] == [2, 1, 1, 2, 1, 0]
    text = api.get(
        f"/v1/runs/{run['id']}/epochs", params={"format": "csv", "from_epoch": 3, "to_epoch": 3}
    ).text
    assert text == "epoch,updates,weight_norm\n3,1,0.0\n"


def test_a_running_trace_can_be_tailed(api):
    run = api.start_endless()
    path, query, seen = f"/v1/runs/{run['id']}/trace", {"every": 500_000}, []

    def read_on():
        page = ok(api.get(path, params=query))
        seen.extend(page["steps"])
        query["cursor"] = page["next"]
        assert page["complete"] or page["next"] is not None
        return page

    eventually(lambda: read_on() and len(seen) > 3)
    api.cancel(run)
    eventually(lambda: read_on()["next"] is None)
    assert seen == api.steps(run, every=500_000)


def test_small_runs_are_plain_rows_in_sql_and_large_ones_are_not(api, sql, noisy):
    run = api.train(LI_HANG)
    query = (
        "SELECT classifier, step, epoch, row_index, score, CAST(weights AS TEXT), bias "
        "FROM trace_steps WHERE run_id = :id ORDER BY step"
    )
    assert [(*row[:5], json.loads(row[5]), row[6]) for row in sql(query, id=run["id"])] == [
        ("1", s["step"], s["epoch"], s["row"], s["score"], s["weights"], s["bias"])
        for s in api.steps(run)
    ]
    assert sql(query, id=noisy[0]["id"]) == []


def test_past_ten_thousand_features_weights_come_by_page(api):
    features = np.zeros((2, 10_001))
    features[0, [3, 10_000]], features[1, 7] = [1, 2], 1
    run = api.train({"features": features.tolist(), "labels": [1, 0]})
    assert run["classifiers"][0]["weights"] is None
    assert [step["weights"] for step in api.steps(run)] == [None, None]
    path = f"/v1/runs/{run['id']}/weights"
    weights = [(one["feature"], one["weight"]) for one in api.pages(path, "weights", limit=2)]
    assert weights == [("x3", 1), ("x7", -1), ("x10000", 2)]
    assert [one["index"] for one in api.pages(path, "weights", step=1)] == [3, 10_000]


@pytest.mark.parametrize(
    ("query", "word"),
    [
        ({"every": 0}, "every"),
        ({"from_step": -1}, "from_step"),
        ({"from_step": 10**30}, "from_step"),
        ({"from_step": 5, "to_step": 4}, "to_step"),
        ({"limit": "many"}, "limit"),
        ({"cursor": "x"}, "cursor"),
        ({"row": 50}, "0 to 49"),
        ({"format": "xml"}, "csv"),
        ({"classifier": "7"}, "classifier"),
        ({"step": 1}, "Unknown"),
        ({"row": [0, 2]}, "2 times"),
    ],
)
def test_a_bad_selection_is_refused_by_name(api, noisy, query, word):
    problem(api.get(f"/v1/runs/{noisy[0]['id']}/trace", params=query), 422, word)


def test_a_stream_that_breaks_off_cannot_pass_for_a_whole_one(tmp_path):
    with Server(tmp_path, f"sqlite:///{tmp_path}/novikoff.db") as server:
        run = server.api.train(ENDLESS, max_epochs=2_000_000)
        with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
            request = (
                f"GET /v1/runs/{run['id']}/trace?format=ndjson HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n"
            )
            connection.sendall(request.encode())
            assert b" 200 " in connection.recv(20)
            server.api.delete(f"/v1/runs/{run['id']}")
            last_line = connection.makefile("rb").read().splitlines()[-1]
    with pytest.raises(json.JSONDecodeError):
        json.loads(last_line)


def test_many_small_classifiers_together_are_too_many_for_sql(api, sql):
    random = np.random.default_rng(0)
    dataset = {"features": random.normal(size=(200, 2)).tolist(), "labels": list(range(20)) * 10}
    run = api.train(dataset, max_epochs=50)
    assert (
        max(one["updates"] for one in run["classifiers"])
        < 2000
        < 10_000
        < run["progress"]["updates"]
    )
    assert sql("SELECT 1 FROM trace_steps WHERE run_id = :id", id=run["id"]) == []
