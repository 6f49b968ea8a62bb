"""Rows that a disk or a careless hand has spoilt."""

from contextlib import closing
from uuid import UUID

import numpy as np
import pytest

from app.gallery.rebuild import rebuild
from app.store.arrays import is_intact, pack, unpack
from app.store.setup import open_database
from tests.server.test_model_life import exported
from tests.support.damage import HARMS, cut, flip, spoil, stored
from tests.support.planted import people as planted
from tests.support.server import eventually, on_sqlite_only


@pytest.fixture
def photo(admin, ada, people):
    """The id of Ada's first photo, in a trained gallery that has Bob too."""
    admin.enroll("bob", people[1][:3], force=True, wait=True)
    return UUID(ada["images"][0]["id"])


@pytest.fixture
def database(settings):
    """Open whichever servers have stopped."""
    with closing(open_database(settings.database)) as database:
        yield database


def recognised(admin, people):
    return [admin.identify(photos[0]).json()["subject"] for photos in people[:2]]


def test_every_wrong_byte_and_every_cut_is_noticed():
    data = pack({"grey": planted(1, 1)[0, 0, :3]})
    assert unpack(data)["grey"].shape == (3, 40)
    for place in range(len(data)):
        assert unpack(data[:place]) is None
        assert unpack(data[:place] + bytes([data[place] ^ 16]) + data[place + 1 :]) is None


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("column", ["template", "arrays"])
def test_a_start_mends_derived_rows(column, harm, start, server, database, photo, people):
    sound = stored(database, "template"), exported(server.admin)
    server.stop()
    spoil(database, column, harm, photo)
    admin = start().admin
    assert recognised(admin, people) == ["ada", "bob"]
    eventually(lambda: all(map(is_intact, stored(database, column))))
    assert (admin.settled()["state"], admin.get("/model").json()["damaged_images"]) == ("ready", 0)
    np.testing.assert_equal((stored(database, "template"), exported(admin)), sound)


@on_sqlite_only
def test_rows_that_have_turned_into_text_are_mended(start, server, photo, people):
    with server.site.database.write() as connection:
        connection.exec_driver_sql("UPDATE photos SET template = CAST(x'ff' || template AS TEXT)")
        connection.exec_driver_sql("UPDATE photos SET face = CAST(face AS TEXT)")
    assert recognised(start().admin, people) == ["ada", "bob"]


def test_a_running_server_mends_what_it_loads(server, admin, photo, people):
    database = server.site.database
    with database.lock("trainer"):
        spoil(database, "arrays", cut)
        assert admin.enroll("cy", people[2][:2], force=True).status_code == 201
        assert recognised(admin, people) == ["ada", "bob"]
        eventually(lambda: stored(database, "arrays") == [])
    assert admin.settled()["state"] == "ready"
    assert [is_intact(arrays) for arrays in stored(database, "arrays")] == [True]


@on_sqlite_only
def test_an_export_leaves_damage_out_and_has_it_trained_again(server, admin, photo):
    spoil(server.site.database, "arrays", flip)
    assert exported(admin) == {}
    admin.settled()
    assert "group0/D" in exported(admin)


@pytest.mark.parametrize("harm", [cut, flip])
def test_a_damaged_face_is_left_out_and_can_be_enrolled_again(
    harm, start, server, database, ada, photo, people
):
    server.stop()
    for column in ("face", "template"):
        spoil(database, column, harm, photo)
    admin = start().admin
    [event] = eventually(lambda: admin.get("/audit?action=damaged_image").json()["items"])
    assert (event["subject"], event["target_id"]) == ("ada", str(photo))
    model = admin.settled()
    assert (model["state"], model["images"], model["damaged_images"]) == ("ready", 6, 1)
    assert admin.identify(people[0][1]).json()["subject"] == "ada"

    assert admin.enroll("ada", people[0][:1], force=True).json()["images"][0]["added"]
    admin.delete(f"/subjects/{ada['subject_id']}/images/{photo}")
    assert (admin.settled()["damaged_images"], recognised(admin, people)) == (0, ["ada", "bob"])
    assert len(admin.get("/audit?action=damaged_image").json()["items"]) == 1


@on_sqlite_only
def test_a_face_with_no_checksum_is_given_one_unless_it_will_not_open(server, photo):
    database, checksums = server.site.database, stored(server.site.database, "checksum")
    with database.write() as connection:
        connection.exec_driver_sql("UPDATE photos SET checksum = NULL")
    spoil(database, "face", cut, photo)
    assert [each.id for each in rebuild(server.site.gallery, without_embedding=False)] == [photo]
    assert len(set(stored(database, "checksum")) & set(checksums)) == 5


@on_sqlite_only
def test_a_gallery_whose_only_face_is_damaged_serves_and_takes_a_new_one(start, server, admin, people):
    admin.enroll("ada", people[0][:1], wait=True)
    spoil(server.site.database, "face", flip)
    assert len(rebuild(server.site.gallery, without_embedding=False)) == 1
    server.stop()
    admin = start().admin
    assert admin.settled()["damaged_images"] == 1
    assert admin.identify(people[0][0]).json()["subject"] is None
    assert admin.enroll("ada", people[0][:3]).status_code == 201
    assert admin.identify(people[0][0]).json()["subject"] == "ada"
