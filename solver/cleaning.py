"""Uncover one person's enrolled photos, using what the others show."""

import numpy as np
from scipy.special import softmax

from solver.arrays import Floats
from solver.filters import blur
from solver.recovery import Recovery, recover, structure

_A=2.5
_B=20.
_C=1.5

def clean(photos: Floats) -> Recovery:
    if len(photos) < 3:
        return Recovery(photos, np.zeros_like(photos))
    consensus = _consensus(photos)
    found = [recover(photo, consensus[None]) for photo in photos]
    hidden = np.stack([each.hidden for each in found])
    patches = np.stack([each.face for each in found])
    return Recovery(photos + hidden * (patches - photos), hidden)


def _consensus(photos: Floats) -> Floats:
    detail = structure(photos)
    agreement = blur(detail[:, None] * detail, _A)
    agreement[np.diag_indices(len(photos))] = -1
    support = blur(agreement.max(axis=1), _C)
    weights = softmax(_B * support, axis=0)
    trust = weights * support.clip(0.01) ** 2
    # gains
    logs = np.log(photos + 2)
    off=np.zeros((len(photos),1,1),'f')
    for _ in range(3):
        mean=(weights*(logs-off)).sum(0)
        off=(trust*(logs-mean)).sum((1,2),keepdims=True)/trust.sum((1,2),keepdims=True)
    return (weights*photos*np.exp(-off)).sum(0)
