"""A database that crashes or hangs, and a disk that fills."""

import signal

import psycopg
import pytest

from app.scratch import free_port
from bench.endurance.people import made_up
from tests.support.command_line import run_rdlrr
from tests.support.server import Api, eventually, refusal, running_server

KEY = "one-admin-key-for-all-replicas"


def serve(url):
    return running_server(RDLRR_DATABASE_URL=url, RDLRR_ADMIN_KEY=KEY)


def subject_in(api, number):
    return api.identify(made_up(number)[0]).raise_for_status().json()["subject"]


def test_replicas_honour_every_answer_across_a_crash_of_the_database(cluster):
    with serve(cluster.url) as a, serve(cluster.url) as b, Api(a.url, KEY) as one, Api(b.url, KEY) as other:
        ada = one.enroll("ada", made_up(0), force=True).json()
        key = one.post("/keys", json={"name": "front", "role": "kiosk"}).json()
        with Api(b.url, key["key"]) as kiosk:
            assert subject_in(kiosk, 0) == "ada"
            one.enroll("bob", made_up(1), force=True).raise_for_status()
            cluster.crash()
            for answer in (
                kiosk.identify(made_up(0)[0]),
                kiosk.post("/attempts", json={}),
                one.get("/readyz"),
            ):
                assert refusal(answer) == (503, "database_unavailable")
                assert answer.headers["retry-after"]
            cluster.start()
            assert subject_in(kiosk, 1) == "bob"

            one.delete(f"/subjects/{ada['subject_id']}").raise_for_status()
            one.delete(f"/keys/{key['id']}").raise_for_status()
            cluster.crash()
            cluster.start()
            assert refusal(kiosk.get("/me")) == (401, "invalid_key")
            assert subject_in(other, 0) is None
        assert other.settled()["state"] == "ready"


def test_a_database_that_hangs_is_answered_for(cluster):
    psutil = pytest.importorskip("psutil")
    with serve(cluster.url) as server, Api(server.url, KEY) as admin:
        admin.enroll("ada", made_up(0), wait=True)
        postmaster = psutil.Process(cluster.pid)
        postmaster.send_signal(signal.SIGSTOP)
        frozen = postmaster.children()
        try:
            for process in frozen:
                process.send_signal(signal.SIGSTOP)
            for answer in (admin.identify(made_up(0)[0]), admin.get("/readyz")):
                assert refusal(answer) == (503, "database_unavailable")
        finally:
            for process in (*frozen, postmaster):
                process.send_signal(signal.SIGCONT)
        assert subject_in(admin, 0) == "ada"


@pytest.fixture
def url_on_disk(kind, disk, request):
    if kind == "sqlite":
        return f"sqlite:///{disk.folder / 'rdlrr.sqlite3'}"
    cluster, tables = request.getfixturevalue("cluster"), disk.folder / "tables"
    tables.mkdir()
    cluster.own(tables)
    with psycopg.connect(cluster.url, autocommit=True) as connection:
        connection.execute(f"CREATE TABLESPACE small LOCATION '{tables}'")
        connection.execute("CREATE DATABASE site TABLESPACE small")
    return cluster.url.removesuffix("postgres") + "site"


def test_a_full_disk_says_so_and_damages_nothing(disk, url_on_disk, tmp_path):
    site = {"RDLRR_DATABASE_URL": url_on_disk, "RDLRR_BACKUP_PASSPHRASE": "twelve letters"}
    with serve(url_on_disk) as server, Api(server.url, KEY) as admin:
        admin.enroll("0", made_up(0), wait=True)
        disk.fill()
        answers = (admin.enroll(str(number), made_up(number), force=True) for number in range(1, 100))
        refused, answer = next(pair for pair in enumerate(answers, 1) if pair[1].is_error)
        assert refusal(answer) == (507, "disk_full")
        assert admin.get("/model").json()["subjects"] == refused
        assert run_rdlrr("backup", tmp_path / "elsewhere", **site).returncode == 0

        disk.free()
        assert admin.enroll(str(refused), made_up(refused), force=True).status_code == 201
        assert admin.settled()["state"] == "ready"
        server.process.kill()
    with serve(url_on_disk) as server, Api(server.url, KEY) as admin:
        assert all(subject_in(admin, number) == str(number) for number in range(refused + 1))


def test_a_backup_to_a_full_disk_leaves_the_older_one(disk, tmp_path):
    url, archive = f"sqlite:///{tmp_path / 'rdlrr.sqlite3'}", disk.folder / "archive"
    with serve(url) as server, Api(server.url, KEY) as admin:
        admin.enroll("ada", made_up(0), wait=True)
    archive.write_bytes(older := b"rdlrr backup 1\nthe rest")
    disk.fill()
    failed = run_rdlrr("backup", archive, RDLRR_DATABASE_URL=url, RDLRR_BACKUP_PASSPHRASE="twelve letters")
    assert failed.returncode == 1
    assert "No space left" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert archive.read_bytes() == older
    assert {path.name for path in disk.folder.iterdir()} == {"archive", "ballast"}


def test_a_standby_is_unavailable_and_the_next_host_takes_over(cluster):
    standby = cluster.folder / "data" / "standby.signal"
    several = cluster.url.replace("@", f"@127.0.0.1:{free_port()},")
    with serve(several) as server, Api(server.url, KEY) as admin:
        admin.enroll("ada", made_up(0), wait=True)
        cluster.crash()
        standby.touch()
        cluster.start()
        for answer in (admin.get("/readyz"), admin.identify(made_up(0)[0])):
            assert refusal(answer) == (503, "database_unavailable")
        cluster.promote()
        assert admin.get("/readyz").status_code == 200
        assert subject_in(admin, 0) == "ada"


@pytest.mark.parametrize("path", ["/readyz", "/keys"])
def test_a_database_that_stops_taking_writes_on_open_connections_is_unavailable(cluster, path):
    def read_only(state):
        operator.execute(f"ALTER SYSTEM SET default_transaction_read_only = {state}")
        operator.execute("SELECT pg_reload_conf()")
        eventually(lambda: operator.execute("SHOW transaction_read_only").fetchone() == (state,))

    with (
        serve(cluster.url) as server,
        Api(server.url, KEY) as admin,
        psycopg.connect(cluster.url, autocommit=True, client_encoding="utf8") as operator,
    ):
        read_only("on")
        new_key = {"name": "desk", "role": "enroller"}
        answer = admin.get(path) if path == "/readyz" else admin.post(path, json=new_key)
        assert refusal(answer) == (503, "database_unavailable")
        read_only("off")
        assert admin.post("/keys", json=new_key).status_code == 201
