import numpy as np
import pytest
from scipy import ndimage

from bench import plain
from solver.filters import blur
from solver.lasso import Lasso
from solver.proximal import shrink_entries, shrink_singular_values
from solver.ridge import ridge_inverse


def random(*shape):
    return np.random.default_rng(0).normal(size=shape).astype(np.float32)


def test_entries_move_toward_zero_and_stop_there():
    assert shrink_entries(np.array([-3, -0.5, 0, 1, 2.5]), 1).tolist() == [-2, 0, 0, 0, 1.5]


@pytest.mark.parametrize("shape", [(12, 7), (7, 12), (9, 9), (1, 5)])
@pytest.mark.parametrize("threshold", [0.01, 2, 100])
def test_singular_values_shrink_as_with_a_full_svd(shape, threshold):
    matrices = random(3, *shape)
    shrunk = shrink_singular_values(matrices, threshold)
    assert shrunk.dtype == np.float32
    np.testing.assert_allclose(shrunk, [plain.shrink(matrix, threshold) for matrix in matrices], atol=1e-3)


def test_ridge_inverse_copes_with_repeated_atoms():
    gram = np.ones((4, 4), np.float32)
    np.testing.assert_allclose(ridge_inverse(gram, 0.1) @ (gram + 0.1 * np.eye(4)), np.eye(4), atol=1e-5)


def test_blur_is_scipys_gaussian_averaged_over_whole_cells():
    images = random(2, 13, 10)
    expected = ndimage.gaussian_filter(images, (0, 1.5, 1.5))
    cells = expected[:, :12, :9].reshape(2, 4, 3, 3, 3).mean(axis=(2, 4))
    np.testing.assert_allclose(blur(images, 1.5), expected, atol=1e-6)
    np.testing.assert_allclose(blur(images, 1.5, stride=3), cells, atol=1e-6)


def test_lasso_finds_a_planted_code_and_meets_the_optimality_conditions():
    atoms = random(60, 40) / 40**0.5
    signal = atoms[3] - 2 * atoms[17]
    code = Lasso(atoms @ atoms.T, lam=0.05).solve(atoms @ signal, tolerance=1e-6, max_iterations=2000)
    pull = atoms @ (signal - code @ atoms)
    assert np.flatnonzero(code).tolist() == [3, 17]
    np.testing.assert_allclose(pull[[3, 17]], [0.05, -0.05], atol=1e-4)
    assert np.abs(pull).max() < 0.0501
