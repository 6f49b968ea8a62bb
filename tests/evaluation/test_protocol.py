from pathlib import Path

import pytest

from app.evaluation import read_protocol, split_people
from kiosk import BadInput


@pytest.fixture
def read(tmp_path):
    (tmp_path / "faces").mkdir()
    for name in "ab":
        (tmp_path / "faces" / f"{name}.jpg").write_text(name)

    def read(text):
        (tmp_path / "site.csv").write_text(text, encoding="utf-8-sig")
        return read_protocol(tmp_path / "site.csv")

    return read


def test_a_protocol_as_a_spreadsheet_saves_it(read):
    protocol = read(
        "Subject;Role;Photo\r\n007;Gallery;faces\\a.jpg\r\n;;\r\n"
        "007;probe ;faces/a.jpg\r\n7;STRANGER;faces/b.jpg"
    )
    samples = [*protocol.gallery, *protocol.probes, *protocol.strangers]
    assert [(sample.subject, sample.load()) for sample in samples] == [
        ("007", b"a"),
        ("007", b"a"),
        ("7", b"b"),
    ]
    assert protocol.repeats() == 1


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("test,ada,faces/b.jpg", "row 3: the role 'test'"),
        ("probe,bo,faces/b.jpg", "row 3: 'bo' has no gallery photo"),
        ("stranger,ADA,faces/b.jpg", "row 3: 'ADA' is in the gallery"),
        ("probe,ada,faces/c.jpg", "row 3: there is no photo"),
        ("", "needs gallery rows, and probe or stranger rows"),
    ],
)
def test_a_protocol_that_would_mislead_is_refused(read, row, message):
    with pytest.raises(BadInput, match=message):
        read(f"role,subject,path\ngallery,ada,faces/a.jpg\n{row}")


def test_a_split_is_seeded_and_uses_every_photo_once():
    people = {f"p{size}": [Path(f"{number}.jpg") for number in range(size)] for size in range(1, 11)}

    def names(seed):
        protocol = split_people(people, gallery_photos=3, stranger_share=0.3, seed=seed)
        return [[sample.name for sample in part] for part in vars(protocol).values()]

    assert names(1) == names(1) != names(2)
    gallery, probes, strangers = names(1)
    assert len({*gallery, *probes, *strangers}) == len(gallery + probes + strangers) == 55
    enrolled, probed, held_out = (
        {name.split("/")[0] for name in part} for part in (gallery, probes, strangers)
    )
    assert enrolled == probed == people.keys() - held_out
    assert len(held_out) == 3
    assert "p1" in held_out
