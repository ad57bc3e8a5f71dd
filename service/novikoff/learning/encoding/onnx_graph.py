"""Build an ONNX graph node by node, through the optional onnx."""

from typing import Any

import numpy as np

from novikoff.errors import InvalidError
from novikoff.learning.arrays import Features, Floats, Integers, as_dense
from novikoff.learning.params import Kernel, KernelType


class Graph:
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
        names = [one if isinstance(one, str) else self.constant(one) for one in inputs]
        output = output or f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(self.onnx.helper.make_node(operator, names, [output], **attributes))
        return output

    def category_codes(self, column: int, codes: Integers, gap: int, unseen: int) -> str:
        """Add a code for each cell of a column, as rows × 1. `codes` has one for each category.

        It takes the spellings that predict does, which the export's subclass knows.
        """
        raise NotImplementedError

    def squared_lengths(self, vectors: str, axis: int, keepdims: int) -> str:
        """ReduceSumSquare takes its axes in one way up to opset 17, and in another from 18."""
        return self.add("ReduceSum", self.add("Mul", vectors, vectors), [axis], keepdims=keepdims)

    def one_hot(self, codes: str, width: int) -> str:
        is_it = self.add("Equal", codes, np.arange(width))
        return self.add("Cast", is_it, to=self.onnx.TensorProto.DOUBLE)

    def tensor(self, name: str, dtype: Any, *shape: int) -> Any:
        kind = self.onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        return self.onnx.helper.make_tensor_value_info(name, kind, ["rows", *shape])

    def constant(self, value: Any) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(self.onnx.numpy_helper.from_array(np.asarray(value), name))
        return name


def kernel_values(graph: Graph, kernel: Kernel, members: Features, features: str) -> str:
    """Add K(x, member) for each row x and each of the members."""
    support = as_dense(members)
    if kernel.type == KernelType.POLYNOMIAL:
        products = graph.add("MatMul", features, kernel.gamma * support.T)
        shifted = graph.add("Add", products, float(kernel.coef0))
        return graph.add("Pow", shifted, float(kernel.degree))
    squares = _squared_distances(graph, features, support, kernel.gamma)
    return graph.add("Exp", graph.add("Mul", squares, -float(kernel.gamma)))


def _squared_distances(graph: Graph, features: str, support: Floats, gamma: float) -> str:
    origin = support.mean(axis=0)
    centred = support - origin
    with np.errstate(over="ignore"):
        lengths = (centred**2).sum(axis=1)
    # ‖x‖² − 2x·s + ‖s‖² needs no tensor of rows × support × width, but cancels on far-flung rows.
    if gamma * float(lengths.max()) > 1e4:
        differences = graph.add("Sub", graph.add("Unsqueeze", features, [1]), support)
        return graph.squared_lengths(differences, axis=2, keepdims=0)
    x = graph.add("Sub", features, origin)
    both = graph.add("Add", graph.squared_lengths(x, axis=1, keepdims=1), lengths)
    return graph.add("Add", both, graph.add("MatMul", x, -2 * centred.T))
