from contextlib import closing
from datetime import UTC, datetime, timedelta
from io import BytesIO
from uuid import UUID

import pytest
from alembic import command
from sqlalchemy import insert, make_url, select

from app.access.clock_watch import watch_clock
from app.access.doors import withdraw_lapsed_codes
from app.access.keys import authenticate, ensure_admin, issue, revoke_expired
from app.backup.archive import open_archive, write_archive
from app.backup.restoring import restore
from app.privacy.old_events import forget_old_events
from app.store import audit, clock, doors, revisions, tables
from app.store.audit import Actor
from app.store.setup import _config, migrate, open_database
from tests.support.server import eventually, refusal

DAY, HOUR = timedelta(days=1), timedelta(hours=1)


@pytest.fixture
def database(settings):
    database = open_database(settings.database)
    migrate(database)
    with database.write() as connection:
        revisions.claim(connection, "crops", None)
    yield database
    database.close()


@pytest.fixture
def live(database, set_clock):
    """Runs a site that keeps events for ten days, with one event on each of these days. Gives those kept."""

    def live(days):
        for day in days:
            set_clock(day * DAY * 0.999)
            with database.write() as connection:
                audit.note(connection, Actor(), "day", score=day)
            forget_old_events(database, 9.5 * DAY)
        with database.connect() as connection:
            kept = select(tables.audit.c.score).filter_by(action="day").order_by(tables.audit.c.id)
            return list(connection.scalars(kept))

    return live


def test_a_steady_clock_keeps_events_for_their_time(live):
    assert live(range(15)) == [*range(5, 15)]


@pytest.mark.parametrize("wrong", [400, -20_000])
def test_a_start_with_a_wrong_clock_deletes_nothing_then_or_when_it_is_put_right(live, wrong):
    live(range(5))
    assert live([wrong, 5]) == [*range(5), wrong, 5]
    assert [day for day in live(range(6, 20)) if day != 400] == [*range(10, 20)]


def test_after_a_long_stop_events_go_as_the_site_runs_on(live):
    live(range(5))
    assert live(range(400, 408)) == [2, 3, 4, *range(400, 408)]
    assert live(range(408, 415)) == [*range(405, 415)]


def test_a_site_that_began_in_1970_deletes_on_time_once_its_clock_is_set(live):
    assert live([-20_000, *range(15)]) == [*range(5, 15)]


def test_an_upgrade_with_a_wrong_clock_keeps_the_log_and_tells_old_grants_what_the_lock_did(
    settings, set_clock
):
    events = [("open_door", "granted", "a"), ("lock", "failed", "a"), ("attempt", "granted", "b")]
    with closing(open_database(settings.database)) as database:
        with database.write() as connection:
            command.upgrade(_config(connection=connection), "0001")
            for action, outcome, request in events:
                connection.execute(
                    insert(tables.audit).values(action=action, outcome=outcome, request_id=request)
                )
        set_clock(400 * DAY)
        migrate(database)
        forget_old_events(database, 365 * DAY)
        with database.connect() as connection:
            kept = connection.execute(
                select(*tables.audit.c["action", "lock"]).order_by(tables.audit.c.id)
            ).all()
    assert kept == [("open_door", "failed"), ("lock", None), ("attempt", None), ("clock_jump", None)]


def test_a_restore_on_a_new_machine_with_a_wrong_clock_keeps_the_log(database, live, set_clock, tmp_path):
    live([0])
    write_archive(database, file := BytesIO(), "a long passphrase")
    file.seek(0)
    set_clock(400 * DAY)
    with closing(open_database(make_url(f"sqlite:///{tmp_path}/new.sqlite3"))) as new:
        with open_archive(file, "a long passphrase") as archive:
            restore(new, archive)
        forget_old_events(new, 365 * DAY)
        assert new.first(select(tables.audit).filter_by(action="day"))


def test_a_jump_is_an_event(start, server, set_clock):
    def has_ticked():
        return server.site.database.first(select(tables.stretches))

    eventually(has_ticked)
    server.stop()
    set_clock(400 * DAY)
    admin = start().admin
    [jump] = eventually(lambda: admin.get("/audit?action=clock_jump").json()["items"])
    assert (jump["outcome"], jump["reason"]) == ("forward", "400.0 days")
    assert admin.get("/audit?action=create_key").json()["items"]


