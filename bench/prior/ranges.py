"""Runs SFace as its makers wrote it, to learn the range of each channel for 8-bit arithmetic."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import onnx

from app.faces.embedding import network_input
from app.faces.geometry import Pixels
from app.faces.runtime import open_session
from solver.arrays import Floats


def makers_outputs(file: Path, chips: Iterable[Pixels]) -> Iterator[list[Floats]]:
    """For each chip, the embedding and then the input of each PReLU."""
    model = onnx.load(file)
    del model.graph.input[1:]  # the file lists its weights as inputs
    inner = (node.input[0] for node in model.graph.node if node.op_type == "PRelu")
    model.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, inner))
    session = open_session(model.SerializeToString())
    for chip in chips:
        yield session.run(None, {"data": network_input(chip).transpose(2, 0, 1)[None].astype(np.float32)})


def measure_ranges(file: Path, chips: Iterable[Pixels]) -> Floats:
    largest = [
        np.concatenate([np.abs(layer).max(axis=(0, 2, 3)) for layer in outputs[1:]])
        for outputs in makers_outputs(file, chips)
    ]
    return np.asarray(np.max(largest, axis=0).clip(1e-4), np.float32)
