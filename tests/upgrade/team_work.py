"""What a release can finish from 0.2.0 on: validation, sweeps, audits, feedback and workspaces."""

from dataclasses import dataclass

from tests.support.client import LI_HANG, WAIT, ok
from tests.upgrade import files, questions
from tests.upgrade.work import bearer, ended, id_in

FOLDS = {"standardize": True, "validation": {"folds": 3}}
SOFT = FOLDS | {"algorithm": "soft_margin"}

# Name: file, parameters
RUNS = {
    "probabilities": ("rare", SOFT),
    "plain probabilities": ("rare", FOLDS),
    "threshold": ("rare", SOFT | {"threshold": {"min_recall": 0.9}}),
    "threshold of a label": (
        "rare",
        FOLDS | {"positive_label": "fraud", "threshold": {"maximize": "f1"}},
    ),
    "class weights": ("rare", SOFT | {"class_weight": "balanced"}),
    "patience": ("rare", {"validation": {"fraction": 0.3, "split": "last"}, "patience": 2}),
    "landmarks": ("rare", SOFT | {"kernel": {"type": "rbf", "gamma": 0.5}, "landmarks": 12}),
    "several probabilities": ("overlapping", FOLDS | {"algorithm": "passive_aggressive"}),
    "probability of the rest": ("overlapping", SOFT | {"positive_label": "elm"}),
    "groups, weights and text": ("visits", SOFT),
    "many categories": ("shops", {"validation": {"fraction": 0.2}, "max_epochs": 2}),
}


@dataclass
class Team:
    dataset_ids: dict[str, str]
    runs: dict[str, str]
    jobs: dict[str, dict]
    """The sweeps, audits and batches of feedback, as they ended."""
    keys: dict[str, str]
    other_run: str
    """A run in the workspace `fraud`."""


def new_key(api, name, role, workspace="default"):
    return ok(api.post("/v1/keys", json={"name": name, "role": role, "workspace": workspace}), 201)


def file_of(run_name):
    """Give the file that a run trained on, and the options that it was uploaded with."""
    if run_name in files.READ_OTHERWISE:
        return files.READ_OTHERWISE[run_name], {}
    return files.FILES["rare" if run_name == "winner" else RUNS[run_name][0]]


def finish_all(api):
    ids = {name: api.upload(file, **options)["id"] for name, (file, options) in files.FILES.items()}
    ids |= {name: api.upload(file)["id"] for name, file in files.READ_OTHERWISE.items()}
    requests = RUNS | {name: (name, {"standardize": True}) for name in files.READ_OTHERWISE}
    runs = {}
    for name, (file, params) in requests.items():
        run = api.train(
            ids[file], **{"name": name, "tags": {"file": file}, "max_epochs": 10} | params
        )
        assert run["status"] == "succeeded", run
        runs[name] = f"/v1/runs/{run['id']}"

    grid = {"algorithm": ["soft_margin", "perceptron"], "cost": [0.1, 1]}
    jobs = {
        "sweep": api.sweep(ids["rare"], grid=grid, folds=3, metric="f1"),
        "audit": api.audit(ids["mislabelled"]),
    }
    runs["winner"] = f"/v1/runs/{jobs['sweep']['best_run_id']}"
    relabel = [{"row": 20, "label": "fraud"}]
    ids["revised"] = api.revise(ids["mislabelled"], drop_rows=[10], relabel=relabel)["id"]
    jobs |= _teach(api, ids, runs["probabilities"])
    assert {job["status"] for job in jobs.values()} == {"succeeded"}
    keys = _hand_out_keys(api)
    return Team(ids, runs, jobs, keys, _work_elsewhere(api, keys["fraud"]))


def corrections(seed):
    """Give rows with their right labels."""
    columns = files.points(seed, 12, noise=0, cut=1.5)
    return list(zip(columns["a"], columns["b"], strict=True)), columns["label"]


def poison():
    columns = files.points(8, 300, noise=0, labels=("ok", "fraud"))
    return list(zip(columns["a"], columns["b"], strict=True)), columns["label"]


def _teach(api, dataset_ids, run):
    """Leave `payments` guarded, at a version from feedback, and with a batch that was held."""
    ok(api.put("/v1/models/payments", json={"run_id": id_in(run)}))
    guard = {"dataset_id": dataset_ids["more rare"], "metric": "balanced_accuracy", "max_drop": 0.1}
    ok(api.put("/v1/models/payments/guard", json=guard))
    batches = {
        "published": api.teach("payments", *corrections(9)),
        "held": api.teach("payments", *poison()),
    }
    assert [batch["outcome"] for batch in batches.values()] == list(batches)
    return batches


