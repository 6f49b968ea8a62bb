from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import select

from app.access import attempts
from app.access.evidence import ATTEMPT_FRAMES
from app.access.rules import DAYS, Hours, SiteTime
from app.recognition import Model
from app.store import tables
from tests.support.server import eventually, on_sqlite_only, refusal


@pytest.fixture
def frames(ada, people):
    return [people[0][0]] * ATTEMPT_FRAMES


@pytest.fixture
def stranger(people):
    return [people[5][0]] * ATTEMPT_FRAMES


def test_an_attempt_crosses_replicas_is_used_once_and_leaves_no_evidence(start, server, frames):
    door, kiosk = server.door()
    elsewhere = start().client(kiosk.headers["authorization"].split()[1])
    attempt = kiosk.attempt(frames[1:])
    assert (attempt["outcome"], attempt["prompt"], attempt["subject"]) == ("pending", "look", None)
    assert refusal(server.holder_of("kiosk").frame(attempt["id"], frames[0])) == (404, "attempt_not_found")

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda k: k.frame(attempt["id"], frames[0]), [kiosk, elsewhere] * 2))

    assert sorted(answer.status_code for answer in answers) == [200, 409, 409, 409]
    granted = next(answer.json() for answer in answers if answer.is_success)
    assert (granted["outcome"], granted["display_name"], granted["lock"]) == (
        "granted",
        "Ada Lovelace",
        "none",
    )
    [event] = server.admin.get("/audit?action=attempt").json()["items"]
    assert (event["outcome"], event["subject"], event["door_id"]) == ("granted", "ada", door["id"])
    with server.site.database.connect() as connection:
        assert connection.scalars(select(tables.attempts.c.evidence)).all() == [None]


def test_whatever_changes_during_an_attempt_is_checked_at_the_grant(start, ada, frames, monkeypatch):
    server = start(cooldown_seconds=0)
    admin, person = server.admin, f"/subjects/{ada['subject_id']}"
    other_day = [
        {"days": [DAYS[datetime.now(ZoneInfo("UTC")).weekday() - 3]], "start": "00:00", "end": "24:00"}
    ]

    def reason_after(path, changes):
        door, kiosk = server.door()
        attempt = kiosk.attempt(frames[1:])
        admin.request("PATCH" if changes else "DELETE", path or f"/doors/{door['id']}", json=changes)
        answer = kiosk.frame(attempt["id"], frames[0]).json()
        assert (answer["outcome"], answer["subject"], "reason" in answer) == ("denied", None, False)
        return server.last_attempt()["reason"]

    assert reason_after(None, {"groups": ["lab"]}) == "not_in_group"
    assert reason_after(None, {"hours": other_day}) == "outside_hours"
    monkeypatch.setattr("app.access.doors.require_passable", lambda *_: None)  # these are crops
    assert reason_after(None, {"challenge": True}) == reason_after(None, {"badge": True}) == "door_changed"
    assert reason_after(person, {"expires_at": "2020-01-01T00:00:00Z"}) == "expired"
    assert reason_after(person, {"suspended": True}) == "suspended"
    assert reason_after(person, None) == "empty_gallery"


@pytest.mark.parametrize("reason", ["erased", "key_revoked"])
def test_an_erasure_or_revocation_during_the_last_frame_stops_the_grant(
    server, ada, frames, monkeypatch, reason
):
    (_, kiosk), decide = server.door(), Model.decide
    attempt = kiosk.attempt(frames[1:])
    path = (
        f"/subjects/{ada['subject_id']}" if reason == "erased" else f"/keys/{kiosk.get('/me').json()['id']}"
    )
    monkeypatch.setattr(Model, "decide", lambda *a: (decide(*a), server.admin.delete(path))[0])
    assert kiosk.frame(attempt["id"], frames[0]).json()["outcome"] == "denied"
    assert server.last_attempt()["reason"] == reason


@on_sqlite_only
def test_groups_and_hours_admit_in_the_sites_time_zone(start, ada, frames):
    zone = ZoneInfo("Asia/Tokyo")
    server, local = start(time_zone=zone), datetime.now(zone)
    start_at, end_at = (f"{local + timedelta(hours=shift):%H:%M}" for shift in (-1, 1))
    _, kiosk = server.door(groups=["Lab"], hours=[{"days": DAYS, "start": start_at, "end": end_at}])
    server.admin.patch(f"/subjects/{ada['subject_id']}", json={"groups": ["lab", "staff"]})
    assert kiosk.attempt(frames)["outcome"] == "granted"


