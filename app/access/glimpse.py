"""One frame from a door. Only finding the face is always done; the costlier readings are made when asked."""

import math
from dataclasses import dataclass, field
from typing import Literal
from uuid import UUID

import numpy as np
from pydantic import BaseModel, ConfigDict

from app.faces import Face
from app.faces.liveness import Liveness, load_liveness
from app.faces.pose import Pose
from app.gallery.gallery import Gallery
from app.lazy import cached_property
from app.problems import Problem
from app.recognition import Answer, Probe
from solver.arrays import Floats

Place = Literal["away", "near", "at_door"]

# A face's side, as a share of the frame's shorter one. To a tablet's camera, these are about 1 m and 1.6 m.
AT_DOOR, NEAR = 0.18, 0.11
MIN_PIXELS = 56  # of a face's side, however small the frame
MARGIN = 0.15  # of the frame; a face whose centre lies in it is beside the door
FACING = 0.35  # the greatest yaw of somebody who looks toward the camera: about 40°

SAME_PERSON = 0.5  # the similarity of two frames a moment apart, though one of them be turned
SAME_PERSON_FAR_TURNED = 0.42  # the same, past FACING; other people are then less alike too
ANOTHER_PERSON = 0.35  # below this it is somebody else, even if a cover came off in between
SKETCH_BIAS = 0.22  # with no embedding, any two faces are this much more alike
UNCHANGED = 0.9  # the correlation of two thumbnails
THUMBNAIL = (12, 10)


class Appearance(BaseModel):
    """Enough of a face to know it again for a few seconds."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    features: bytes
    thumbnail: bytes


@dataclass
class Glimpse:
    face: Face | None
    gallery: Gallery
    revision: int
    liveness: Liveness | None
    _answers: dict[UUID | None, Answer] = field(default_factory=dict)

    @property
    def seen(self) -> Face:
        assert self.face is not None
        return self.face

    @cached_property
    def place(self) -> Place:
        if self.face is None:
            return "away"
        if self.face.is_crop:
            return "at_door"
        left, top, width, height = self.face.box
        side, (columns, rows) = math.sqrt(width * height), self.face.photo_size
        off_centre = max(abs((left + width / 2) / columns - 0.5), abs((top + height / 2) / rows - 0.5))
        if side >= max(AT_DOOR * min(columns, rows), MIN_PIXELS) and off_centre < 0.5 - MARGIN:
            return "at_door"
        return "near" if side >= NEAR * min(columns, rows) else "away"

    @cached_property
    def pose(self) -> Pose:
        return Pose(yaw=0, size=1, x=0, y=0) if self.seen.is_crop else Pose.of(self.seen.landmarks)

    @property
    def is_facing(self) -> bool:
        """Whether somebody stands at the door and looks toward the camera."""
        return self.place == "at_door" and abs(self.pose.yaw) <= FACING

    @cached_property
    def live(self) -> float | None:
        """Near 1 for a person and near 0 for a picture. None if the server can't tell."""
        return self.liveness.score(self.seen.surroundings) if self.liveness else None

    def answer(self, claimed: UUID | None) -> Answer:
        if claimed not in self._answers:
            self._answers[claimed] = self.gallery.identify(self._probe, self.revision, claimed=claimed)
        return self._answers[claimed]

    def decide(self, scores: dict[UUID, float], claimed: UUID | None) -> Answer:
        return self.gallery.live.at(self.revision).model.decide(scores, claimed)

    def is_covered(self, claimed: UUID | None) -> bool:
        return bool(self._probe.covers) or self.answer(claimed).reason == "covered"

    @property
    def occlusion(self) -> float:
        return self._probe.occlusion

    @cached_property
    def appearance(self) -> Appearance:
        return Appearance(
            features=self._features.astype(np.float16).tobytes(), thumbnail=self._thumbnail.tobytes()
        )

    def similarity(self, other: Appearance) -> float:
        cosine = float(self._features @ np.frombuffer(other.features, np.float16))
        return cosine - SKETCH_BIAS if self._probe.embedding is None else cosine

    def follows(self, other: Appearance, person: UUID | None, least_similarity: float) -> bool:
        """Whether this is still that face, though it has turned or uncovered. `person` is whose it was."""
        if self.gallery.embedder:
            return self.similarity(other) >= least_similarity
        return person is None or self.answer(person).resembles(person)  # a sketch changes too much

    def looks_unchanged(self, other: Appearance) -> bool:
        """Nearly free, and so good only for putting off a closer look."""
        return float(self._thumbnail @ np.frombuffer(other.thumbnail, np.float16)) > UNCHANGED

    @cached_property
    def _probe(self) -> Probe:
        return self.gallery.probe(self.seen)

    @property
    def _features(self) -> Floats:
        return self._probe.sketch if self._probe.embedding is None else self._probe.embedding

    @cached_property
    def _thumbnail(self) -> np.ndarray:
        grey = self.seen.grey(THUMBNAIL).ravel()
        grey -= grey.mean()
        return np.asarray(grey / (np.linalg.norm(grey) + 1e-6), np.float16)


class Lookout:
    """Reads the frames of every door."""

    def __init__(self, gallery: Gallery) -> None:
        self._gallery = gallery
        self._liveness = load_liveness(gallery.weights) if gallery.input == "photos" else None
        self.input = gallery.input
        self.checks_pictures = self._liveness is not None

    def glimpse(self, frame: bytes, revision: int, *, for_turns: bool) -> Glimpse:
        try:
            face = self._gallery.find_face(frame, precise=for_turns)
        except Problem as problem:
            if problem.code != "no_face":
                raise
            face = None
        return Glimpse(face, self._gallery, revision, self._liveness)
