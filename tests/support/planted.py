"""Made-up faces with a known decomposition."""

import numpy as np
from scipy import ndimage

SHAPE = (48, 40)
BLOCK = np.s_[10:34, 6:26]


def people(count, photos, seed=0):
    """Grey levels (count, photos, rows, cols). A person is one pattern under varying light: rank two."""
    rng = np.random.default_rng(seed)
    patterns = ndimage.gaussian_filter(rng.normal(size=(count, 1, *SHAPE)), (0, 0, 1, 1))
    patterns = 120 + 25 * patterns / patterns.std()
    light = 1 + rng.uniform(-0.25, 0.25, (count, photos, 1, 1)) * np.linspace(-1, 1, SHAPE[1])
    return (patterns * light).clip(0, 255).astype(np.float32)


def labelled(faces):
    """The stack and labels that the solvers take."""
    return faces.reshape(-1, *SHAPE), np.repeat(np.arange(len(faces)), faces.shape[1])


def covered(image, area=BLOCK, level=250):
    image = image.copy()
    image[area] = level
    return image


def relative_error(found, truth):
    return np.linalg.norm(found - truth) / np.linalg.norm(truth)
