"""A short run of each part of `python -m bench.endurance`."""

import pytest

from bench.endurance import clients, fuzz, kills
from tests.support.server import on_sqlite_only


def test_kills_lose_nothing_that_was_answered(site):
    report = kills.run(site, kills=2)
    assert report.faults == []
    assert report.figures["enrolments answered"] > 0


def test_a_crowd_gets_the_answers_of_a_quiet_server(site):
    report = clients.run(site, clients=8, rounds=1)
    assert report.faults == []
    assert report.figures["versions"] == 4


@on_sqlite_only
def test_memory_is_flat(site):
    pytest.importorskip("psutil")
    from bench.endurance import memory

    assert memory.run(site, identifies=400).faults == []


@pytest.mark.parametrize("kind", ["postgres"])  # the stricter of the two about what it stores
def test_schemathesis_finds_no_server_error(site):
    pytest.importorskip("schemathesis")
    report = fuzz.run(site, examples=5, phases="fuzzing")
    assert report.faults == []
    assert {200, 201, 404, 422} <= report.figures["by status"].keys()
