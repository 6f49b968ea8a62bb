"""SFace's graph, written again in 8-bit arithmetic. It runs five times as fast as the maker's file."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from app.faces.graph import Graph

Tensor = NDArray[Any]

SIDE = 112
# The largest size that each channel of each convolution reaches. `python -m bench.prior` measures them.
RANGES = Path(__file__).with_name("sface_ranges.npy")
_ONE, _ZERO = np.array(1, np.float32), np.array(128, np.uint8)


@dataclass(frozen=True)
class Layer:
    """A convolution with its batch normalisation folded in, and then a PReLU of these slopes."""

    kernel: Tensor
    bias: Tensor
    slopes: Tensor
    attributes: dict[str, Any]


class _Graph(Graph):
    def convolve(self, x: str, kernel: Tensor, bias: Tensor, **attributes: Any) -> str:
        codes, steps = _quantised(kernel)
        weights = codes, steps, np.zeros(len(steps), np.int8)
        offsets = np.rint(bias / steps).astype(np.int32)
        return self.add("QLinearConv", x, _ONE, _ZERO, *weights, _ONE, _ZERO, offsets, **attributes)


def quantise(makers_file: bytes) -> bytes:
    """A model from the RGBA bytes of a `face` to its embedding. The fast kernel needs that fourth channel.

    onnxruntime gives a whole tensor one step, which would lose the faint channels. So each channel's own
    step is folded into the weights that write it, and into those that read it.
    """
    layers, matrix, offset = _read_layers(onnx.load_from_string(makers_file).graph)
    ranges = np.split(np.load(RANGES), np.cumsum([len(layer.bias) for layer in layers[:-1]]))
    layers[0] = replace(layers[0], kernel=np.insert(layers[0].kernel, 3, 0, axis=1))
    graph = _Graph()
    x, steps_in = graph.add("Transpose", "face", perm=[0, 3, 1, 2]), np.full(4, 1 / 128)
    for layer, largest in zip(layers, ranges, strict=True):
        # There is no 8-bit PReLU. It is max(x, a·x), or for a slope above 1 the same of the negated channel.
        steep = layer.slopes > 1
        steps, slopes = np.where(steep, -largest, largest) / 127, layer.slopes ** np.where(steep, -1, 1)
        gains = steps_in / steps if layer.attributes["group"] > 1 else np.outer(1 / steps, steps_in)
        kernel = layer.kernel * gains.reshape(len(steps), -1, 1, 1)
        x = graph.convolve(x, kernel, layer.bias / steps, **layer.attributes)
        x = graph.add("Max", x, graph.convolve(x, slopes.reshape(-1, 1, 1, 1), 0 * slopes, group=len(slopes)))
        steps_in = steps * np.maximum(layer.slopes, 1)
    codes, steps = _quantised(matrix * steps_in[:, None].astype(np.float32))
    x = graph.add("MatMulInteger", graph.add("Flatten", x), codes.reshape(len(codes), -1).T, _ZERO)
    x = graph.add("Add", graph.add("Mul", graph.add("Cast", x, to=TensorProto.FLOAT), steps), offset)

    face = helper.make_tensor_value_info("face", TensorProto.UINT8, [1, SIDE, SIDE, 4])
    return graph.serialise(face, x, opset=21)


def _quantised(weights: Tensor) -> tuple[Tensor, Tensor]:
    """Codes, and the step of each row. They have 7 bits: 8 would overflow on processors without VNNI."""
    steps = np.abs(weights).max(axis=tuple(range(1, weights.ndim)), keepdims=True).clip(1e-4) / 63
    return np.rint(weights / steps).astype(np.int8), steps.ravel().astype(np.float32)


def _read_layers(graph: onnx.GraphProto) -> tuple[list[Layer], Tensor, Tensor]:
    """The convolutions, and then the linear layer's weights (output, channel, place) and offset."""
    values = _constants(graph)
    convolutions, norms, prelus, (linear,) = (
        [node for node in graph.node if node.op_type == kind]
        for kind in ("Conv", "BatchNormalization", "PRelu", "Gemm")
    )
    *inner, (gain_in, shift_in), (gain_out, shift_out) = (_affine(node, values) for node in norms)
    layers = [
        Layer(
            values[convolution.input[1]] * gain[:, None, None, None],
            shift,
            values[prelu.input[1]].ravel(),
            _attributes(convolution),
        )
        for convolution, (gain, shift), prelu in zip(convolutions, inner, prelus, strict=True)
    ]
    matrix, offset = (values[name] for name in linear.input[1:])
    matrix = matrix.reshape(len(matrix), len(gain_in), -1)
    offset = (offset + matrix.sum(axis=2) @ shift_in) * gain_out + shift_out
    return layers, matrix * np.outer(gain_out, gain_in)[..., None], offset


def _constants(graph: onnx.GraphProto) -> dict[str, Tensor]:
    """The file keeps its weights in 8 bits, with a scale and a zero for each block of a row."""
    values = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    for node in graph.node:
        if node.op_type == "DequantizeLinear":
            codes, *blocks = (values[name].astype(np.float32) for name in node.input)
            size = _attributes(node)["block_size"]
            scales, zeros = (each.repeat(size, axis=-1)[..., : codes.shape[-1]] for each in blocks)
            values[node.output[0]] = (codes - zeros) * scales
        elif node.op_type == "Reshape":
            values[node.output[0]] = values[node.input[0]].reshape(values[node.input[1]])
    return values


def _affine(norm: onnx.NodeProto, values: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
    gamma, beta, mean, variance = (values[name] for name in norm.input[1:])
    gain = gamma / np.sqrt(variance + _attributes(norm)["epsilon"])
    return gain, beta - gain * mean


def _attributes(node: onnx.NodeProto) -> dict[str, Any]:
    return {each.name: helper.get_attribute_value(each) for each in node.attribute}
