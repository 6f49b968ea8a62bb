import numpy as np
import pytest

from app.recognition.calibration import FEWEST_PEOPLE, threshold
from app.recognition.photos import alikeness, prior


@pytest.mark.parametrize("people", [FEWEST_PEOPLE, 1000])
def test_the_threshold_admits_the_stated_share_of_strangers(people):
    best = np.random.default_rng(0).standard_normal((10_000, people), np.float32).max(axis=1)
    assert np.mean(best >= threshold(0.05, people)) == pytest.approx(0.05, abs=0.01)


def test_a_few_people_get_no_lower_a_threshold():
    assert threshold(0.001, 1) == threshold(0.001, FEWEST_PEOPLE) < threshold(0.001, 10_000)


@pytest.mark.parametrize(("level", "spread"), [(0, 1), (1.5, 1), (0.5, 1.4)])
def test_a_gallery_reveals_how_alike_its_strangers_are(level, spread):
    scores = np.random.default_rng(0).normal(level, spread, (80, 80)).astype(np.float32)
    np.fill_diagonal(scores, 8)
    assert np.mean([alikeness.level(row) for row in scores]) == pytest.approx(level, abs=0.1)
    assert alikeness.spread(alikeness.summary(scores, np.arange(80))) == pytest.approx(spread, abs=0.08)


def test_a_lone_person_is_assumed_to_have_lookalikes():
    alone = np.array([[9]], np.float32)
    assert alikeness.level(alone[0]) > 1
    assert alikeness.spread(alikeness.summary(alone, np.zeros(1, int))) == 1


def test_the_prior_is_small_and_survives_being_stored(tmp_path):
    assert prior.FILE.stat().st_size < 5e6
    arrays = {"large": np.random.default_rng(0).normal(size=(200, 100)), "small": np.arange(3.0)}
    prior.save(arrays, tmp_path / "prior.npz")
    loaded = prior.load(tmp_path / "prior.npz")
    assert loaded.keys() == arrays.keys()
    assert all(np.allclose(loaded[name], array, atol=0.02) for name, array in arrays.items())
