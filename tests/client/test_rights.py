"""Groups, badges, PINs, shifts and holidays from the command line."""

import pytest
from click.testing import CliRunner, _NamedTextIOWrapper

from app.cli import main

NIGHTS = "Night shift=mon-fri 22:00-06:00"


@pytest.fixture
def remarks(server, admin):
    """What a command says on standard error."""

    def remarks(*arguments, input=None):
        env = {"RDLRR_URL": server.url, "RDLRR_KEY": server.key}
        return CliRunner().invoke(main, arguments, input, env, catch_exceptions=False).stderr

    return remarks


def test_a_slip_in_a_groups_name_is_pointed_out_and_a_person_is_asked(rdlrr, remarks, admin, monkeypatch):
    rdlrr("groups", "add", "Night shift")
    said = remarks("subjects", "add", "ada", "--groups", "Nightshift")
    assert said == "'Nightshift' is a new group. Did you mean 'Night shift'?\n"
    assert remarks("subjects", "set", "ada", "--groups", "night shift") == ""
    rdlrr("groups", "remove", "Nightshift", "--yes")

    monkeypatch.setattr(_NamedTextIOWrapper, "isatty", lambda _: True)
    assert "Create 'Nite shift'?" in remarks("doors", "add", "Front", "--groups", "Nite shift", input="n")
    rdlrr("groups", "rename", "night shift", "Nights")
    assert rdlrr("groups", "reserve", "Nights").splitlines()[1].split() == ["Nights", "1", "-", "yes"]
    assert (len(list(admin.groups())), list(admin.doors())) == (1, [])


def test_badges_are_added_removed_and_searched(rdlrr, admin):
    rdlrr("subjects", "add", "ada", "--badges", "0041")
    rdlrr("subjects", "add-badge", "ada", "0042")
    rdlrr("subjects", "remove-badge", "ada", "41", exit_code=2)
    rdlrr("subjects", "remove-badge", "ada", "0041")
    assert [person["badges"] for person in admin.subjects("0042")] == [["0042"]]
    rdlrr("subjects", "add", "0043")
    rdlrr("subjects", "remove-badge", "0043", "0043")
    assert next(admin.subjects("0043"))["removed_badges"] == ["0043"]
    assert "ada" not in rdlrr("subjects", "--suspended") + rdlrr("subjects", "--expiring", 30)


def test_shifts_and_holidays_decide_who_and_why(rdlrr, admin):
    rdlrr("doors", "add", "Front", "--pin", "--groups", "Night shift,Guards", "--group-hours", NIGHTS)
    shown = rdlrr("doors", "set", "Front", "--group-hours", "Guards=always")
    assert "Night shift: mon,tue,wed,thu,fri 22:00-06:00 next day; Guards: mon," in shown
    rdlrr("subjects", "add", "ada", "--groups", "Night shift", "--pin", input="2580\n")

    def why():
        return rdlrr("subjects", "why", "ada", "--at", "2029-01-03 23:00Z").splitlines()[1].split()

    assert why() == ["Front", "pin", "-"]
    assert "ada" in rdlrr("doors", "who", "Front", "--at", "2029-01-03 23:00Z")
    rdlrr("holidays", "add", "2 Jan 2029", "Shutdown", "--until", "2029-01-04")
    assert (why(), rdlrr("holidays").count("Shutdown")) == (["Front", "-", "holiday"], 3)
    rdlrr("doors", "set", "Front", "--group-hours", "night shift=")
    assert (why()[1], list(next(admin.doors())["group_hours"])) == ("pin", ["Guards"])
    rdlrr("subjects", "pin", "ada", "--remove")
    assert why()[2] == "no_photo"
    rdlrr("holidays", "remove", "2029-01-01", "--until", "2029-01-31")
    assert list(admin.holidays()) == []
