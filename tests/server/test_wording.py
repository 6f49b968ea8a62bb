"""Refusals are read by people in the console, who know names and no routes or fields."""

import re
from uuid import uuid4

import pytest

from tests.support.server import on_sqlite_only

pytestmark = on_sqlite_only

WHOLE_DAY = {"days": ["mon"], "start": "00:00", "end": "24:00"}


@pytest.mark.parametrize(
    ("door", "detail", "field"),
    [
        (
            {"hours": [WHOLE_DAY, WHOLE_DAY | {"end": "00:00"}]},
            "Hours, number 2: start and end are the",
            "hours.1",
        ),
        ({"name": "x" * 201}, "Name: write at most 200 characters.", "name"),
        ({"lock": {"kind": "http", "url": "relay"}}, "Lock, address: write a whole address", "lock.http.url"),
        ({"group_list": []}, "group_list: Extra inputs", "group_list"),
    ],
)
def test_a_mistake_is_in_words_and_programs_get_its_path(admin, door, detail, field):
    problem = admin.post("/doors", json={"name": "Front", "challenge": False} | door).json()
    assert problem["detail"].startswith(detail)
    assert [mistake["field"] for mistake in problem["errors"]] == [field]


def test_what_is_gone_is_said_without_a_route(admin, ada):
    for things in (
        "subjects",
        "doors",
        "keys",
        "groups",
        "receivers",
        f"subjects/{ada['subject_id']}/images",
    ):
        detail = admin.delete(f"/{things}/{uuid4()}").json()["detail"]
        assert not re.search("[/`_]", detail), detail


def test_people_are_named_by_name(admin, ada, people):
    assert "enrolled as Ada Lovelace (ada)." in admin.enroll("007", people[0][:3]).json()["detail"]
    assert "Ada Lovelace already has" in admin.enroll("ADA", people[1][:1], new=True).json()["detail"]
    forced = admin.enroll("007", people[0][:3], force=True).json()
    assert (forced["too_close"], forced["too_close_names"]) == (["ada"], ["Ada Lovelace (ada)"])
