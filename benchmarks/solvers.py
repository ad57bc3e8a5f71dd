"""The soft margin and logistic regression, from POST to a stored result, against their peers.

The logistic peers keep their default tolerances, at which their objective is no lower than ours,
and get their features ready-made. Our sweeps also load and encode the rows, and store a best run.
"""

import csv
import io
import json
import warnings
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks import peers, workloads
from benchmarks.results import Result, agree, in_turn, seconds
from benchmarks.service import MIB, Service, running
from benchmarks.sweeps import race
from novikoff.learning.arrays import Features, Floats, Integers
from novikoff.settings import usable_cores

COSTS = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3]
_TOLERANCES = (1.0, 0.3, 0.1, 0.01, 1e-4)
_NOISY = "100,000 × 100, 5% flipped"

# Both peers get their features ready-made. Each prints its seconds, and its objective at a cost.
_LOGISTIC_PEERS = """
import json, time, warnings
import numpy as np, pandas as pd
from glum import GeneralizedLinearRegressor, GeneralizedLinearRegressorCV
from scipy import sparse
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.preprocessing import OneHotEncoder
warnings.simplefilter("ignore")
data = np.load("data.npz")
numbers, codes, y, costs = data["numbers"], data["codes"], data["signs"] > 0, data["costs"]
X = frame = numbers
if codes.size:
    X = sparse.hstack([numbers, OneHotEncoder().fit_transform(codes)], "csr")
    categories = pd.DataFrame(codes, dtype="category").add_prefix("c")
    frame = pd.DataFrame(numbers).add_prefix("x").join(categories)
def timed(model, rows):
    model.fit(rows[:20000], y[:20000])
    start = time.perf_counter()
    model.fit(rows, y)
    return time.perf_counter() - start
def objective(model, scores):
    loss = np.logaddexp(0, np.where(y, -scores, scores)).sum()
    return (model.coef_**2).sum() / 2 + costs[-1] * loss
alphas, glm = 1 / (costs * len(y)), {"family": "binomial", "l1_ratio": 0}
one = LogisticRegression(C=costs[-1]).fit(X, y)
other = GeneralizedLinearRegressor(alpha=alphas[-1], **glm).fit(frame, y)
print(json.dumps({
    "LogisticRegressionCV": [
        timed(LogisticRegressionCV(Cs=costs, cv=5, n_jobs=-1), X),
        objective(one, one.decision_function(X)),
    ],
    "glum": [
        timed(GeneralizedLinearRegressorCV(alphas=alphas, cv=5, n_jobs=-1, **glm), frame),
        objective(other, other.linear_predictor(frame)),
    ],
}))
"""


def measure() -> Iterator[Result]:
    with running(max_body_bytes=1024 * MIB) as service:
        yield from on_noisy_rows(service)
        yield _margin_sweep(service)
        yield from _runs(service, "TF-IDF of 50,000 texts", workloads.documents(), [1], target=2)
        mixed = workloads.with_categories()
        yield from _logistic_sweep(service, "500,000 rows, 310 categories", *mixed)
        yield from on_texts(service)


def on_noisy_rows(service: Service) -> Iterator[Result]:
    numbers, signs, _ = noisy = workloads.noisy()
    yield from _runs(service, _NOISY, noisy, [0.1, 1], target=10)
    yield from _logistic_sweep(service, _NOISY, numbers, np.zeros((len(signs), 0), int), signs)


def as_good_as(primal: float, cost: float, features: Features, signs: Floats) -> LinearSVC:
    """Give the peer the loosest tolerance at which it reaches this objective."""
    warnings.simplefilter("ignore", ConvergenceWarning)
    for tolerance in _TOLERANCES:
        peer = LinearSVC(loss="hinge", C=cost, tol=tolerance, max_iter=10_000, random_state=0)
        hinge = np.maximum(0, 1 - signs * peer.fit(features, signs).decision_function(features))
        if ((peer.coef_**2).sum() + peer.intercept_[0] ** 2) / 2 + cost * hinge.sum() <= primal:
            return peer
    raise RuntimeError(f"LinearSVC does not reach our objective at a cost of {cost}.")


def primal_of(service: Service, dataset_id: str, cost: float) -> float:
    run = service.train(dataset_id, algorithm="soft_margin", cost=cost)
    return float(run["classifiers"][0]["objective"]["primal"])


