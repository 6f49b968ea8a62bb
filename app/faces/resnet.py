"""dlib's face ResNet as an ONNX graph.

Tensors: `input` (N × 3 × 150 × 150, RGB in 0..255), `stem`, `block1` to `block14`, `pooled`, `embedding`.
"""

from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from app.faces.alignment import EMBEDDED
from app.faces.dlib_file import Convolution, parse


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def add(self, operator: str, name: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [self._name(value, f"{name}.{index}") for index, value in enumerate(inputs)]
        self.nodes.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def convolve(self, name: str, source: str, layer: Convolution) -> str:
        geometry = {"strides": [layer.stride] * 2, "pads": [layer.padding] * 4}
        return self.add("Conv", name, source, layer.filters, layer.biases, **geometry)

    def pad(self, source: str, channels: int, pixels: int) -> str:
        if not channels and not pixels:
            return source
        widths = np.array([0, 0, 0, 0, 0, channels, pixels, pixels], np.int64)
        return self.add("Pad", f"{source}.padded", source, widths)

    def _name(self, value: str | np.ndarray, name: str) -> str:
        if isinstance(value, str):
            return value
        self.constants.append(numpy_helper.from_array(value, name))
        return name


def to_onnx(dat: bytes) -> onnx.ModelProto:
    """Convert the bytes of dlib_face_recognition_resnet_model_v1.dat."""
    network = parse(dat)
    stem, *layers = network.convolutions
    graph = _Graph()
    x = graph.add("Sub", "centred", "input", network.mean_colour.reshape(3, 1, 1))
    x = graph.add("Div", "scaled", x, np.array(256, np.float32))
    x = graph.add("Relu", "stem.relu", graph.convolve("stem.conv", x, stem))
    x = graph.add("MaxPool", "stem", x, kernel_shape=[3, 3], strides=[2, 2])
    side = _shrunk(_shrunk(EMBEDDED, 7), 3)
    for number, (first, second) in enumerate(zip(layers[::2], layers[1::2], strict=True), start=1):
        x = _residual_block(graph, f"block{number}", x, side, first, second)
        side //= first.stride
    x = graph.add("Flatten", "pooled", graph.add("GlobalAveragePool", "average", x))
    graph.add("MatMul", "embedding", x, network.projection)

    chips = helper.make_tensor_value_info("input", onnx.TensorProto.FLOAT, ["N", 3, EMBEDDED, EMBEDDED])
    embeddings = helper.make_tensor_value_info("embedding", onnx.TensorProto.FLOAT, ["N", 128])
    body = helper.make_graph(graph.nodes, "dlib_resnet", [chips], [embeddings], graph.constants)
    return helper.make_model(body, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def _residual_block(
    graph: _Graph, name: str, source: str, side: int, first: Convolution, second: Convolution
) -> str:
    branch = graph.add("Relu", f"{name}.relu", graph.convolve(f"{name}.conv1", source, first))
    branch = graph.convolve(f"{name}.conv2", branch, second)
    if first.stride == 2:
        # dlib adds tensors of unequal shapes as if the smaller ended in zeros.
        outputs, inputs = first.filters.shape[:2]
        source = graph.add("AveragePool", f"{name}.skip", source, kernel_shape=[2, 2], strides=[2, 2])
        source = graph.pad(source, channels=outputs - inputs, pixels=0)
        branch = graph.pad(branch, channels=0, pixels=side // 2 - _shrunk(side, 3))
    return graph.add("Relu", name, graph.add("Add", f"{name}.sum", branch, source))


def _shrunk(side: int, kernel: int) -> int:
    """The side that a stride of 2 leaves, with no padding."""
    return (side - kernel) // 2 + 1
