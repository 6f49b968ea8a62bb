"""Decisions and the enrolment guard, on Caltech's people."""

from dataclasses import replace
from types import SimpleNamespace
from uuid import uuid4

import numpy as np
import pytest

from app.problems import Problem
from app.recognition import Recogniser, Tuning
from bench import direct
from bench.direct import Seen


@pytest.fixture(scope="module")
def faces(faces_of):
    return faces_of("caltech", 10)


@pytest.fixture(scope="module")
def model(faces, photos):
    return direct.enrol(faces.gallery, photos)


@pytest.fixture
def visitor(faces, photos):
    person, face = faces.probes[0]
    return SimpleNamespace(id=person, face=face, template=photos.describe(face))


@pytest.fixture
def stranger(faces, photos):
    return photos.describe(faces.strangers[0].face)


def painted(face, rows, colour):
    chip = face.chip.copy()
    chip[rows] = colour
    return replace(face, chip=chip)


def test_a_claim_holds_only_for_the_person_themselves(model, faces, visitor):
    other = next(person for person, _ in faces.gallery if person != visitor.id)
    assert model.identify(visitor.template, claimed=visitor.id).match == visitor.id
    assert model.identify(visitor.template, claimed=other).match is None
    assert model.identify(visitor.template, claimed=uuid4()).match is None


@pytest.mark.parametrize("method", ["fused", "rdlrr", "lh_esrc"])
def test_no_method_admits_strangers(model, faces, photos, method):
    assert not any(model.identify(photos.describe(face), method).match for _, face in faces.strangers)


def test_one_face_under_two_names_is_too_close_to_call(faces, photos, visitor):
    twin = uuid4()
    copies = [Seen(twin, face) for person, face in faces.gallery if person == visitor.id]
    finding = direct.enrol([*faces.gallery, *copies], photos).identify(visitor.template)
    assert (finding.match, finding.reason) == (None, "too_close")


def test_a_mask_is_measured_and_taken_off_in_the_pictures(model, photos, visitor):
    finding = model.identify(photos.describe(painted(visitor.face, np.s_[100:], 20), as_probe=True))
    pictures, bare = finding.pictures(), visitor.template["grey"].astype(float)
    assert finding.match == visitor.id
    assert 0.35 < finding.occlusion < 0.65
    assert np.abs(pictures.recovered - bare)[30:].mean() < np.abs(pictures.aligned - bare)[30:].mean() / 3
    assert pictures.error[30:].mean() < 100 < pictures.error[:20].mean()


def test_a_mask_with_sunglasses_leaves_too_little(model, photos, visitor):
    hidden = painted(painted(visitor.face, np.s_[88:], (150, 190, 220)), np.s_[50:84], 15)
    finding = model.identify(photos.describe(hidden, as_probe=True))
    assert (finding.match, finding.reason) == (None, "covered")
    assert model.combine([finding.scores] * 3).match is None


def test_one_frame_neither_wins_nor_spoils_an_attempt(model, visitor, stranger):
    own, other = model.identify(visitor.template).scores, model.identify(stranger).scores
    assert model.combine([own, other, own]).match == visitor.id
    assert model.combine([other, own, other]).match is None


def test_the_guard_names_a_face_that_is_already_enrolled(model, visitor, stranger):
    assert model.vet([visitor.template], None).already_enrolled_as == visitor.id
    assert model.vet([visitor.template], visitor.id).already_enrolled_as is None
    assert model.vet([stranger], None).already_enrolled_as is None


def test_the_guard_picks_out_somebody_elses_photo(model, faces, photos, visitor):
    others = [photos.describe(face) for _, face in faces.strangers]
    refused = model.vet([visitor.template, *others], visitor.id).not_the_person
    assert 0 not in refused
    assert len(refused) >= 0.8 * len(others)


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 2, 1, 3)])
def test_two_people_are_not_enrolled_under_one_name(faces, photos, order):
    empty, templates = photos.model([]), [photos.describe(face) for _, face in faces.gallery[:18]]
    for first in range(0, 15, 3):
        both = templates[first : first + 2] + templates[first + 3 : first + 5]
        refused = empty.vet([both[index] for index in order], None).not_the_person
        assert [order[index] for index in refused] == [2, 3]


def test_the_guard_lets_a_lookalike_be_enrolled_and_accepts_a_mask(faces, photos, model, visitor):
    for newcomer in {person for person, _ in faces.gallery}:
        others = direct.enrol([seen for seen in faces.gallery if seen.person != newcomer], photos)
        own = [photos.describe(face) for person, face in faces.gallery if person == newcomer]
        assert others.vet(own, None).already_enrolled_as is None
    masked = photos.describe(painted(visitor.face, np.s_[90:], 200))
    assert model.vet([masked], visitor.id).not_the_person == []


def test_a_network_with_no_calibration_is_refused():
    with pytest.raises(Problem, match="no calibration"):
        Recogniser("photos", SimpleNamespace(fingerprint="another-network"), Tuning())
