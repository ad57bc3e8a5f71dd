"""A model as an ONNX graph, through the optional onnx.

It uses plain tensor operators, since those of ai.onnx.ml hold their weights in single precision.
"""

import json
from importlib.metadata import version
from typing import Any

import numpy as np

from novikoff.errors import InvalidError, listed
from novikoff.exports.json_export import check_size
from novikoff.learning.arrays import Floats
from novikoff.learning.params import KernelType
from novikoff.learning.predictor import Predictor
from novikoff.limits import Limits
from novikoff.serving import Model

# Old enough for any runtime in use, and new enough for every operator here to take doubles.
OPSET, IR_VERSION = 17, 8


class _Graph:
    def __init__(self) -> None:
        try:
            import onnx
        except ImportError:
            raise InvalidError(
                "format: this server does not write ONNX. Ask for format=json, or install "
                "`novikoff[onnx]` on the server."
            ) from None
        self.onnx = onnx
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operator: str, *inputs: Any, output: str = "", **attributes: Any) -> str:
        """Add a node, and name its result. An input that is no name becomes a constant."""
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        output = output or f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(self.onnx.helper.make_node(operator, names, [output], **attributes))
        return output

    def tensor(self, name: str, dtype: Any, *shape: int) -> Any:
        kind = self.onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        return self.onnx.helper.make_tensor_value_info(name, kind, ["rows", *shape])

    def _constant(self, value: Any) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(self.onnx.numpy_helper.from_array(np.asarray(value), name))
        return name


def as_onnx(model: Model, limits: Limits) -> bytes:
    encoding, run_id = model.encoding, model.run_id
    if encoding.categories:
        names = [encoding.column_name(column) for column in sorted(encoding.categories)]
        raise InvalidError(
            f"format: the ONNX model takes one tensor of numbers, which cannot carry the category "
            f"columns {listed(names)}. Ask for format=json, or train without those columns.",
            columns=names,
        )
    vectors = sum(
        len(one.coefficients) - 1 if one.vector is None else 1 for one in model.predictors
    )
    check_size(vectors * encoding.width, limits)
    graph = _Graph()
    _add_scores(graph, model.predictors, _encoded(graph, model))
    _add_labels(graph, model)

    helper = graph.onnx.helper
    inputs = [graph.tensor("features", np.float64, encoding.n_columns)]
    outputs = [
        graph.tensor("labels", model.typed_answers.dtype),
        graph.tensor("scores", np.float64, len(model.predictors)),
    ]
    result = helper.make_model(
        helper.make_graph(graph.nodes, f"run_{run_id}", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="novikoff",
        producer_version=version("novikoff"),
    )
    about = {"column_names": encoding.names, "positive_labels": model.positives}
    helper.set_model_props(
        result, {"run_id": run_id} | {k: json.dumps(v) for k, v in about.items()}
    )
    return bytes(result.SerializeToString())


def _encoded(graph: _Graph, model: Model) -> str:
    encoding, features = model.encoding, "features"
    if model.columns.takes_missing:
        features = graph.add("Where", graph.add("IsNaN", features), encoding.means, features)
    if encoding.scale is not None:
        features = graph.add("Div", graph.add("Sub", features, encoding.centre), encoding.scale)
    return features


def _add_scores(graph: _Graph, predictors: list[Predictor], features: str) -> None:
    weights = [one.weights for one in predictors if one.weights is not None]
    if weights:
        sums = graph.add("MatMul", features, np.column_stack(weights))
    else:
        sums = graph.add(
            "Concat", *(_expansion(graph, one, features) for one in predictors), axis=1
        )
    graph.add("Add", sums, [one.bias for one in predictors], output="scores")


def _expansion(graph: _Graph, predictor: Predictor, features: str) -> str:
    """Add Σ cⱼ·K(supportⱼ, x)."""
    assert predictor.support is not None
    kernel, _, members = predictor.support
    support = members if isinstance(members, np.ndarray) else members.toarray()
    shares = predictor.coefficients[:-1, None]
    if not len(support):  # Runtimes differ on products over nothing.
        support, shares = np.zeros((1, support.shape[1])), np.zeros((1, 1))
    if kernel.type == KernelType.POLYNOMIAL:
        products = graph.add("MatMul", features, kernel.gamma * support.T)
        values = graph.add(
            "Pow", graph.add("Add", products, float(kernel.coef0)), float(kernel.degree)
        )
    else:
        squares = _squared_distances(graph, features, support, kernel.gamma)
        values = graph.add("Exp", graph.add("Mul", squares, -float(kernel.gamma)))
    return graph.add("MatMul", values, shares)


def _squared_distances(graph: _Graph, features: str, support: Floats, gamma: float) -> str:
    origin = support.mean(axis=0)
    centred = support - origin
    with np.errstate(over="ignore"):
        lengths = (centred**2).sum(axis=1)
    # ‖x‖² − 2x·s + ‖s‖² needs no tensor of rows × support × width, but cancels on far-flung rows.
    if gamma * float(lengths.max()) > 1e4:
        differences = graph.add("Sub", graph.add("Unsqueeze", features, [1]), support)
        return graph.add("ReduceSumSquare", differences, axes=[2], keepdims=0)
    x = graph.add("Sub", features, origin)
    both = graph.add("Add", graph.add("ReduceSumSquare", x, axes=[1]), lengths)
    return graph.add("Add", both, graph.add("MatMul", x, -2 * centred.T))


def _add_labels(graph: _Graph, model: Model) -> None:
    answers = model.typed_answers
    if len(model.predictors) == 1:
        is_positive = graph.add("Greater", graph.add("Squeeze", "scores", [1]), 0.0)
        chosen, answers = (
            graph.add("Cast", is_positive, to=graph.onnx.TensorProto.INT64),
            answers[::-1],
        )
    else:
        chosen = graph.add("ArgMax", "scores", axis=1, keepdims=0, select_last_index=0)
    graph.add("Gather", answers, chosen, output="labels")
