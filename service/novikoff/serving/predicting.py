"""Read a request's rows, in whichever form they come, and answer in the form that it accepts."""

import io
import json
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

from flask import Response

from novikoff.datasets import Blocks, Dataset, file_options, is_json_object, label_text
from novikoff.errors import InvalidError
from novikoff.ingest.bodies import npy
from novikoff.ingest.bodies.arrays import cells_of
from novikoff.ingest.bodies.json_rows import read_rows
from novikoff.ingest.bodies.json_values import decode_object
from novikoff.ingest.reading import read_file_rows
from novikoff.ingest.table import Columns
from novikoff.learning.cells import Cells
from novikoff.predicting.model import Model
from novikoff.predicting.oddities import check_rows
from novikoff.runs import Alignment, view_for
from novikoff.serving import sent_cells
from novikoff.serving.contributions import Breakdowns, Explaining
from novikoff.serving.loading import encoding_for, narrow_model
from novikoff.serving.prediction import Prediction
from novikoff.serving.schemas import PredictRequest
from novikoff.serving.sent_cells import SentCells
from novikoff.serving.streaming import respond, respond_json
from novikoff.serving.usage import Usage
from novikoff.web import access, bodies, current
from novikoff.web.bodies import Upload
from novikoff.web.current import context
from novikoff.web.keyring import Role

NPY = "application/x-npy"
WARNINGS_HEADER = "Novikoff-Warnings"

_HEADER_LENGTH = 3000
_BODY = PredictRequest()


def receiving_rows() -> Upload:
    """Wait for the whole body. It may be slow to come, so look the model up only afterwards."""
    if current.request().mimetype == NPY:
        return Upload(io.BytesIO(bodies.self_delimiting_body()))
    return bodies.upload()


def answer(
    model: Model,
    upload: Upload,
    more: Mapping[str, object],
    usage: Usage | None,
    output: str | None = None,
    strict: bool = False,
    include: Collection[str] = (),
    **query: Any,
) -> Response:
    """`more` is added to an answer in JSON."""
    model, cells, as_sent = _read(model, upload, **query)
    as_npy = _accepts_npy()
    if output is not None and not as_npy:
        raise InvalidError(f"output: it picks the array of a .npy answer. Send `Accept: {NPY}`.")
    if include and as_npy:
        raise InvalidError("include: contributions have names, and so come only as JSON.")
    breakdown = context().instance(Breakdowns).get(model) if include else None
    warnings = check_rows(model, cells, strict)
    prediction = Prediction(model, cells, context().limits, explains=bool(include))
    if usage:
        usage.record(prediction, bool(warnings))
    if as_npy:
        return _npy_answer(prediction, output or "labels", warnings)
    outputs = ["labels", "scores", "distances", *(["probabilities"] if model.calibration else [])]
    reply = {name: prediction.for_json(name) for name in outputs}
    if breakdown:
        reply |= prediction.explained(Explaining(model, breakdown, as_sent()))
    return respond_json({**reply, "warnings": warnings, **more}, prediction.is_small)


def _npy_answer(prediction: Prediction, output: str, warnings: list[str]) -> Response:
    shape, dtype = prediction.shape(output), prediction.dtype(output)
    size, pieces = npy.write_npy(shape, dtype, partial(prediction.arrays, output), context().limits)
    response = respond(pieces, NPY, prediction.is_small)
    if not prediction.is_small:
        response.content_length = size
    if warnings:
        # As JSON in ASCII, users' text is safe in a header. Proxies refuse a long one.
        while len(header := json.dumps(warnings)) > _HEADER_LENGTH:
            warnings = warnings[: len(warnings) // 2] or [warnings[0][:200]]
        response.headers[WARNINGS_HEADER] = header.replace("\x7f", "\\u007f")
    return response


def _read(
    model: Model,
    upload: Upload,
    step: int | None = None,
    classifier: str | None = None,
    **options: Any,
) -> tuple[Model, Cells, Callable[[], SentCells]]:
    """Give the model narrowed as the request asks, the rows, and a way to their cells as sent."""
    limits = context().limits
    is_array = upload.file.read(len(npy.MAGIC)) == npy.MAGIC or current.request().mimetype == NPY
    upload.file.seek(0)
    if not is_array and is_json_object(upload, options):
        body: dict[str, Any] = decode_object(upload.file.read())
        # The schema leaves `features` to `read_rows`, so with nothing else it has nothing to do.
        if list(body) != ["features"]:
            body = _BODY.load(body)
        if body.get("classifier") is not None:
            classifier = label_text(body["classifier"])
        step = step if body.get("step") is None else body["step"]
        model = narrow_model(context(), model, step, classifier)
        if body.get("dataset_id") is not None:
            return model, *_read_dataset(model, body["dataset_id"])
        cells = read_rows(body["features"], model.columns, limits)
        return model, cells, partial(sent_cells.of_json, body["features"], cells, model.columns)
    model = narrow_model(context(), model, step, classifier)

    def read(columns: Columns) -> Cells:
        upload.file.seek(0)
        if is_array:
            return _read_array(upload.file.read(), columns, **options)
        return read_file_rows(upload.file, upload.name, file_options(**options), columns, limits)

    cells = read(model.columns)
    return model, cells, partial(sent_cells.of_file, read, cells, model.columns)


def _read_dataset(model: Model, dataset_id: str) -> tuple[Cells, Callable[[], SentCells]]:
    """Its labels play no part. It is no larger than a body could have been."""
    access.require(current.request().caller, Role.READ, "Predicting a stored dataset")
    dataset = view_for(context().database.load(Dataset, dataset_id), model.encoding)
    alignment = Alignment.of(dataset, encoding_for(model, dataset), dataset.label_values)
    stored = context().instance(Blocks).whole(dataset)
    cells, order = alignment.apply(stored).cells, alignment.columns

    def as_sent() -> SentCells:
        if not model.columns.has_words:
            return sent_cells.of_cells(cells, {}, ())
        cell = sent_cells.of_cells(stored.cells, dataset.categories_by_column, dataset.date_columns)
        return cell if order is None else lambda row, column: cell(row, int(order[column]))

    return cells, as_sent


def _read_array(body: bytes, columns: Columns, missing: str = "mean", **options: Any) -> Cells:
    if options:
        raise InvalidError(f"{next(iter(options))}: this option does not apply to a .npy array.")
    return cells_of(npy.read_npy(body, columns, context().limits), columns, missing != "reject")


def _accepts_npy() -> bool:
    # Parsing the header takes a good part of a one-row request.
    request = current.request()
    if NPY not in (accepted := request.environ.get("HTTP_ACCEPT", "").lower()):
        return False
    return accepted == NPY or request.accept_mimetypes.best_match(["application/json", NPY]) == NPY
