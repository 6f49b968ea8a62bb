"""The tensors in a file of PyTorch's old format, read without PyTorch.

It holds five pickles: three of headers, the tensors' layouts, and the order of their storages. Each storage
follows, as a count and then that many numbers.
"""

import io
import math
import pickle
from collections import OrderedDict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Tensors = dict[str, NDArray[Any]]


class _Layout(NamedTuple):
    key: str
    dtype: str
    offset: int
    shape: tuple[int, ...]


def _layout(storage: tuple[Any, ...], offset: int, shape: tuple[int, ...], *_: object) -> _Layout:
    return _Layout(key=storage[2], dtype=storage[1], offset=offset, shape=shape)


class _Unpickler(pickle.Unpickler):
    """A pickle may name any function to call. This one knows four names, and they only hold data."""

    def find_class(self, module: str, name: str) -> Any:
        known = {
            "collections.OrderedDict": OrderedDict,
            "torch._utils._rebuild_tensor_v2": _layout,
            "torch.FloatStorage": "<f4",
            "torch.LongStorage": "<i8",
        }
        return known[f"{module}.{name}"]

    def persistent_load(self, pid: Any) -> Any:
        return pid


def read_tensors(data: bytes) -> Tensors:
    """They must be contiguous, as those of a saved network are."""
    file = io.BytesIO(data)
    *_, layouts, keys = (_Unpickler(file).load() for _ in range(5))
    dtypes = {layout.key: np.dtype(layout.dtype) for layout in layouts.values()}
    storages = {}
    for key in keys:
        count = int.from_bytes(file.read(8), "little")
        storages[key] = np.frombuffer(file.read(count * dtypes[key].itemsize), dtypes[key])
    return {
        name: storages[key][offset : offset + math.prod(shape)].reshape(shape)
        for name, (key, _, offset, shape) in layouts.items()
    }
