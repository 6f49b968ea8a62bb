"""A door whose frames are letters, so that the rules of a visit are tested apart from recognition.

A and B are enrolled, and x, y and z are strangers. `a` is A unrecognised, `m` is A in a mask and
unrecognised, and `p` is a picture of A. `.` is an empty doorway, `,` is A far off, and `<` is A in profile.
`1`, `2` and `3` are a stranger who walks across the picture.
"""

from types import SimpleNamespace

from app.access.glimpse import Appearance, Glimpse
from app.faces.pose import Pose
from app.recognition import Answer

HEADS = dict.fromkeys("Aamp,<", "A") | dict.fromkeys("123", "w")
RECOGNISED = {"A": "A", "B": "B", "p": "A"}


class Scripted(Glimpse):
    def __init__(self, letter, ids):
        self.letter, self.ids = letter, ids
        self.face = None if letter == "." else letter
        self.place = {".": "away", ",": "near"}.get(letter, "at_door")
        self.pose = Pose(yaw=0.6 * (letter == "<"), size=1, x=int(letter) if letter.isdigit() else 0, y=0)
        self.live = 0.0 if letter == "p" else 1.0
        self.appearance = Appearance(features=HEADS.get(letter, letter).encode(), thumbnail=letter.encode())

    def answer(self, claimed):
        person = self.ids.get(RECOGNISED.get(self.letter))
        scores = {person: 9.0} if person else {}
        match = self.decide(scores, claimed).match
        return SimpleNamespace(match=match, scores=scores)

    def is_covered(self, claimed):
        return self.letter == "m"

    def decide(self, scores, claimed):
        for person in [claimed] if claimed else self.ids.values():
            if scores.get(person) == 9.0:
                return Answer(person, None, 9.0, 4.0)
        return Answer(None, "below_threshold", 0.0, 4.0)

    def similarity(self, other):
        return float(self.appearance.features == other.features)

    def follows(self, other, person, least_similarity):
        return self.similarity(other) >= least_similarity

    @property
    def occlusion(self):
        return 0.5 * self.is_covered(None)

    def looks_unchanged(self, other):
        return self.appearance.thumbnail == other.thumbnail
