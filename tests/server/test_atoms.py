"""Atoms are read only when somebody is shortlisted, so they may have changed or been spoilt by then."""

import gc
import weakref
from uuid import UUID

import pytest
from sqlalchemy import delete, func, select, update

from app.gallery import shards, source
from app.gallery.patrol import Patrol
from app.store import tables
from tests.support.server import eventually, on_sqlite_only

ATOMS = tables.atoms
HARMS = {
    "lost": delete(ATOMS),
    "cut": update(ATOMS).values(sealed=func.substr(ATOMS.c.sealed, 1, 999)),
    "empty": update(ATOMS).values(sealed=b""),
    "another's": update(ATOMS).values(
        sealed=select(ATOMS.c.sealed).order_by(ATOMS.c.subject_id).limit(1).correlate(None).scalar_subquery()
    ),
}


@pytest.fixture
def ids(admin, people, monkeypatch):
    """Of four trained people, two to a shard. Nobody has been shortlisted since, and there is no patrol."""
    monkeypatch.setattr(shards, "SHARD_PHOTOS", 6)
    monkeypatch.setattr(Patrol, "_is_sound", lambda *_: True)
    enrolled = [admin.enroll(f"p{n}", people[n][:3], force=True, wait=True).json() for n in range(4)]
    admin.post("/model/retrain?wait=true")
    return [UUID(person["subject_id"]) for person in enrolled]


@pytest.fixture
def gallery(server):
    return server.site.gallery


def probe_of(gallery, photo):
    return gallery.recogniser.probe(gallery.find_face(photo.read_bytes()))


def recognised(admin, people):
    return [admin.identify(photos[0]).json()["subject"] for photos in people[:4]]


def sealed(gallery):
    with gallery.database.connect() as connection:
        return set(connection.scalars(select(ATOMS.c.sealed)))


def test_a_trained_gallery_loads_with_no_templates_and_no_atoms(start, ids, admin, people):
    replica = start()
    version = replica.site.gallery.live.latest()
    assert [held.members for held in version.shards.values()] == [{}, {}]
    assert not any(map(version.source.cache.get, ids))
    for method in ("fused", "lh_esrc"):
        answers = [each.identify(people[0][4], method=method).json() for each in (admin, replica.admin)]
        assert answers[0] == answers[1]
        assert answers[0]["candidates"][0]["subject"] == "p0"


@on_sqlite_only
def test_a_small_cache_changes_no_answer(start, ids, admin, people, monkeypatch):
    expected = admin.identify(people[2][4]).json()
    monkeypatch.setattr(source, "CACHED_PHOTOS", 7)
    replica = start()
    assert replica.admin.identify(people[2][4]).json() == expected
    assert sum(replica.site.gallery.live.latest().source.cache.get(id) is not None for id in ids) == 2


@pytest.mark.parametrize("harm", HARMS)
def test_a_probe_that_meets_damage_is_answered_and_has_it_mended(harm, gallery, ids, admin, people):
    with gallery.database.write() as connection:
        connection.execute(HARMS[harm])
    spoilt = sealed(gallery)
    assert recognised(admin, people) == ["p0", "p1", "p2", "p3"]
    eventually(lambda: len(sealed(gallery) - spoilt) == 4)


@on_sqlite_only
def test_the_patrol_mends_what_no_probe_has_met(start, gallery, ids, monkeypatch):
    with gallery.database.write() as connection:
        connection.exec_driver_sql("UPDATE atoms SET sealed = CAST(x'ff' || sealed AS TEXT)")
    spoilt = sealed(gallery)
    monkeypatch.undo()
    start()
    eventually(lambda: len(sealed(gallery) - spoilt) == 4)


def test_a_probe_that_an_erasure_overtakes_is_put_to_the_new_version(gallery, ids, admin, people):
    old, probe = gallery.live.latest(), probe_of(gallery, people[0][0])
    admin.delete(f"/subjects/{ids[0]}")
    revision, answer = gallery.live.ask(old, lambda each: (each.revision, each.model.identify(probe)))
    assert revision > old.revision
    assert set(answer.scores) == set(ids[1:])
    assert not any(held.is_damaged for held in gallery.live.latest().shards.values())


@on_sqlite_only
def test_an_erased_persons_atoms_leave_memory_and_others_stay(gallery, ids, admin, people):
    admin.identify(people[0][0])
    erased, kept = (weakref.ref(gallery.live.latest().source.cache.get(id)["D"]) for id in ids[::2])
    gc.disable()
    try:
        admin.delete(f"/subjects/{ids[0]}")
        eventually(lambda: erased() is None, 10)
    finally:
        gc.enable()
    assert kept() is not None
