"""Writing ONNX from plain tensor operators in float64.

The ready-made `ai.onnx.ml` operators work in float32, where the size of the batch shows in the
fourth decimal of a score.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import NodeProto, TensorProto, checker, compose, helper, load_from_string, numpy_helper
from onnx.utils import Extractor

Operand = str | ArrayLike


class Graph:
    input = "features"
    INTEGER, DOUBLE = TensorProto.INT64, TensorProto.DOUBLE

    def __init__(self, width: int) -> None:
        self._width = width
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._spans: dict[tuple[int, int], str] = {}

    def apply(self, operator: str, *operands: Operand, **attributes: Any) -> str:
        """Operands are earlier results, by name, or constants."""
        inputs = [operand if isinstance(operand, str) else self._constant(operand) for operand in operands]
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def affine(self, value: str, weights: ArrayLike, bias: ArrayLike) -> str:
        return self.apply("Add", self.apply("MatMul", value, weights), bias)

    def scale(self, centre: ArrayLike, spread: ArrayLike) -> str:
        return self.apply("Div", self.apply("Sub", self.input, centre), spread)

    def columns(self, chosen: Iterable[int]) -> str:
        """Of the input."""
        return self.apply("Gather", self.input, self.integers(list(chosen)), axis=1)

    def span(self, columns: slice) -> str:
        """Of the input. Asked for again, it is not copied again."""
        key = columns.start, columns.stop
        if key not in self._spans:
            self._spans[key] = self.apply("Slice", self.input, *map(self.integers, ([key[0]], [key[1]], [1])))
        return self._spans[key]

    def reshape(self, value: str, *shape: int) -> str:
        """`shape` is that of one sentence's part."""
        return self.apply("Reshape", value, self.integers([-1, *shape]))

    def integers(self, values: ArrayLike) -> str:
        return self._constant(values, np.int64)

    def singles(self, values: ArrayLike) -> str:
        """A large table at half the size. Cast what is gathered from it."""
        return self._constant(values, np.float32)

    def borrow(self, model: bytes, output: str) -> str:
        """One output of another graph that has the same input, with all that leads to it."""
        part = Extractor(load_from_string(model)).extract_model([self.input], [output]).graph
        prefix = f"borrowed{len(self._nodes)}_"
        part = compose.add_prefix_graph(part, prefix)
        for node in part.node:
            node.input[:] = [self.input if name == prefix + self.input else name for name in node.input]
        self._nodes += part.node
        self._constants += part.initializer
        return prefix + output

    def finish(self, score: str, **others: str) -> bytes:
        outputs = {"score": score, **others}
        graph = helper.make_graph(
            [
                *self._nodes,
                *(helper.make_node("Identity", [value], [name]) for name, value in outputs.items()),
            ],
            "newsieve",
            [helper.make_tensor_value_info(self.input, TensorProto.DOUBLE, ["sentences", self._width])],
            [
                helper.make_tensor_value_info(
                    name, TensorProto.DOUBLE, ["sentences", 1 if name == "score" else name]
                )
                for name in outputs
            ],
            self._constants,
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        checker.check_model(model)
        return bytes(model.SerializeToString())

    def _constant(self, value: ArrayLike, kind: type[np.generic] = np.float64) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value, kind), name))
        return name
