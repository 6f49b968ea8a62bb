import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import event, inspect, make_url

from app.gallery.trainer import train_next
from app.store import arrays
from app.store.setup import migrate, open_database
from app.store.tables import metadata
from tests.support.server import on_sqlite_only, refusal


def test_replicas_that_start_together_migrate_once_to_the_tables(settings):
    def start(_):
        with closing(open_database(settings.database)) as database:
            migrate(database)
            with database.lock("migrate"), database.connect() as connection:
                return compare_metadata(MigrationContext.configure(connection), metadata)

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(start, range(3))) == [[], [], []]


def test_a_migration_that_fails_leaves_nothing_behind(settings):
    def fail(connection, cursor, statement, *_):
        if "CREATE TABLE photos" in statement:
            raise InterruptedError

    with closing(open_database(settings.database)) as database:
        event.listen(database.engine, "before_cursor_execute", fail)
        with pytest.raises(InterruptedError):
            migrate(database)
        assert inspect(database.engine).get_table_names() == []
        with database.lock("migrate", wait=False) as held:
            assert held


def test_every_replica_honours_what_another_has_answered(start, people):
    one, other = start(), start()
    key = one.admin.post("/keys", json={"name": "front", "role": "kiosk"}).json()
    kiosk = other.client(key["key"])
    ada = one.admin.enroll("ada", people[0][:2]).json()
    assert kiosk.identify(people[0][0]).json()["subject"] == "ada"
    one.admin.delete(f"/subjects/{ada['subject_id']}")
    assert other.admin.identify(people[0][0]).json()["reason"] == "empty_gallery"
    one.admin.delete(f"/keys/{key['id']}")
    assert refusal(kiosk.get("/me")) == (401, "invalid_key")


def test_one_face_sent_to_two_replicas_at_once_is_enrolled_once(start, people):
    replicas = {"ada": start().admin, "eve": start().admin}
    for admin in replicas.values():  # FastAPI builds a route at its first call, which two threads can't share
        admin.post("/enroll")
    with ThreadPoolExecutor(2) as pool:
        answers = pool.map(lambda name: replicas[name].enroll(name, people[0][:3]), replicas)
    assert sorted(answer.status_code for answer in answers) == [201, 409]


def test_training_waits_for_whoever_holds_the_lock(server, admin, people):
    database = server.site.database
    with database.lock("trainer"):
        admin.enroll("ada", people[0][:2])
        assert not train_next(server.site.gallery)
        assert admin.get("/model").json()["state"] == "training"
    assert admin.settled()["state"] == "ready"


@pytest.mark.parametrize("kind", ["postgres"])
def test_while_the_database_is_away_nothing_is_answered_from_memory(url, admin, ada, people):
    name = make_url(url).database
    disconnect = f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name}'"
    admin.settled()
    with psycopg.connect(os.environ["RDLRR_TEST_POSTGRES_URL"], autocommit=True) as connection:
        connection.execute(disconnect)
        assert admin.identify(people[0][0]).json()["subject"] == "ada"

        connection.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        connection.execute(disconnect)
        for answer in (admin.identify(people[0][0]), admin.get("/readyz")):
            assert refusal(answer) == (503, "database_unavailable")
        assert admin.get("/healthz").status_code == 200

        connection.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
        assert admin.identify(people[0][0]).json()["subject"] == "ada"


@on_sqlite_only
def test_a_full_database_says_so_and_keeps_what_it_had(server, admin, ada, people):
    def cap(connection, *_):
        connection.execute(f"PRAGMA max_page_count = {pages}")

    admin.settled()
    pages = 1  # SQLite raises this to the present size
    event.listen(server.site.database.engine, "checkout", cap)
    assert refusal(admin.enroll("bob", people[1], force=True)) == (507, "disk_full")
    assert [person["subject"] for person in admin.get("/subjects").json()["items"]] == ["ada"]
    pages = 10**6
    assert admin.enroll("bob", people[1], force=True).status_code == 201


def test_arrays_come_back_as_they_were_stored():
    stored = {
        "transposed": np.arange(6, dtype=np.float32).reshape(2, 3).T,
        "scalar": np.array(7),
        "empty": np.empty((0, 4), np.uint8),
        "ids": np.array([b"\n" * 16]),
    }
    for name, array in arrays.unpack(arrays.pack(stored)).items():
        np.testing.assert_array_equal(array, stored.pop(name), strict=True)
    assert not stored
