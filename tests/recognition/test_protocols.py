"""Real faces, with default settings. The floors sit a little below the figures in docs/measurements.md."""

from dataclasses import replace
from uuid import NAMESPACE_OID, uuid5

import pytest

from app.faces import FaceReader
from app.recognition import Recogniser, Tuning
from bench import direct, protocols
from bench.direct import Faces, Seen
from bench.subgroups import Subgroup, strangers_admitted


def test_visitors_are_read_as_the_server_reads_them(weights):
    reader, caltech = FaceReader("photos", weights), protocols.load("caltech")
    few = caltech.probes[:10]
    faces = Faces.of(replace(caltech, gallery=few, probes=few, strangers=few), reader)
    quick = [reader.nearest_face(sample.encoded(), precise=False).digest for sample in few]
    assert [face.digest for _, face in faces.probes] == [face.digest for _, face in faces.strangers] == quick
    assert [face.digest for _, face in faces.gallery] != quick


@pytest.mark.parametrize(
    ("name", "stride", "rank_1"),
    [("yaleb-1-5", 4, 96), ("baboon-80", 3, 95), ("mixed-60", 3, 95), ("both-bands", 6, 98)],
)
def test_covered_and_dark_crops_are_ranked_first(crops, faces_of, name, stride, rank_1):
    assert direct.run(faces_of(name, stride), crops).rank_1 >= rank_1


@pytest.mark.parametrize("name", ["caltech", "caltech-scarf-all"])
def test_a_lookalike_is_enrolled_so_that_she_cannot_pass_as_the_other(photos, faces_of, name):
    members = direct.members(faces_of(name, 1000).gallery, photos)
    objections = [
        direct.train(members[:number], photos).check_enrolment([*member.photos.values()], None)
        for number, member in enumerate(members)
        if number
    ]
    assert any(each.too_close for each in objections)
    assert not any(each.already_enrolled_as for each in objections)


def test_a_shortlist_keeps_the_right_person(crops, faces_of, monkeypatch):
    monkeypatch.setattr("app.recognition.index.WHOLE_GALLERY", 0)
    assert direct.run(faces_of("baboon-60", 4), crops).rank_1 >= 98


@pytest.mark.parametrize("name", ["yaleb-strangers-40", "yaleb-strangers-40-same-place"])
def test_a_shared_occluder_admits_no_stranger(crops, faces_of, name):
    result = direct.run(faces_of(name), crops)
    assert result.strangers_admitted <= 1
    assert result.admitted >= 90


@pytest.mark.parametrize(
    ("name", "admitted"),
    [
        ("caltech", 99),
        ("orl", 99),
        ("minority", 97),
        ("mfr2", 78),
        ("rmfrd", 42),
        ("caltech-sunglasses-probes", 94),
        ("caltech-scarf-all", 95),
    ],
)
def test_photos_admit_the_enrolled_and_not_strangers(photos, faces_of, name, admitted):
    result = direct.run(faces_of(name), photos)
    assert result.strangers_admitted <= 1
    assert result.admitted >= admitted


@pytest.mark.parametrize(("name", "admitted"), [("caltech", 80), ("orl", 50), ("minority", 50)])
def test_photos_are_calibrated_without_the_embedding_too(faces_of, name, admitted):
    result = direct.run(faces_of(name, precise=True), Recogniser("photos", None, Tuning()))
    assert result.strangers_admitted <= 1
    assert result.admitted >= admitted


@pytest.mark.parametrize(
    ("their_light", "step", "others_each"), [("[1-5]", 2, 1), ("[1-5]", 6, 3), ("[45]", 7, 5)]
)
def test_strangers_cannot_borrow_one_persons_light(crops, shared, weights, their_light, step, others_each):
    def seen(folder, light, chosen):
        paths = sorted(folder.glob(f"subset{light}_*"))[chosen]
        return [
            Seen(uuid5(NAMESPACE_OID, folder.name), reader.nearest_face(path.read_bytes())) for path in paths
        ]

    reader, (first, *people) = FaceReader("crops", weights), sorted((shared / "data" / "yaleb").iterdir())
    gallery = seen(first, their_light, slice(None, None, step))
    gallery += [each for other in people[:19] for each in seen(other, "1", slice(others_each))]
    strangers = [each for other in people[25:] for each in seen(other, "[45]", slice(None, None, 3))]
    assert direct.run(Faces(gallery, gallery[:1], strangers), crops).strangers_admitted == 0


@pytest.mark.parametrize(("name", "kind"), [("orl", "photos"), ("yaleb-strangers-40", "crops")])
@pytest.mark.parametrize("enrolled", [1, 6])
def test_a_gallery_of_a_few_photos_keeps_out_strangers_from_its_own_camera(
    faces_of, request, name, kind, enrolled
):
    faces = faces_of(name)
    few = replace(faces, gallery=faces.gallery[:enrolled], probes=faces.probes[:1])
    assert direct.run(few, request.getfixturevalue(kind)).strangers_admitted <= 1


@pytest.mark.parametrize(("name", "few"), [("rmfrd", 5), ("caltech-sunglasses-all", 2)])
def test_a_few_in_an_office_keep_out_the_strangers_who_look_like_them(photos, faces_of, name, few):
    office = faces_of("caltech", 1000).gallery
    admitted, attempts = strangers_admitted(Subgroup(name, faces_of(name), few, office), photos)
    assert admitted <= 0.005 * attempts


def test_without_the_network_many_photos_of_one_person_admit_no_stranger(faces_of):
    faces = faces_of("caltech", precise=True)
    many = replace(faces, gallery=faces.probes[:60], strangers=faces.strangers[::4])
    assert strangers_admitted(Subgroup("", many, 1), Recogniser("photos", None, Tuning()))[0] == 0
