import numpy as np
import pytest

from bench import plain
from solver import rdlrr
from solver.arrays import flat, one_hot, unit
from solver.probe import Dictionary
from tests.support.planted import BLOCK, SHAPE, covered, labelled, people, relative_error

FACES = unit(labelled(people(4, 7) - 120)[0]).reshape(4, 7, *SHAPE)
GALLERY, LABELS = labelled(FACES[:, :6])
PROBES = FACES[:, 6]


def block(area=BLOCK):
    return covered(np.zeros(SHAPE, np.float32), area, level=0.04)


def test_training_stops_once_the_constraints_hold():
    model = rdlrr.train(GALLERY, LABELS, tolerance=1e-3)
    assert max(model.residuals.values()) < 1e-3 <= max(model.history[-2].values())
    assert relative_error(model.Z.T @ flat(model.D) + flat(model.E), flat(GALLERY)) < 1e-3
    assert relative_error(model.W @ model.Z, one_hot(LABELS)) < 1e-3
    assert model.D.dtype == model.W.dtype == np.float32


def test_training_puts_planted_occluders_in_the_error_images():
    occluders = np.zeros_like(GALLERY)
    for person in range(4):
        occluders[6 * person] = block(np.s_[8 * person : 8 * person + 16, 5 * person : 5 * person + 16])
    model = rdlrr.train(GALLERY + occluders, LABELS)
    assert relative_error(model.E[::6], occluders[::6]) < 0.4
    assert relative_error(model.Z.T @ flat(model.D), flat(GALLERY)) < 0.5 * relative_error(
        GALLERY + occluders, GALLERY
    )


def test_a_probes_planted_occluder_goes_to_its_error_image():
    model = rdlrr.train(GALLERY, LABELS)
    for person, probe in enumerate(PROBES):
        split = Dictionary(model.D).split(probe + block())
        assert relative_error(split.E, block()) < 0.05
        assert (model.W @ split.z).argmax() == person


def test_a_probe_reaches_the_plain_solvers_optimum():
    x = covered(PROBES[0], level=0.04)
    expected = plain.split(flat(GALLERY).T.astype(float), x)
    split = Dictionary(GALLERY).split(x, tolerance=1e-6, max_iterations=1000)
    assert relative_error(split.z, expected) < 0.02


def test_training_agrees_with_the_plain_solver():
    D, W = plain.train(GALLERY, LABELS)
    model = rdlrr.train(GALLERY, LABELS)
    assert relative_error(flat(model.D).T, D) < 0.1
    for person, probe in enumerate(PROBES):
        z, plain_z = Dictionary(model.D).split(probe).z, plain.split(D, probe)
        assert relative_error(z @ flat(model.D), D @ plain_z) < 0.05
        assert (model.W @ z).argmax() == (W @ plain_z).argmax() == person


def test_a_probe_leaves_no_trace_in_the_dictionary():
    dictionary = Dictionary(GALLERY)
    first = dictionary.split(PROBES[0])
    dictionary.split(PROBES[1])
    np.testing.assert_array_equal(dictionary.split(PROBES[0]).z, first.z)


@pytest.mark.parametrize("photos", [[0], [0, 0, 0], [0, 1, 2, 3, 6, 12, 13]])
def test_lone_repeated_and_uneven_photos_are_learnt(photos):
    model = rdlrr.train(GALLERY[photos], LABELS[photos])
    for person in set(LABELS[photos]):
        scores = model.W @ Dictionary(model.D).split(PROBES[person]).z
        assert scores.argmax() == person
        assert scores[person] > 0.5


def test_blank_images_give_finite_answers():
    blank = np.zeros((2, *SHAPE), np.float32)
    model = rdlrr.train(blank, np.arange(2))
    assert np.isfinite(model.W).all()
    assert not Dictionary(model.D).split(blank[0]).z.any()
