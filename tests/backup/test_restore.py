import threading

import numpy as np
import pytest
from pydantic import SecretStr
from sqlalchemy import select, update

from app.access.keys import ensure_admin
from app.backup import archive as archive_format
from app.backup.stricter import Kept
from app.problems import Problem
from app.store import audit, tables
from app.store.audit import Actor
from tests.server.test_model_life import exported
from tests.support.damage import flip, spoil, stored
from tests.support.server import DATABASES, database_url, eventually, on_sqlite_only, refusal


def contents(running, *wanted):
    with running.site.database.read() as connection:
        return [connection.execute(select(table).order_by(*table.primary_key)).all() for table in wanted]


def labels(admin):
    return [person["subject"] for person in admin.get("/subjects").json()["items"]]


def actions(admin):
    return [event["action"] for event in admin.get("/audit").json()["items"]]


def test_no_table_is_forgotten():
    left_out = {tables.gallery, tables.attempts, tables.doorways, tables.stretches}
    left_out |= {tables.encryption, tables.countdowns, tables.outbox, tables.badges}
    left_out |= {tables.kept_faces, tables.captures}
    assert {*archive_format.BATCHES, *left_out} == {*tables.metadata.tables.values()}


@pytest.mark.parametrize("target", DATABASES)
def test_a_site_moves_to_an_empty_database(target, tmp_path, start, server, people, back_up, restore_to):
    details = {"display_name": "Ада 李", "expires_at": "2099-01-01T00:00:00+02:00", "groups": ["lab"]}
    server.admin.enroll("ada", people[0][:3], consent="signed", **details)
    _, kiosk = server.door(groups=["lab"])
    server.admin.settled()
    answer = server.admin.identify(people[0][3]).json()
    archive = back_up(server)

    with database_url(target, tmp_path / "new") as address:
        assert not restore_to(address, archive).access.same_site
        moved = start(database_url=SecretStr(address))
        same = (tables.subjects, tables.photos, tables.learnt, tables.atoms, tables.doors, tables.keys)
        assert contents(moved, *same) == contents(server, *same)
        assert actions(moved.admin) == ["restore", *actions(server.admin)]
        assert moved.admin.settled()["state"] == "ready"
        assert moved.admin.identify(people[0][3]).json()["candidates"] == answer["candidates"]
        assert moved.client(kiosk.headers["authorization"].split()[1]).get("/me").status_code == 200
        assert moved.admin.enroll("bob", people[1][:2], force=True).status_code == 201
        moved.stop()


def test_a_live_site_keeps_what_it_has_barred_since(url, server, admin, people, back_up, restore_to):
    ada, bob, cy = (
        admin.enroll(name, photos[:3], force=True).json()
        for name, photos in zip(("ada", "bob", "cy"), people, strict=False)
    )
    door, lost_kiosk = server.door()
    code = admin.post(f"/doors/{door['id']}/pairing").json()["code"]
    admin.settled()
    archive, [learnt] = back_up(server), contents(server, tables.learnt)

    new_kiosk = server.client(server.client(code).post("/pair").json()["key"])
    admin.delete(f"/keys/{admin.get('/keys').json()['items'][1]['id']}")
    admin.delete(f"/subjects/{ada['subject_id']}")
    admin.delete(f"/subjects/{bob['subject_id']}/images/{bob['images'][0]['id']}")
    admin.patch(f"/subjects/{bob['subject_id']}", json={"subject": "a mistake"})
    admin.patch(f"/subjects/{cy['subject_id']}", json={"suspended": True})
    admin.patch(f"/doors/{door['id']}", json={"name": "A mistake"})
    admin.enroll("dee", people[3][:2], force=True)
    version, logged = admin.settled()["version"], actions(admin)

    with server.site.database.lock("trainer"):
        restored = restore_to(url, archive)
        assert learnt
        assert contents(server, tables.learnt) == [[]]
    assert vars(restored.people) == {
        "subjects": 2,
        "images": 5,
        "still_erased": 1,
        "photos_still_erased": 1,
        "kept": [Kept("cy", {"suspended": True})],
        "removed": 1,
    }
    assert (restored.access.same_site, restored.access.still_revoked) == (True, 1)
    assert actions(admin) == ["restore", *logged]
    assert labels(admin) == ["bob", "cy"]
    assert admin.get(f"/doors/{door['id']}").json()["name"] == "Front"
    assert refusal(lost_kiosk.get("/me")) == (401, "invalid_key")
    assert refusal(server.client(code).post("/pair")) == (401, "invalid_code")
    assert new_kiosk.identify(people[1][1]).json()["subject"] == "bob"
    assert admin.identify(people[2][0]).json()["reason"] == "suspended"
    assert {found["subject"] for found in admin.identify(people[0][0]).json()["candidates"]} <= {"bob", "cy"}
    model = admin.settled()
    assert (model["state"], model["subjects"], model["images"]) == ("ready", 2, 5)
    assert model["version"] > version