def _runs(
    service: Service,
    name: str,
    workload: workloads.SparseWorkload,
    costs: list[float],
    target: float,
) -> Iterator[Result]:
    features, signs, _ = workload
    dataset_id = service.add(features, signs)
    first = seconds(lambda: primal_of(service, dataset_id, costs[0]))
    for cost in costs:
        peer = as_good_as(primal_of(service, dataset_id, cost), cost, features, signs)
        ours, theirs = in_turn(
            lambda cost=cost: seconds(lambda: primal_of(service, dataset_id, cost)),
            lambda peer=peer: seconds(lambda: peer.fit(features, signs)),
            rounds=1 if cost >= 1 and isinstance(features, np.ndarray) else 3,
        )
        work = f"A soft margin at a cost of {cost}: {name}"
        yield Result(work, ours, theirs, "LinearSVC", "s", target)
        if cost == costs[0]:
            work = "Its first run, with the verdict"
            yield Result(work, first, theirs, "LinearSVC", "s", None)


def _margin_sweep(service: Service) -> Result:
    features, signs, _ = workload = workloads.noisy()
    dataset_id = service.add(features, signs)
    each = (as_good_as(primal_of(service, dataset_id, c), c, features, signs) for c in COSTS)
    peer_grid = [{name: [value] for name, value in one.get_params().items()} for one in each]
    fields = {"base": {"algorithm": "soft_margin"}, "grid": {"cost": COSTS}}
    times = race(service, workload, fields, LinearSVC(), peer_grid)
    return Result(f"6 soft margins × 5 folds: {_NOISY}", *times, "GridSearchCV", "s", 20)


def _logistic_sweep(
    service: Service, name: str, numbers: Floats, codes: Integers, signs: Floats
) -> Iterator[Result]:
    columns = {f"x{at}": column for at, column in enumerate(numbers.T)}
    columns |= {f"c{at}": np.char.add("v", one.astype(str)) for at, one in enumerate(codes.T)}
    pq.write_table(pa.table(columns | {"label": signs}), file := io.BytesIO())
    dataset_id, base = service.upload(file.getvalue()), {"algorithm": "logistic"}
    ours = seconds(lambda: service.sweep(dataset_id, base=base, grid={"cost": COSTS}))
    run = service.train(dataset_id, **base, cost=COSTS[-1], validation={"folds": 2})
    np.savez(service.folder / "data.npz", numbers=numbers, codes=codes, signs=signs, costs=COSTS)
    found = json.loads(peers.run_python(service.folder, _LOGISTIC_PEERS))
    quickest = min(found, key=lambda peer: found[peer][0])
    for peer, (theirs, objective) in found.items():
        agree(run["classifiers"][0]["objective"]["primal"] <= objective * (1 + 1e-9), True)
        target = 3 if peer == quickest else None
        yield Result(f"Logistic, 6 costs × 5 folds: {name}", ours, theirs, peer, "s", target)


def on_texts(service: Service) -> Iterator[Result]:
    """Ours is a sweep with no options. The peer tries its four costs, on words and pairs."""
    paths = [workloads.real_file(f"banking77_{part}.csv") for part in ("train", "test")]
    (texts, labels), (new_texts, new_labels) = (
        zip(*list(csv.reader(io.StringIO(path.read_text())))[1:], strict=True) for path in paths
    )
    search = GridSearchCV(LinearSVC(), {"C": [0.01, 0.1, 1, 10]}, cv=5, n_jobs=usable_cores())
    peer = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), search)
    peer.fit(texts[:500], labels[:500])
    dataset_id, new_id, found = *(service.upload(path.read_bytes()) for path in paths), {}
    ours = seconds(lambda: found.update(service.sweep(dataset_id)))
    theirs = seconds(lambda: peer.fit(texts, labels))
    yield Result("A sweep on banking77", ours, theirs, "TF-IDF and GridSearchCV", "s", 2)
    evaluate = f"/v1/runs/{found['best_run_id']}/evaluate"
    figures = service.call("POST", evaluate, json={"dataset_id": new_id})
    accuracies = 100 * figures["accuracy"], 100 * peer.score(new_texts, new_labels)
    yield Result("Its accuracy on the test file", *accuracies, "LinearSVC", "%", 1, True)
