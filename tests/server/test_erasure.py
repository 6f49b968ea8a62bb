import random
import re
from contextlib import closing

from sqlalchemy import select

from app.store import shards, subjects, tables
from app.store.setup import migrate, open_database
from tests.support.files import database_files
from tests.support.server import on_sqlite_only


@on_sqlite_only
def test_no_name_survives_in_the_gaps_that_rebalancing_leaves(settings, url):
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
        left = {name.decode() for name in re.findall(rb"name[0-9a-f]{12}", database_files(url))}
    assert left == set(names) - {names[index] for index in erased}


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
