"""The work that a release is given: some to finish, some to stop half-way, some to leave queued."""

from tests.support.client import NO_CAP, WAIT, ok
from tests.support.service import eventually
from tests.upgrade import datasets

POLYNOMIAL = {"algorithm": "dual", "kernel": {"type": "polynomial", "degree": 2, "gamma": 0.3}}
RBF = {"algorithm": "dual", "kernel": {"type": "rbf", "gamma": 0.7}}
SHUFFLED = {"order": "shuffle", "seed": 11}

# Name: dataset, parameters
FINISHED = {
    "perceptron": ("clean", {"learning_rate": 0.1}),
    "no bias": ("clean", {"fit_bias": False, "positive_label": -1}),
    "cycle": ("xor", {}),
    "averaged": ("noisy", SHUFFLED | {"predictor": "averaged"}),
    "pocket": ("noisy", {"order": "random_mistake", "predictor": "pocket"}),
    "best epoch": ("noisy", {"predictor": "best_epoch", "class_weight": {"1": 2.5}}),
    "initial weights": ("clean", {"initial_weights": [0.5, -1, 2], "initial_bias": 0.25}),
    "categories": ("shirts", {"standardize": True, "class_weight": "balanced"}),
    "sparse": ("sparse", {}),
    "several blocks": ("large", {"max_epochs": 3}),
    "several labels": ("three labels", {"standardize": True}),
    "against the rest": ("three labels", {"positive_label": "oak"}),
    "linear dual": ("clean", {"algorithm": "dual"}),
    "polynomial dual": ("xor", POLYNOMIAL),
    "rbf dual": ("three labels", RBF | SHUFFLED),
    "batch": ("noisy", {"algorithm": "batch", "learning_rate": 0.3}),
    "adaline": ("shirts", {"algorithm": "adaline", "standardize": True}),
    "diverged": ("noisy", {"algorithm": "adaline", "learning_rate": 1e6}),
}

# None of these ends by itself.
HALF_WAY = {
    "perceptron": ("tall", SHUFFLED | {"predictor": "averaged"}),
    "pocket": ("tall", {"predictor": "pocket", "standardize": True}),
    "sparse": ("tall sparse", {"order": "random_mistake"}),
    "several labels": ("three labels", SHUFFLED),
    "dual": ("noisy", POLYNOMIAL),
    "batch": ("tall", {"algorithm": "batch", "predictor": "best_epoch"}),
    "adaline": ("tall", {"algorithm": "adaline", "learning_rate": 1e-10, "tolerance": 0}),
}

HALF_WAY_SINCE_0_2 = {
    "soft margin": ("tall", {"algorithm": "soft_margin", "cost": 1e9, "tolerance": 0}),
    "passive-aggressive": ("tall", SHUFFLED | {"algorithm": "passive_aggressive"}),
    "held out": ("tall", SHUFFLED | {"validation": {"fraction": 0.2}}),
}

QUEUED = ["averaged", "categories", "sparse", "rbf dual", "batch", "adaline"]


def _request(dataset_ids, name, table):
    dataset, params = table[name]
    return {"dataset_id": dataset_ids[dataset], "name": name, "max_epochs": 25} | params


def _start(api, request):
    """Give the path of a new run."""
    return f"/v1/runs/{ok(api.post('/v1/train', json=request), 202)['id']}"


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def id_in(path):
    return path.rpartition("/")[2]


def ended(api, path):
    def look():
        found = ok(api.get(path, headers=WAIT))
        return found["status"] not in ("queued", "running") and found

    return eventually(look, 300)


def updates(api, run):
    return ok(api.get(run))["progress"]["updates"]


def last_classifier(run):
    """Give the query that picks a classifier, where there is a choice."""
    several = len(run["classifiers"]) > 1
    return {"classifier": run["classifiers"][-1]["positive_label"]} if several else {}


def bound(api, path):
    return ok(api.get(f"{path}/bound", params=last_classifier(ended(api, path)), headers=WAIT))


def start_run(api, dataset_ids, name):
    return _start(api, _request(dataset_ids, name, FINISHED))


