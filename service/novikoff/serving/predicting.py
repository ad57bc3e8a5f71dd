"""Read a request's rows, in whichever form they come, and answer in the form that it accepts."""

import io
import json
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

import numpy as np
from flask import Response

from novikoff.datasets import Blocks, Dataset, file_options, is_json_object, label_text, row_ids
from novikoff.errors import InvalidError
from novikoff.ingest.bodies import npy
from novikoff.ingest.bodies.arrays import cells_of
from novikoff.ingest.bodies.json_rows import read_rows_and_ids
from novikoff.ingest.bodies.json_values import decode_object, plain_features
from novikoff.ingest.columns.row_ids import Ids, id_name
from novikoff.ingest.reading import read_file_rows_and_ids
from novikoff.ingest.table import Columns
from novikoff.learning.cells import Cells
from novikoff.predicting.answer_columns import Wanted, check_wanted
from novikoff.predicting.model import Model
from novikoff.predicting.oddities import check_rows
from novikoff.predicting.writing import as_csv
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

JSON, NPY, CSV = "application/json", "application/x-npy", "text/csv"
WARNINGS_HEADER = "Novikoff-Warnings"

_HEADER_LENGTH = 3000
_BODY = PredictRequest()
_PLAIN = Wanted()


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
    top: int | None = None,
    min_probability: float | None = None,
    **query: Any,
) -> Response:
    """`more` is added to an answer in JSON."""
    model, cells, ids, as_sent = _read(model, upload, **query)
    form, wanted = _accepted(), _PLAIN
    if output is not None and form != NPY:
        raise InvalidError(f"output: it picks the array of a .npy answer. Send `Accept: {NPY}`.")
    if include and form != JSON:
        raise InvalidError(
            "include: contributions come only as JSON. For a file with reasons, POST /v1/scorings."
        )
    if top is not None or min_probability is not None:
        check_wanted(model, wanted := Wanted(top, min_probability))
        if form == NPY:
            field = "min_probability" if top is None else "top"
            raise InvalidError(f"{field}: it is for JSON and CSV. Ask for output=probabilities.")
    breakdown = context().instance(Breakdowns).get(model) if include else None
    warnings = check_rows(model, cells, strict)
    prediction = Prediction(model, cells, context().limits, explains=bool(include))
    if usage:
        usage.record(prediction, bool(warnings))
    if form == NPY:
        return _with_warnings(_npy_answer(prediction, output or "labels"), warnings)
    if form == CSV:
        pieces = as_csv(prediction.tables(wanted, ids))
        return _with_warnings(
            respond(pieces, f"{CSV}; charset=utf-8", prediction.is_small), warnings
        )
    reply = _json_reply(prediction, ids, wanted)
    if breakdown:
        reply |= prediction.explained(Explaining(model, breakdown, as_sent()))
    return respond_json({**reply, "warnings": warnings, **more}, prediction.is_small)


def _json_reply(prediction: Prediction, ids: Ids | None, wanted: Wanted) -> dict[str, Any]:
    reply: dict[str, Any] = {"ids": prediction.ids(ids)} if ids else {}
    reply["labels"] = prediction.for_json("labels")
    if wanted.top:
        reply["top"] = prediction.top(wanted.top)
    else:
        reply["scores"] = prediction.for_json("scores")
        reply["distances"] = prediction.for_json("distances")
        if prediction.model.calibration:
            reply["probabilities"] = prediction.for_json("probabilities")
            reply["probability_labels"] = prediction.model.labels
    if wanted.min_probability is not None:
        reply["unsure"] = prediction.unsure(wanted.min_probability)
    return reply


def _npy_answer(prediction: Prediction, output: str) -> Response:
    shape, dtype = prediction.shape(output), prediction.dtype(output)
    size, pieces = npy.write_npy(shape, dtype, partial(prediction.arrays, output), context().limits)
    response = respond(pieces, NPY, prediction.is_small)
    if not prediction.is_small:
        response.content_length = size
    return response


