import numpy as np
import pytest

from solver import lh_esrc, lrr
from solver.arrays import unit
from tests.support.planted import covered, labelled, people, relative_error

FACES = people(5, 9)


def test_lrr_removes_planted_specks_and_links_mostly_the_same_person():
    images, labels = labelled(FACES - 120)
    images = unit(images)
    rng = np.random.default_rng(0)
    specks = (rng.random(images.shape) < 0.02) * rng.choice([-0.1, 0.1], images.shape).astype(np.float32)
    Z, cleaned = lrr.represent(images + specks, lam=0.05)
    assert relative_error(cleaned, images) < 0.4 * relative_error(images + specks, images)
    assert np.abs(Z[labels[:, None] == labels]).sum() > 0.7 * np.abs(Z).sum()  # chance is 0.2


def test_covered_probes_are_known_among_people_trained_apart():
    learnt = [
        *lh_esrc.train(*labelled(FACES[:3, :8])),
        *lh_esrc.train(*labelled(FACES[3:4, :1])),
        *lh_esrc.train(*labelled(FACES[4:, :2])),
    ]
    classifier = lh_esrc.Classifier([lh_esrc.describe(person) for person in learnt])
    assert [classifier.scores(covered(probe)).argmax() for probe in FACES[:, 8]] == [0, 1, 2, 3, 4]


def test_a_stranger_scores_far_below_the_person():
    classifier = lh_esrc.Classifier([lh_esrc.describe(*lh_esrc.train(*labelled(FACES[:1, :3])))])
    assert classifier.scores(FACES[1, 8])[0] < 0.2 < 0.8 < classifier.scores(FACES[0, 8])[0]


@pytest.mark.parametrize(("photos", "eigenfaces"), [([0], 1), ([0, 0, 0], 1), ([0, 1], 2)])
def test_there_are_no_more_eigenfaces_than_distinct_photos(photos, eigenfaces):
    [person] = lh_esrc.train(*labelled(FACES[:1, photos]))
    assert len(person.eigenfaces) == eigenfaces
