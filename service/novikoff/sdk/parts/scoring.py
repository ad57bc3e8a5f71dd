"""Scores a large file with one scoring for each part, and gives the rows as those of one."""

import io
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from novikoff.ingest.line_numbers import LineNumbers, renumbered
from novikoff.predicting.tally import ScoredTally
from novikoff.predicting.writing import as_csv, as_parquet
from novikoff.sdk.connection import Connection
from novikoff.sdk.failures import ClientError, JobError
from novikoff.sdk.parts.cutting import Cutter, FileStretch, line_numbers
from novikoff.sdk.parts.sample import FileSample
from novikoff.sdk.parts.sending import in_order
from novikoff.sdk.progress import progress_bar
from novikoff.sdk.records import PENDING, Json, Record

_ROWS_AT_ONCE = 50_000


class ScoringInParts:
    """Each part stands below a copy of the file's head, and so is read as the file would be."""

    def __init__(
        self, connection: Connection, cutter: Cutter, model: Json, shows_progress: bool
    ) -> None:
        self._connection, self._cutter, self._model = connection, cutter, model
        self._shows_progress = shows_progress
        self._tally, self._is_stopping = ScoredTally(), False
        self._about: Json = {"drift": None}

    def pieces(self, form: str) -> Generator[bytes, None, None]:
        with closing(self._tables()) as tables:
            yield from as_csv(tables) if form == "csv" else as_parquet(tables)

    def outcome(self) -> Json:
        counts = {name: getattr(self._tally, name) for name in ("n_rows", "n_failed", "n_warned")}
        return self._about | counts | {"warnings": self._tally.warnings}

    def _tables(self) -> Generator[Any, None, None]:
        sample = FileSample(self._cutter)
        stretches = map(sample.add, self._cutter.stretches())
        next((one for one in stretches if sample.has_head), None)
        head, rows = self._score(sample.head, self._model)
        self._about |= {name: head[name] for name in ("run_id", "model", "version")}
        # Its last warnings count its rows.
        own = bool(head["n_failed"]) + bool(head["n_warned"])
        self._tally.about_file = head["warnings"][: len(head["warnings"]) - own]
        if head["model"]:  # The name may move on meanwhile.
            self._model = {"model": head["model"], "version": head["version"]}
        yield from self._numbered(rows, sample.head, 0)

        def requests() -> Iterator[Callable[[], tuple[list[FileStretch], bytes]]]:
            for part in self._cutter.parts(stretches):
                yield partial(self._score_part, sample.head + part)

        with (
            progress_bar("Scoring", self._shows_progress) as show,
            closing(in_order(requests())) as answers,
        ):
            try:
                for sent, rows in answers:
                    yield from self._numbered(rows, sent, head["n_rows"])
                    show(sent[-1].progress)
            except BaseException:
                self._is_stopping = True
                raise
        # A part of a sorted file would seem to have drifted.
        with suppress(JobError):
            whole, _ = self._score(sample.fair_stretches(), {"run_id": head["run_id"]})
            self._about["drift"] = whole["drift"]

    def _score_part(self, stretches: list[FileStretch]) -> tuple[list[FileStretch], bytes]:
        return stretches, self._score(stretches, self._model)[1]

    def _score(self, stretches: list[FileStretch], model: Json) -> tuple[Json, bytes]:
        """Give the scoring, which is deleted again, and its rows as Parquet."""
        connection, (_, name, options) = self._connection, self._cutter.source
        query = model | {"file_name": name} | options | {"format": self._cutter.format}
        with self._cutter.packed(stretches) as file:
            scoring = Record("scorings", connection.create_from_file("/v1/scorings", file, query))
        try:
            while scoring["status"] in PENDING and not self._is_stopping:
                scoring.update(connection.get(scoring.path, 0.5))
            if scoring["status"] != "succeeded":
                error = scoring["error"] or "The scoring was cancelled."
                raise JobError(renumbered(error, _numbers(stretches)), problem=scoring)
            return scoring, connection.read(f"{scoring.path}/rows", format="parquet")
        finally:
            with suppress(ClientError):
                connection.discard(scoring.path)

    def _numbered(self, rows: bytes, sent: list[FileStretch], skipped: int) -> Iterator[Any]:
        """Leave out the rows of the head's copy, and count rows and lines as the file does."""
        numbers = _numbers(sent)
        for batch in pq.ParquetFile(io.BytesIO(rows)).iter_batches(_ROWS_AT_ONCE):
            table, skipped = pa.table(batch[skipped:]), max(0, skipped - len(batch))
            if not len(table):
                continue
            table = table.set_column(0, "row", pa.array(self._tally.n_rows + np.arange(len(table))))
            if table["error"].null_count < len(table):
                errors = [one and renumbered(one, numbers) for one in table["error"].to_pylist()]
                place = table.column_names.index("error")
                table = table.set_column(place, "error", pa.array(errors, pa.string()))
            self._tally.add(ScoredTally.of_rows(table))
            yield table


def _numbers(stretches: list[FileStretch]) -> LineNumbers:
    return LineNumbers(line_numbers(stretches).split(","))
