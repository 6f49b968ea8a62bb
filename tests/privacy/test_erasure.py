"""What an erasure leaves in either database's files."""

from uuid import UUID

import pytest

from app.store import photos, postgres, tables
from tests.support.files import pieces_of_faces, postgres_log
from tests.support.server import eventually

on_postgres_only = pytest.mark.parametrize("kind", ["postgres"])
DETAILS = {"display_name": "Wilhelmina", "consent": "signed, form 4471"}


@pytest.fixture
def leaver(server, admin, people):
    """The path and the traces of somebody who has been trained with Bob, renamed, and recognised."""
    admin.enroll("bob", people[1][:3])
    person = admin.enroll("staff-31415", people[0][:3], wait=True, force=True, **DETAILS).json()["subject_id"]
    admin.patch(
        f"/subjects/{person}", json={"subject": "staff-99172", "badges": ["card-27182"]}
    ).raise_for_status()
    admin.identify(people[0][0])
    with server.site.database.connect() as connection:
        connection.exec_driver_sql("ANALYZE")
        digests = [photo.digest for photo in photos.of(connection, UUID(person))]
    texts = ["staff-31415", "staff-99172", "card-27182", "wilhelmina", *DETAILS.values(), *digests]
    faces = pieces_of_faces(server.site.database, UUID(person))
    return f"/subjects/{person}", [*map(str.encode, texts), *faces]


def test_nothing_of_an_erased_person_stays_in_the_tables_files(admin, leaver, on_disk):
    path, traces = leaver
    assert len(on_disk(traces)) > len(traces) / 2  # PostgreSQL compresses and splits some

    admin.delete(path)

    assert admin.settled()["state"] == "ready"
    assert on_disk(traces) == []


@on_postgres_only
def test_postgresql_keeps_them_in_its_log(admin, leaver, url):
    admin.delete(leaver[0])
    admin.settled()
    assert b"Wilhelmina" in postgres_log(url)


@on_postgres_only
def test_postgresql_keeps_no_samples_of_personal_text(server, leaver):
    sampled = "SELECT tablename, attname FROM pg_stats WHERE schemaname = current_schema"
    with server.site.database.connect() as connection:
        columns = {f"{table}.{name}" for table, name in connection.exec_driver_sql(sampled)}
    texts = (tables.subjects, tables.photos)
    assert "subjects.id" in columns
    assert not columns & {str(column) for table in texts for column in table.c if str(column.type) == "TEXT"}


def test_an_erasure_is_not_complete_while_a_backup_can_still_see_them(server, admin, leaver, on_disk):
    path, traces = leaver
    with server.site.database.read() as backup:
        backup.exec_driver_sql("SELECT * FROM keys").all()  # a snapshot, and no lock on their tables
        admin.delete(path)
        assert not server.site.database.scrub()
        assert admin.post("/model/retrain?wait=true").json()["state"] == "training"
    assert admin.settled()["state"] == "ready"
    assert on_disk(traces) == []


@on_postgres_only
def test_doors_open_while_the_large_tables_are_rewritten(server, admin, leaver, people, monkeypatch):
    _, kiosk = server.door()
    outcomes = []

    def rewrite(database):
        server.site.gallery.live.latest()  # as each replica has by the end of SETTLE
        with database.write() as connection:
            connection.exec_driver_sql("LOCK photos, learnt")
            outcomes.append(kiosk.attempt(people[1][:3])["outcome"])
        return True

    assert tables.atoms not in tables.scrubbed_tables()
    monkeypatch.setattr(postgres.Postgres, "_rewrite_tables", rewrite)
    admin.delete(leaver[0])
    assert eventually(lambda: outcomes) == ["granted"]


@on_postgres_only
def test_people_are_suspended_while_the_large_tables_are_rewritten(server, admin, ada):
    database, person = server.site.database, ada["subject_id"]
    with database.lock("people"), database.write() as connection:
        connection.exec_driver_sql("LOCK photos, learnt")
        assert admin.patch(f"/subjects/{person}", json={"suspended": True}, timeout=5).json()["suspended"]
        many = {"subject_ids": [person], "suspended": True}
        assert admin.post("/subjects/changes", json=many, timeout=5).status_code == 204
