"""`novikoff.Client`. It loads NumPy, pyarrow and pandas only once it meets a frame."""

import os
import warnings
from collections.abc import Generator, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeAlias

from novikoff.limits import MIB
from novikoff.sdk import frames, own_server
from novikoff.sdk.connection import Connection
from novikoff.sdk.failures import AddressError, ClientError, JobError, RefusedError
from novikoff.sdk.files import (
    FilePath,
    Sendable,
    holds_more,
    is_file,
    opened,
    table_format,
    write_whole,
)
from novikoff.sdk.progress import progress_bar
from novikoff.sdk.records import PENDING, STAGES, Json, Record, is_id, path_of, warn_of_scoring

if TYPE_CHECKING:
    from pandas import DataFrame

    from novikoff.sdk.parts.cutting import Cutter
    from novikoff.sdk.parts.scoring import ScoringInParts

Data: TypeAlias = Any
"""A path, a binary file, a frame, an array or a sparse matrix. Or a stored dataset, or its id."""
Which: TypeAlias = str | Mapping[str, Any]
"""A run's id or a model's name, or the record of a run, a sweep or a model."""

_PART_BYTES, _LEAST_PART_BYTES = 64 * MIB, 10_000
# A server holds all of an upload in memory, but reads a file to score a little at a time.
_PARTS_IN_AN_UPLOAD, _PARTS_IN_A_SCORING = 2, 8