def test_erasures_travel_with_an_archive(tmp_path, server, admin, ada, back_up, restore_to):
    older = back_up(server)
    admin.delete(f"/subjects/{ada['subject_id']}")
    elsewhere = f"sqlite:///{tmp_path / 'elsewhere'}"
    restore_to(elsewhere, back_up(server))
    assert restore_to(elsewhere, older).people.subjects == 0
    assert not any(b"Lovelace" in path.read_bytes() for path in tmp_path.glob("elsewhere*"))


def test_a_person_whose_archived_photos_are_all_erased_stays_with_none(
    url, server, admin, people, back_up, restore_to
):
    ada = admin.enroll("ada", people[0][:1]).json()
    archive = back_up(server)
    admin.enroll("ada", people[0][1:2], force=True)
    admin.delete(f"/subjects/{ada['subject_id']}/images/{ada['images'][0]['id']}")
    assert restore_to(url, archive).people.removed == 1
    assert (labels(admin), admin.settled()["state"]) == (["ada"], "empty")


def test_a_training_under_way_does_not_outlive_a_restore(
    url, server, admin, ada, people, back_up, restore_to, monkeypatch
):
    admin.settled()
    archive, learnt = back_up(server), contents(server, tables.learnt)
    recogniser, began, restored = server.site.gallery.recogniser, threading.Event(), threading.Event()
    train = recogniser.train
    monkeypatch.setattr(
        recogniser, "train", lambda members: (began.set(), restored.wait(60), train(members))[2]
    )
    admin.enroll("bob", people[1][:2], force=True)
    assert began.wait(60)
    restore_to(url, archive)
    restored.set()
    with server.site.database.lock("trainer"):
        assert contents(server, tables.learnt) == learnt


@on_sqlite_only
@pytest.mark.parametrize("new_key", [None, "the-new-site's-own-admin-key"])
def test_a_site_that_was_started_first_keeps_its_admin_key(
    new_key, tmp_path, start, server, ada, back_up, restore_to
):
    old_key = server.admin.headers["authorization"].split()[1]
    address = f"sqlite:///{tmp_path / 'elsewhere'}"
    fresh = start(database_url=SecretStr(address))
    ensure_admin(fresh.site.database, new_key)
    assert not restore_to(address, back_up(server)).access.same_site
    [event] = fresh.client(new_key or old_key).get("/audit?action=enroll").json()["items"]
    assert (event["subject"], event["key_name"]) == ("ada", "RDLRR_ADMIN_KEY")
    assert fresh.admin.get("/me").status_code == (401 if new_key else 200)


