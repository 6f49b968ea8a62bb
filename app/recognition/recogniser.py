"""Turns faces into probes and templates, and templates into shards and models."""

import hashlib
from collections.abc import Sequence

from app.faces import Embedder, Face, Input, sface
from app.recognition import prior
from app.recognition.human import is_human
from app.recognition.model import Model
from app.recognition.probe import Probe
from app.recognition.shard import Shard, Training, train
from app.recognition.source import Source
from app.recognition.template import template
from app.recognition.types import Arrays, Member, Tuning

TEMPLATE_VERSION = 3  # raise it when templates or learnt arrays change; servers then rebuild


class Recogniser:
    def __init__(self, input: Input, embedder: Embedder | None, tuning: Tuning) -> None:
        self._embedder = embedder
        self._tuning = tuning
        fitted = hashlib.sha256(prior.FILE.read_bytes() + sface.RANGES.read_bytes()).hexdigest()[:12]
        self.fingerprint = f"{input}/{TEMPLATE_VERSION}/{fitted}" + (f"+{embedder.name}" if embedder else "")

    def probe(self, face: Face, *, two_cores: bool = False) -> Probe:
        return Probe.of(face, self._embedder.on_two_cores if self._embedder and two_cores else self._embedder)

    def is_human(self, face: Face) -> bool:
        return is_human(face, self._embedder)

    def template(self, face: Face) -> Arrays:
        return template(face, self._embedder)

    def train(self, members: Sequence[Member]) -> Training:
        return train(members, self._tuning)

    def model(self, shards: Sequence[Shard], source: Source) -> Model:
        return Model(shards, source, self._tuning)
