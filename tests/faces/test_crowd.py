"""Every face in a photo."""

from PIL import Image

from app.faces.crowd import MAX_FACES
from app.faces.detector import OnnxYuNet
from app.faces.search import Search
from tests.faces.helpers import encoded


def grid(orl, rows, columns):
    sheet = Image.new("L", (92 * columns, 112 * rows))
    for place, photos in enumerate(list(orl.values())[: rows * columns]):
        with Image.open(photos[0]) as photo:
            sheet.paste(photo, (92 * (place % columns), 112 * (place // columns)))
    return sheet


def test_a_lone_face_is_the_same_as_in_a_plain_search(reader, scene):
    (face,), plain = reader.every_face(encoded(scene)), reader.nearest_face(encoded(scene), precise=False)
    assert (face.digest, face.faces_seen, plain.faces_seen) == (plain.digest, 1, 1)


def test_small_faces_behind_are_found_only_when_asked_for(reader, scene, orl):
    scene.paste(grid(orl, 2, 1).resize((40, 96)), (10, 10))
    nearest, *others = reader.every_face(encoded(scene))
    assert nearest.box == reader.nearest_face(encoded(scene)).box
    assert [face.box[0] < 50 for face in others] == [True, True]
    assert (nearest.faces_seen, reader.nearest_face(encoded(scene)).faces_seen) == (3, 1)


def test_a_crowd_on_its_side_is_counted_whole_and_listed_up_to_the_limit(reader, orl):
    faces = reader.every_face(encoded(grid(orl, 5, 5).rotate(90, expand=True)))
    assert (len({face.digest for face in faces}), faces[0].faces_seen) == (MAX_FACES, 25)


def test_the_plain_count_takes_no_look_of_its_own(reader, orl, monkeypatch):
    looks, detect, search = [], OnnxYuNet.detect, Search.nearest_face
    monkeypatch.setattr(OnnxYuNet, "detect", lambda *given: looks.append("look") or detect(*given))
    monkeypatch.setattr(Search, "nearest_face", lambda self: (search(self), looks.append("found"))[0])
    assert reader.nearest_face(encoded(grid(orl, 2, 2))).faces_seen == 4
    assert looks[-1] == "found"
