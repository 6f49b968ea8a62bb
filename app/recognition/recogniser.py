"""Turns faces into templates, and templates into groups and models."""

from collections.abc import Sequence

from app.faces import Embedder, Face, Input
from app.recognition import person
from app.recognition.crops import CropMatcher
from app.recognition.matcher import Matcher
from app.recognition.model import Model
from app.recognition.photos import PhotoMatcher
from app.recognition.roster import Group
from app.recognition.types import Arrays, Member, Training, Tuning


class Recogniser:
    def __init__(self, input: Input, embedder: Embedder | None, tuning: Tuning) -> None:
        self._tuning = tuning
        self._matcher: Matcher = PhotoMatcher(embedder) if input == "photos" else CropMatcher()
        self.fingerprint = self._matcher.fingerprint

    def describe(self, face: Face, *, as_probe: bool = False) -> Arrays:
        return self._matcher.describe(face, as_probe=as_probe)

    def train(self, members: Sequence[Member]) -> Training:
        return person.train(members, self._tuning)

    def group(self, members: Sequence[Member], learnt: Arrays | None) -> Group:
        return Group(person.people(members, learnt), self._matcher.index(members))

    def model(self, groups: Sequence[Group]) -> Model:
        return Model(groups, self._matcher, self._tuning)