def _hand_out_keys(api):
    made = {
        "reader": new_key(api, "reader", "read"),
        "revoked": new_key(api, "revoked", "write"),
        "fraud": new_key(api, "fraud", "write", "fraud"),
    }
    assert api.delete(f"/v1/keys/{made['revoked']['id']}").is_success
    return {name: one["key"] for name, one in made.items()}


def _work_elsewhere(api, key):
    """Give the workspace `fraud` a model whose name `default` has too."""
    run = ok(api.start(LI_HANG, WAIT | bearer(key)))
    ok(api.put("/v1/models/payments", json={"run_id": run["id"]}, headers=bearer(key)))
    return f"/v1/runs/{run['id']}"


def record_lasting(recording, team):
    for name, dataset_id in team.dataset_ids.items():
        path = f"/v1/datasets/{dataset_id}"
        recording.get(path)
        recording.two_pages(f"{path}/rows")
        if name != "many shops":
            recording.get(f"{path}/rows", format="csv")
    for name, run in team.runs.items():
        if name in files.READ_OTHERWISE or name == "many categories":
            recording.get(run)
        else:
            questions.about_run(recording, run)
            recording.get(f"{run}/evaluations")
    _about_jobs(recording, team.jobs)
    _about_payments(recording, team)
    _about_keys(recording, team)
    recording.get("/v1/runs", tag="file:overlapping", sort="-accuracy", total=True)
    recording.get("/v1/runs", q="THRESHOLD")
    recording.get(f"{team.runs['threshold']}/compare", **{"with": id_in(team.runs["patience"])})
    recording.get(f"{team.runs['patience']}/updates")


def _about_jobs(recording, jobs):
    audit = f"/v1/audits/{jobs['audit']['id']}"
    recording.get(audit)
    recording.two_pages(f"{audit}/rows")
    recording.get(f"{audit}/rows", format="csv")
    recording.get(f"/v1/sweeps/{jobs['sweep']['id']}")
    for outcome in ("published", "held"):
        recording.get(f"/v1/feedback/{jobs[outcome]['id']}")
        run = recording.get(f"/v1/runs/{jobs[outcome]['run_id']}")
        recording.get(f"/v1/datasets/{run['dataset_id']}/rows", format="csv")


def _about_payments(recording, team):
    model, (rows, _) = "/v1/models/payments", poison()
    for part in ("", "/guard", "/history", "/feedback"):
        recording.get(f"{model}{part}")
    for query in ("", "?version=1", "?include=contributions"):
        recording.post(f"{model}/predict{query}", {"features": rows})
    tensor = {"name": "features", "shape": [len(rows), 2], "datatype": "FP64", "data": rows}
    recording.get("/v2/models/payments")
    recording.post("/v2/models/payments/infer", {"inputs": [tensor]})
    for output in ("labels", "probabilities"):
        questions.about_array(recording, f"{model}/predict?output={output}", rows)
    recording.ask("PUT", model, 409, json={"run_id": team.jobs["held"]["run_id"]})


def _about_keys(recording, team):
    reader, revoked, fraud = map(recording.with_key, team.keys.values())
    recording.get("/v1/keys")
    recording.get(team.other_run, 404)
    reader.get("/v1/whoami")
    reader.get(team.runs["threshold"])
    reader.post("/v1/train", {"dataset": LI_HANG}, 403)
    revoked.get("/v1/whoami", 401)
    fraud.get(team.runs["threshold"], 404)
    for path in ("whoami", "datasets", "runs", "models", "models/payments/history", "events"):
        fraud.get(f"/v1/{path}")
    fraud.post("/v1/models/payments/predict", {"features": LI_HANG["features"]})


def about_everything(recording):
    """Ask what changes as soon as a worker runs."""
    for things in ("sweeps", "audits", "events"):
        recording.two_pages(f"/v1/{things}")
    recording.select("SELECT * FROM evaluation_summaries ORDER BY evaluation_id")


def predictions(api, team):
    """Give each run's rows, and what it answers to them as JSON and as their file."""
    found = {}
    for name, run in team.runs.items():
        path = f"/v1/datasets/{ended(api, run)['dataset_id']}/rows"
        rows = [row["features"] for row in ok(api.get(path, params={"limit": 200}))["rows"]]
        found[name] = {
            "rows": rows,
            "json": ok(api.post(f"{run}/predict", json={"features": rows})),
            "file": ok(api.post(f"{run}/predict", files={"file": file_of(name)[0]})),
        }
    return found