class Client:
    """Works with a server. One thing comes as a dict, and a table as a pandas DataFrame.

    Options go by the API's names. A refusal is a `ValueError`, a job that failed a
    `RuntimeError`, and a server that does not answer a `ConnectionError`.

    `url` is by default NOVIKOFF_URL, or else http://127.0.0.1:8000. If nothing listens there, the
    process starts a server of its own. `api_key` is by default NOVIKOFF_API_KEY. A large table
    goes in parts of `part_bytes`, by default NOVIKOFF_PART_BYTES or else 64 MiB.
    """

    def __init__(
        self,
        url: str | None = None,
        api_key: str | None = None,
        *,
        progress: bool = True,
        part_bytes: int | None = None,
    ) -> None:
        size = str(part_bytes or os.environ.get("NOVIKOFF_PART_BYTES") or _PART_BYTES)
        if not size.isdecimal() or int(size) < _LEAST_PART_BYTES:
            raise AddressError(
                "part_bytes" if part_bytes else "NOVIKOFF_PART_BYTES",
                f"it must be a number of bytes, from {_LEAST_PART_BYTES} up.",
            )
        self.part_bytes = int(size)
        url = url or os.environ.get("NOVIKOFF_URL")
        api_key = api_key or os.environ.get("NOVIKOFF_API_KEY", "").strip()
        if not url and (own := own_server.default_server(progress)):
            url, api_key = own.url, own.key
        self.connection = Connection(url or own_server.DEFAULT_URL, api_key)
        self.progress = progress

    @property
    def url(self) -> str:
        return self.connection.url

    def __repr__(self) -> str:
        return f"Client({self.url!r})"

    def close(self) -> None:
        self.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def get(self, kind: str, key: str) -> Record:
        """Fetch one of the `datasets`, `runs`, `sweeps`, `models` and so on, by its id or name."""
        return Record(kind, self.connection.get(path_of(kind, key)))

    def wait(self, job: Record, *, cancels: bool = False) -> Record:
        """Bring a job's record up to date until it has ended. Raise unless it succeeded.

        `cancels` says whether Ctrl-C cancels the job, or only ends the wait.
        """
        stage = STAGES[job.kind]
        with progress_bar(stage.title, self.progress) as show:
            try:
                while job["status"] in PENDING:
                    is_queued = job["status"] == "queued"
                    show(stage.share(job), "waiting for a worker" if is_queued else stage.note(job))
                    job.update(self.connection.get(job.path, 0.5))
            except KeyboardInterrupt:
                if cancels:
                    with suppress(ClientError):
                        self.cancel(job)
                raise
            if job["status"] != "succeeded":
                cancelled = f"The {job.kind.removesuffix('s')} was cancelled."
                raise JobError(job["error"] or cancelled, problem=job)
            show(1, stage.note(job))
        return job

    def cancel(self, job: Record) -> Record:
        job.update(self.connection.send("POST", f"{job.path}/cancel"))
        return job

    def delete(self, thing: Record) -> None:
        self.connection.send("DELETE", thing.path)

    def request(self, method: str, path: str, json: Json | None = None, **query: Any) -> Json:
        """Call any other route that answers with JSON, once."""
        return self.connection.send(method, path, json, **query)

    def upload(
        self,
        data: Data,
        labels: Any = None,
        *,
        weights: Any = None,
        groups: Any = None,
        **options: Any,
    ) -> Record:
        """Store a dataset. A frame's labels may be one of its columns, or stand beside it."""
        source: AbstractContextManager[Sendable]
        if not is_file(data):
            from novikoff.sdk import packing, rows

            beside = {"label": labels, "weight": weights, "group": groups}
            source = closing(packing.to_train(rows.as_rows(data), options, **beside))
        elif labels is None and weights is None and groups is None:
            source = opened(data, options)
        else:
            raise RefusedError(
                "A file holds its own labels, weights and groups. Name their columns with "
                "label_column, weight_column and group_column."
            )
        with source as sendable:
            if cutter := self._cutter(sendable, _PARTS_IN_AN_UPLOAD):
                from novikoff.sdk.parts.uploading import upload_in_parts

                return Record("datasets", upload_in_parts(self.connection, cutter, self.progress))
            file, name, query = sendable
            dataset = self.connection.create_from_form("/v1/datasets", file, name, query)
        return Record("datasets", dataset)

    def datasets(self, limit: int | None = None, **filters: Any) -> "DataFrame":
        return self._list("datasets", limit, filters)

    def rows(self, dataset: Which, limit: int | None = None) -> "DataFrame":
        """Give a dataset's rows as they are stored, with their numbers as the index."""
        dataset = self.get("datasets", _key(dataset))
        rows = self.connection.items(f"{dataset.path}/rows", "rows", limit)
        return frames.of_dataset_rows(dataset, rows)

    def train(self, data: Data, labels: Any = None, *, wait: bool = True, **params: Any) -> Record:
        """Train one run."""
        with self._dataset(data, labels, **_taken_for_upload(params)) as dataset_id:
            run = self.connection.create("/v1/train", {"dataset_id": dataset_id} | params)
        return self._finish(Record("runs", run), wait)

    def runs(self, limit: int | None = None, **filters: Any) -> "DataFrame":
        return self._list("runs", limit, filters)

    def trace(self, run: Which, **filters: Any) -> "DataFrame":
        """Give a run's steps."""
        return self._table(f"{self._run_path(run)}/trace", filters)

    def epochs(self, run: Which, **filters: Any) -> "DataFrame":
        return self._table(f"{self._run_path(run)}/epochs", filters)

    def terms(self, run: Which, **filters: Any) -> "DataFrame":
        """Give what each column or pair adds to a run's scores, the most important first."""
        found = self.connection.settled(f"{self._run_path(run)}/terms", "terms", **filters)
        return frames.of_items(found["terms"])

    def sweep(self, data: Data, labels: Any = None, *, wait: bool = True, **fields: Any) -> Record:
        """Find the best model. The answer stands for its best run wherever a run is asked for."""
        with self._dataset(data, labels, **_taken_for_upload(fields)) as dataset_id:
            sweep = self.connection.create("/v1/sweeps", {"dataset_id": dataset_id} | fields)
        return self._finish(Record("sweeps", sweep), wait)

    def sweeps(self, limit: int | None = None, **filters: Any) -> "DataFrame":
        return self._list("sweeps", limit, filters)

    def candidates(self, sweep: Which) -> "DataFrame":
        return frames.of_items(self.get("sweeps", _key(sweep))["candidates"])

    def audit(self, data: Data, labels: Any = None, *, wait: bool = True, **fields: Any) -> Record:
        """Find the rows whose labels to check."""
        with self._dataset(data, labels, **_taken_for_upload(fields)) as dataset_id:
            audit = self.connection.create(f"{path_of('datasets', dataset_id)}/audit", fields)
        return self._finish(Record("audits", audit), wait)

    def evaluate(
        self, run: Which, data: Data, labels: Any = None, *, wait: bool = True, **fields: Any
    ) -> Record:
        """Measure a run on labelled rows that it has not seen. They are read as its own were."""
        run = self.get("runs", self._run_id(run))
        options: Json = {} if _is_stored(data) else {"like": run["dataset_id"]}
        if options and (by := fields.get("by")):
            options["keep"] = None if _stores(self.get("datasets", run["dataset_id"]), by) else by
        with self._dataset(data, labels, **options | _taken_for_upload(fields)) as dataset_id:
            body = {"dataset_id": dataset_id} | fields
            found = self.connection.create(f"{run.path}/evaluate", body)
        return self._finish(Record("evaluations", found), wait)

    def evaluations(self, run: Which, limit: int | None = None) -> "DataFrame":
        path = f"{self._run_path(run)}/evaluations"
        return frames.of_items(self.connection.items(path, "evaluations", limit))

    def score(self, model: Which, data: Data, **options: Any) -> "DataFrame":
        """Give each row's id, label, probabilities and, with `reasons=3`, its reasons."""
        frames.require_pandas()
        with self._scoring(model, data, options) as scoring:
            table = frames.of_parquet(scoring.pieces("parquet"), data)
        warn_of_scoring(scoring.outcome())
        return table

    def start_scoring(self, model: Which, data: Data, **options: Any) -> Record:
        """Start what `score` waits for. The rows must fit in one request."""
        if _is_stored(data):
            body = _model_fields(model) | {"dataset_id": _key(data)}
            return Record("scorings", self.connection.create("/v1/scorings", body, **options))
        with _to_score(data, options) as sendable:
            return self._send_to_score(model, sendable)

    def _send_to_score(self, model: Which, sendable: Sendable) -> Record:
        query = _model_fields(model) | {"file_name": sendable.name} | sendable.options
        with progress_bar("Sending", self.progress) as show:
            scoring = self.connection.create_from_file("/v1/scorings", sendable.file, query, show)
        return Record("scorings", scoring)

    @contextmanager
    def _scoring(
        self, model: Which, data: Data, options: Json, shows_rows: bool = False
    ) -> "Iterator[_WholeScoring | ScoringInParts]":
        """Yield what gives the scored rows as `pieces` of a file, and after those its `outcome`."""
        if _is_stored(data):
            started = self.start_scoring(model, data, **options)
        else:
            with _to_score(data, options) as sendable:
                if cutter := self._cutter(sendable, _PARTS_IN_A_SCORING):
                    from novikoff.sdk.parts.scoring import ScoringInParts

                    # Its bar would run into rows that are shown as they come.
                    has_bar = self.progress and not shows_rows
                    yield ScoringInParts(self.connection, cutter, _model_fields(model), has_bar)
                    return
                started = self._send_to_score(model, sendable)
        yield _WholeScoring(self.connection, self.wait(started, cancels=True))

    def _cutter(self, sendable: Sendable, most_parts: int) -> "Cutter | None":
        """None for a file that goes whole: a small one, or one in a format that is not cut."""
        if "line_numbers" in sendable.options or not holds_more(
            sendable.file, most_parts * self.part_bytes
        ):
            return None
        from novikoff.sdk.parts.cutting import cutter_for

        return cutter_for(sendable, self.part_bytes)

    def scorings(self, limit: int | None = None, **filters: Any) -> "DataFrame":
        return self._list("scorings", limit, filters)

    def scored_rows(self, scoring: Which) -> "DataFrame":
        return self._table(f"{path_of('scorings', _key(scoring))}/rows", {})

    def save_rows(self, scoring: Which, path: FilePath) -> None:
        """Write a scoring's rows as .csv or .parquet, without holding them in memory."""
        rows = f"{path_of('scorings', _key(scoring))}/rows"
        write_whole(path, self.connection.download(rows, format=table_format(path)))

    def publish(self, name: str, run: Which, **fields: Any) -> Record:
        """Point a model's name at a run."""
        body = {"run_id": self._run_id(run)} | fields
        return Record("models", self.connection.send("PUT", path_of("models", name), body))

    def rollback(self, name: str, **fields: Any) -> Record:
        path = f"{path_of('models', name)}/rollback"
        return Record("models", self.connection.create(path, fields))

    def models(self, limit: int | None = None) -> "DataFrame":
        return self._list("models", limit, {})

    def history(self, name: str, limit: int | None = None) -> "DataFrame":
        path = f"{path_of('models', name)}/history"
        return frames.of_items(self.connection.items(path, "versions", limit))

    def drift(self, name: str, **query: Any) -> "DataFrame":
        """Say how far each column has moved in what a model was sent lately."""
        found = self.connection.get(f"{path_of('models', name)}/drift", **query)
        return frames.of_items(found["columns"])

    def export(self, run: Which, path: FilePath) -> None:
        """Write a file for `novikoff.load` or, if the path ends in .onnx, for ONNX."""
        form = "onnx" if os.fspath(path).lower().endswith(".onnx") else "json"
        write_whole(path, self.connection.download(f"{self._run_path(run)}/export", format=form))

    def _finish(self, job: Record, wait: bool) -> Record:
        return self.wait(job, cancels=True) if wait else job

    @contextmanager
    def _dataset(self, data: Data, labels: Any = None, **options: Any) -> Iterator[str]:
        """Yield a dataset's id. One that is uploaded for work that is refused is deleted again."""
        if _is_stored(data) and labels is None:
            if options:
                raise RefusedError(f"{next(iter(options))}: it is for a file or a frame to upload.")
            yield _key(data)
            return
        dataset = self.upload(data, labels, **options)
        for warning in dataset["warnings"]:
            warnings.warn(warning, stacklevel=4)
        try:
            yield dataset["id"]
        except RefusedError:
            with suppress(ClientError):
                self.delete(dataset)
            raise

    def _run_id(self, run: Which) -> str:
        fields = _model_fields(run)
        if "run_id" not in fields:
            fields = self.get("models", fields["model"]) if isinstance(run, str) else dict(run)
        return str(fields["run_id"])

    def _run_path(self, run: Which) -> str:
        return path_of("runs", self._run_id(run))

    def _list(self, kind: str, limit: int | None, filters: Json) -> "DataFrame":
        return frames.of_items(self.connection.items(f"/v1/{kind}", kind, limit, **filters))

    def _table(self, path: str, query: Json) -> "DataFrame":
        return frames.of_parquet(self.connection.download(path, **query, format="parquet"))


