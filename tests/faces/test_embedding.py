"""SFace in 8-bit arithmetic, and the runtime that it runs on."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from app.faces import Weights, load_embedder
from app.faces.weights import SFACE
from bench.prior.ranges import makers_outputs
from tests.faces.helpers import encoded, refusal


def test_it_agrees_with_the_makers_file(model_dir, reader, scene, shared, orl):
    masked = sorted((shared / "data/mfr2").glob("*/*"))[::40]
    photos = [encoded(scene), orl["s1"][0].read_bytes(), *(path.read_bytes() for path in masked)]
    chips, embedder = (
        [reader.nearest_face(photo).chip for photo in photos],
        load_embedder(Weights(model_dir, Path())),
    )
    theirs = [outputs[0][0] for outputs in makers_outputs(model_dir / SFACE.name, chips)]
    cosines = [
        embedder.embed(chip) @ own / np.linalg.norm(own) for chip, own in zip(chips, theirs, strict=True)
    ]
    assert min(cosines) > 0.97
    assert np.mean(cosines) > 0.99


def test_two_cores_give_the_same_embedding(model_dir, reader, scene):
    chip, embedder = reader.nearest_face(encoded(scene)).chip, load_embedder(Weights(model_dir, Path()))
    assert np.array_equal(embedder.on_two_cores.embed(chip), embedder.embed(chip))


def test_without_its_file_there_is_no_embedder(tmp_path):
    assert load_embedder(Weights(tmp_path, tmp_path)) is None


def test_an_altered_network_is_refused(model_dir, tmp_path):
    altered = bytearray((model_dir / SFACE.name).read_bytes())
    altered[len(altered) // 2] ^= 1
    (tmp_path / SFACE.name).write_bytes(altered)
    assert f"{SFACE.name} is damaged" in refusal(load_embedder, Weights(tmp_path, tmp_path)).detail


WATCH_THE_IMPORT = """
import os, sys

def watch(event, details):
    if event == "import" and details[0] == "onnxruntime":
        print(os.environ["ORT_DISABLE_TELEMETRY"])
        os._exit(0)

sys.addaudithook(watch)
import {module}
"""


@pytest.mark.parametrize("module", ["app.main", "app.commands.models", "app.faces.liveness"])
def test_telemetry_is_off_before_onnxruntime_is_loaded(module):
    command = [sys.executable, "-u", "-c", WATCH_THE_IMPORT.format(module=module)]
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    assert subprocess.run(command, env=environment, capture_output=True, text=True).stdout == "1\n"
