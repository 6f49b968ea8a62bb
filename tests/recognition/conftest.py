import pytest

from app.faces import FaceReader, Weights, load_embedder
from app.recognition import Recogniser, Tuning
from bench import protocols
from bench.direct import Faces


@pytest.fixture(scope="session")
def weights(model_dir, tmp_path_factory):
    return Weights(model_dir, tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def photos(weights):
    return Recogniser("photos", load_embedder(weights), Tuning())


@pytest.fixture(scope="session")
def crops():
    return Recogniser("crops", None, Tuning())


@pytest.fixture(scope="session")
def faces_of(weights, model_dir):
    """A protocol's faces, with one in `stride` of its visitors."""

    def faces_of(name, stride=1, precise=False):
        protocol = protocols.load(name).thinned(stride)
        return Faces.of(protocol, FaceReader(protocol.input, weights), precise=precise)

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RDLRR_MODEL_DIR", str(model_dir))  # protocols that cover a photo's face look there
        yield faces_of
