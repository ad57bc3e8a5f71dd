"""How tight an audit's intervals are, and how many flipped labels it finds beside cleanlab.

The peer for the intervals is the fixed figures in `GREEDY`, which are not measured in the same run.
"""

import json
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import peers
from benchmarks.quality import tables
from benchmarks.results import Result
from benchmarks.service import Service, running
from novikoff.learning.encoding import Encoding

FLIPPED, SEEDS = 0.03, range(3)
# The two ends that greedy packing and dropping by a linear program reach.
GREEDY = {
    "iris.csv": (1, 1),
    "banknote_authentication.csv": (5, 7),
    "breast-cancer-wisconsin.csv": (8, 13),
    "ionosphere.csv": (2, 6),
    "diabetes.arff": (57, 149),
}
_CLEANLAB = """
import json, numpy as np
from cleanlab.rank import get_label_quality_scores
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
data = np.load("data.npz")
model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=5000))
folds = StratifiedKFold(5, shuffle=True, random_state=0)
chances = cross_val_predict(model, data["X"], data["y"], cv=folds, method="predict_proba")
print(json.dumps(np.argsort(get_label_quality_scores(data["y"], chances)).tolist()))
"""


def measure() -> Iterator[Result]:
    with running() as service:
        yield from flipped_labels(service)
        yield from _intervals(service)


def _intervals(service: Service) -> Iterator[Result]:
    for name, (least, most) in GREEDY.items():
        table = tables.read(name)
        kept = ~np.char.endswith(table.labels.astype(str), "setosa")
        dataset_id = service.upload(
            replace(table, cells=table.cells[kept], labels=table.labels[kept]).as_csv()
        )
        audit = service.finish("POST", f"/v1/datasets/{dataset_id}/audit")
        found, work = audit["classifiers"][0]["fewest_rows"], f"in {audit['seconds']:.0f} s"
        yield Result(
            f"Fewest rows of {name} {work}: at least",
            found["at_least"],
            least,
            "greedy",
            "",
            1,
            True,
        )
        yield Result("At most", found["at_most"], most, "greedy", "", 1)


def flipped_labels(service: Service) -> Iterator[Result]:
    means = []
    for name in tables.LABEL_COLUMNS:
        means.append(np.mean([_shares(service, tables.read(name), seed) for seed in SEEDS], axis=0))
        yield Result(
            f"Flipped rows among the top of {name}", *means[-1], "cleanlab", "%", None, True
        )
    work = f"The mean of those {len(means)} tables"
    yield Result(work, *np.mean(means, axis=0), "cleanlab", "%", 1, higher_is_better=True)


def _shares(service: Service, table: tables.Table, seed: int) -> list[float]:
    """Flip k labels, and give the percentage of each one's top k that are among those."""
    random, (labels, codes) = (
        np.random.default_rng(seed),
        np.unique(table.labels, return_inverse=True),
    )
    flipped = random.choice(len(codes), round(FLIPPED * len(codes)), replace=False)
    codes[flipped] = (codes[flipped] + random.integers(1, len(labels), len(flipped))) % len(labels)
    dataset_id = service.upload(replace(table, labels=labels[codes]).as_csv(), missing="mean")
    audit = service.finish("POST", f"/v1/datasets/{dataset_id}/audit", json={"max_seconds": 8})
    page = service.call("GET", f"/v1/audits/{audit['id']}/rows", params={"limit": len(flipped)})
    with tempfile.TemporaryDirectory() as folder:
        encoding = Encoding.fit(table.cells, None, table.categories)
        features = encoding.apply(table.cells, as_sparse=False)
        np.savez(Path(folder, "data.npz"), X=features, y=codes)
        theirs = json.loads(peers.run_python(Path(folder), _CLEANLAB))
    rankings = [one["row"] for one in page["rows"]], theirs[: len(flipped)]
    return [100 * np.isin(flipped, top).mean() for top in rankings]