def finish_runs(api, dataset_ids):
    """Give the path of each run, by name."""
    runs = {name: start_run(api, dataset_ids, name) for name in FINISHED}
    statuses = {name: ended(api, run)["status"] for name, run in runs.items()}
    assert statuses == dict.fromkeys(FINISHED, "succeeded") | {"diverged": "failed"}

    longer = {"continue_from": id_in(runs["averaged"]), "max_epochs": 40}
    other = {"continue_from": id_in(runs["perceptron"]), "dataset_id": dataset_ids["more clean"]}
    for name, request in {"continued": longer, "continued on other data": other}.items():
        runs[name] = _start(api, request)
        assert ended(api, runs[name])["status"] == "succeeded"

    endless = {"dataset_id": dataset_ids["tall"], "max_epochs": NO_CAP} | SHUFFLED
    runs["cancelled"] = _start(api, endless)
    eventually(lambda: updates(api, runs["cancelled"]))
    assert ok(api.post(f"{runs['cancelled']}/cancel", headers=WAIT))["status"] == "cancelled"
    return runs


def long_runs(release):
    return HALF_WAY | HALF_WAY_SINCE_0_2 if release.is_at_least("0.2.0") else HALF_WAY


def start_long_runs(api, dataset_ids, table):
    return {
        name: _start(api, _request(dataset_ids, name, table) | {"max_epochs": NO_CAP})
        for name in table
    }


def name_models(api, dataset_ids, runs):
    """Leave `sizes` rolled back, with a deleted run in its history, and `trees` made twice."""

    def point(name, run):
        ok(api.put(f"/v1/models/{name}", json={"run_id": id_in(run)}))

    deleted = start_run(api, dataset_ids, "perceptron")
    ended(api, deleted)
    for run in (deleted, runs["perceptron"], runs["linear dual"]):
        point("sizes", run)
    assert ok(api.post("/v1/models/sizes/rollback"))["version"] == 4
    assert api.delete(deleted).status_code == 204
    point("trees", runs["rbf dual"])
    assert api.delete("/v1/models/trees").status_code == 204
    point("trees", runs["several labels"])
    point("shirts", runs["adaline"])
    point("shirts", runs["categories"])


def keyed_requests(dataset_ids, runs):
    """Give a request to each route that takes an Idempotency-Key, by its key."""
    rows = datasets.noisy(9, 10, 2, flipped=1)
    return {
        "json": {"url": "/v1/datasets", "json": rows},
        "file": {"url": "/v1/datasets?name=Again&drop=price", "content": datasets.shirts()},
        "run": {"url": "/v1/train", "json": _request(dataset_ids, "rbf dual", FINISHED)},
        "inline": {"url": "/v1/train", "json": {"dataset": rows, "max_epochs": 5}},
        "rollback": {"url": "/v1/models/shirts/rollback", "json": {"if_version": 2}},
        "steps": {"url": f"{runs['cancelled']}/trace/materialize", "json": {"to_step": 30}},
    }


def post_with_key(api, key, request):
    return api.post(**request, headers=WAIT | {"Idempotency-Key": key})


def queue_jobs(api, dataset_ids, runs):
    """Queue each kind of job while no worker runs, and give their paths by name."""
    jobs = {name: start_run(api, dataset_ids, name) for name in QUEUED}
    jobs["continued"] = _start(api, {"continue_from": id_in(runs["pocket"]), "max_epochs": 60})

    # Rows of their own, or the verdict and the bound would be stored already.
    large = datasets.add_large(api)
    bound = ok(api.post(f"/v1/datasets/{large}/bound", json={"fit_bias": False}), 202)
    jobs["bound"] = f"/v1/bounds/{bound['id']}"
    assert {ok(api.get(path))["status"] for path in jobs.values()} == {"queued"}

    jobs["cancelled"] = _start(api, {"dataset_id": large})
    cancelled = ok(api.post(f"{jobs['cancelled']}/cancel"))
    assert (cancelled["status"], cancelled["separable"]) == ("cancelled", None)
    return jobs


def queue_materialization(api, run):
    queued = ok(api.post(f"{run}/trace/materialize", json={"to_step": 300, "every": 2}), 202)
    assert (queued["status"], queued["written_steps"]) == ("queued", 0)
    return f"/v1/materializations/{queued['id']}"
