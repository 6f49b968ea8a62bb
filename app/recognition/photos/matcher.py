"""Scores a photo against each person by the prior, and lowers the scores where the gallery is more alike."""

import hashlib
from collections.abc import Sequence
from uuid import UUID

import numpy as np

from app.faces import Embedder, Face
from app.problems import Problem
from app.recognition.matcher import Weighing
from app.recognition.photos import alikeness, prior
from app.recognition.photos.layout import View
from app.recognition.photos.lens import Lens, centroid, likeness
from app.recognition.photos.misfits import misfits
from app.recognition.photos.panel import Panel
from app.recognition.roster import Roster
from app.recognition.types import SHAPE, Arrays, Member, owners
from solver.arrays import Floats

_SHARED_COVER = 6.0  # the score lost for each share of a view that is covered in both


class PhotoMatcher:
    def __init__(self, embedder: Embedder | None) -> None:
        known = prior.load()
        if embedder and f"{View.WHOLE.name}/{embedder.fingerprint}/axes" not in known:
            raise _uncalibrated()
        self._panel = Panel(known, embedder)
        self._has_embedding = embedder is not None
        names = [witness.name for witness in self._panel.witnesses]
        self._lenses = [Lens.of(known, view, names) for view in View]
        self.fingerprint = (
            f"photos/{hashlib.sha256(prior.FILE.read_bytes()).hexdigest()[:12]}/{'+'.join(names)}"
        )

    def describe(self, face: Face, *, as_probe: bool) -> Arrays:
        appearance, cover = self._panel.look(face)
        template: Arrays = {
            "grey": face.grey(SHAPE).round().astype(np.uint8),
            "view": np.array(cover.view, np.uint8),
            "hidden": np.array(cover.hidden, np.float32),
            "shown": np.array([cover.shown(view) for view in View], np.float32),
        }
        for view in [cover.view] if as_probe else View:
            code = self._lenses[view].code(self._panel.describe(appearance, cover, view))
            template[view.name] = code.astype(np.float16)
        return template

    def index(self, members: Sequence[Member]) -> Arrays:
        index: Arrays = {}
        shown = [member.stack("shown") for member in members]
        for view, lens in zip(View, self._lenses, strict=True):
            photos = [member.stack(view.name) for member in members]
            codes = np.stack([centroid(own, seen[:, view]) for own, seen in zip(photos, shown, strict=True)])
            crowding, enrolled = lens.cohort.crowding(codes), np.concatenate(photos)
            crossed = likeness(enrolled @ codes.T, crowding, lens.cohort.crowding(enrolled)[:, None])
            index[view.name] = codes
            index[f"{view.name}/crowding"] = crowding
            index[f"{view.name}/covered"] = np.array([1 - seen[:, view].max() for seen in shown])
            index[f"{view.name}/impostors"] = alikeness.summary(lens.scale(crossed), owners(members))
        return index

    def weigh(self, probe: Arrays, roster: Roster, claimed: UUID | None) -> Weighing:
        view = View(int(probe["view"]))
        lens, code = self._lenses[view], probe[view.name].astype(np.float32)
        cosines, crowding = roster.cosines(view.name, code), roster.column(f"{view.name}/crowding")
        scores = lens.scale(likeness(cosines, crowding, lens.cohort.crowding(code[None])))
        scores -= _SHARED_COVER * np.minimum(roster.column(f"{view.name}/covered"), 1 - probe["shown"][view])
        level, spread = alikeness.level(scores), alikeness.spread(roster.column(f"{view.name}/impostors"))
        scores = np.minimum(scores, (scores - level) / spread)
        return Weighing(
            scores if self._has_embedding else _on_texture_alone(scores, view), float(probe["hidden"])
        )

    def misfits(self, offered: Sequence[Arrays], roster: Roster, own: int | None) -> list[int]:
        held = [] if own is None else list(roster.people[own].member.photos.values())
        return misfits(held, offered, self._lenses)


def _on_texture_alone(scores: Floats, view: View) -> Floats:
    """A like beard or hairline takes a rare stranger further than the prior says, above all with no eyes."""
    scores = scores * (0.8 if view is View.WITHOUT_EYES else 1)
    return np.minimum(scores, 4 + 0.6 * (scores - 4))


def _uncalibrated() -> Problem:
    detail = (
        "This version has no calibration for that embedding network, so it could admit strangers. "
        "Put the maker's file in its place, or remove it; `rdlrr models` checks it."
    )
    return Problem(503, "bad_weights", detail)
