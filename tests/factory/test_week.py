"""A factory of 300, with four doors and three shifts, is set up by command and lives through a week.

Nothing stands in for recognition. The office talks to one replica and the kiosks to another, with no pause
between a change and the next visit. Photos can't turn their heads, so the doors have no challenge.
"""

import re
import shlex
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from click.testing import CliRunner

from app.access import locks
from app.cli import main
from app.problems import Problem
from tests.factory.personnel import HEADCOUNT, Personnel
from tests.server.conftest import ADMIN_KEY
from tests.support.server import eventually, refusal
from tests.support.stub_http import stub_http
from tests.support.webhook import webhook_inbox

ZONE = ZoneInfo("Europe/Berlin")
DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
DOORS = ["Gate", "Hall", "Store", "Office"]
TOLD = ("door_name", "display_name", "reason")

IMPORT = "enroll --csv {workbook} {photos} --column Department=groups --column Shift=groups --sync --yes"
SHIFTS = (
    "--groups Early,Late,Night,Security --group-hours 'Early=mon-fri 05:30-14:30'"
    " --group-hours 'Late=mon-fri 13:30-22:30' --group-hours 'Night=mon-fri 21:30-06:30'"
    " --group-hours Security=always"
)
SETTING_UP = [
    IMPORT,
    f"doors add Gate --relay {{relay}}/Gate --no-challenge --keep-faces 3 {SHIFTS}",
    f"doors add Hall --relay {{relay}}/Hall --no-challenge {SHIFTS}",
    "doors add Store --relay {relay}/Store --no-challenge --badge --groups Logistics"
    " --hours 'mon-fri 06:00-22:00'",
    "doors add Office --relay {relay}/Office --no-challenge --groups Accounts --hours 'mon-fri 08:00-17:00'",
    "receivers add Guards --webhook {guards} --names",
    *(f"doors pair {door}" for door in DOORS),
]


