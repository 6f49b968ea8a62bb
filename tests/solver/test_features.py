import numpy as np
import pytest
from scipy import ndimage

from solver.despeckle import despeckle
from solver.lighting import normalise
from solver.orientation import histograms
from tests.support.planted import SHAPE, people, relative_error

FACES = people(11, 1)[:, 0]
LARGE = ndimage.zoom(FACES[0], 2).round().astype(np.uint8)


def test_normalising_removes_light_but_not_identity():
    face, relit, other = normalise(np.stack([FACES[0], FACES[0] * np.geomspace(0.2, 1, SHAPE[1]), FACES[1]]))
    assert np.vdot(face, relit) > 0.95
    assert abs(np.vdot(face, other)) < 0.2


@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_featureless_image_has_no_features(level):
    blank = np.full((1, *SHAPE), level, np.float32)
    assert not normalise(blank).any()
    assert np.abs(histograms(blank)).max() < 0.01


@pytest.mark.parametrize("direction", range(8))
def test_a_ramp_votes_for_its_direction(direction):
    down, across = np.indices(SHAPE, np.float32)
    ramp = across * np.cos(direction * np.pi / 4) + down * np.sin(direction * np.pi / 4)
    assert (histograms(ramp[None]).argmax(axis=1) == direction).all()


def test_histograms_ignore_contrast_and_the_rest_of_the_batch():
    together = histograms(FACES)
    assert together.shape == (11, 8, 24, 20)
    np.testing.assert_allclose(histograms(FACES[-1:] / 4 + 9)[0], together[-1], atol=0.01)


def test_full_opposite_votes_make_a_negative_look_the_same():
    np.testing.assert_allclose(histograms(255 - FACES, opposite=1), histograms(FACES, opposite=1), atol=0.01)


def test_a_majority_of_specks_is_removed():
    rng = np.random.default_rng(0)
    speckled = np.where(rng.random(LARGE.shape) < 0.6, rng.integers(256, size=LARGE.shape, dtype="u1"), LARGE)
    assert relative_error(despeckle(speckled).astype(float), LARGE) < 0.12


def test_ordinary_tiny_and_partly_noisy_images_are_not_despeckled():
    patched = LARGE.copy()
    patched[60:] = np.random.default_rng(0).integers(256, size=patched[60:].shape)
    for image in LARGE, LARGE[:1, :1], patched:
        assert despeckle(image) is image
