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


def accuracies(train: Table, test: Table, seed: int) -> list[float]:
    """Give that of a tuned logistic regression, and that of an RBF SVC with its defaults."""
    logistic = GridSearchCV(
        standardized(train, LogisticRegression(max_iter=5000)),
        {"model__C": np.logspace(-3, 3, 7)},
        cv=StratifiedKFold(5, shuffle=True, random_state=seed),
    )
    return [
        model.fit(train.cells, train.labels).score(test.cells, test.labels)
        for model in (logistic, standardized(train, SVC()))
    ]
