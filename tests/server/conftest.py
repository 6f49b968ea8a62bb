"""Servers on threads of the test's own process: quick to start, and open to inspection."""

import socket
import threading
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

import pytest
import structlog.testing
import uvicorn

from app.access.keys import ensure_admin
from app.api.connections import TimedProtocol
from app.api.site import Site
from app.gallery import trainer
from app.gallery.rebuild import prepare
from app.main import create_app, open_gallery
from app.settings import Settings
from app.store import postgres, tables
from kiosk.names import unused
from tests.support.server import DATABASES, Api, database_url, eventually

ADMIN_KEY = "an-admin-key-for-these-tests"


@dataclass
class Running:
    url: str
    site: Site
    stack: ExitStack

    def __post_init__(self):
        self.admin = self.client(ADMIN_KEY)

    def client(self, key):
        return self.stack.enter_context(Api(self.url, key))

    def holder_of(self, role, **fields):
        return self.client(
            self.admin.post("/keys", json={"name": role, "role": role, **fields}).json()["key"]
        )

    def door(self, **fields):
        """A new door with no challenge, and its kiosk."""
        name = unused("Front", (door["name"] for door in self.admin.get("/doors").json()["items"]))
        door = self.admin.post("/doors", json={"name": name, "challenge": False, **fields})
        return door.raise_for_status().json(), self.holder_of("kiosk", door_id=door.json()["id"])

    def last_attempt(self):
        return self.admin.get("/audit?action=attempt&limit=1").json()["items"][0]

    def stop(self):
        self.stack.close()


@pytest.fixture(params=DATABASES)
def kind(request):
    return request.param


@pytest.fixture
def url(kind, tmp_path):
    with database_url(kind, tmp_path) as url:
        yield url


@pytest.fixture
def settings(url, tmp_path):
    return Settings(database_url=url, input="crops", model_dir=tmp_path, cache_dir=tmp_path, threads=2)


@pytest.fixture
def start(settings, monkeypatch):
    """Starts one more replica on the test's database, with these settings changed."""
    monkeypatch.setattr(trainer, "QUIET", timedelta(0))
    monkeypatch.setattr(postgres, "SETTLE", timedelta(0))
    with structlog.testing.capture_logs(), ExitStack() as everything:

        def start(**changes):
            stack = everything.enter_context(ExitStack())
            changed = settings.model_copy(update=changes)
            gallery = open_gallery(changed)
            stack.callback(gallery.database.close)
            prepare(gallery)
            ensure_admin(gallery.database, ADMIN_KEY)
            app = create_app(changed, gallery)
            return Running(stack.enter_context(_serving(app)), app.state.site, stack)

        yield start


@pytest.fixture
def server(start):
    return start()


@pytest.fixture
def admin(server):
    return server.admin


@pytest.fixture
def set_clock(monkeypatch):
    """Puts the server's clock so far from the true time."""

    def set_clock(offset):
        class Wrong(datetime):
            @classmethod
            def now(cls, tz=None):
                return datetime.now(tz) + offset

        monkeypatch.setattr(tables, "datetime", Wrong)

    return set_clock


@pytest.fixture(scope="session")
def people(orl):
    return list(orl.values())


@pytest.fixture
def ada(admin, people):
    """Enrolled with the first person's first three photos."""
    return admin.enroll("ada", people[0][:3], display_name="Ada Lovelace").json()


@contextmanager
def _serving(app):
    server = uvicorn.Server(
        uvicorn.Config(app, http=TimedProtocol, ws="none", log_config=None, access_log=False)
    )
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            eventually(lambda: server.started, 10)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
