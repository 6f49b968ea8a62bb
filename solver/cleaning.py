"""Uncover one person's enrolled photos, using what their other photos show."""

import numpy as np
from scipy.special import expit, softmax

from solver.arrays import Floats, flat
from solver.filters import blur, resize
from solver.lighting import local_contrast
from solver.recovery import Recovery, recover, redraw, working_size
from solver.typical import typical_face

_SHARPNESS = 20.0  # how quickly a lead in support becomes certainty
_CONFIRMED = 0.2  # the agreement at which two photos are taken to show the same thing
_OUTVOTED = 0.3  # how far behind the best photo's support a covered area falls
_HOPELESS = 0.6  # if most photos differ from the consensus over more than this share, there is no consensus


def clean(photos: Floats) -> Recovery:
    """Patch the covered parts of (n, rows, cols) grey photos. Both fields of the answer are stacks.

    A lone photo comes back as it is, and so do photos with too little in common to correct each other.
    """
    untouched = Recovery(photos, np.zeros_like(photos))
    if len(photos) == 1:
        return untouched
    small = working_size(photos)
    typical = typical_face(small)
    agreement = _agreement(small)
    # Sunglasses agree with sunglasses, so the tone of a typical face breaks the tie.
    support = agreement - 0.3 * _oddness(small, typical)
    known = expit(_SHARPNESS * (agreement.max(axis=0) - _CONFIRMED))
    consensus = _fill_gaps(_blend(small, support, agreement), known, typical)

    found = [recover(photo, consensus[None]) for photo in small]
    differs = np.stack([each.hidden for each in found])
    outvoted = expit(2 * _SHARPNESS * (support.max(axis=0) - support - _OUTVOTED))
    hidden = np.minimum(3 * blur(np.maximum(differs, outvoted), 1.0), 1)  # widened, to take the rim too
    if np.median(flat(hidden).mean(axis=1)) > _HOPELESS:
        return untouched
    patches, hidden = (resize(each, photos.shape) for each in (np.stack([f.face for f in found]), hidden))
    return Recovery(photos + hidden * (patches - photos), hidden)


def patch(photos: Floats, hidden: Floats, typical: Floats) -> Floats:
    """The same when it is known what is `hidden`. Where it is in every photo, the `typical` face shows."""
    hidden = np.minimum(3 * blur(hidden, 2.0), 1)
    shown = 1 - hidden + 1e-3
    levels = np.average(photos, axis=(1, 2), weights=shown, keepdims=True) + 1
    blend = np.average(photos * (levels.mean() / levels), axis=0, weights=shown)
    consensus = _fill_gaps(blend, 1 - hidden.min(axis=0), typical)[None]
    patches = np.stack([redraw(photo, consensus, area) for photo, area in zip(photos, hidden, strict=True)])
    return photos + hidden * (patches - photos)


def _agreement(photos: Floats) -> Floats:
    """Around each pixel of each photo, how well its fine detail matches that of the closest other photo."""
    detail = local_contrast(photos, scale=1.0, faint=0.02)
    best = [blur(own * np.delete(detail, i, axis=0), 4.0).max(axis=0) for i, own in enumerate(detail)]
    return blur(np.stack(best), 1.5)


def _oddness(photos: Floats, typical: Floats) -> Floats:
    """How much darker or lighter each area is than a typical face's, whatever the exposure."""
    ratios = np.log((photos + 2) / typical)
    return blur(np.abs(ratios - np.median(ratios, axis=(1, 2), keepdims=True)), 2.0)


def _blend(photos: Floats, support: Floats, agreement: Floats) -> Floats:
    """Take each area from the best-supported photos, after matching their exposures where they agree."""
    weights = softmax(_SHARPNESS * support, axis=0)
    trust = weights * np.maximum(agreement, 0.01) ** 2 + 1e-12
    logs = np.log(photos + 2)
    exposure = np.median(logs, axis=(1, 2), keepdims=True)
    for _ in range(2):
        mean = (weights * (logs - exposure)).sum(axis=0)
        exposure = np.average(logs - mean, axis=(1, 2), weights=trust, keepdims=True)
    blended: Floats = (weights * photos * np.exp(exposure.mean() - exposure)).sum(axis=0)
    return blended


def _fill_gaps(face: Floats, known: Floats, typical: Floats) -> Floats:
    """Where the face is not known, use the typical one in the tone of the surroundings."""
    tone = blur((known + 1e-3) * face, 5.0) / blur((known + 1e-3) * typical, 5.0)
    filled: Floats = known * face + (1 - known) * tone * typical
    return filled
