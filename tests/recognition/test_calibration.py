import numpy as np
import pytest

from app.recognition import prior
from app.recognition.calibration import FEWEST_PEOPLE, leads, level, threshold


@pytest.mark.parametrize("people", [FEWEST_PEOPLE, 1000])
def test_the_threshold_admits_the_stated_share_of_strangers(people):
    best = np.random.default_rng(0).standard_normal((10_000, people), np.float32).max(axis=1)
    assert np.mean(best >= threshold(0.05, people)) == pytest.approx(0.05, abs=0.01)


def test_a_few_people_get_no_lower_a_threshold():
    assert threshold(0.001, 1) == threshold(0.001, FEWEST_PEOPLE) < threshold(0.001, 10_000)


def mean_level(alike, shift, people=500):
    scores = np.random.default_rng(0).standard_normal((200, people))
    scores[:, :alike] += shift
    scores[:, -1] = 8
    return np.mean([level(row) for row in scores])


def test_the_level_is_how_much_more_alike_everybody_is():
    assert mean_level(0, 0) < 0.15
    assert mean_level(500, 1.5) == pytest.approx(1.5, abs=0.1)


def test_a_minority_is_not_diluted_by_unlike_colleagues():
    assert mean_level(10, 2.5) > 10 * (2.5 * 10 / 500)


@pytest.mark.parametrize("people", [1, 2, 3, 4])
def test_a_few_people_are_assumed_to_have_lookalikes(people):
    assert level(np.array([9, 0, 0, 0][:people], np.float32)) > 0.9


def test_a_lead_is_over_the_others_alone():
    found = leads(np.array([0.8, 0.1, 0.0, -0.1], np.float32))
    assert found[0] > 4 > 0 > found[1] > found[2] > found[3]
    assert np.isfinite(leads(np.zeros(3, np.float32))).all()


def test_the_prior_is_small():
    assert prior.FILE.stat().st_size < 2e6
