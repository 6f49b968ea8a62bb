"""The guard at enrolment: one face under two names, or two faces under one."""

from collections.abc import Sequence
from uuid import UUID, uuid4

import numpy as np

from app.recognition.matcher import Matcher
from app.recognition.person import people
from app.recognition.roster import Group, Roster, best_first
from app.recognition.types import Arrays, Member, Tuning, Vetting

_NAMED = 3
_UNMISTAKABLE = 1.5  # above the threshold
_ALONE = 1.2  # what a score loses in a gallery of one person, which has nobody to compare with


def vet(
    templates: Sequence[Arrays], person: UUID | None, roster: Roster, matcher: Matcher, threshold: float
) -> Vetting:
    if not roster.people:
        return Vetting(not_the_person=_odd_ones_out(templates, matcher))
    weighings = [matcher.weigh(template, roster, person) for template in templates]
    scores = np.stack([weighing.scores for weighing in weighings])
    own = roster.place(person)
    if own is None:
        strangers = _odd_ones_out(templates, matcher)
    else:
        strangers = [i for i, each in enumerate(weighings) if each.scores[own] < each.doubt[own]]
        # A lookalike is no objection while the photo is more like the person it is added to.
        scores = np.where(scores > scores[:, [own]], scores, 0)
    # A sister whom one photo in three resembles must be let on the list, or she would pass as the other.
    sameness = np.maximum(np.median(scores, axis=0), scores.max(axis=0) - _UNMISTAKABLE)
    twin = roster.people[sameness.argmax()].id if sameness.max() >= threshold else None
    rivals = scores.max(axis=0)
    close = [roster.people[place].id for place in best_first(rivals, _NAMED) if rivals[place] >= threshold]
    return Vetting(twin, strangers, close)


def _odd_ones_out(templates: Sequence[Arrays], matcher: Matcher) -> list[int]:
    """A newcomer's photos that are unlike the rest. If all are, the first says who the person is."""

    def is_odd(index: int) -> bool:
        rest = [Member(uuid4(), {uuid4(): other for i, other in enumerate(templates) if i != index})]
        roster = Roster([Group(people(rest, None), matcher.index(rest))], Tuning.gamma)
        weighing = matcher.weigh(templates[index], roster, None)
        return bool(weighing.scores[0] + _ALONE < weighing.doubt[0])

    odd = [index for index in range(len(templates)) if len(templates) > 1 and is_odd(index)]
    return odd[1:] if len(odd) == len(templates) else odd
