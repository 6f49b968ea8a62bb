"""How networks run: silently, and mostly on one thread each, because requests run in parallel."""

import os

import numpy as np
from numpy.typing import NDArray

from app.faces.geometry import Pixels

# onnxruntime reports to its maker unless this is set before it is loaded. So import it from here alone.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime


def open_session(model: bytes, threads: int = 1) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
    # A second thread waits for its next share by spinning, which must end with the run.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.log_severity_level = 3  # errors only
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def bgr_planes(image: Pixels) -> NDArray[np.float32]:
    """An RGB image as a batch of one, in the layout that YuNet and MiniFASNet take."""
    return image.transpose(2, 0, 1)[np.newaxis, ::-1].astype(np.float32, order="C")
