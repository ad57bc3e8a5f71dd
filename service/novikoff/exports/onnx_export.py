"""A model as an ONNX graph.

Its numbers go through plain tensor operators, since those of ai.onnx.ml are in single precision.
"""

import json
from importlib.metadata import version
from importlib.util import find_spec

import numpy as np

from novikoff.errors import InvalidError, listed
from novikoff.exports.json_export import check_size, shaped_numbers
from novikoff.exports.onnx_categories import GraphWithCategories
from novikoff.exports.onnx_tables import table_sums
from novikoff.learning.arrays import Floats
from novikoff.learning.encoding import Encoding
from novikoff.learning.encoding.onnx_graph import Graph, kernel_values
from novikoff.learning.predictor import Predictor
from novikoff.learning.validation.calibration import Calibration
from novikoff.limits import Limits
from novikoff.predicting.model import Model

# Old enough for any runtime in use, and new enough for every operator here to take doubles.
OPSET, IR_VERSION = 17, 8
# No earlier opset can match a string in any case, and with any spaces around it.
CATEGORY_OPSETS, CATEGORY_IR_VERSION = {"": 20, "ai.onnx.ml": 2}, 9


def can_write_onnx(model: Model) -> bool:
    return find_spec("onnx") is not None and not model.encoding.text_columns


def as_onnx(model: Model, limits: Limits) -> bytes:
    encoding, run_id = model.encoding, model.run_id
    _check_can_export(model, limits)
    graph = GraphWithCategories(model.columns)
    numeric, coded = encoding.number_columns(), sorted(encoding.categories)
    graph.add("Add", _sums(graph, model), [one.bias for one in model.predictors], output="scores")
    _add_labels(graph, model)

    helper = graph.onnx.helper
    inputs = [graph.tensor("features", np.float64, len(numeric))] if numeric else []
    if coded:
        inputs.append(graph.tensor("categories", object, len(coded)))
    if encoding.date_columns:
        inputs.append(graph.tensor("dates", np.float64, len(encoding.date_columns)))
    outputs = [
        graph.tensor("labels", model.typed_answers.dtype),
        graph.tensor("scores", np.float64, len(model.predictors)),
    ]
    if model.calibration:
        _add_probabilities(graph, model.calibration)
        outputs.append(graph.tensor("probabilities", np.float64, len(model.labels)))
    opsets = CATEGORY_OPSETS if coded else {"": OPSET}
    result = helper.make_model(
        helper.make_graph(graph.nodes, f"run_{run_id}", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid(*opset) for opset in opsets.items()],
        ir_version=CATEGORY_IR_VERSION if coded else IR_VERSION,
        producer_name="novikoff",
        producer_version=version("novikoff"),
    )
    about = {"column_names": encoding.names, "positive_labels": model.positives}
    about |= {"labels": model.labels} if model.calibration else {}
    if encoding.date_columns:
        about["date_columns"] = list(map(encoding.column_name, encoding.date_columns))
    if coded or encoding.date_columns:
        about["feature_columns"] = list(map(encoding.column_name, numeric))
        about["category_columns"] = list(map(encoding.column_name, coded))
    helper.set_model_props(
        result, {"run_id": run_id} | {k: json.dumps(v) for k, v in about.items()}
    )
    return bytes(result.SerializeToString())


def _check_can_export(model: Model, limits: Limits) -> None:
    encoding = model.encoding
    if names := list(map(encoding.column_name, encoding.text_columns)):
        raise InvalidError(
            f"format: ONNX has no operator that splits text into words as the run does for "
            f"{listed(names)}. Ask for format=json, or train without those columns.",
            columns=names,
        )
    if encoding.shaped:
        check_size(shaped_numbers(encoding.shaped, model.folded), limits)
        return
    vectors = sum(
        len(one.coefficients) - 1 if one.vector is None else 1 for one in model.predictors
    )
    landmarks = encoding.width * encoding.landmarks.inner.width if encoding.landmarks else 0
    check_size(vectors * encoding.width + landmarks, limits)


def _sums(graph: Graph, model: Model) -> str:
    """Add the scores less their biases."""
    encoding, predictors = model.encoding, model.predictors
    if encoding.shaped:
        return table_sums(graph, encoding, encoding.shaped, model.folded)
    features = encoding.joined.add_to_graph(graph, encoding)
    if weights := [one.weights for one in predictors if one.weights is not None]:
        return graph.add("MatMul", features, _on_inputs(np.column_stack(weights), encoding))
    return graph.add("Concat", *(_expansion(graph, one, features) for one in predictors), axis=1)


def _on_inputs(weights: Floats, encoding: Encoding) -> Floats:
    """With landmarks the graph has only the kernel values."""
    term = encoding.landmarks
    return term.landmarks.on_kernel_values(weights) if term else weights


def _expansion(graph: Graph, predictor: Predictor, features: str) -> str:
    """Add Σ cⱼ·K(supportⱼ, x)."""
    assert predictor.support is not None
    (kernel, _, members), shares = predictor.support, predictor.coefficients[:-1, None]
    if not len(shares):  # Runtimes differ on products over nothing.
        members, shares = np.zeros((1, members.shape[1])), np.zeros((1, 1))
    return graph.add("MatMul", kernel_values(graph, kernel, members, features), shares)


def _add_probabilities(graph: Graph, calibration: Calibration) -> None:
    slopes = np.zeros((len(calibration.slopes), len(calibration.offsets)))
    slopes[np.arange(len(slopes)), calibration.label_codes] = calibration.slopes
    logits = graph.add("Add", graph.add("MatMul", "scores", slopes), calibration.offsets)
    graph.add("Softmax", logits, axis=1, output="probabilities")


def _add_labels(graph: Graph, model: Model) -> None:
    answers = model.typed_answers
    if len(model.predictors) == 1:
        is_positive = graph.add("Greater", graph.add("Squeeze", "scores", [1]), model.cut)
        chosen = graph.add("Cast", is_positive, to=graph.onnx.TensorProto.INT64)
        answers = answers[::-1]
    else:
        ranked, calibration = "scores", model.calibration
        if calibration and calibration.label_weights:
            slopes, offsets = calibration.weighted_logits[:, :, 0]
            ranked = graph.add("Add", graph.add("Mul", "scores", slopes), offsets)
        chosen = graph.add("ArgMax", ranked, axis=1, keepdims=0, select_last_index=0)
    graph.add("Gather", answers, chosen, output="labels")
