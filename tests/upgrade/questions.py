"""What is asked of a release, and then of the current code."""

import copy
import io

import numpy as np

from tests.support.client import WAIT, ok
from tests.upgrade.answers import answer, select
from tests.upgrade.work import bearer, bound, ended, id_in, last_classifier

NPY = "application/x-npy"
PAGE = {"limit": 8}
# What differs between two jobs that do the same work.
OWN_FIELDS = {"id", "dataset_id", "run_id", "timings", "created_at", "started_at", "finished_at"}


class Recording:
    """A release's answers, with the requests that got them."""

    def __init__(self, server):
        self._server, self._headers = server, {}
        self._requests, self._queries = [], {}

    def with_key(self, key):
        """Give a way to add to this recording as the holder of that key."""
        other = copy.copy(self)
        other._headers = bearer(key)
        return other

    def ask(self, method, path, status=200, headers=(), **options):
        options["headers"] = self._headers | dict(headers)
        response = self._server.api.request(method, path, **options)
        # Two like refusals of a mistyped request would compare equal, and show nothing.
        assert response.status_code == status, f"{response.url}: {response.text}"
        recorded = answer(response)
        self._requests.append((method, path, options, recorded))
        return recorded["body"]

    def get(self, path, status=200, /, **query):
        return self.ask("GET", path, status, params=query, headers=WAIT)

    def post(self, path, body, status=200):
        return self.ask("POST", path, status, json=body, headers=WAIT)

    def two_pages(self, path, **query):
        """The second page shows that a release's cursor stays good."""
        if cursor := self.get(path, **PAGE, **query)["next"]:
            self.get(path, **PAGE, **query, cursor=cursor)

    def select(self, query):
        self._queries[query] = select(self._server.database_url, query)
        assert self._queries[query], query

    def repeat(self, server):
        """Ask another server the same. Give what was asked, the old answer and the new."""
        for method, path, options, old in self._requests:
            response = server.api.request(method, path, **options)
            yield f"{method} {response.url.raw_path.decode()}", old, answer(response)
        for query, old in self._queries.items():
            yield query, old, select(server.database_url, query)


def about_dataset(recording, dataset_id):
    path = f"/v1/datasets/{dataset_id}"
    dataset = recording.get(path)
    recording.two_pages(f"{path}/rows")
    recording.get(f"{path}/rows", row=dataset["n_rows"] - 1)
    stored = recording.post(f"{path}/bound", {"positive_label": dataset["labels"][-1]["label"]})
    recording.get(f"/v1/bounds/{stored['id']}")