def _with_warnings(response: Response, warnings: list[str]) -> Response:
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
    id_column: str | None = None,
    **options: Any,
) -> tuple[Model, Cells, Ids | None, Callable[[], SentCells]]:
    """Give the model narrowed as the request asks, the rows, and a way to their cells as sent."""
    limits = context().limits
    is_array = upload.file.read(len(npy.MAGIC)) == npy.MAGIC or current.request().mimetype == NPY
    upload.file.seek(0)
    if not is_array and is_json_object(upload, options):
        text, columns = upload.file.read(), model.columns
        is_plain = not (columns.has_words or columns.sparse or id_column)
        if is_plain and (plain := plain_features(text, columns.count, limits.cells)) is not None:
            model = narrow_model(context(), model, step, classifier)
            return model, plain, None, partial(sent_cells.of_cells, plain, {}, ())
        body: dict[str, Any] = decode_object(text)
        # The schema leaves `features` to `read_rows`, so with nothing else it has nothing to do.
        if list(body) != ["features"]:
            body = _BODY.load(body)
        if body.get("classifier") is not None:
            classifier = label_text(body["classifier"])
        step = step if body.get("step") is None else body["step"]
        model = narrow_model(context(), model, step, classifier)
        if body.get("dataset_id") is not None:
            return model, *_read_dataset(model, body["dataset_id"])
        features = body["features"]
        cells, ids = read_rows_and_ids(features, model.columns, limits, id_column)
        return model, cells, ids, partial(sent_cells.of_json, features, cells, model.columns)
    model = narrow_model(context(), model, step, classifier)

    def read(columns: Columns) -> tuple[Cells, Ids | None]:
        upload.file.seek(0)
        if is_array:
            return _read_array(upload.file.read(), columns, **options), None
        how = file_options(id_column=id_column, **options)
        return read_file_rows_and_ids(upload.file, upload.name, how, columns, limits)

    cells, ids = read(model.columns)
    as_sent = partial(sent_cells.of_file, lambda columns: read(columns)[0], cells, model.columns)
    return model, cells, ids, as_sent


def _read_dataset(
    model: Model, dataset_id: str
) -> tuple[Cells, Ids | None, Callable[[], SentCells]]:
    """Its labels play no part."""
    access.require(current.request().caller, Role.READ, "Predicting a stored dataset")
    dataset = view_for(context().database.load(Dataset, dataset_id), model.encoding)
    alignment = Alignment.of(dataset, encoding_for(model, dataset), dataset.label_values)
    blocks, instead = context().instance(Blocks), "POST /v1/scorings takes it a part at a time."
    blocks.check_can_hold(dataset, "dataset_id: predicting", instead)
    stored = blocks.whole(dataset)
    cells, order = alignment.apply(stored).cells, alignment.columns

    def as_sent() -> SentCells:
        if not model.columns.has_words:
            return sent_cells.of_cells(cells, {}, ())
        cell = sent_cells.of_cells(stored.cells, dataset.categories_by_column, dataset.date_columns)
        return cell if order is None else lambda row, column: cell(row, int(order[column]))

    ids = None
    if dataset.has_ids:
        values = row_ids(context(), dataset, range(dataset.n_rows))
        ids = Ids(id_name(dataset.detected), np.array(values, object))
    return cells, ids, as_sent


def _read_array(body: bytes, columns: Columns, missing: str = "mean", **options: Any) -> Cells:
    if options:
        raise InvalidError(f"{next(iter(options))}: this option does not apply to a .npy array.")
    return cells_of(npy.read_npy(body, columns, context().limits), columns, missing != "reject")


def _accepted() -> str:
    # Parsing the header takes a good part of a one-row request.
    request = current.request()
    accepted: str = request.environ.get("HTTP_ACCEPT", "").lower()
    if NPY not in accepted and CSV not in accepted:
        return JSON
    if accepted in (NPY, CSV):
        return accepted
    return request.accept_mimetypes.best_match([JSON, NPY, CSV], JSON)
