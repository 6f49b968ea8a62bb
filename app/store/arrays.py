"""Named arrays as bytes: a checksum, a line of JSON, then the raw values. No pickle; quicker than .npz."""

import json
import math
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

FORMAT = 2
_CHECKSUM_BYTES = 4


def pack(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    body = encode(arrays)
    return _checksum(body) + body


def is_intact(data: bytes) -> bool:
    body = memoryview(data)[_CHECKSUM_BYTES:]
    return bool(body) and data.startswith(_checksum(body))


def unpack(data: bytes) -> dict[str, NDArray[Any]] | None:
    """None if the bytes are not the ones that were packed."""
    return decode(data, _CHECKSUM_BYTES) if is_intact(data) else None


def encode(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    """Without the checksum."""
    header = [(name, array.dtype.str, array.shape) for name, array in arrays.items()]
    return b"".join([json.dumps(header).encode(), b"\n", *(array.tobytes() for array in arrays.values())])


def decode(data: bytes, start: int = 0) -> dict[str, NDArray[Any]]:
    offset = data.index(b"\n", start) + 1
    arrays = {}
    for name, dtype, shape in json.loads(data[start:offset]):
        arrays[name] = np.frombuffer(data, dtype, math.prod(shape), offset).reshape(shape).copy()
        offset += arrays[name].nbytes
    return arrays


def _checksum(body: bytes | memoryview) -> bytes:
    return zlib.crc32(body).to_bytes(_CHECKSUM_BYTES)
