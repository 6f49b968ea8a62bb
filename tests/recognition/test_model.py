"""Decisions and the enrolment guard, on Caltech's people."""

from dataclasses import replace
from types import SimpleNamespace
from uuid import uuid4

import numpy as np
import pytest
from PIL import Image

from app.access.evidence import medians
from app.faces import CHIP, Embedder, load_embedder
from app.faces.geometry import scaling, shift, warp
from app.recognition import Probe, Recogniser, Tuning, is_same_photo
from app.recognition.human import is_human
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
    return SimpleNamespace(id=person, face=face, template=photos.template(face), probe=photos.probe(face))


@pytest.fixture
def stranger(faces, photos):
    return photos.template(faces.strangers[0].face)


def painted(face, rows, colour):
    chip = face.chip.copy()
    chip[rows] = colour
    return replace(face, chip=chip)


def test_a_claim_holds_only_for_the_person_themselves(model, faces, visitor):
    other = next(person for person, _ in faces.gallery if person != visitor.id)
    assert model.identify(visitor.probe, claimed=visitor.id).match == visitor.id
    assert model.identify(visitor.probe, claimed=other).match is None
    assert model.identify(visitor.probe, claimed=uuid4()).match is None


@pytest.mark.parametrize("method", ["fused", "rdlrr", "lh_esrc"])
def test_no_method_admits_strangers(model, faces, photos, method):
    assert not any(model.identify(photos.probe(face), method).match for _, face in faces.strangers)


def test_one_face_under_two_names_is_too_close_to_call(faces, photos, visitor):
    twin = uuid4()
    copies = [Seen(twin, face) for person, face in faces.gallery if person == visitor.id]
    answer = direct.enrol([*faces.gallery, *copies], photos).identify(visitor.probe)
    assert (answer.match, answer.reason) == (None, "too_close")


def test_a_mask_is_measured_and_taken_off_in_the_pictures(model, photos, visitor):
    answer = model.identify(photos.probe(painted(visitor.face, np.s_[100:], 20)), draw=True)
    pictures, bare = answer.pictures, visitor.template["grey"].astype(float)
    assert answer.match == visitor.id
    assert 0.35 < answer.occlusion < 0.65
    assert np.abs(pictures.recovered - bare)[60:].mean() < np.abs(pictures.aligned - bare)[60:].mean() / 3
    assert pictures.error[60:].mean() < 100 < pictures.error[:40].mean()
    assert pictures.recovered.shape == pictures.cover.shape == (96, 80)
    assert pictures.cover[:40].mean() < 20 < 235 < pictures.cover[60:].mean()
    assert pictures.cover.mean() / 255 == pytest.approx(answer.occlusion, abs=0.01)


@pytest.mark.parametrize(
    ("is_masked", "lead", "looks"),
    [(False, 3, 1), (False, 0.5, 2), (False, -0.5, 2), (False, -3, 1), (True, 7, 1), (True, -3, 2)],
)
def test_the_network_looks_twice_only_when_that_may_change_the_answer(
    model, photos, visitor, monkeypatch, is_masked, lead, looks
):
    face = painted(visitor.face, np.s_[100:], 20) if is_masked else visitor.face
    score, embed, embedded = model.identify(photos.probe(face)).score, Embedder.embed, []
    monkeypatch.setattr(model, "threshold", lambda _: score - lead)
    monkeypatch.setattr(Embedder, "embed", lambda *arguments: embedded.append(1) or embed(*arguments))
    assert (model.identify(photos.probe(face)).match == visitor.id) == (lead > 0)
    assert len(embedded) == looks


def test_a_photo_is_the_same_though_its_face_is_found_a_hair_away(faces, photos, visitor):
    nudged = replace(visitor.face, chip=warp(visitor.face.chip, shift(0.05, 0.05), (CHIP, CHIP)))
    others = [photos.template(face) for person, face in faces.gallery if person == visitor.id]
    assert nudged.digest != visitor.face.digest
    assert is_same_photo(photos.template(nudged), visitor.template)
    assert not any(is_same_photo(other, visitor.template) for other in others)


def test_a_mask_with_sunglasses_leaves_too_little(model, photos, visitor):
    hidden = painted(painted(visitor.face, np.s_[88:], (150, 190, 220)), np.s_[50:84], 15)
    answer = model.identify(photos.probe(hidden))
    assert (answer.match, answer.reason) == (None, "covered")
    assert model.decide(answer.scores).match is None


def test_one_frame_neither_wins_nor_spoils_an_attempt(model, visitor, stranger):
    own, other = model.identify(visitor.probe).scores, model.identify(Probe.from_template(stranger)).scores
    assert model.decide(medians([own, other, own])).match == visitor.id
    assert model.decide(medians([other, own, other])).match is None


def test_the_checks_name_a_face_that_is_already_enrolled(model, visitor, stranger):
    assert model.check_enrolment([visitor.template], None).already_enrolled_as == visitor.id
    assert model.check_enrolment([visitor.template], visitor.id).already_enrolled_as is None
    assert model.check_enrolment([stranger], None).already_enrolled_as is None