@pytest.mark.parametrize(
    ("day", "clock", "admitted"),
    [(4, "21:59", False), (4, "22:00", True), (5, "05:59", True), (5, "06:00", False), (4, "05:00", False)],
)
def test_a_night_shift_belongs_to_the_day_on_which_it_starts(day, clock, admitted):
    moment = datetime.fromisoformat(f"2024-01-01T{clock}Z") + timedelta(days=day)  # from a Monday
    assert Hours(days=["fri"], start="22:00", end="06:00").include(SiteTime(moment, holidays=())) == admitted


@on_sqlite_only
def test_a_badge_door_wants_the_badge_and_its_owners_face(server, admin, frames, people):
    admin.enroll("bob", people[1][:3], force=True)
    _, kiosk = server.door(badge=True)
    assert refusal(kiosk.post("/attempts")) == (422, "badge_required")
    assert kiosk.attempt(frames, badge="bob")["outcome"] == "denied"
    assert kiosk.attempt(frames[1:], badge="nobody")["outcome"] == "pending"
    assert kiosk.attempt(frames, badge="nobody")["outcome"] == "denied"
    assert (server.last_attempt()["reason"], server.last_attempt()["subject_id"]) == ("unknown_badge", None)
    assert kiosk.attempt(frames, badge="ADA")["outcome"] == "granted"


def test_denials_in_a_row_pause_that_door_alone(start, frames, stranger):
    server = start(cooldown_after=2)
    (_, kiosk), (_, other) = server.door(), server.door()
    outcomes = [kiosk.attempt(shown)["outcome"] for shown in (stranger, frames, stranger)]
    opened_earlier = kiosk.attempt(frames[1:])
    kiosk.delete(f"/attempts/{kiosk.attempt(stranger[:1])['id']}")  # who only glances does not count
    assert kiosk.attempt(stranger)["outcome"] == "denied"

    assert outcomes == ["denied", "granted", "denied"]
    assert refusal(paused := kiosk.post("/attempts")) == (429, "cooldown")
    assert 0 < int(paused.headers["retry-after"]) <= 15
    assert kiosk.frame(opened_earlier["id"], frames[0]).json()["outcome"] == "denied"
    assert other.attempt(frames)["outcome"] == "granted"


def test_an_attempt_runs_out_and_is_recorded_only_if_it_saw_a_face(server, admin, frames, monkeypatch):
    _, kiosk = server.door()
    idle, visited = kiosk.attempt([]), kiosk.attempt(frames[1:])
    later = datetime.now(UTC) + attempts.LIFETIME
    set_clock(monkeypatch, lambda: later)

    [event] = eventually(lambda: admin.get("/audit?action=attempt").json()["items"])
    assert (event["target_id"], event["reason"]) == (visited["id"], "timed_out")
    assert [kiosk.frame(a["id"], frames[0]).json()["outcome"] for a in (idle, visited)] == ["denied"] * 2
    assert len(admin.get("/audit?action=attempt").json()["items"]) == 1
    later += attempts.KEPT
    eventually(lambda: kiosk.frame(idle["id"], frames[0]).status_code == 404)


@on_sqlite_only
def test_an_attempt_ends_when_the_clock_goes_back(server, admin, frames, monkeypatch):
    server.door()[1].attempt(frames[1:])
    set_clock(monkeypatch, lambda: datetime.now(UTC) - timedelta(hours=1))
    [event] = eventually(lambda: admin.get("/audit?action=attempt").json()["items"])
    assert event["reason"] == "timed_out"


def set_clock(monkeypatch, now):
    for module in ("app.access.attempts", "app.store.attempts", "app.store.clock"):
        monkeypatch.setattr(f"{module}.now", now)


@on_sqlite_only
@pytest.mark.parametrize("ending", ["abandoned", "timed_out"])
def test_the_challenges_picture_leaves_the_disk_when_the_attempt_ends(
    start, model_dir, people, tmp_path, monkeypatch, ending
):
    server = start(input="photos", model_dir=model_dir)
    kiosk = server.holder_of("kiosk")
    attempt = kiosk.attempt([people[0][0]] * 5)
    with server.site.database.connect() as connection:
        picture = connection.scalar(select(tables.attempts.c.evidence))["challenge"]["front"][
            "picture"
        ].encode()

    def is_on_disk():
        files = b"".join(path.read_bytes() for path in tmp_path.glob("rdlrr.sqlite3*"))
        return any(picture[start : start + 40] in files for start in range(0, len(picture) - 40, 400))

    assert is_on_disk()
    if ending == "abandoned":
        kiosk.delete(f"/attempts/{attempt['id']}")
    else:
        set_clock(monkeypatch, lambda: datetime.now(UTC) + attempts.LIFETIME)
    eventually(lambda: not is_on_disk())
    assert server.last_attempt()["outcome"] == "denied"