class _WholeScoring(NamedTuple):
    connection: Connection
    scoring: Record

    def pieces(self, form: str) -> Generator[bytes, None, None]:
        return self.connection.download(f"{self.scoring.path}/rows", format=form)

    def outcome(self) -> Json:
        return self.scoring


def _to_score(data: Data, options: Json) -> AbstractContextManager[Sendable]:
    if is_file(data):
        return opened(data, options)
    from novikoff.sdk import packing, rows

    return closing(packing.to_predict(rows.as_rows(data), options))


def _key(thing: Which) -> str:
    return thing if isinstance(thing, str) else str(thing["id"])


def _is_stored(data: Data) -> bool:
    return isinstance(data, Record) or (isinstance(data, str) and is_id(data))


def _taken_for_upload(fields: Json) -> Json:
    """Take out the fields that say how to read the data."""
    from novikoff.ingest.options import ReadOptions

    # A run has a `date_order` of its own.
    names = {"like", *ReadOptions.__annotations__} - {"date_order"}
    return {name: fields.pop(name) for name in list(fields) if name in names}


def _stores(dataset: Json, column: str) -> bool:
    uses = [dataset["detected"].get(f"{use}_column") for use in ("id", "group", "weight", "label")]
    optional = [one["name"] for one in dataset["optional_columns"]]
    return column in [*(dataset["feature_names"] or ()), *optional, *uses]


def _model_fields(model: Which) -> Json:
    if hasattr(model, "run_id_"):  # A Classifier.
        return {"run_id": model.run_id_}
    if isinstance(model, str):
        return {"run_id" if is_id(model) else "model": model}
    if "id" not in model:
        return {"model": model["name"], "version": model["version"]}
    if (run_id := model.get("best_run_id", model["id"])) is None:
        raise RefusedError(f"Sweep {model['id']} is {model['status']}, and has no best run.")
    return {"run_id": run_id}