def test_the_checks_pick_out_somebody_elses_photo(model, faces, photos, visitor):
    others = [photos.template(face) for _, face in faces.strangers]
    refused = model.check_enrolment([visitor.template, *others], visitor.id).not_the_person
    assert 0 not in refused
    assert len(refused) >= 0.8 * len(others)


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 2, 1, 3)])
def test_two_people_are_not_enrolled_under_one_name(faces, photos, order):
    empty, templates = direct.model_of([], photos), [photos.template(face) for _, face in faces.gallery[:18]]
    for first in range(0, 15, 3):
        both = templates[first : first + 2] + templates[first + 3 : first + 5]
        refused = empty.check_enrolment([both[index] for index in order], None).not_the_person
        assert [order[index] for index in refused] == [2, 3]


def test_the_checks_let_a_lookalike_be_enrolled_and_accept_a_mask(faces, photos, model, visitor):
    for newcomer in {person for person, _ in faces.gallery}:
        others = direct.enrol([seen for seen in faces.gallery if seen.person != newcomer], photos)
        own = [photos.template(face) for person, face in faces.gallery if person == newcomer]
        assert others.check_enrolment(own, None).already_enrolled_as is None
    masked = photos.template(painted(visitor.face, np.s_[90:], 200))
    assert model.check_enrolment([masked], visitor.id).not_the_person == []


def test_scores_stay_in_range(model, photos, visitor):
    blank = photos.probe(painted(visitor.face, np.s_[:], 0))
    for method in ("fused", "rdlrr", "lh_esrc"):
        answer = model.identify(blank, method, uuid4())
        assert answer.match is None
        assert all(-10 <= score <= 30 for score in answer.scores.values())


@pytest.mark.parametrize("name", ["D", "W"])
def test_the_trained_arrays_change_a_covered_faces_score(faces, photos, visitor, name):
    members = direct.members(faces.gallery, photos)
    training, probe = photos.train(members), photos.probe(painted(visitor.face, np.s_[100:], 20))
    people, D = list(training.atoms), [own["D"] for own in training.atoms.values()]
    spoilt = {
        "D": {"atoms": {id: training.atoms[id] | {"D": D[n - 1]} for n, id in enumerate(people)}},
        "W": {"learnt": training.learnt | {"W": np.roll(training.learnt["W"], 4, axis=0)}},
    }
    sound, other = (
        direct.model_of([(members, each)], photos).identify(probe, draw=True)
        for each in (training, replace(training, **spoilt[name]))
    )
    assert sound.score > other.score + 1
    if name == "D":
        assert np.abs(sound.pictures.recovered - other.pictures.recovered.astype(int)).mean() > 0.5


def test_without_the_network_W_chooses_whose_face_is_drawn(faces, visitor):
    recogniser = Recogniser("photos", None, Tuning())
    members = direct.members(faces.gallery, recogniser)
    training, probe = recogniser.train(members), recogniser.probe(visitor.face)
    sound, other = (
        direct.model_of([(members, each)], recogniser).identify(probe, draw=True).pictures.recovered
        for each in (training, replace(training, learnt=training.learnt | {"W": -training.learnt["W"]}))
    )
    assert np.abs(sound - other.astype(int)).mean() > 5


def test_registration_undoes_a_shift_and_a_change_of_scale(photos, visitor):
    masked = painted(visitor.face, np.s_[104:], 20)
    moved = replace(masked, chip=warp(masked.chip, shift(-3, -11) @ scaling(1.08, 1.08), (CHIP, CHIP)))
    probe, wanted = photos.probe(moved), visitor.probe.grey
    before, after = (
        np.abs(each.grey - wanted)[:44].mean() for each in (probe, probe.registered_to(wanted[None]))
    )
    assert after < before / 4


@pytest.mark.parametrize("bare_photos", [1, 0])
def test_an_enrolled_mask_leaves_no_folds_in_the_recovered_face(faces, photos, visitor, bare_photos):
    def folded(face):
        return painted(painted(face, np.s_[92:], (150, 190, 220)), np.s_[92::8], (60, 80, 110))

    own = [face for person, face in faces.gallery if person == visitor.id]
    gallery = [Seen(visitor.id, face) for face in (*own[:bare_photos], *map(folded, own[1:]))]
    pictures = direct.enrol(gallery, photos).identify(photos.probe(folded(visitor.face)), draw=True).pictures

    def folds(picture):
        return np.abs(np.diff(picture[52:90, 10:70].mean(axis=1), 2)).mean()

    assert folds(pictures.recovered) < folds(pictures.aligned) / 5


def test_a_doubtful_detection_must_look_like_a_person(weights, shared, visitor):
    with Image.open(shared / "data/baboon.png") as image:
        baboon = np.asarray(image.convert("RGB").resize((CHIP, CHIP)))
    doubtful = replace(visitor.face, confidence=0.82)
    for embedder in (load_embedder(weights), None):
        assert is_human(painted(doubtful, np.s_[100:], 20), embedder)
        assert not is_human(replace(doubtful, chip=baboon), embedder)
