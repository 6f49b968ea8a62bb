import os
import pickle

import pytest

from app.faces import Weights
from app.faces.liveness import load_liveness
from app.faces.torch_file import read_tensors
from app.faces.weights import MINIFASNET_CLOSE, MINIFASNET_WIDE
from app.problems import Problem


def test_people_score_high_and_their_prints_low(shared, reader, tmp_path):
    liveness = load_liveness(Weights(shared / "models", tmp_path))
    live, prints = (
        [liveness.score(reader.nearest_face(path.read_bytes()).surroundings) for path in takes]
        for takes in ((shared / "data/nuaa" / kind).glob("*/*-00.jpg") for kind in ("live", "print"))
    )
    assert min(live) > 0.5
    assert max(prints) < 0.15


def test_it_needs_both_of_its_makers_files(shared, tmp_path):
    (tmp_path / MINIFASNET_CLOSE.name).symlink_to(shared / "models" / MINIFASNET_CLOSE.name)
    assert load_liveness(Weights(tmp_path, tmp_path)) is None
    (tmp_path / MINIFASNET_WIDE.name).symlink_to(shared / "models" / MINIFASNET_CLOSE.name)
    with pytest.raises(Problem, match="is damaged"):
        load_liveness(Weights(tmp_path, tmp_path))


def test_a_file_of_weights_can_name_no_function_of_its_own():
    with pytest.raises(KeyError, match="getcwd"):
        read_tensors(pickle.dumps(os.getcwd))
