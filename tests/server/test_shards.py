import pytest

from app.gallery import shards
from app.gallery.rebuild import rebuild
from app.store import photos
from app.store import shards as stored
from tests.support.server import on_sqlite_only


def sizes(server):
    """The photos in each shard, which its row must agree with."""
    with server.site.database.read() as connection:
        rows = stored.everything(connection)
        assert [len(photos.in_shard(connection, row.id)) for row in rows] == [row.photos for row in rows]
    return sorted(row.photos for row in rows)


@pytest.fixture
def six(admin, people):
    return [admin.enroll(f"p{n}", people[n][:1], force=True, wait=True).json() for n in range(6)]


def test_a_shard_splits_as_its_people_gain_photos(server, admin, six, people, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_PHOTOS", 6)
    assert sizes(server) == [6]
    for n in range(6):
        admin.enroll(f"p{n}", people[n][1:4], force=True, wait=True)
        assert max(sizes(server)) <= 9
    model = admin.settled()
    assert (model["state"], sum(sizes(server))) == ("ready", model["images"])
    assert model["groups_trained"] == len(sizes(server))
    assert [admin.identify(people[n][1]).json()["subject"] for n in range(6)] == [f"p{n}" for n in range(6)]


@on_sqlite_only
def test_no_shard_keeps_what_it_learnt_of_people_who_left_it(server, admin, six, people, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_PHOTOS", 4)
    with server.site.database.lock("trainer"):
        admin.enroll("p0", people[0][1:2], force=True)
        with server.site.database.read() as connection:
            assert [stored.learnt_by(connection, id) for id in stored.occupied(connection)] == [None, None]


@on_sqlite_only
def test_a_rebuild_splits_a_shard_that_has_grown_large(server, six, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_PHOTOS", 2)
    rebuild(server.site.gallery, without_embedding=False)
    assert sizes(server) == [2, 2, 2]


@on_sqlite_only
def test_one_person_is_never_split(server, admin, people, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_PHOTOS", 2)
    admin.enroll("ada", people[0][:5], force=True)
    assert sizes(server) == [5]
