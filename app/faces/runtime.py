"""How networks run: silently, and on one thread each, because requests are what runs in parallel."""

import os
from pathlib import Path

# onnxruntime reports to its maker unless this is set before it is loaded. So import it from here alone.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime


def open_session(model: Path | bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3  # errors only
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
