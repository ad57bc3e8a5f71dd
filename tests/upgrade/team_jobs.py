"""The jobs that a release can leave unfinished from 0.2.0 on, beside plain runs."""

from tests.support.client import ok
from tests.upgrade import questions, team_work
from tests.upgrade.answers import select
from tests.upgrade.work import SHUFFLED, ended, id_in

# On the file "tall rare", this takes more steps than a job makes between two looks at the clock.
SLOW = SHUFFLED | {"max_epochs": 100, "predictor": "averaged"}
RATES = {"learning_rate": [0.5, 1], "max_epochs": [1, 100]}
COSTS = {"grid": {"cost": [0.1, 1]}}
# The one job whose last digits depend on whether it gave way to another.
SOLVED = "sweep by a solver"

# Name: route, file, fields
HALF_WAY = {
    "folds": ("train", "tall rare", SLOW | {"validation": {"folds": 3}}),
    "folds in time": ("train", "tall rare", SLOW | {"validation": {"folds": 3, "split": "last"}}),
    "sweep": ("sweeps", "tall rare", {"base": SHUFFLED, "grid": RATES, "metric": "f1", "folds": 3}),
}
QUEUED = {
    "threshold": ("train", "rare", team_work.SOFT | {"threshold": {"min_recall": 0.9}}),
    "folds of groups": ("train", "visits", team_work.SOFT),
    "sweep": ("sweeps", "rare", COSTS | {"base": {"algorithm": "soft_margin", "order": "shuffle"}}),
    SOLVED: ("sweeps", "rare", COSTS | {"base": {"algorithm": "soft_margin"}}),
}

# A later release starts these again, or gets further in the time, so the release need not end them.
WITHOUT_TWIN = ["sweep", SOLVED, "evaluation", "audit"]

# Name: the table of a job, and what holds for its row once it is part of the way
PART_WAY = {
    "folds": ("runs", "folds IS NOT NULL"),
    "folds in time": ("runs", "folds IS NOT NULL"),
    "sweep": ("sweeps", "checkpoint IS NOT NULL AND best_checkpoint IS NOT NULL"),
    "winner": ("runs", "id IN (SELECT run_id FROM classifiers WHERE updates > 0)"),
    "audit": ("audits", "checkpoint IS NOT NULL AND ranking IS NOT NULL"),
    "evaluation": ("evaluations", "counts IS NOT NULL AND evaluated_rows > 0"),
    "feedback": ("feedback", "run_id IN (SELECT run_id FROM classifiers WHERE updates > 0)"),
}


def is_part_way(database_url, name, path):
    table, condition = PART_WAY[name]
    row_id = f"'{id_in(path)}'"
    if name == "winner":
        row_id = f"(SELECT best_run_id FROM sweeps WHERE id = {row_id})"
    query = f"SELECT status, {condition} AS begun FROM {table} WHERE id = {row_id}"
    for row in select(database_url, query):
        assert row["status"] in ("queued", "running"), f"The {name} has ended: {row['status']}"
        return bool(row["begun"])
    return False


def _location(response):
    ok(response, 202)
    return response.headers["Location"]


def start(api, team, route, file, fields):
    return _location(api.post(f"/v1/{route}", json={"dataset_id": team.dataset_ids[file]} | fields))


def start_audit(api, team, file):
    path = f"/v1/datasets/{team.dataset_ids[file]}/audit"
    return _location(api.post(path, json={"max_seconds": 3600}))


def _start_evaluation(api, run, dataset_id):
    body = {"dataset_id": dataset_id, "max_seconds": 3600}
    return _location(api.post(f"{run}/evaluate", json=body, headers={"Prefer": "respond-async"}))


def name_slow_model(api, team):
    run = api.train(team.dataset_ids["tall rare"], **SLOW)
    ok(api.put("/v1/models/slow", json={"run_id": run["id"]}))


def start_slow_jobs(api, team):
    """Give the path of each job, by name."""
    jobs = {name: start(api, team, *request) for name, request in HALF_WAY.items()}
    # With one candidate, a sweep is not halted before its winner trains.
    only = {"base": SLOW, "grid": {"learning_rate": [1]}, "folds": 2}
    jobs["winner"] = start(api, team, "sweeps", "tall rare", only)
    jobs["feedback"] = _location(api.send_feedback("slow", *team_work.corrections(10)))
    many = team.dataset_ids["many shops"]
    return jobs | {"evaluation": _start_evaluation(api, team.runs["many categories"], many)}


def queue_jobs(api, team):
    """Queue each kind of job while no worker runs, and give their paths by name."""
    jobs = {name: start(api, team, *request) for name, request in QUEUED.items()}
    ok(api.put("/v1/models/quick", json={"run_id": id_in(team.runs["probabilities"])}))
    jobs["feedback"] = _location(api.send_feedback("quick", *team_work.corrections(11)))
    assert {ok(api.get(path))["status"] for path in jobs.values()} == {"queued"}
    return jobs


def outcome(server, path, stopped=None):
    """Wait for a job of any kind, and give what it shares with another of the same request."""
    job = ended(server.api, path)
    match path.split("/")[2]:
        case "sweeps":
            run = questions.with_verdicts(server.api, f"/v1/runs/{job['best_run_id']}")
            facts = ("status", "metric", "folds", "candidates", "heaviest_features")
            return _pick(job, *facts) | _pick(run, "classifiers", "validation")
        case "feedback":
            run = questions.with_verdicts(server.api, f"/v1/runs/{job['run_id']}")
            facts = ("status", "outcome", "version", "n_rows", "errors_before")
            return _pick(job, *facts) | _pick(run, "classifiers")
        case "evaluations":
            return questions.shared(job)
    return questions.outcome(server, path, stopped)


def _pick(answer, *names):
    return {name: answer[name] for name in names}


def ask_again(api, team, how, name, path):
    """Have the current code do a job that has ended from its start, and give the new one's path."""
    old = ok(api.get(path))
    if name == "evaluation":
        assert api.delete(path).status_code == 204
        return _start_evaluation(api, f"/v1/runs/{old['run_id']}", old["dataset_id"])
    route, file, fields = (QUEUED if how == "queued" else HALF_WAY)[name]
    # A job keeps the positive label that it had when it was accepted.
    if route == "sweeps":
        fields = fields | {"base": fields["base"] | {"positive_label": "ok"}}
    elif "threshold" in fields:
        fields = fields | {"positive_label": "ok"}
    # A run also keeps its solver.
    if route == "train":
        fields = fields | {"solver": old["params"]["solver"]}
    return start(api, team, route, file, fields)
