"""Reading the layers' parameters from dlib's serialised face network."""

import io
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Tensor = NDArray[np.float32]

# A layer opens with its name as a dlib string: the byte 1, the length, the characters.
_LAYER_NAME = re.compile(rb"\x01(?:\x05(con_4)|\x07(affine_)|\x04(fc_2))")
_INPUT_NAME = b"input_rgb_image_sized"


@dataclass(frozen=True)
class Convolution:
    """With the affine layer that follows it folded in."""

    filters: Tensor
    biases: Tensor
    stride: int
    padding: int


@dataclass(frozen=True)
class Network:
    mean_colour: Tensor
    convolutions: list[Convolution]
    projection: Tensor


class _Stream(io.BytesIO):
    def integer(self) -> int:
        (control,) = self.read(1)
        magnitude = int.from_bytes(self.read(control & 0x0F), "little")
        return -magnitude if control & 0x80 else magnitude

    def integers(self, count: int) -> list[int]:
        return [self.integer() for _ in range(count)]

    def real(self) -> float:
        return math.ldexp(*self.integers(2))

    def tensor(self) -> Tensor:
        _version, *shape = self.integers(5)
        return np.frombuffer(self.read(4 * math.prod(shape)), "<f4")


def parse(data: bytes) -> Network:
    stream = _Stream(data)
    stream.seek(data.index(_INPUT_NAME) + len(_INPUT_NAME))
    mean_colour = np.array([stream.real() for _ in "RGB"], np.float32)
    convolutions = []
    for name in _layers(data, stream):
        if name == b"con_4":
            parameters = stream.tensor()
            count, rows, columns, stride, _, padding = stream.integers(6)
            filters, biases = parameters[:-count].reshape(count, -1, rows, columns), parameters[-count:]
        elif name == b"affine_":
            gain, offset = stream.tensor().reshape(2, -1)
            folded = filters * gain.reshape(-1, 1, 1, 1)
            convolutions.append(Convolution(folded, biases * gain + offset, stride, padding))
        else:
            outputs, inputs = stream.integers(2)
            return Network(mean_colour, convolutions, stream.tensor().reshape(inputs, outputs))
    raise ValueError("the network has no last layer")


def _layers(data: bytes, stream: _Stream) -> Iterator[bytes]:
    """Skip to each layer that has parameters. The others are fixed by the architecture."""
    while match := _LAYER_NAME.search(data, stream.tell()):
        stream.seek(match.end())
        yield match[match.lastindex or 0]
