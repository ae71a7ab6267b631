"""Writing an ONNX model node by node."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper


class Graph:
    def __init__(self) -> None:
        self.random = np.random.default_rng(0)
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[onnx.TensorProto] = []

    def node(self, op: str, *inputs: str, **attributes: Any) -> str:
        name = f"{op}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, inputs, [name], name, **attributes))
        return name

    def constant(self, array: NDArray[Any]) -> str:
        self.weights.append(numpy_helper.from_array(array, f"weight_{len(self.weights)}"))
        return self.weights[-1].name

    def model(
        self, name: str, inputs: Mapping[str, Sequence[int]], outputs: Sequence[onnx.ValueInfoProto]
    ) -> onnx.ModelProto:
        """`inputs` are floats, given by their shapes."""
        floats = [helper.make_tensor_value_info(key, onnx.TensorProto.FLOAT, inputs[key]) for key in inputs]
        graph = helper.make_graph(self.nodes, name, floats, outputs, self.weights)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
