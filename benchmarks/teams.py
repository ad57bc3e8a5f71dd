"""What many runs cost a search, and what a stored key costs a prediction."""

import statistics
from collections.abc import Iterator
from functools import partial

import numpy as np
import sqlalchemy as sa

from benchmarks.load import Request
from benchmarks.results import Result, in_turn, seconds
from benchmarks.service import Service, running
from novikoff.db.database import Database
from novikoff.db.tables import new_id
from novikoff.runs.searching import terms_of
from novikoff.runs.tables import Classifier, Run, RunTerm

QUERIES = {
    "A search by a name that one run has": "q=trial+777+",
    "A search by a name that all have": "q=trial",
    "A search by a tag that a tenth have": "tag=team:3",
    "A page sorted by accuracy": "sort=-accuracy",
    "That tag, sorted so": "tag=team:3&sort=-accuracy",
    "A search by a rule that none has": "algorithm=batch",
    "A page with its total": "total=true",
}


def measure() -> Iterator[Result]:
    with running("--no-worker") as few, running("--no-worker") as many:
        for service, count in ((few, 1000), (many, 100_000)):
            _fill(service, count)
        for work, query in QUERIES.items():
            asks = (
                partial(seconds, partial(one.call, "GET", f"/v1/runs?{query}"))
                for one in (many, few)
            )
            large, small = (1000 * took for took in in_turn(*asks, rounds=15))
            target = None if "total" in query else 1 / 3
            yield Result(f"{work}, among 100,000 runs", large, small, "among 1,000", "ms", target)
    yield _with_a_key()


def _fill(service: Service, count: int) -> None:
    """Store copies of one queued run, each with a name, a tag and a figure of its own."""
    service.call("POST", "/v1/train", json={"dataset_id": service.add(np.eye(2), np.arange(2.0))})
    database, random = Database(f"sqlite:///{service.folder}/novikoff.db"), np.random.default_rng(0)
    runs, classifiers, terms = (table.__table__ for table in (Run, Classifier, RunTerm))
    with database.write() as session:
        run, classifier = (
            session.execute(sa.select(one)).one()._asdict() for one in (runs, classifiers)
        )
        for first in range(0, count, 1000):
            new = [
                run
                | dict.fromkeys(("name", "folded_name"), f"trial {number} of the study")
                | {
                    "id": new_id(),
                    "job_id": None,
                    "tags": {"team": str(number % 10)},
                    "accuracy": random.random(),
                }
                for number in range(first, first + 1000)
            ]
            session.execute(sa.insert(runs), new)
            session.execute(
                sa.insert(classifiers), [classifier | {"run_id": one["id"]} for one in new]
            )
            found = [
                {"term": term, "run_id": one["id"]}
                for one in new
                for term in terms_of("default", one["name"], [f"team:{one['tags']['team']}"])
            ]
            session.execute(sa.insert(terms), found)


def _with_a_key() -> Result:
    with running() as keyed, running() as plain:
        key = keyed.call("POST", "/v1/keys", json={"name": "bench", "role": "admin"})["key"]
        calls = []
        for service in (keyed, plain):
            service.http.headers["Authorization"] = f"Bearer {key}"
            run_id = service.train(service.add(np.eye(2), np.arange(2.0)))["id"]
            service.call("PUT", "/v1/models/bench", json={"run_id": run_id})
            url = f"{service.url}/v1/models/bench/predict"
            headers = {"Content-Type": "application/json", "Authorization": f"Bearer {key}"}
            calls.append(Request(url, b'{"features": [[1, 0]]}', headers))
        turns = [[call.load(8)[0] for call in calls] for _ in range(9)]
    ours, peer = map(statistics.median, zip(*turns, strict=True))
    return Result(
        "Predict one row with a stored key", ours, peer, "with none", "requests/s", 0.9, True
    )
