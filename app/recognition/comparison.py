"""One probe against one version of the gallery. Each step is taken when something first needs it."""

from dataclasses import dataclass
from uuid import UUID

import numpy as np
from scipy.special import expit

from app.lazy import cached_property
from app.recognition import calibration
from app.recognition.calibration import UNMISTAKABLE
from app.recognition.cover import visible
from app.recognition.decomposition import Decomposer, Decomposition, split_over
from app.recognition.features import CELLS
from app.recognition.index import Index, best_first
from app.recognition.pictures import Pictures
from app.recognition.prior import prior
from app.recognition.probe import Probe
from app.recognition.shortlist import Shortlist
from solver.arrays import Floats, flat
from solver.orientation import agreement, weighted
from solver.recovery import find_hidden, redraw

_DRAWN_FROM = 12  # atoms at most
_FACE_LIKE = 0.2  # the local cosine with other people's mean above which part of a crop is taken for a face


@dataclass(frozen=True, eq=False)
class Comparison:
    probe: Probe
    index: Index
    threshold: float
    claimed: UUID | None = None

    @cached_property
    def registered(self) -> Probe:
        """A crop is registered already, and a bare face well enough for the network and the pictures."""
        if self.probe.chip is None or self._is_for_the_network_alone:
            return self.probe
        likeliest = self.index.atoms(int(self._first_cosines.argmax()))
        return self.probe.registered_to(likeliest.faces[:_DRAWN_FROM])

    @cached_property
    def cosines(self) -> Floats:
        """With everybody. Unless the network has no doubt, it looks a second time."""
        first, probe = self.probe, self.registered
        if probe.embedder is None:
            return self._first_cosines if probe is first else self.index.cosines(probe)
        lead = calibration.of_the_network(self._first_cosines, first.cover).max() - self.threshold
        # A cover misplaces a face, so that even a low score may be wrong.
        is_covered = bool(first.covers or probe.covers)
        if (lead if is_covered else abs(lead)) >= UNMISTAKABLE and probe.cover == first.cover:
            return self._first_cosines
        return self.index.cosines(probe.embedded_again(mirrored=not is_covered))

    @cached_property
    def shortlist(self) -> Shortlist:
        return self.index.shortlist(self.probe, self.cosines, self.claimed)

    @cached_property
    def decomposition(self) -> Decomposition:
        probe, few = self.registered, self.shortlist
        if probe.odds is None or probe.seems_bare:
            return few.decomposer.decompose(probe.x)
        return Decomposer(few.D, few.W, few.gamma, visible(probe.odds)).decompose(probe.shown)

    @cached_property
    def scores(self) -> Floats:
        """For everybody in the index."""
        if self.probe.odds is None:
            return self.for_everybody(self._crop_scores())
        if self.probe.embedding is None:
            return self.for_everybody(
                calibration.without_the_network(self.decomposition.Wz, len(self.index.people))
            )
        scores = calibration.of_the_network(self.cosines, self.registered.cover)
        if self.registered.covers:  # on a bare face Wz would add nothing but the likeness of the camera
            scores[self.shortlist.places] += calibration.beside_the_network(self.decomposition.Wz)
        return scores

    def for_everybody(self, listed: Floats) -> Floats:
        """The shortlist's scores, and the lowest for everybody else."""
        scores = np.full(len(self.index.people), -np.inf, np.float32)
        scores[self.shortlist.places] = listed
        return scores

    @cached_property
    def hidden(self) -> Floats:
        """From 0 where the face shows to 1 where something covers it."""
        if self.probe.seems_bare:
            return np.zeros(CELLS, np.float32)
        probe = self.registered
        odds = self.decomposition.odds(probe.x) + (0 if probe.odds is None else probe.odds)
        return find_hidden(probe.grey, self._nearest_atoms[0], odds)

    def pictures(self) -> Pictures:
        faces, z = self._nearest_atoms
        grey = self.registered.grey
        return Pictures.of(grey, redraw(grey, faces, self.hidden, z.clip(0) + np.float32(0.01)), self.hidden)

    @cached_property
    def _first_cosines(self) -> Floats:
        return self.index.cosines(self.probe)

    @cached_property
    def _nearest_atoms(self) -> tuple[Floats, Floats]:
        """The faces of the best person's atoms that the decomposition used most, and their z."""
        if self._is_for_the_network_alone:  # nobody else's atoms are then needed
            atoms = self.index.atoms(int(self.scores.argmax()))
            z = split_over(atoms.D, self.probe.x, self.index.gamma)
        else:
            best = self.scores[self.shortlist.places].argmax()
            atoms, z = self.shortlist.atoms[best], self.decomposition.z[self.shortlist.labels == best]
        most_used = best_first(z, _DRAWN_FROM)
        return atoms.faces[most_used], z[most_used]

    @property
    def _is_for_the_network_alone(self) -> bool:
        return self.probe.seems_bare and self.probe.embedding is not None

    def _crop_scores(self) -> Floats:
        """A crop fits no prior, so the other people are the yardstick.

        A stranger could borrow a lead by wearing that person's scarf. So it counts only as far as it holds
        where the crop looks like anybody's face. Without a lead, it must be like theirs nearly everywhere.
        """
        x, few = self.probe.x, self.shortlist
        ranking = calibration.leads(self.decomposition.Wz + few.decomposer.without_error(x))
        best = ranking.argmax()
        anybody = few.means.sum(axis=0) - few.means[best] + prior().nobody[0]
        face_like = np.asarray(expit(20 * (agreement(x, anybody) - _FACE_LIKE)), np.float32)
        lead = calibration.leads(few.decomposer.in_detail(weighted(x[None], face_like)[0]))[best]
        theirs = np.concatenate([few.D[few.labels == best], few.means[[best]]])
        sameness = np.quantile(flat(agreement(x, theirs)), 0.02, axis=1).max()
        return calibration.with_best(ranking, max(lead, 10 * (sameness - 0.26)))
