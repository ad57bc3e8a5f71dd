"""Scores a large file with one scoring for each part, and gives the rows as those of one."""

import io
import sys
from bisect import bisect_right
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import accumulate, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from novikoff.ingest.line_numbers import renumbered
from novikoff.predicting.tally import ScoredTally
from novikoff.predicting.writing import as_csv, as_parquet
from novikoff.sdk.connection import Connection
from novikoff.sdk.failures import ClientError, JobError
from novikoff.sdk.parts.cutting import Cutter, FileStretch
from novikoff.sdk.parts.marks import marked_rows
from novikoff.sdk.parts.sample import FileSample
from novikoff.sdk.parts.sending import in_order
from novikoff.sdk.progress import progress_bar
from novikoff.sdk.records import PENDING, Json, Record

_ROWS_AT_ONCE = 50_000


class ScoringInParts:
    """Each part stands below a copy of the file's head and of the rows that show its decimal mark.

    So it is read as the file would be.
    """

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
        next((one for one in map(sample.add, self._cutter.stretches()) if sample.has_head), None)
        head, rows = self._score(sample.head, self._model)
        self._about |= {name: head[name] for name in ("run_id", "model", "version")}
        # Its last warnings count its rows.
        own = bool(head["n_failed"]) + bool(head["n_warned"])
        self._tally.about_file = head["warnings"][: len(head["warnings"]) - own]
        if head["model"]:  # The name may move on meanwhile.
            self._model = {"model": head["model"], "version": head["version"]}
        copy, marked = head, list[FileStretch]()
        if not self._cutter.source.options.get("decimal"):
            marked = marked_rows(self._cutter, sample.head)
        if marked:
            copy, rows = self._score(sample.head + marked, self._model)
        yield from self._numbered(rows, sample.head, 0, head["n_rows"])
        later = map(sample.add, islice(self._cutter.stretches(), len(sample.head), None))

        def requests() -> Iterator[Callable[[], tuple[list[FileStretch], bytes]]]:
            for part in self._cutter.parts(later):
                yield partial(self._score_part, sample.head + marked + part)

        with (
            progress_bar("Scoring", self._shows_progress) as show,
            closing(in_order(requests())) as answers,
        ):
            try:
                for sent, rows in answers:
                    yield from self._numbered(rows, sent, copy["n_rows"])
                    show(sent[-1].progress)
            except BaseException:
                self._is_stopping = True
                raise
        # A part of a sorted file would seem to have drifted.
        with suppress(JobError):
            fair = sample.fair_stretches()
            whole, _ = self._score(fair + marked, {"run_id": head["run_id"]})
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

    def _numbered(
        self, rows: bytes, sent: list[FileStretch], start: int, stop: int = sys.maxsize
    ) -> Iterator[Any]:
        """Take the rows that are no copies, and count rows and lines as the file does."""
        numbers = _numbers(sent)
        for batch in pq.ParquetFile(io.BytesIO(rows)).iter_batches(_ROWS_AT_ONCE):
            table = pa.table(batch[start : min(stop, len(batch))])
            start, stop = max(0, start - len(batch)), max(0, stop - len(batch))
            if not len(table):
                continue
            table = table.set_column(0, "row", pa.array(self._tally.n_rows + np.arange(len(table))))
            if table["error"].null_count < len(table):
                errors = [one and renumbered(one, numbers) for one in table["error"].to_pylist()]
                place = table.column_names.index("error")
                table = table.set_column(place, "error", pa.array(errors, pa.string()))
            self._tally.add(ScoredTally.of_rows(table))
            yield table


def _numbers(stretches: list[FileStretch]) -> Callable[[int], int]:
    """Give each line of these its number in the file, in whatever order they stand."""
    firsts = list(accumulate((one.n_lines for one in stretches[:-1]), initial=1))

    def number_of(line: int) -> int:
        at = bisect_right(firsts, line) - 1
        return stretches[at].line + line - firsts[at]

    return number_of