class Factory:
    """Each step says what it should lead to, and `check` compares all of that with what happened."""

    def __init__(self, office, doors, personnel, set_clock, stack):
        self.office, self.doors, self.personnel, self._set_clock = office, doors, personnel, set_clock
        self.guards = stack.enter_context(webhook_inbox())
        self._relay = stack.enter_context(stub_http(self._switch))
        self.dead_relays, self.opened, self.kiosks = set(), [], {}
        self.decisions, self.messages, self.openings = [], [], []  # as they should be
        today = datetime.now(ZONE).date()
        self._monday = today + timedelta(7 - today.weekday())

    def date(self, day):
        return self._monday + timedelta(DAYS.index(day))

    def at(self, moment):
        self.check()
        day, clock = moment.split()
        self._set_clock(datetime.combine(self.date(day), time.fromisoformat(clock), ZONE) - datetime.now(UTC))

    def rdlrr(self, command):
        places = {"workbook": self.personnel.workbook, "photos": self.personnel.folder}
        places |= {"relay": self._relay, "guards": self.guards.target["url"]}
        arguments = [argument.format(**places) for argument in shlex.split(command)]
        env = {"RDLRR_URL": self.office.url, "RDLRR_KEY": ADMIN_KEY}
        result = CliRunner().invoke(main, arguments, env=env, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    def switch_on(self, door, link):
        key = self.doors.client(link.strip().partition("#")[2]).post("/pair").json()["key"]
        self.kiosks[door] = self.doors.client(key)
        self.kiosks[door].post("/heartbeat").raise_for_status()
        self.messages.append(("online", door, None, None))

    def admits(self, door, worker, badge=None):
        works = door not in self.dead_relays
        told = self._visit(door, worker.photos, badge)
        assert (told["show"], told["display_name"]) == ("granted" if works else "lock_failed", worker.name)
        self.decisions.append((door, worker.label, None, "opened" if works else "failed"))
        self.messages.append(("granted", door, worker.name, None))
        if works:
            self.openings.append(door)
        else:
            self.messages.append(("lock_failed", door, None, None))

    def denies(self, door, worker, reason, badge=None, photos=None):
        """`worker` is whom the record names. `photos` are of who came, if that is not them."""
        told = self._visit(door, photos or worker.photos, badge)
        assert (told["show"], told["subject"], told["display_name"]) == ("denied", None, None)
        self.decisions.append((door, worker and worker.label, reason, None))
        self.messages.append(("denied", door, worker and worker.name, reason))
        return self.office.last_attempt()

    def check(self):
        events = self.office.admin.get("/audit?action=attempt").json()["items"][::-1]
        assert [(e["door_name"], e["subject"], e["reason"], e["lock"]) for e in events] == self.decisions
        assert self.opened == self.openings
        eventually(lambda: not self.office.admin.get("/receivers").json()["items"][0]["waiting"])
        assert [
            (message["type"].removeprefix("door."), *map(message["data"].get, TOLD))
            for message in self.guards.taken
        ] == self.messages

    def _visit(self, door, photos, badge):
        kiosk = self.kiosks[door]
        for _ in range(3):
            fields = {"interval": 0.2} | ({"badge": badge} if badge else {})
            told = kiosk.post("/doorway/frames", files={"image": photos[1].read_bytes()}, data=fields).json()
        kiosk.delete("/doorway")
        return told

    def _switch(self, exchange):
        if (door := exchange.path.removeprefix("/")) not in self.dead_relays:  # a dead one hangs up
            self.opened.append(door)
            exchange.reply(200, {})


@pytest.fixture
def factory(start, shared, tmp_path, set_clock, monkeypatch):
    settings = {"input": "photos", "model_dir": shared / "models", "time_zone": ZONE, "kiosk_rate": 1000}
    monkeypatch.setattr(
        locks, "now", lambda: datetime.now(UTC)
    )  # the guards check signatures by the true time
    with ExitStack() as stack:
        yield Factory(
            start(**settings), start(**settings), Personnel(shared / "data", tmp_path), set_clock, stack
        )


def test_a_week_at_the_factory(factory):
    personnel, rdlrr, at, admits, denies = (
        factory.personnel,
        factory.rdlrr,
        factory.at,
        factory.admits,
        factory.denies,
    )
    early = personnel.hire("José García", "Production", "Early", "c01")
    late = personnel.hire("Ada Byron", "Logistics", "Late", "c02")
    night = personnel.hire("Bo Li", "Production", "Night", "c04")
    clerk = personnel.hire("Cy O'Neill", "Accounts", "Early", "c05")
    guard = personnel.hire("Dee Müller", "Security", "Night", "c06")
    leaver = personnel.hire("Eli Novak", "Production", "Early", "c07")
    stranger = personnel.photos("c13")

    def is_usable(photo):
        with suppress(Problem):
            return factory.office.site.gallery.reader.portrait(photo)

    personnel.fill_up(is_usable)
    personnel.save()

    assert len(SETTING_UP) <= 10
    *_, receiver, gate, hall, store, office = map(rdlrr, SETTING_UP)
    factory.guards.secret = re.search(r"whsec_\S+", receiver)[0]
    for door, link in zip(DOORS, (gate, hall, store, office), strict=True):
        factory.switch_on(door, link)
    groups = {group["name"]: group["people"] for group in factory.doors.admin.get("/groups").json()["items"]}
    assert groups["Early"] + groups["Late"] + groups["Night"] == HEADCOUNT
    assert factory.doors.admin.get("/model").json()["subjects"] == HEADCOUNT

    # Three shifts
    at("Mon 02:00")
    denies("Gate", night, "outside_hours")  # Sunday has no night shift
    at("Mon 05:45")
    admits("Gate", early)
    admits("Hall", early)
    admits("Gate", leaver)
    denies("Gate", late, "outside_hours")
    denies("Office", clerk, "outside_hours")
    at("Mon 13:45")
    admits("Office", clerk)
    denies("Office", early, "not_in_group")
    admits("Gate", late)
    admits("Store", late, late.badge)
    denies("Store", late, "below_threshold", late.badge, photos=early.photos)
    at("Mon 21:45")
    admits("Gate", night)
    denies("Gate", early, "outside_hours")
    intruder = denies("Gate", None, "below_threshold", photos=stranger)
    assert intruder["nearest_score"] < intruder["threshold"]
    face = f"/audit/{intruder['id']}/face"
    mistake = factory.office.admin.post(f"{face}/enroll", json={"subject_id": intruder["nearest_id"]})
    assert refusal(mistake) == (422, "not_the_person")

    # The weekly list brings a starter, and lacks a leaver
    at("Tue 06:00")
    admits("Hall", night)
    starter = personnel.hire("Fay Okafor", "Production", "Early", "c09", starts=factory.date("Wed"))
    denies("Hall", None, "below_threshold", photos=starter.photos)
    admits("Gate", leaver)
    personnel.strike_off(leaver)
    personnel.save()
    assert "Suspended 1 person" in rdlrr(IMPORT)
    denies("Gate", leaver, "suspended")
    denies("Hall", starter, "not_started")
    at("Wed 05:45")
    admits("Gate", starter)

    # A lost card, which the office's list still shows
    at("Wed 14:00")
    admits("Store", late, lost := late.badge)
    rdlrr(f"subjects remove-badge {late.label} {lost}")
    finder = denies("Store", None, "unknown_badge", lost, photos=early.photos)
    assert finder["nearest_name"] == early.name
    rdlrr(IMPORT)
    denies("Store", None, "unknown_badge", lost, photos=late.photos)
    late = personnel.change(late, badge="990001")
    personnel.save()
    rdlrr(IMPORT)
    admits("Store", late, late.badge)

    # A holiday
    at("Thu 05:45")
    admits("Gate", early)
    rdlrr(f"holidays add {factory.date('Thu')} 'Works holiday'")
    denies("Hall", early, "holiday")
    admits("Hall", night)  # their shift began on Wednesday
    at("Thu 22:00")
    denies("Gate", night, "holiday")
    admits("Gate", guard)
    at("Fri 02:00")
    denies("Gate", night, "holiday")

    # A dead relay
    at("Fri 05:45")
    factory.dead_relays.add("Gate")
    admits("Gate", early)
    admits("Hall", early)
    factory.dead_relays.clear()
    admits("Gate", starter)

    # The weekend
    at("Sat 05:45")
    admits("Hall", night)
    denies("Gate", early, "outside_hours")
    at("Sun 12:00")
    admits("Gate", guard)
    denies("Gate", leaver, "suspended")
    factory.check()
    eventually(lambda: factory.office.admin.get(face).status_code == 404)
