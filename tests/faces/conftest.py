import pytest
from PIL import Image

from app.faces import FaceReader, Weights


@pytest.fixture(scope="session")
def reader(model_dir, tmp_path_factory):
    return FaceReader("photos", Weights(model_dir, tmp_path_factory.mktemp("cache")))


@pytest.fixture
def scene(shared):
    """A 640×423 colour frame of one person in a room."""
    with Image.open(shared / "data/caltech/c01/001.jpg") as image:
        return image.copy()
