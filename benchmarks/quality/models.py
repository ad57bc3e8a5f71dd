"""The scikit-learn models that Novikoff's are held against."""

from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.quality.tables import Table


def standardized(table: Table, model: BaseEstimator) -> Pipeline:
    """Fill gaps with the mean, standardize numbers, and give each category a column of 0 and 1."""
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), list(table.categories)),
        remainder=make_pipeline(SimpleImputer(), StandardScaler()),
    )
    return Pipeline([("columns", columns), ("model", model)])
