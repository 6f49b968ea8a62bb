"""The guard at enrolment: one face under two names, or two faces under one."""

from collections.abc import Sequence
from uuid import UUID, uuid4

import numpy as np

from app.recognition.matcher import Matcher
from app.recognition.person import people
from app.recognition.roster import Group, Roster, best_first
from app.recognition.types import Arrays, Member, Tuning, Vetting

_TWINS_NAMED = 3


def vet(
    templates: Sequence[Arrays], person: UUID | None, roster: Roster, matcher: Matcher, threshold: float
) -> Vetting:
    if not roster.people:
        return Vetting(not_the_person=_odd_ones_out(templates, matcher))
    weighings = [matcher.weigh(template, roster, person) for template in templates]
    scores = np.stack([weighing.scores for weighing in weighings])
    own = roster.place(person)
    if own is None:
        strangers, rivals = _odd_ones_out(templates, matcher), scores.max(axis=0)
    else:
        strangers = [i for i, weighing in enumerate(weighings) if weighing.scores[own] < weighing.doubt]
        # A lookalike is no objection while the photo is more like the person it is added to.
        rivals = np.where(scores > scores[:, [own]], scores, 0).max(axis=0)
    twins = [
        roster.people[place].id for place in best_first(rivals, _TWINS_NAMED) if rivals[place] >= threshold
    ]
    return Vetting(next(iter(twins), None), strangers, twins)


def _odd_ones_out(templates: Sequence[Arrays], matcher: Matcher) -> list[int]:
    """A newcomer's photos that are unlike the rest. If all are, the first says who the person is."""

    def is_odd(index: int) -> bool:
        rest = [Member(uuid4(), {uuid4(): other for i, other in enumerate(templates) if i != index})]
        roster = Roster([Group(people(rest, None), matcher.index(rest))], Tuning.gamma)
        weighing = matcher.weigh(templates[index], roster, None)
        return bool(weighing.scores[0] < weighing.doubt)

    odd = [index for index in range(len(templates)) if len(templates) > 1 and is_odd(index)]
    return odd[1:] if len(odd) == len(templates) else odd