@pytest.mark.parametrize(("offset", "left"), [(0, 60), (45, 15), (61, 0), (-5, 60), (-3600, 0)])
def test_a_span_ends_on_time_or_when_the_clock_goes_back(set_clock, offset, left):
    began = datetime.now(UTC)
    set_clock(timedelta(seconds=offset))
    assert clock.time_left(began, timedelta(minutes=1)).total_seconds() == pytest.approx(left, abs=1)


def test_training_does_not_wait_for_a_clock_that_was_set_back(admin, people, set_clock, monkeypatch):
    monkeypatch.setattr("app.gallery.trainer.QUIET", HOUR / 2)
    admin.enroll("ada", people[0][:2])
    set_clock(-HOUR)
    assert admin.settled()["state"] == "ready"


@pytest.mark.parametrize("offset", [HOUR, -HOUR])
def test_a_pairing_code_lapses_for_good_whichever_way_the_clock_goes(server, admin, set_clock, offset):
    tablet = server.client(admin.post(f"/doors/{server.door()[0]['id']}/pairing").json()["code"])
    set_clock(offset)
    assert refusal(tablet.post("/pair")) == (401, "invalid_code")
    withdraw_lapsed_codes(server.site.database)
    set_clock(timedelta(0))
    assert refusal(tablet.post("/pair")) == (401, "invalid_code")


@pytest.mark.parametrize("offset", [HOUR, -HOUR])
def test_a_printed_key_expires_for_good_whichever_way_the_clock_goes(database, set_clock, offset):
    printed = ensure_admin(database, None)
    assert authenticate(database, printed, "").role == "admin"
    set_clock(offset)
    assert authenticate(database, printed, "") is None
    revoke_expired(database)
    set_clock(timedelta(0))
    assert authenticate(database, printed, "") is None


def test_a_start_prints_a_key_only_while_nobody_has_one(database, set_clock):
    assert ensure_admin(database, None)
    assert ensure_admin(database, None) is None
    set_clock(HOUR)
    assert ensure_admin(database, None)
    with database.write() as connection:
        issue(connection, Actor(), "mine", "admin")
    set_clock(DAY)
    assert ensure_admin(database, None) is None


def test_a_door_is_not_paused_for_longer_by_a_clock_that_was_set_back(server, set_clock):
    door, kiosk = server.door()
    with server.site.database.write() as connection:
        doors.change(connection, UUID(door["id"]), denials=99, denied_at=tables.now())
    assert refusal(kiosk.post("/attempts")) == (429, "cooldown")
    set_clock(-HOUR)
    assert kiosk.post("/attempts").status_code == 201


@pytest.mark.parametrize("back", [3 * HOUR, 20_000 * DAY])
def test_a_clock_that_is_set_back_undoes_no_expiry(server, admin, ada, people, set_clock, back):
    path, (_, kiosk) = f"/subjects/{ada['subject_id']}", server.door()
    admin.patch(path, json={"expires_at": (tables.now() + HOUR).isoformat()})
    set_clock(2 * HOUR)
    watch_clock(server.site.database)
    set_clock(2 * HOUR - back)
    assert admin.identify(people[0][0]).json()["reason"] == "expired"
    assert kiosk.attempt(people[0][:3])["outcome"] == "denied"
    assert admin.patch(path, json={"expires_at": "2999-01-01T00:00:00Z"}).json()["barred"] is None


def test_a_clock_that_was_far_ahead_leaves_nobody_expired(server, admin, ada, set_clock):
    path = f"/subjects/{ada['subject_id']}"
    admin.patch(path, json={"expires_at": (tables.now() + 30 * DAY).isoformat()})
    for offset in (0 * DAY, 400 * DAY, 400 * DAY + HOUR, HOUR):
        set_clock(offset)
        watch_clock(server.site.database)
    assert admin.get(path).json()["barred"] is None