def test_a_damaged_archive_changes_nothing(url, server, admin, ada, people, back_up, restore_to):
    archive = back_up(server)
    admin.enroll("bob", people[1][:2], force=True)
    admin.settled()
    everything = tables.metadata.sorted_tables
    before = contents(server, *everything)
    flipped = archive[:-40] + bytes([archive[-40] ^ 1]) + archive[-39:]
    for broken in (archive[:200], archive[: len(archive) // 2], archive[:-1], flipped):
        with pytest.raises(Problem, match="damaged or cut short"):
            restore_to(url, broken)
    assert contents(server, *everything) == before


@on_sqlite_only
def test_other_files_versions_and_inputs_are_refused(url, server, back_up, restore_to, monkeypatch):
    archive = back_up(server)
    with monkeypatch.context() as patch:
        patch.setattr(archive_format, "latest_schema", lambda: "9999")
        later = back_up(server)
    with server.site.database.write() as connection:
        connection.execute(update(tables.gallery).values(input="photos"))
    for file, code in (
        (b"", "not_an_archive"),
        (archive.replace(b"backup 1", b"backup 2", 1), "other_version"),
        (later, "other_version"),
        (archive, "input_mismatch"),
    ):
        with pytest.raises(Problem) as raised:
            restore_to(url, file)
        assert raised.value.code == code


@on_sqlite_only
def test_an_archive_of_other_weights_is_rebuilt_at_the_next_start(
    url, start, server, ada, people, back_up, restore_to
):
    def made_by(fingerprint):
        with server.site.database.write() as connection:
            connection.execute(update(tables.gallery).values(fingerprint=fingerprint))

    made_by("other weights")
    archive = back_up(server)
    made_by(server.site.gallery.fingerprint)
    assert restore_to(url, archive).needs_restart
    assert refusal(server.admin.identify(people[0][0])) == (503, "model_mismatch")
    assert start().admin.identify(people[0][0]).json()["subject"] == "ada"


def test_an_archive_is_one_snapshot(url, server, admin, ada, people, back_up, restore_to, monkeypatch):
    row_model = archive_format._row_model

    def enrol_between_tables(table):
        if table is tables.photos:
            assert admin.enroll("bob", people[1][:2], force=True).status_code == 201
        return row_model(table)

    with monkeypatch.context() as patch:
        patch.setattr(archive_format, "_row_model", enrol_between_tables)
        archive = back_up(server)
    assert restore_to(url, archive).people.images == 3
    assert labels(admin) == ["ada"]


@pytest.mark.parametrize("column", ["template", "arrays"])
def test_an_archive_does_not_carry_damage_along(
    column, url, start, server, admin, people, back_up, restore_to
):
    admin.enroll("ada", people[0][:1], wait=True)
    database = server.site.database
    sound = stored(database, "template"), exported(admin)
    spoil(database, column, flip)
    [spoilt] = stored(database, column)
    archive = back_up(server)
    with database.lock("trainer"):
        restore_to(url, archive)
        assert spoilt not in stored(database, column)
    replica = start().admin
    assert replica.identify(people[0][0]).json()["subject"] == "ada"
    eventually(lambda: stored(database, "template") == sound[0])
    replica.settled()
    np.testing.assert_equal(exported(replica), sound[1])


@on_sqlite_only
def test_a_backup_names_whoever_has_a_damaged_face(url, server, admin, people, rdlrr):
    admin.enroll("ada", people[0][:1], wait=True)
    spoil(server.site.database, "face", flip)
    assert "A stored face of ada is damaged" in rdlrr("backup", "archive", RDLRR_DATABASE_URL=url).stderr


def test_a_grant_from_before_events_held_the_locks_answer_gets_it(url, server, admin, back_up, restore_to):
    database = server.site.database
    with database.write() as connection:
        for action, outcome in (("open_door", "granted"), ("lock", "failed")):
            audit.note(connection, Actor(request_id="old"), action, outcome=outcome)
    archive = back_up(server)
    with database.write() as connection:
        connection.execute(tables.audit.delete())
    restore_to(url, archive)
    assert [event["lock"] for event in admin.get("/audit?action=open_door").json()["items"]] == ["failed"]
