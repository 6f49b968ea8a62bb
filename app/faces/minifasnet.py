"""MiniFASNet as an ONNX graph, from its makers' weights. It takes 1 × 3 × 80 × 80, BGR in 0..255."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper

from app.faces.graph import Graph
from app.faces.torch_file import Tensors

SIDE = 80
STAGES = (("conv_23", "conv_3", 4), ("conv_34", "conv_4", 6), ("conv_45", "conv_5", 2))
EPSILON = 1e-5
CHANNEL_BLOCK = 16


def to_onnx(tensors: Tensors) -> bytes:
    """The output is the probability of each of three classes."""
    graph = _Graph({name.removeprefix("module."): tensor for name, tensor in tensors.items()})
    x = graph.layer("conv2_dw", graph.layer("conv1", "input", stride=2))
    for opening, stage, blocks in STAGES:
        x = graph.bottleneck(opening, x, stride=2)
        for number in range(blocks):
            x = graph.add("Add", x, graph.bottleneck(f"{stage}.model.{number}", x))
    x = graph.layer("conv_6_dw", graph.layer("conv_6_sep", x))
    x = graph.add("Flatten", graph.convolve("linear", "bn", x))
    x = graph.add("Softmax", graph.add("MatMul", x, graph.tensors["prob.weight"].T))

    picture = helper.make_tensor_value_info("input", onnx.TensorProto.FLOAT, [1, 3, SIDE, SIDE])
    return graph.serialise(picture, x, opset=17)


class _Graph(Graph):
    def __init__(self, tensors: Tensors) -> None:
        super().__init__()
        self.tensors = tensors

    def bottleneck(self, name: str, x: str, stride: int = 1) -> str:
        x = self.layer(f"{name}.conv_dw", self.layer(f"{name}.conv", x), stride)
        x = self.layer(f"{name}.project", x)
        gate = f"{name}.se_module"
        if f"{gate}.fc1.weight" not in self.tensors:
            return x
        squeezed = self.convolve(f"{gate}.fc1", f"{gate}.bn1", self.add("GlobalAveragePool", x))
        excited = self.convolve(f"{gate}.fc2", f"{gate}.bn2", self.add("Relu", squeezed))
        return self.add("Mul", x, self.add("Sigmoid", excited))

    def layer(self, name: str, x: str, stride: int = 1) -> str:
        x = self.convolve(f"{name}.conv", f"{name}.bn", x, stride)
        slopes = self.tensors.get(f"{name}.prelu.weight")
        if slopes is None:
            return x
        # PReLU as a·x + (1 - a)·relu(x), because onnxruntime would leave its fast layout for the operator.
        slopes = _padded(slopes).reshape(-1, 1, 1, 1)
        parts = (x, slopes), (self.add("Relu", x), 1 - slopes)
        return self.add("Add", *(self.add("Conv", *part, group=len(slopes)) for part in parts))

    def convolve(self, name: str, norm: str, x: str, stride: int = 1) -> str:
        """With the batch normalisation that follows it folded in."""
        filters = self.tensors[f"{name}.weight"]
        _, inputs, side, _ = shape = (*filters.shape, 1, 1)[:4]
        gain = self.tensors[f"{norm}.weight"] / np.sqrt(self.tensors[f"{norm}.running_var"] + EPSILON)
        bias = self.tensors[f"{norm}.bias"] - gain * self.tensors[f"{norm}.running_mean"]
        filters, bias = _padded(filters.reshape(shape) * gain.reshape(-1, 1, 1, 1)), _padded(bias)
        filters = _padded(filters, axis=1) if side == 1 else filters
        groups, padding = len(filters) if inputs == 1 else 1, 1 if side == 3 else 0
        return self.add("Conv", x, filters, bias, group=groups, strides=[stride] * 2, pads=[padding] * 4)


def _padded(values: NDArray[Any], axis: int = 0) -> NDArray[Any]:
    """With channels of zeros. The makers pruned each layer to a number that no fast kernel takes."""
    return np.insert(values, [values.shape[axis]] * (-values.shape[axis] % CHANNEL_BLOCK), 0, axis)
