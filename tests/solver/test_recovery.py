import numpy as np
import pytest

from solver.cleaning import clean
from solver.recovery import recover
from tests.support.planted import BLOCK, SHAPE, covered, people, relative_error

PROBE, *_REST = people(1, 7)[0]
PHOTOS = np.stack(_REST)


@pytest.mark.parametrize("photos", [1, 2, 6])
@pytest.mark.parametrize(("area", "level"), [(BLOCK, 250), (np.s_[29:], 220), (np.s_[7:17], 20)])
def test_a_covered_face_is_redrawn_and_the_cover_found(photos, area, level):
    found = recover(covered(PROBE, area, level), PHOTOS[:photos])
    assert relative_error(found.face, PROBE) < 0.03
    assert np.abs(found.hidden - covered(np.zeros(SHAPE), area, 1)).mean() < 0.08


def test_new_light_is_not_taken_for_a_cover():
    relit = PROBE * np.linspace(0.3, 0.8, SHAPE[1], dtype=np.float32)
    found = recover(relit, PHOTOS[:1])
    assert found.hidden.mean() < 0.01
    assert relative_error(found.face, relit) < 0.03


def test_photos_covered_in_different_places_clean_each_other():
    corners = [np.s_[:20, :16], np.s_[:20, 24:], np.s_[28:, :16], np.s_[28:, 24:]]
    found = clean(np.stack([covered(photo, corner) for photo, corner in zip(PHOTOS, corners, strict=False)]))
    assert relative_error(found.face, PHOTOS[:4]) < 0.05
    assert all(hidden[corner].mean() > 0.95 for hidden, corner in zip(found.hidden, corners, strict=True))


@pytest.mark.parametrize("photos", [1, 2, 6])
def test_uncovered_photos_are_left_alone(photos):
    found = clean(PHOTOS[:photos])
    assert found.hidden.mean() < 0.01
    np.testing.assert_allclose(found.face, PHOTOS[:photos], atol=1)


@pytest.mark.parametrize("level", [0, 128, 255])
def test_featureless_images_give_pictures_in_range(level):
    blank = np.full((2, *SHAPE), level, np.float32)
    for found in recover(blank[0], PHOTOS), recover(PROBE, blank), recover(blank[0], blank), clean(blank):
        assert 0 <= found.face.min() <= found.face.max() <= 255
        assert 0 <= found.hidden.min() <= found.hidden.max() <= 1
        assert found.face.dtype == found.hidden.dtype == np.float32
