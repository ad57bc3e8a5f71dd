import io
import pickle
import secrets
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from unittest.mock import Mock

import httpx
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import novikoff
from novikoff.errors import BusyError
from novikoff.sdk.connection import Connection
from tests.client.test_command import ENDLESS, POINTS
from tests.support.forking import change
from tests.support.service import Server, eventually

pytestmark = pytest.mark.one_database

SHIRTS = pd.DataFrame(
    {
        "id": [f"S{n}" for n in range(40)],
        "size": [n % 10 / 2 for n in range(40)],
        "colour": ["red", "blue"] * 20,
        "sold": ["yes" if n % 10 > 5 else "no" for n in range(40)],
    }
)


def test_importing_it_loads_nothing_and_only_three_names_are_public():
    script = (
        "import sys, novikoff; print(*dir(novikoff)); print(*sys.modules); "
        "novikoff.Client; print(*sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    names, at_first, with_client = (set(line.split()) for line in printed.splitlines())
    assert names == {"Classifier", "Client", "load"}
    assert not {"httpx", "click", "numpy"} & at_first
    assert not {"numpy", "pandas", "pyarrow", "flask"} & with_client


def test_a_run_and_its_trace_come_from_a_path(client, tmp_path):
    (tmp_path / "points.csv").write_bytes(POINTS)
    run = client.train(tmp_path / "points.csv", tags={"by": (tag := secrets.token_hex(4))})
    assert client.trace(run)[["w_x", "w_y", "bias"]].iloc[-1].tolist() == [1, 1, -3]
    assert client.trace(run["id"], row=0)["step"].tolist() == [1, 5]
    assert client.epochs(run)["updates"].sum() == 7
    found = client.runs(tag=f"by:{tag}")
    assert found[["id", "params.algorithm"]].to_numpy().tolist() == [[run["id"], "perceptron"]]
    assert found["created_at"].dt.tz is not None
    assert client.datasets(limit=1)["name"].tolist() == ["points.csv"]
    client.delete(run)
    assert client.runs(tag=f"by:{tag}").empty


def test_a_frame_goes_through_a_sweep_and_an_evaluation_to_a_name(client):
    dataset = client.upload(SHIRTS, label_column="sold")
    assert client.rows(dataset).to_numpy().tolist() == SHIRTS.to_numpy().tolist()
    sweep = client.sweep(dataset, grid={"max_epochs": [1, 50]}, folds=2)
    assert sorted(client.candidates(sweep)["params.max_epochs"]) == [1, 50]
    assert client.sweeps(dataset_id=dataset["id"])["id"].tolist() == [sweep["id"]]
    assert client.terms(sweep)["columns"][0] == ["size"]
    name = f"shirts-{secrets.token_hex(4)}"
    assert client.publish(name, sweep)["run_id"] == sweep["best_run_id"]
    sold = SHIRTS[SHIRTS["sold"] == "yes"][SHIRTS.columns[::-1]]
    evaluation = client.evaluate(name, sold)
    assert evaluation["n_rows"] == 16
    assert client.evaluations(sweep)["accuracy"].tolist() == [evaluation["accuracy"]]
    client.publish(name, client.train(dataset, positive_label="yes"))
    assert client.rollback(name)["run_id"] == sweep["best_run_id"]
    assert client.history(name)["version"].tolist() == [3, 2, 1]
    client.request(
        "POST", f"/v1/models/{name}/predict", {"features": [[n / 9, "mauve"] for n in range(40)]}
    )
    eventually(lambda: not client.drift(name).empty)
    assert client.drift(name).set_index("column").loc["colour", "distance"] == 1
    assert name in set(client.models()["name"])
    assert client.request("GET", "/v1/whoami")["role"] == "admin"


def test_a_list_goes_through_its_pages(client):
    dataset = client.upload(pd.DataFrame({"x": range(2500)}), [0, 1] * 1250)
    assert client.rows(dataset)["x"].tolist() == list(range(2500))
    assert len(client.rows(dataset, limit=1001)) == 1001


def test_errors_are_built_in_ones_with_the_servers_words(client, api):
    with pytest.raises(ValueError, match="Line 3") as refused:
        client.upload(io.BytesIO(b"x,label\n1,a\ninf,b\n"))
    copy = pickle.loads(pickle.dumps(refused.value))
    assert (str(copy), copy.problem["status"]) == (refused.value.problem["detail"], 422)
    before = client.datasets(limit=1)
    with pytest.raises(ValueError, match="max_epochs"):
        client.train(io.BytesIO(POINTS), max_epochs=0)
    assert client.datasets(limit=1).equals(before)
    with pytest.raises(RuntimeError, match="overflow"):
        client.train(io.BytesIO(POINTS), learning_rate=1e308)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        with pytest.raises(ConnectionError, match="No answer from"):
            novikoff.Client(f"127.0.0.1:{held.getsockname()[1]}").runs()
    with pytest.raises(ValueError, match="url: it must look like"):
        novikoff.Client("ftp://somewhere")


def test_a_password_in_the_url_is_sent_but_neither_logged_nor_shown(server, caplog):
    with caplog.at_level("INFO"), novikoff.Client(server.url.replace("//", "//me:sesame@")) as one:
        sent = []
        one.connection._http.event_hooks["request"].append(sent.append)
        one.request("GET", "/v1/rules")
    assert sent[0].headers["Authorization"] == "Basic bWU6c2VzYW1l"
    assert "/v1/rules" in caplog.text
    with pytest.raises(ValueError, match="%2F") as refused:
        novikoff.Client("http://me:sesame/seed@host")
    assert "sesame" not in f"{caplog.text} {one!r} {refused.value!r}"


def test_ctrl_c_cancels_the_job_of_which_the_caller_has_no_record(client, api, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(Connection, "get", interrupt)
    with pytest.raises(KeyboardInterrupt):
        client.train(io.BytesIO(ENDLESS), max_epochs=10**15, max_seconds=60)
    assert api.get("/v1/runs?limit=1").json()["runs"][0]["status"] == "cancelled"


@contextmanager
def losing_first_answers(server):
    """A proxy that passes every request on, but hangs up on each POST's first attempt."""
    keys = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = {"content": body, "headers": dict(self.headers), "trust_env": False}
            answer = httpx.request(self.command, server.url + self.path, **request)
            if self.command == "POST":
                keys.append(self.headers["Idempotency-Key"])
                if keys.count(keys[-1]) == 1:
                    return
            self.send_response(answer.status_code)
            self.end_headers()
            self.wfile.write(answer.content)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{proxy.server_port}", keys
        finally:
            proxy.shutdown()


def test_a_request_whose_answer_is_lost_is_repeated_and_creates_one_thing(server, monkeypatch):
    monkeypatch.setattr("novikoff.sdk.connection.PAUSE_SECONDS", 0)
    name = secrets.token_hex(4)
    with losing_first_answers(server) as (url, keys), novikoff.Client(url) as client:
        client.models()
        run = client.train(client.upload(io.BytesIO(POINTS), name=name), name=name)
        assert client.runs(q=name)["id"].tolist() == [run["id"]]
        assert client.datasets(limit=5)["name"].tolist().count(name) == 1
    assert (len(keys), len(set(keys))) == (4, 2)


def test_a_frame_a_dataset_and_an_export_are_scored_alike(client, tmp_path):
    dataset = client.upload(SHIRTS)
    run = client.train(dataset, algorithm="logistic")
    rows = SHIRTS.astype({"size": object}).set_index(SHIRTS.index + 100)
    rows.loc[102, "size"] = "large"
    with pytest.warns(UserWarning, match="1 row could not be scored"):
        scored = client.score(run, rows, reasons=1)
    assert scored.index.equals(rows.index)
    assert scored["id"].equals(rows["id"])
    assert scored["error"].notna().tolist() == [n == 2 for n in range(40)]
    assert scored.loc[109, ["label", "reason_1"]].tolist() == ["yes", "size = 4.5"]
    client.export(run, tmp_path / "model.json")
    with pytest.warns(UserWarning, match="1 row could not be scored"):
        local = novikoff.load(tmp_path / "model.json").score(rows)
    assert local.equals(scored.drop(columns=["reason_1", "reason_1_contribution"]))

    scoring = client.wait(client.start_scoring(run, dataset))
    client.save_rows(scoring, tmp_path / "scored.parquet")
    assert pd.read_parquet(tmp_path / "scored.parquet").equals(client.scored_rows(scoring))
    chances = client.scored_rows(scoring)["probability_yes"].drop(index=2)
    assert chances.tolist() == scored["probability_yes"].dropna().tolist()
    assert client.scorings(run_id=run["id"])["n_failed"].tolist() == [0, 1]


@pytest.mark.parametrize("as_rows", [np.array, csr_array])
def test_arrays_go_by_position(client, as_rows):
    scored = client.score(client.train(io.BytesIO(POINTS)), as_rows([[4, 4], [0, 1]]))
    assert scored[["label", "score_1"]].to_numpy().tolist() == [[1, 5], [-1, -2]]


def test_a_receipt_is_followed_to_the_thing_itself(tmp_path):
    url = f"sqlite:///{tmp_path / 'novikoff.db'}"
    with Server(tmp_path, url, prepare=fail_after_storing) as server:
        run = novikoff.Client(server.url).train(io.BytesIO(POINTS), wait=False)
        assert server.events("Answering with a receipt")
    assert run["params"]["algorithm"] == "perceptron"


def fail_after_storing():
    change("novikoff.training.routes.work_answer", Mock(side_effect=BusyError("There is no room.")))


def test_work_takes_upload_options_and_figures_by_a_column_that_training_lacked(client):
    shirts = SHIRTS[["sold", "id", "size"]]
    run = client.train(shirts, label_column="sold", algorithm="logistic")
    assert run["labels"] == ["no", "yes"]
    for by, values in (("colour", {"red", "blue"}), ("sold", {"no", "yes"})):
        assert {one["value"] for one in client.evaluate(run, SHIRTS, by=by)["groups"]} == values


def test_a_fitted_classifier_scores_a_frame_whose_ids_keep_their_type(client, server):
    shirts = SHIRTS.assign(id=range(100, 140))
    model = novikoff.Classifier(url=server.url, grid={"cost": [1]}, folds=2)
    scored = client.score(model.fit(shirts[["size", "colour"]], shirts["sold"]), shirts)
    assert shirts.merge(scored, on="id")["label"].tolist() == model.predict(shirts).tolist()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("dtype", ["str", "category"])
def test_labels_that_were_left_in_their_frame_are_not_learned_from(server, dtype):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"size": random.normal(size=60), "sold": random.choice(["a", "b"], 60)})
    frame = frame.astype({"sold": dtype})
    dataset = novikoff.Client(server.url).upload(frame, frame["sold"])
    assert (dataset["feature_names"], dataset["detected"]["label_column"]) == (["size"], "sold")
    model = novikoff.Classifier(url=server.url, curves=False, folds=2).fit(frame, frame["sold"])
    assert model.score(frame, frame["sold"]) < 0.8
