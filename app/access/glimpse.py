"""One frame from a door. Only finding the face is always done; the costlier readings are made when asked."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal
from uuid import UUID

import numpy as np
from pydantic import BaseModel, ConfigDict

from app.faces import Face
from app.faces.liveness import Liveness, load_liveness
from app.faces.pose import Pose
from app.gallery.gallery import Gallery
from app.problems import Problem
from app.recognition import Finding, Verdict

Place = Literal["away", "near", "at_door"]

# A face's side, as a share of the frame's shorter one. To a tablet's camera, these are about 1 m and 1.6 m.
AT_DOOR, NEAR = 0.18, 0.11
MIN_PIXELS = 56  # of a face's side, however small the frame
MARGIN = 0.15  # of the frame; a face whose centre lies in it is beside the door
FACING = 0.35  # the greatest yaw of somebody who looks toward the camera: about 40°

COVERED = 0.2  # of the face

SAME_PERSON = 0.45  # the similarity of two frames a moment apart, though one of them be turned
ANOTHER_PERSON = 0.25  # below this it is somebody else, even if a cover came off in between
UNCHANGED = 0.9  # the correlation of two thumbnails
THUMBNAIL = (12, 10)


class Likeness(BaseModel):
    """Enough of a face to know it again for a few seconds."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    embedding: bytes
    thumbnail: bytes


@dataclass
class Glimpse:
    face: Face | None
    gallery: Gallery
    revision: int
    liveness: Liveness | None
    _findings: dict[UUID | None, Finding] = field(default_factory=dict)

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
        side, (columns, rows) = math.sqrt(width * height), self.face.frame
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

    def finding(self, claimed: UUID | None) -> Finding:
        if claimed not in self._findings:
            self._findings[claimed] = self.gallery.identify(self.seen, self.revision, claimed=claimed).finding
        return self._findings[claimed]

    def is_covered(self, finding: Finding) -> bool:
        """In a crop, whatever differs from the nearest person counts as hidden, so the bar is higher."""
        return finding.reason == "covered" or (finding.occlusion > COVERED and not self.seen.is_crop)

    def combine(self, scores: list[dict[UUID, float]], claimed: UUID | None) -> Verdict:
        return self.gallery.live.at(self.revision).model.combine(scores, claimed)

    @cached_property
    def likeness(self) -> Likeness:
        return Likeness(
            embedding=self._embedding.astype(np.float16).tobytes(), thumbnail=self._thumbnail.tobytes()
        )

    def similarity(self, other: Likeness) -> float:
        return float(self._embedding @ np.frombuffer(other.embedding, np.float16))

    def looks_unchanged(self, other: Likeness) -> bool:
        """Nearly free, and so good only for putting off a closer look."""
        return float(self._thumbnail @ np.frombuffer(other.thumbnail, np.float16)) > UNCHANGED

    @cached_property
    def _embedding(self) -> np.ndarray:
        if self.gallery.embedder is None:
            return self._thumbnail
        return self.gallery.embedder.embed(self.seen.chip)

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

    def glimpse(self, frame: bytes, revision: int) -> Glimpse:
        try:
            face = self._gallery.find_face(frame)
        except Problem as problem:
            if problem.code != "no_face":
                raise
            face = None
        return Glimpse(face, self._gallery, revision, self._liveness)
