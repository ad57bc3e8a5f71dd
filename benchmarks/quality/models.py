"""The scikit-learn models that Novikoff's are held against."""

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from benchmarks.quality.tables import Table


def standardized(table: Table, model: BaseEstimator) -> Pipeline:
    """Fill gaps with the mean, standardize numbers, and give each category a column of 0 and 1."""
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), list(table.categories)),
        remainder=make_pipeline(SimpleImputer(), StandardScaler()),
    )
    return Pipeline([("columns", columns), ("model", model)])


def accuracies(train: Table, test: Table, seed: int) -> dict[str, float]:
    def tuned(model: BaseEstimator, **grid: list[float]) -> GridSearchCV:
        folds = StratifiedKFold(5, shuffle=True, random_state=seed)
        steps = {f"model__{name}": values for name, values in grid.items()}
        return GridSearchCV(standardized(train, model), steps, cv=folds)

    svc = standardized(train, SVC()).fit(train.cells, train.labels)
    # What SVC takes for gamma by default.
    gamma = 1 / (svc["model"].n_features_in_ * svc["columns"].transform(train.cells).var())
    searches = {
        "logistic": tuned(LogisticRegression(max_iter=5000), C=np.logspace(-3, 3, 7).tolist()),
        "svc_tuned": tuned(SVC(), C=[1, 10, 100], gamma=[gamma / 4, gamma, 4 * gamma]),
    }
    models = {name: one.fit(train.cells, train.labels) for name, one in searches.items()}
    return {
        name: one.score(test.cells, test.labels) for name, one in (models | {"svc": svc}).items()
    }
