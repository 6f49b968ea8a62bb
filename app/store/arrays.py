"""Named arrays as bytes: a line of JSON, then the raw values. No pickle, and far quicker than .npz."""

import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray


def pack(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    header = [(name, array.dtype.str, array.shape) for name, array in arrays.items()]
    return b"".join([json.dumps(header).encode(), b"\n", *(array.tobytes() for array in arrays.values())])


def unpack(data: bytes) -> dict[str, NDArray[Any]]:
    offset = data.index(b"\n") + 1
    arrays = {}
    for name, dtype, shape in json.loads(data[:offset]):
        arrays[name] = np.frombuffer(data, dtype, math.prod(shape), offset).reshape(shape).copy()
        offset += arrays[name].nbytes
    return arrays
