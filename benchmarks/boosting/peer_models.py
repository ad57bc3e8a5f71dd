"""Fit one peer on one split, and print its seconds and figures. It runs in the peers' environment.

Usage: peer_models.py PEER SPLIT.npz
"""

import json
import sys
import time
import warnings

import lightgbm
import numpy as np
import pandas as pd
from interpret.glassbox import ExplainableBoostingClassifier
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

_MOST_ROUNDS, _PATIENCE = 3000, 50


def tuned_lightgbm(rows: pd.DataFrame, labels: np.ndarray) -> lightgbm.LGBMClassifier:
    """Try 7, 31 and 127 leaves at a rate of 0.05, and choose the rounds by five folds."""
    count, tried = labels.max() + 1, []
    goal = {"objective": "binary"} if count == 2 else {"objective": "softmax", "num_class": count}
    for leaves in (7, 31, 127):
        params = goal | {"num_leaves": leaves, "learning_rate": 0.05, "verbose": -1}
        stop = lightgbm.early_stopping(_PATIENCE, verbose=False)
        found = lightgbm.cv(params, lightgbm.Dataset(rows, labels), _MOST_ROUNDS, callbacks=[stop])
        losses = next(values for name, values in found.items() if name.endswith("mean"))
        tried.append((losses[-1], leaves, len(losses)))
    _, leaves, rounds = min(tried)
    return lightgbm.LGBMClassifier(
        num_leaves=leaves, learning_rate=0.05, n_estimators=rounds, verbose=-1
    ).fit(rows, labels)


def logistic(rows: pd.DataFrame, labels: np.ndarray) -> object:
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_include="category")),
        remainder=make_pipeline(SimpleImputer(), StandardScaler()),
    )
    model = LogisticRegressionCV(Cs=np.logspace(-3, 3, 7), scoring="neg_log_loss", max_iter=2000)
    return make_pipeline(columns, model).fit(rows, labels)


PEERS = {
    # On one core. Its bags are independent, so it is credited with a perfect use of the others.
    "EBM": lambda rows, labels: ExplainableBoostingClassifier(n_jobs=1).fit(rows, labels),
    "tuned LightGBM": tuned_lightgbm,
    "LightGBM": lambda rows, labels: lightgbm.LGBMClassifier(verbose=-1).fit(rows, labels),
    "logistic regression": logistic,
}


def main(peer: str, path: str) -> None:
    warnings.simplefilter("ignore")
    split = np.load(path)
    labels, count = split["labels"], int(split["n_trained"])
    rows = pd.DataFrame(split["cells"]).add_prefix("x")
    for column in rows.columns[split["category_columns"]]:
        rows[column] = rows[column].fillna(-1).astype(int).astype(str).astype("category")
    start, cpu_start = time.perf_counter(), time.process_time()
    model = PEERS[peer](rows[:count], labels[:count])
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    chances, truth = model.predict_proba(rows[count:]), labels[count:]
    figures = {
        "seconds": seconds,
        "cpu_seconds": cpu_seconds,
        "accuracy": float(np.mean(chances.argmax(axis=1) == truth)),
        "log_loss": log_loss(truth, chances, labels=range(chances.shape[1])),
        "auc": roc_auc_score(truth, chances[:, 1]) if chances.shape[1] == 2 else None,
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
