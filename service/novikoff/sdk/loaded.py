"""`novikoff.load`: an export that predicts here, by the service's own code."""

import warnings
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from novikoff.ingest.bodies.arrays import cells_of, check_shape, label_array
from novikoff.ingest.reading import read_file_rows
from novikoff.learning.arrays import Floats
from novikoff.learning.cells import Cells
from novikoff.predicting.exported import read_export
from novikoff.predicting.oddities import check_rows
from novikoff.sdk import frames, packing
from novikoff.sdk.failures import RefusedError, refusing
from novikoff.sdk.files import FilePath, Sendable, is_file, opened, write_whole
from novikoff.sdk.local_scoring import NO_LIMITS, LocalScoring, read_options
from novikoff.sdk.records import warn_of_scoring
from novikoff.sdk.rows import as_rows, as_table, is_numeric_array

if TYPE_CHECKING:
    from pandas import DataFrame

# Encoded cells that are in memory at once.
_BATCH_VALUES = 500_000


def load(path: FilePath) -> "LoadedModel":
    """Read a run's JSON export, to predict with no server. Nothing in the file is ever run."""
    return LoadedModel(Path(path).read_bytes())


class LoadedModel:
    """Its methods take a frame, an array, a sparse matrix, a list of rows, or a file's path.

    Their options are those for reading a file. Rows unlike those of training give a warning or,
    with `strict`, a `ValueError`.
    """

    def __init__(self, export: bytes) -> None:
        self._export = export
        with refusing():
            self._model = read_export(export)

    def __reduce__(self) -> tuple[object, ...]:
        """Later releases read the export, whatever becomes of the classes behind it."""
        return LoadedModel, (self._export,)

    def __repr__(self) -> str:
        return f"<the model of run {self.run_id}>"

    @property
    def run_id(self) -> str:
        return self._model.run_id

    @property
    def labels(self) -> NDArray[Any]:
        """What the columns of `predict_proba` stand for."""
        return label_array(self._model.labels)

    @property
    def positive_labels(self) -> NDArray[Any]:
        """What the columns of `decision_function` stand for."""
        return label_array(self._model.positives)

    @property
    def columns(self) -> list[str]:
        return list(map(self._model.columns.name, range(self._model.columns.count)))

    @property
    def n_columns(self) -> int:
        return self._model.columns.count

    def predict(self, rows: Any, *, strict: bool = False, **options: Any) -> NDArray[Any]:
        """Give each row's label. A run of one label against several gives None for those."""
        model = self._model
        chosen = model.choose(self._scores(rows, strict, options))
        if len(model.positives) == 1 and model.rest is None:
            return np.array([*model.positives, None], object)[chosen]
        return model.typed_answers[chosen]

    def predict_proba(self, rows: Any, *, strict: bool = False, **options: Any) -> Floats:
        """Give rows × `labels`."""
        if self._model.calibration is None:
            raise RefusedError(
                "Only a run that is validated or logistic has probabilities. Train such a run, or "
                "call decision_function."
            )
        return self._model.calibration.probabilities(self._scores(rows, strict, options))

    def decision_function(self, rows: Any, *, strict: bool = False, **options: Any) -> Floats:
        """Give the scores, as rows × `positive_labels`."""
        return self._scores(rows, strict, options).T

    def score(self, rows: Any, **options: Any) -> "DataFrame":
        """Give what `Client.score` does, but for reasons. A bad row gets its error."""
        with refusing(), self._opened(rows if is_file(rows) else as_rows(rows), options) as source:
            scoring = LocalScoring(self._model, source, shows_progress=False)
            frame = frames.of_parquet(scoring.pieces("parquet"), rows)
        warn_of_scoring(scoring.outcome())
        return frame

    def save(self, path: FilePath) -> None:
        write_whole(path, [self._export])

    def _scores(self, rows: Any, strict: bool, options: dict[str, Any]) -> Floats:
        model = self._model
        with refusing():
            cells = self._cells(rows, options)
            for warning in check_rows(model, cells, strict):
                warnings.warn(warning, stacklevel=3)
            count = cells.shape[0]
            size = max(1, _BATCH_VALUES // max(1, model.encoding.joined.row_cells))
            batches = (range(at, min(at + size, count)) for at in range(0, count, size))
            return np.hstack([model.scores(cells[one.start : one.stop], one) for one in batches])

    def _cells(self, data: Any, options: dict[str, Any]) -> Cells:
        columns = self._model.columns
        if not is_file(data) and is_numeric_array(data := as_rows(data)) and not options:
            check_shape(data.shape, columns, NO_LIMITS)
            return cells_of(data, columns)
        with self._opened(data, options) as (file, name, given):
            return read_file_rows(file, name, read_options(given), columns, NO_LIMITS)

    def _opened(self, data: Any, options: dict[str, Any]) -> AbstractContextManager[Sendable]:
        if is_file(data):
            return opened(data, options)
        if isinstance(data, np.ndarray):
            check_shape(data.shape, self._model.columns, NO_LIMITS)
            data = as_table(data, self.columns[: data.shape[1]])
        return nullcontext(packing.to_predict(data, options))
