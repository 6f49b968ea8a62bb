"""Writing an ONNX graph, one node at a time."""

from typing import Any

import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Gives the name of the node's output. An input is such a name, or a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def serialise(self, input: onnx.ValueInfoProto, output: str, opset: int) -> bytes:
        """As a model with that one input, and one output of floats."""
        result = helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, None)
        body = helper.make_graph(self.nodes, "network", [input], [result], self.constants)
        model = helper.make_model_gen_version(body, opset_imports=[helper.make_opsetid("", opset)])
        return bytes(model.SerializeToString())

    def _constant(self, values: NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(values, name))
        return name