def about_run(recording, path):
    run = recording.get(path)
    last, which = run["classifiers"][-1], last_classifier(run)
    step = min(3, last["updates"])
    recording.get(f"{path}/bound", **which)
    recording.two_pages(f"{path}/trace", **which, include="theorem,loss")
    recording.get(f"{path}/trace", **which, format="csv", to_step=200)
    recording.get(f"{path}/trace", **which, format="ndjson", every=last["updates"] // 7 + 1)
    recording.get(f"{path}/epochs", **which, **PAGE, include="loss")
    recording.get(f"{path}/epochs", **which, format="csv", to_epoch=50)
    recording.get(f"{path}/features")
    recording.get(f"{path}/rows", **which, **PAGE, step=step)
    recording.get(f"{path}/weights", 200 if _has_weights(run) else 409, **which, step=step)

    status = 409 if run["status"] == "failed" else 200
    rows = recording.get(f"/v1/datasets/{run['dataset_id']}/rows", **PAGE)["rows"]
    features = {"features": [row["features"] for row in rows]}
    recording.post(f"{path}/predict", features, status)
    recording.post(f"{path}/predict", features | which | {"step": step}, status)
    recording.post(f"{path}/evaluate", {"dataset_id": run["dataset_id"]}, status)
    recording.get(f"{path}/export", status)


def _has_weights(run):
    kernel = run["params"]["kernel"] or {"type": "linear"}
    return kernel["type"] == "linear" or run["params"].get("landmarks")


def about_models(recording, runs):
    numbers = [[0.5, -1.25, 2.0], [-3.0, 0.1, 0.7]]
    for name, rows, datatype in [
        ("sizes", numbers, "FP64"),
        ("trees", numbers, "FP32"),
        ("shirts", [["2.5", "red", "4"], ["", "mauve", "1.5"]], "BYTES"),
    ]:
        version = recording.get(f"/v1/models/{name}")["version"]
        recording.get(f"/v1/models/{name}/history")
        tensor = {"name": "features", "shape": [2, 3], "datatype": datatype, "data": rows}
        for path in (f"/v2/models/{name}", f"/v2/models/{name}/versions/{version}"):
            recording.get(path)
            recording.get(f"{path}/ready")
            recording.post(f"{path}/infer", {"id": "request-1", "inputs": [tensor]})
    recording.post("/v1/models/shirts/predict", {"features": [[2.5, "red", 4], [None, "mauve", 1]]})
    recording.post("/v1/models/trees/predict", {"features": numbers})
    recording.post("/v1/models/sizes/predict", {"features": numbers})
    recording.post("/v1/models/sizes/predict?version=3", {"features": numbers})
    recording.post("/v1/models/sizes/predict?version=1", {"features": numbers}, 409)

    for path in ("/v1/models/trees", runs["perceptron"], runs["rbf dual"]):
        for output in ("labels", "scores", "distances"):
            about_array(recording, f"{path}/predict?output={output}", numbers)
    recording.ask(
        "POST",
        f"{runs['categories']}/predict",
        content=b"price,colour,size\n3,green,7\n8,,\n",
        headers={"Content-Type": "text/csv"},
    )


def about_array(recording, path, rows):
    file = io.BytesIO()
    np.save(file, rows)
    headers = {"Content-Type": NPY, "Accept": NPY}
    recording.ask("POST", path, content=file.getvalue(), headers=headers)


def about_references(recording, dataset_ids, runs):
    reference = {"reference": {"weights": [1, 1, 1], "bias": 0}}
    recording.post(f"/v1/datasets/{dataset_ids['clean']}/bound", reference)
    recording.post(f"{runs['perceptron']}/bound", reference)
    recording.post(f"{runs['no bias']}/bound", reference, 422)


def about_refusals(recording, dataset_ids, runs):
    run, clean = runs["perceptron"], dataset_ids["clean"]
    recording.get("/v1/runs/unknown", 404)
    recording.get("/v2/models/unknown", 404)
    recording.get(f"{runs['several labels']}/trace", 422, classifier="elm")
    recording.post(f"{run}/predict", {"features": [[1, 2]]}, 422)
    recording.post(f"{run}/evaluate", {"dataset_id": dataset_ids["noisy"]}, 422)
    recording.post("/v1/train", {"dataset_id": clean, "learning_rate": 0}, 422)
    recording.post("/v1/train", {"continue_from": id_in(run), "learning_rate": 2}, 422)
    recording.post("/v1/models/sizes/rollback", {"if_version": 1}, 409)
    recording.ask("DELETE", run, 409)
    recording.ask("DELETE", f"/v1/datasets/{dataset_ids['more clean']}", 409)


def about_everything(recording, pending):
    """Ask what changes as soon as a worker runs: the lists, the views and the pending work."""
    for path in pending:
        recording.ask("GET", path)
    for things in ("datasets", "runs", "models"):
        recording.two_pages(f"/v1/{things}")
    for query in ({"status": "running"}, {"converged": True}, {"separable": False}):
        recording.two_pages("/v1/runs", **query)
    recording.select("SELECT * FROM run_summaries ORDER BY run_id")
    recording.select("SELECT * FROM classifier_summaries ORDER BY run_id, classifier_index")
    recording.select("SELECT * FROM model_summaries ORDER BY name")
    recording.select("SELECT * FROM trace_steps ORDER BY run_id, classifier_index, step")


def outcome(server, path, stopped=None):
    """Wait for a job, and give what it shares with a twin.

    A run that was `stopped` half-way has a long trace. Of that, take a sample of the whole, and
    all that is near the place where it stopped.
    """
    api = server.api
    job = with_verdicts(api, path) if path.startswith("/v1/runs/") else ended(api, path)
    found = shared(job)
    if not (stopped or path.startswith("/v1/bounds/")):
        found["trace_steps"] = _table_steps(server, job.get("run_id", job["id"]))
    if not path.startswith("/v1/runs/"):
        return found
    for index, one in enumerate(job["classifiers"]):
        which = {"classifier": one["positive_label"]} if len(job["classifiers"]) > 1 else {}
        for route, unit, total in (("trace", "step", "updates"), ("epochs", "epoch", "epochs")):
            selections = {"whole": {}}
            if stopped:
                near = stopped["classifiers"][index][total]
                selections = {
                    "sample": {"every": one[total] // 50 + 1},
                    "near": {f"from_{unit}": max(1, near - 50), f"to_{unit}": near + 50},
                }
            for name, query in selections.items():
                response = api.get(f"{path}/{route}", params=which | query | {"format": "ndjson"})
                assert response.status_code == 200, response.text
                found[f"{route} {index} {name}"] = answer(response)["body"]
    rows = ok(api.get(f"/v1/datasets/{job['dataset_id']}/rows", params=PAGE))["rows"]
    predicted = api.post(f"{path}/predict", json={"features": [row["features"] for row in rows]})
    found["predicted"] = shared(predicted.json()) if predicted.is_success else None
    return found | {"bound": shared(bound(api, path))}


def with_verdicts(api, path):
    """Wait for a run. A validated one gives its verdict only a moment, so ask its bound for it."""
    run = ended(api, path)
    if not run.get("validation"):
        return run
    for one in run["classifiers"]:
        if one["separable"] is None:
            query = {"classifier": one["positive_label"]}
            one["separable"] = ok(api.get(f"{path}/bound", params=query, headers=WAIT))["separable"]
    if run["separable"] is None:
        run["separable"] = all(one["separable"] for one in run["classifiers"])
    return run


def without_figures(outcome):
    """Leave out what follows from a validated run's figures, which a release may correct.

    Its weights, its trace and its scores stay.
    """
    if not outcome.get("validation"):
        return outcome
    kept = {name: value for name, value in outcome.items() if name != "training_accuracy"}
    return kept | {
        "validation": {"labels": outcome["validation"]["labels"]},
        "predicted": {"scores": outcome["predicted"]["scores"]},
    }


def shared(job):
    return {name: value for name, value in job.items() if name not in OWN_FIELDS}


def _table_steps(server, run_id):
    query = f"SELECT * FROM trace_steps WHERE run_id = '{run_id}' ORDER BY classifier_index, step"
    return [shared(row) for row in select(server.database_url, query)]
