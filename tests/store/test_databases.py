from contextlib import closing

import pytest

from app.problems import Problem
from app.settings import Settings
from app.store import sqlite
from app.store.cipher import NO_KEY
from app.store.setup import open_database


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("u:p%2C@a:1,b:2/d?sslmode=require", {"host": "a,b", "port": "1,2", "password": "p,", "dbname": "d"}),
        ("a,b:2/d", {"host": "a,b", "port": ",2"}),
        ("a,b", {"host": "a,b"}),
        ("u@[::1]:1,[::2]:2/d", {"host": "::1,::2", "port": "1,2", "user": "u"}),
        ("u:p,q/r@a:1/d", {"host": "a", "port": 1, "password": "p,q/r"}),
        ("a/d?target_session_attrs=primary", {"target_session_attrs": "primary"}),
    ],
)
def test_a_postgresql_url_may_name_several_hosts(address, expected):
    with closing(open_database(Settings(database_url=f"postgresql://{address}").database)) as database:
        _, arguments = database.engine.dialect.create_connect_args(database.engine.url)
    assert arguments.items() >= expected.items()


def test_no_sqlite_checkpoint_runs_beside_another_process_that_writes(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "PATIENCE_SECONDS", 0.05)
    path = tmp_path / "site"
    with closing(sqlite.SQLite(path, NO_KEY)) as one, closing(sqlite.SQLite(path, NO_KEY)) as other:
        with one.write(), pytest.raises(Problem, match="not answering"):
            other.empty_log()
        assert other.empty_log()
