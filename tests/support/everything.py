"""One thing of each kind that a route can name, for the tests that walk `openapi.yaml`."""

import re

from tests.support.client import WAIT, Client, ok
from tests.support.models import IRIS, point

OPERATOR = "the-operators-key"
_FEW_IRISES = {part: values[::5] for part, values in IRIS.items()}


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def holder(server, name, role="admin", workspace="default"):
    """Give a client with a new key. OPERATOR must be among the server's own."""
    body = {"name": name, "role": role, "workspace": workspace}
    made = ok(server.api.post("/v1/keys", json=body, headers=bearer(OPERATOR)), 201)
    client = Client(server.url, headers=bearer(made["key"]))
    client.key = made
    return client


def filled(path, names):
    """Raises KeyError for a parameter of which `one_of_everything` knows nothing."""
    return re.sub(r"{(\w+)}", lambda found: str(names[found[1]]), path)


def one_of_everything(api, receiver):
    """Give a value for every parameter that a path can have."""
    once = {"Idempotency-Key": "shared"}
    dataset = ok(api.post("/v1/datasets", json=_FEW_IRISES | {"name": "secret"}, headers=once), 201)
    hook = ok(api.post("/v1/webhooks", json={"url": receiver.url}), 201)
    fields = {"positive_label": 0, "max_epochs": 2}
    run = api.train(dataset["id"], name="secret", tags={"secret": "1"}, **fields)
    point(api, "secret", run)
    trusted = api.add({part: values[1::5] for part, values in IRIS.items()})
    ok(api.put("/v1/models/secret/guard", json={"dataset_id": trusted["id"]}))
    ok(api.post("/v1/models/secret/predict", json={"features": IRIS["features"][:1]}))
    api.predict(run, IRIS["features"][:1])
    path = f"/v1/runs/{run['id']}"
    return {
        "dataset_id": dataset["id"],
        "run_id": run["id"],
        "name": "secret",
        "version": 1,
        "job_id": run["id"],
        "bound_id": api.bound(run)["id"],
        "sweep_id": api.sweep(dataset["id"], base=fields, grid={"seed": [0]})["id"],
        "audit_id": api.audit(dataset["id"], positive_label=0)["id"],
        "evaluation_id": ok(api.post(f"{path}/evaluate", json={"dataset_id": dataset["id"]}))["id"],
        "materialization_id": ok(api.post(f"{path}/trace/materialize", headers=WAIT))["id"],
        "scoring_id": api.score(dataset["id"], model="secret")["id"],
        "feedback_id": api.teach("secret", IRIS["features"][:1], [0])["id"],
        "webhook_id": hook["id"],
        "key_id": api.key["id"],
    }
