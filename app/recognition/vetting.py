"""The guard at enrolment: one face under two names, or two faces under one."""

from collections.abc import Sequence
from uuid import UUID

import numpy as np

from app.recognition.matcher import Matcher
from app.recognition.roster import Roster, best_first
from app.recognition.types import Arrays, Vetting

_NAMED = 3
_UNMISTAKABLE = 1.5  # above the threshold


def vet(
    templates: Sequence[Arrays], person: UUID | None, roster: Roster, matcher: Matcher, threshold: float
) -> Vetting:
    own = roster.place(person)
    strangers = matcher.misfits(templates, roster, own)
    if not roster.people:
        return Vetting(not_the_person=strangers)
    scores = np.stack([matcher.weigh(template, roster, person).scores for template in templates])
    if own is not None:
        # A lookalike is no objection while the photo is more like the person it is added to.
        scores = np.where(scores > scores[:, [own]], scores, 0)
    # A sister whom one photo in three resembles must be let on the list, or she would pass as the other.
    sameness = np.maximum(np.median(scores, axis=0), scores.max(axis=0) - _UNMISTAKABLE)
    twin = roster.people[sameness.argmax()].id if sameness.max() >= threshold else None
    rivals = scores.max(axis=0)
    close = [roster.people[place].id for place in best_first(rivals, _NAMED) if rivals[place] >= threshold]
    return Vetting(twin, strangers, close)
