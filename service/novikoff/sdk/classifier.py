"""`novikoff.Classifier`. It keeps to scikit-learn's conventions, and does not need scikit-learn.

Some of the wording of its errors is what scikit-learn's checks ask for.
"""

import inspect
import sys
import warnings
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from novikoff.errors import listed, quoted
from novikoff.ingest.cell_text import bare
from novikoff.learning.arrays import Floats
from novikoff.learning.params import Label
from novikoff.learning.rules import logistic
from novikoff.sdk import frames
from novikoff.sdk.client import Client
from novikoff.sdk.credentials import sealed, unsealed, without_login
from novikoff.sdk.failures import ClientError, RefusedError
from novikoff.sdk.files import FilePath
from novikoff.sdk.labels import label_spelled
from novikoff.sdk.loaded import LoadedModel
from novikoff.sdk.records import Json, Record
from novikoff.sdk.rows import Rows, as_rows, as_table, is_gap, is_numeric_array, plain_names

if TYPE_CHECKING:
    from pandas import DataFrame

_OF_THE_SWEEP = ("metric", "folds", "split", "max_seconds", "grid")
_OF_EVERY_CANDIDATE = ("cost", "curves", "pairs", "monotone", "threshold", "positive_label")


class Classifier:
    """Finds the best model with a sweep on a server, and then predicts in this process.

    A parameter that is None is left to the sweep.

    Parameters:
        metric, folds, split, max_seconds, grid: The sweep's fields of these names.
        random_state: Its `seed`.
        cost, curves, pairs, monotone, threshold, positive_label: Fields for every candidate.
        base: Any other fields for every candidate.
        text: The columns to use as words.
        keep: Whether the dataset, the sweep and the run stay on the server.
        url, api_key, progress: As for `Client`. A pickle gives the key, and a login in the URL,
            only to this program and its workers.

    Attributes:
        classes_: The labels, sorted. The columns of `predict_proba` stand for them.
        run_id_: The id of the best run.
        validation_: That run's figures on rows that it had not seen.
        terms_: What each column adds to its scores.
        n_features_in_, feature_names_in_: The columns of X. Only a frame's have names.
    """

    classes_: NDArray[Any]
    run_id_: str
    validation_: Json
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]

    def __init__(
        self,
        *,
        metric: str | None = None,
        folds: int | None = None,
        split: Literal["stratified", "last"] | None = None,
        max_seconds: float | None = None,
        grid: dict[str, list[Any]] | None = None,
        random_state: int | None = None,
        cost: float | None = None,
        curves: bool | None = None,
        pairs: int | None = None,
        monotone: dict[str, Literal["up", "down"]] | None = None,
        threshold: dict[str, Any] | None = None,
        positive_label: Label | None = None,
        base: dict[str, Any] | None = None,
        text: list[str] | None = None,
        keep: bool = True,
        url: str | None = None,
        api_key: str | None = None,
        progress: bool = True,
    ) -> None:
        self.metric = metric
        self.folds = folds
        self.split = split
        self.max_seconds = max_seconds
        self.grid = grid
        self.random_state = random_state
        self.cost = cost
        self.curves = curves
        self.pairs = pairs
        self.monotone = monotone
        self.threshold = threshold
        self.positive_label = positive_label
        self.base = base
        self.text = text
        self.keep = keep
        self.url = url
        self.api_key = api_key
        self.progress = progress

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        if unknown := sorted(params.keys() - self.get_params().keys()):
            raise ValueError(
                f"Invalid parameter {listed(unknown)}. There are {', '.join(self.get_params())}. "
                "Give any other field of training in base."
            )
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        declared = inspect.signature(type(self)).parameters
        changed = (
            f"{name}={'...' if name == 'api_key' else repr(value)}"
            for name, value in (self.get_params() | {"url": without_login(self.url)}).items()
            if value is not declared[name].default
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __getstate__(self) -> dict[str, Any]:
        shown = {"url": without_login(self.url), "api_key": None}
        secrets = {name: vars(self)[name] for name in shown if vars(self)[name] != shown[name]}
        return vars(self) | shown | ({"_sealed": sealed(secrets)} if secrets else {})

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if content := vars(self).pop("_sealed", None):
            vars(self).update(unsealed(content))

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Rows that share one of the `groups` stay on one side of the sweep's splits."""
        rows = as_rows(X)
        classes, codes = _classes(y)
        weights = None if sample_weight is None else np.asarray(sample_weight, np.float64)
        if weights is not None and not weights.any():
            raise RefusedError("Every sample_weight is zero. Give some rows a weight.")
        if weights is not None and weights.shape == codes.shape:
            _check_each_has_weight(classes, codes, weights)
        sent = np.array([one if _is_label(one) else str(one) for one in classes.tolist()])
        with Client(self.url, self.api_key, progress=self.progress) as client:
            dataset = client.upload(
                rows,
                sent[codes],
                weights=weights,
                groups=None if groups is None else np.asarray(groups),
                label_column=getattr(y, "name", None),
                text=self.text,
            )
            self._search(client, dataset, sent.tolist())
        self.classes_, self.n_features_in_ = classes, rows.shape[1]
        vars(self).pop("feature_names_in_", None)
        if isinstance(rows, pa.Table):
            self.feature_names_in_ = np.array(rows.column_names, object)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        rows = self._rows(X)
        labels, places = np.unique(self._model.predict(rows), return_inverse=True)
        codes = np.array([self._labels.index(label) for label in labels.tolist()])
        return self.classes_.take(codes[places])

    def predict_proba(self, X: Any) -> Floats:
        rows = self._rows(X)
        order = self._model.labels.tolist()
        return self._model.predict_proba(rows)[:, [order.index(one) for one in self._labels]]

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Give the accuracy."""
        predicted, labels = self.predict(X), np.ravel(y)
        if labels.shape != predicted.shape:
            raise RefusedError(f"X has {len(predicted):,} rows, but y has {len(labels):,}.")
        weights = None if sample_weight is None else np.asarray(sample_weight, np.float64)
        return float(np.average(predicted == labels, weights=weights))

    def export(self, path: FilePath) -> None:
        """Write the file that `novikoff.load` and `novikoff predict` read."""
        self._check_is_fitted()
        self._model.save(path)

    @property
    def terms_(self) -> "DataFrame":
        self._check_is_fitted()
        return frames.of_items(self._terms)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(sparse=True, allow_nan=True, string=True),
        )

    def _search(self, client: Client, dataset: Record, classes: list[Label]) -> None:
        made = [dataset]
        try:
            labels = _as_stored(classes, dataset)
            made.append(sweep := client.sweep(dataset, **self._fields(classes, labels)))
            made.append(run := client.get("runs", sweep["best_run_id"]))
            export = b"".join(client.connection.download(f"{run.path}/export"))
            terms = client.connection.settled(f"{run.path}/terms", "terms")["terms"]
        finally:
            # Without a sweep's record, the caller would have no way to the dataset.
            for thing in reversed(made) if not self.keep or len(made) == 1 else ():
                with suppress(ClientError):
                    client.delete(thing)
        for warning in dataset["warnings"] + sweep["warnings"]:
            warnings.warn(warning, stacklevel=3)
        self._model, self._labels, self._terms = LoadedModel(export), labels, terms
        self.run_id_, self.validation_ = run["id"], run["validation"]

    def _fields(self, classes: list[Label], labels: list[Label]) -> Json:
        def given(names: tuple[str, ...]) -> Json:
            return {name: vars(self)[name] for name in names if vars(self)[name] is not None}

        base = (self.base or {}) | given(_OF_EVERY_CANDIDATE)
        if self.grid and "algorithm" not in self.grid:
            base.setdefault("algorithm", logistic.RULE.name)  # The server's is the perceptron.
        if (positive := base.get("positive_label")) is not None:
            if len(classes) > 2 or positive not in classes:
                raise RefusedError(
                    f"positive_label must be one of two classes, and y has {listed(classes)}."
                )
            base["positive_label"] = labels[classes.index(positive)]
        return given(_OF_THE_SWEEP) | {"base": base, "seed": self.random_state or 0}

    def _rows(self, X: Any) -> Rows:
        """Columns go by name if they had names in `fit` and have them now, else by position."""
        self._check_is_fitted()
        rows, names = as_rows(X), getattr(self, "feature_names_in_", None)
        if isinstance(rows, pa.Table) and names is not None:
            return rows
        if rows.shape[1] != self.n_features_in_:
            raise RefusedError(
                f"X has {rows.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        if names is None and self._model.n_columns == rows.shape[1] and _has_only_numbers(rows):
            return rows
        dense = rows.toarray() if isinstance(rows, csr_array) else rows
        return as_table(dense, plain_names(rows.shape[1]) if names is None else names.tolist())

    def _check_is_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            kind = _of_scikit_learn("NotFittedError", AttributeError)
            raise kind(f"This {type(self).__name__} is not fitted yet. Call fit first.")


def _has_only_numbers(rows: Rows) -> bool:
    return isinstance(rows, csr_array) or is_numeric_array(rows)


def _of_scikit_learn(name: str, otherwise: type[Exception]) -> Any:
    """Only a program that has imported one of its exceptions can be waiting for it."""
    return getattr(sys.modules.get("sklearn.exceptions"), name, otherwise)


def _is_label(value: object) -> bool:
    return isinstance(value, str | int | float)


def _classes(y: ArrayLike | None) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Give the distinct labels, and each row's place among them."""
    labels = np.asarray(y)
    if labels.ndim == 2 and labels.shape[1] == 1:
        message = "A column-vector y was passed when a 1d array was expected."
        warnings.warn(message, _of_scikit_learn("DataConversionWarning", UserWarning), 3)
        labels = labels[:, 0]
    if labels.ndim != 1:
        raise RefusedError(f"y should be a 1d array of labels, and has the shape {labels.shape}.")
    if labels.dtype.kind in "fO" and any(map(is_gap, set(labels.tolist()))):
        raise RefusedError("y has a missing label. Fill it in, or leave that row out.")
    try:
        classes, codes = np.unique(labels, return_inverse=True)
    except TypeError:
        raise RefusedError("Unknown label type: y mixes texts and numbers.") from None
    if any(isinstance(one, float | complex) and one.real % 1 != 0 for one in classes.tolist()):
        raise RefusedError("Unknown label type: y is continuous. Group its numbers into classes.")
    if len(classes) < 2:
        raise RefusedError(f"y has {len(classes)} class, and training needs at least two.")
    return classes, codes


def _check_each_has_weight(classes: NDArray[Any], codes: NDArray[np.intp], weights: Floats) -> None:
    if not (counts := np.bincount(codes, weights != 0)).all():
        raise RefusedError(
            f"Every row of the class {quoted(classes.tolist()[counts.argmin()])} has the weight "
            "zero. Give one of them a weight, or leave those rows out."
        )


def _as_stored(classes: list[Label], dataset: Record) -> list[Any]:
    """Give the server's label for each class. It reads them as it reads a file's."""
    stored = [one["label"] for one in dataset["labels"]]
    labels = [label_spelled(bare(one), stored) if isinstance(one, str) else one for one in classes]
    if lost := [c for c, one in zip(classes, labels, strict=True) if one not in stored]:
        raise RefusedError(f"The server reads {listed(lost)} in y as no label. Rename it.")
    if len(set(labels)) < len(classes):
        raise RefusedError("Some labels in y differ only by spaces or quotes. Rename them.")
    return labels
