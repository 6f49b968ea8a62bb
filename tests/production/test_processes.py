"""Servers that are killed, stopped, or can't train."""

import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
from sqlalchemy import inspect

from app.store import shards
from bench.endurance.people import made_up
from bench.site import Admin
from tests.support.server import eventually, on_sqlite_only

KILLED_MIGRATION = """
import os, signal, sys
from sqlalchemy import event, make_url
from app.store.setup import migrate, open_database

def die(connection, cursor, statement, *_):
    if "CREATE TABLE photos" in statement:
        os.kill(os.getpid(), signal.SIGKILL)

database = open_database(make_url(sys.argv[1]))
event.listen(database.engine, "after_cursor_execute", die)
migrate(database)
"""


def learnt(site):
    with site.database.read() as connection:
        return [shards.learnt_by(connection, shard_id) for shard_id in shards.occupied(connection)]


def test_after_a_killed_migration_replicas_start_together(site):
    assert subprocess.run([sys.executable, "-c", KILLED_MIGRATION, site.url]).returncode == -signal.SIGKILL
    assert inspect(site.database.engine).get_table_names() == []
    with ExitStack() as stack, ThreadPoolExecutor(2) as pool:
        for server in pool.map(stack.enter_context, [site.serve(), site.serve()]):
            with Admin(server) as admin:
                assert len(admin.read("/keys")["items"]) == 1


def test_another_replica_takes_over_from_a_trainer_that_died(site):
    with site.serve() as doomed, Admin(doomed) as admin:
        with site.database.lock("trainer"):
            for number in range(20):
                admin.enrol(str(number), made_up(number))
        eventually(site.is_training)
        doomed.process.send_signal(signal.SIGSTOP)  # so that it still holds the lock when the other is up
        with ExitStack() as stack:
            try:
                heir = stack.enter_context(Admin(stack.enter_context(site.serve())))
                assert (heir.read("/model")["state"], site.is_training()) == ("training", True)
            finally:
                doomed.process.kill()
            assert heir.settle() == "ready"


@on_sqlite_only
def test_a_failed_training_leaves_the_last_model_serving(site):
    with site.serve() as server, Admin(server) as admin:
        admin.enrol("ada", made_up(0), wait=True)
    good = learnt(site)
    with site.serve(RDLRR_ALPHA="1e300") as server, Admin(server) as admin:  # overflows
        admin.enrol("bob", made_up(1), wait=True)
        model = admin.read("/model")
        assert (model["state"], learnt(site)) == ("failed", good)
        assert model["error"]
        assert [admin.identify(made_up(n)[0]).json()["subject"] for n in (0, 1)] == ["ada", "bob"]
    with site.serve() as server, Admin(server) as admin:
        assert admin.settle() == "ready"


@on_sqlite_only
def test_sigterm_refuses_new_calls_and_finishes_those_under_way(site):
    with site.serve() as server, Admin(server) as admin:
        request = admin.build_request(
            "POST", "/enroll", data={"subject": "ada"}, files={"images": made_up(0)[0]}
        )
        address = (request.url.host, request.url.port)

        def is_listening():
            with socket.socket() as probe:
                return probe.connect_ex(address) == 0

        def interrupted(body):
            yield body[:100]
            admin.get("/healthz")  # by now the server has the start of the upload
            server.process.terminate()
            eventually(lambda: not is_listening())
            yield body[100:]

        upload = httpx.Request(
            "POST", request.url, headers=request.headers, content=interrupted(request.read())
        )
        assert admin.send(upload).status_code == 201
        assert server.process.wait(30) in (0, -signal.SIGTERM)
        assert '"level": "error"' not in server.log.read_text()
    with site.serve() as server, Admin(server) as admin:
        assert (admin.settle(), admin.read("/model")["subjects"]) == ("ready", 1)
