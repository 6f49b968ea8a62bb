import random
import re
from contextlib import closing
from uuid import UUID

from sqlalchemy import select

from app.store import photos, shards, subjects, tables
from app.store.setup import migrate, open_database
from tests.support.server import on_sqlite_only


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.glob("rdlrr.sqlite3*"))


@on_sqlite_only
def test_nothing_of_an_erased_person_stays_in_the_file_or_its_log(server, admin, people, tmp_path):
    admin.enroll("bob", people[1][:3])
    fields = {"display_name": "Wilhelmina", "consent": "form-4471", "force": True}
    person = admin.enroll("staff-99172", people[0][:3], wait=True, **fields).json()
    admin.identify(people[0][0])
    with server.site.database.read() as connection:
        own = select(tables.photos).where(tables.photos.c.subject_id == UUID(person["subject_id"]))
        blobs = [blob for photo in connection.execute(own) for blob in (photo.face, photo.template)]
    traces = [b"staff-99172", b"Wilhelmina", b"form-4471", *(blob[1000:1040] for blob in blobs)]
    before = on_disk(tmp_path)
    assert all(trace in before for trace in traces)

    admin.delete(f"/subjects/{person['subject_id']}")

    assert admin.settled()["state"] == "ready"
    after = on_disk(tmp_path)
    assert [trace for trace in traces if trace in after] == []


@on_sqlite_only
def test_no_name_survives_in_the_gaps_that_rebalancing_leaves(settings, tmp_path):
    chance = random.Random(1)
    names = [f"name{chance.getrandbits(48):012x}" for _ in range(1500)]
    with closing(open_database(settings.database)) as database:
        migrate(database)
        with database.write() as connection:
            shard_id = shards.with_room(connection, 1)
            fields = ({"subject": name + "z" * chance.randrange(150)} for name in names)
            ids = [subjects.create(connection, shard_id, each).id for each in fields]
        erased = chance.sample(range(len(names)), 1200)
        with database.write() as connection:
            for index in erased:
                subjects.erase(connection, ids[index])
        assert database.scrub()
        left = {name.decode() for name in re.findall(rb"name[0-9a-f]{12}", on_disk(tmp_path))}
    assert left == set(names) - {names[index] for index in erased}


@on_sqlite_only
def test_the_model_is_not_ready_while_a_reader_keeps_the_log(server, admin, ada):
    with server.site.database.read() as backup:
        assert len(photos.of(backup, UUID(ada["subject_id"]))) == 3
        admin.delete(f"/subjects/{ada['subject_id']}")
        assert not server.site.database.scrub()
        assert admin.post("/model/retrain?wait=true").json()["state"] == "training"
    assert admin.settled()["state"] == "empty"


def test_erasures_leave_tombstones_and_nameless_events(server, admin, ada, people):
    admin.identify(people[0][0])
    admin.delete(f"/subjects/{ada['subject_id']}")

    with server.site.database.read() as connection:
        stones = {str(stone.id): stone.kind for stone in connection.execute(select(tables.tombstones))}
    assert stones == {ada["subject_id"]: "subject"} | {i["id"]: "photo" for i in ada["images"]}
    events = admin.get("/audit", params={"subject_id": ada["subject_id"]}).json()["items"]
    assert [(event["action"], event["subject"], event["display_name"]) for event in events] == [
        (action, None, None) for action in ("erase_subject", "identify", "enroll")
    ]
