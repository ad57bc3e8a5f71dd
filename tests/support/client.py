"""An HTTP client that holds every JSON answer to openapi.yaml."""

import re
import ssl
from functools import cache
from pathlib import Path

import httpx
import numpy as np
import yaml
from jsonschema_rs import Draft202012Validator

ROOT = Path(__file__).parents[2]
WAIT = {"Prefer": "wait=60"}
# No proxy, and no certificates, which httpx would otherwise load anew for each client.
PLAIN_HTTP = {"trust_env": False, "verify": ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)}

LI_HANG = {"features": [[3, 3], [4, 3], [1, 1]], "labels": [1, 1, -1]}
XOR = {"features": [[0, 0], [0, 1], [1, 0], [1, 1]], "labels": [-1, 1, 1, -1]}
# Separable, but it takes far more epochs than any test waits for.
ENDLESS = {"features": [[1e6], [1e6 + 1]], "labels": [-1, 1]}
NO_CAP = 10**15


def slow_and_sparing(n_rows=50_000):
    """Like ENDLESS, with so many easy rows that a second of training makes only a short trace."""
    easy = [[0, 1e9 * (row % 2 * 2 - 1), *[row % 7] * 6] for row in range(n_rows)]
    return {
        "features": [[x, *[0] * 7] for (x,) in ENDLESS["features"]] + easy,
        "labels": ENDLESS["labels"] + [row % 2 * 2 - 1 for row in range(n_rows)],
    }


def openapi_document():
    return yaml.load((ROOT / "openapi.yaml").read_text(), yaml.CSafeLoader)


@cache
def _document():
    document = openapi_document()
    # Callers must expect new fields, but every field that is sent must be documented.
    for schema in document["components"]["schemas"].values():
        if "properties" in schema and "detail" not in schema["properties"]:
            schema["additionalProperties"] = False
    return document


@cache
def _validator(path, method, status, media_type):
    document = _document()
    declared = document["paths"][path][method]["responses"]
    answer = declared.get(status, declared["default"])
    if "$ref" in answer:
        answer = document["components"]["responses"][answer["$ref"].rpartition("/")[2]]
    schema = answer["content"][media_type]["schema"]
    return Draft202012Validator(schema | {"components": document["components"]})


def _check_against_document(response):
    media_type = response.headers.get("Content-Type", "")
    if not re.fullmatch(r"application/(problem\+)?json", media_type):
        return
    request, status = response.request, str(response.status_code)
    method, asked = request.method.lower(), request.url.path
    for path, operations in _document()["paths"].items():
        if method in operations and re.fullmatch(re.sub(r"{\w+}", "[^/]+", path), asked):
            assert response.is_error or status in operations[method]["responses"]
            validator = _validator(path, method, status, media_type)
            response.read()
            if len(response.content) < 100_000:
                validator.validate(response.json())


def bundled(loader):
    """Turn one of scikit-learn's datasets into a request's."""
    features, labels = loader(return_X_y=True)
    return {"features": features.tolist(), "labels": labels.tolist()}


def ok(response, status=200):
    assert response.status_code == status, response.text
    return response.json()


def problem(response, status, *words):
    """Check that this is a problem whose detail has all the words, and return it."""
    assert response.status_code == status, response.text
    assert response.headers["Content-Type"] == "application/problem+json"
    body = response.json()
    assert body["status"] == status
    for word in words:
        assert word in body["detail"], body["detail"]
    return body


class Client(httpx.Client):
    def __init__(self, url, **options):
        hooks = {"response": [_check_against_document]}
        super().__init__(base_url=url, timeout=120, event_hooks=hooks, **PLAIN_HTTP, **options)

    def add(self, dataset):
        return ok(self.post("/v1/datasets", json=dataset), 201)

    def upload(self, content, **options):
        return ok(self.post("/v1/datasets", content=content, params=options), 201)

    def start(self, dataset, headers=None, **params):
        """Post a run on a dataset given by its id or inline, and return the response."""
        source = {"dataset_id": dataset} if isinstance(dataset, str) else {"dataset": dataset}
        return self.post("/v1/train", json=source | params, headers=headers)

    def train(self, dataset, **params):
        response = self.start(dataset, WAIT, **params)
        if response.status_code != 202:
            return ok(response)
        # On a slow machine, compiling a kernel can outlast one wait.
        run = self.run(response.json(), wait=True)
        assert run["finished_at"], run
        return run

    def start_sweep(self, dataset_id, headers=None, **fields):
        return self.post("/v1/sweeps", json={"dataset_id": dataset_id} | fields, headers=headers)

    def sweep(self, dataset_id, **fields):
        return self.finished_sweep(self.start_sweep(dataset_id, WAIT, **fields).json())

    def finished_sweep(self, sweep):
        assert "id" in sweep, sweep
        while sweep["status"] in ("queued", "running"):
            sweep = ok(self.get(f"/v1/sweeps/{sweep['id']}", headers=WAIT))
        return sweep

    def audit(self, dataset_id, **fields):
        return ok(self.post(f"/v1/datasets/{dataset_id}/audit", json=fields, headers=WAIT))

    def revise(self, dataset_id, **fields):
        return ok(self.post(f"/v1/datasets/{dataset_id}/revisions", json=fields), 201)

    def send_feedback(self, name, features, labels, headers=None):
        body = {
            "features": np.asarray(features, object).tolist(),
            "labels": np.asarray(labels).tolist(),
        }
        return self.post(f"/v1/models/{name}/feedback", json=body, headers=headers)

    def learned(self, batch):
        while (batch := ok(self.get(f"/v1/feedback/{batch['id']}", headers=WAIT)))[
            "finished_at"
        ] is None:
            pass
        return batch

    def teach(self, name, features, labels):
        return self.learned(ok(self.send_feedback(name, features, labels), 202))

    def start_endless(self, **params):
        return ok(self.start(ENDLESS, max_epochs=NO_CAP, **params), 202)

    def run(self, run, wait=False):
        return ok(self.get(f"/v1/runs/{run['id']}", headers=WAIT if wait else None))

    def cancel(self, run):
        return ok(self.post(f"/v1/runs/{run['id']}/cancel", headers=WAIT))

    def bound(self, run, **query):
        return ok(self.get(f"/v1/runs/{run['id']}/bound", params=query, headers=WAIT))

    def predict(self, run, features, **more):
        return ok(self.post(f"/v1/runs/{run['id']}/predict", json={"features": features} | more))

    def start_scoring(self, source, headers=None, **fields):
        """Post a file's bytes, or a dataset's id."""
        if isinstance(source, str):
            return self.post("/v1/scorings", json={"dataset_id": source} | fields, headers=headers)
        return self.post("/v1/scorings", content=source, params=fields, headers=headers)

    def score(self, source, **fields):
        return ok(self.start_scoring(source, WAIT, **fields))

    def scored_rows(self, scoring, **query):
        return self.pages(f"/v1/scorings/{scoring['id']}/rows", "rows", **query)

    def pages(self, path, things, **query):
        """Follow `next` to the end of a list."""
        found = []
        while True:
            page = ok(self.get(path, params=query))
            found += page[things]
            if page["next"] is None:
                return found
            query["cursor"] = page["next"]

    def steps(self, run, **query):
        return self.pages(f"/v1/runs/{run['id']}/trace", "steps", **query)

    def epochs(self, run, **query):
        return self.pages(f"/v1/runs/{run['id']}/epochs", "epochs", **query)
