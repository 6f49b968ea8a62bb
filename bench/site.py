"""A scratch site that outlives its servers, and the calls that every part makes."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex, token_urlsafe
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import psycopg
from sqlalchemy import make_url

from app.faces import Input
from app.scratch import ScratchServer, scratch_server
from app.store.database import Database
from app.store.setup import open_database

PATIENCE_SECONDS = 600


@dataclass(frozen=True)
class Report:
    figures: Mapping[str, object]
    faults: list[str]


@dataclass(frozen=True)
class Site:
    url: str
    input: Input
    key: str
    database: Database

    def serve(self, *arguments: str, **env: str) -> AbstractContextManager[ScratchServer]:
        return scratch_server(
            *arguments, RDLRR_DATABASE_URL=self.url, RDLRR_INPUT=self.input, RDLRR_ADMIN_KEY=self.key, **env
        )

    def is_training(self) -> bool:
        with self.database.lock("trainer", wait=False) as free:
            return not free


@contextmanager
def scratch_database(folder: Path, postgres: str | None = None) -> Iterator[str]:
    """The URL of an empty database: a SQLite file in the folder, or a new one on that PostgreSQL server."""
    name = f"rdlrr_scratch_{token_hex(8)}"
    if postgres is None:
        yield f"sqlite:///{folder / 'rdlrr.sqlite3'}"
        return
    with psycopg.connect(postgres, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield make_url(postgres).set(database=name).render_as_string(hide_password=False)
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def scratch_site(input: Input, postgres: str | None = None) -> Iterator[Site]:
    with (
        TemporaryDirectory(prefix="rdlrr-") as folder,
        scratch_database(Path(folder), postgres) as url,
        closing(open_database(make_url(url))) as database,
    ):
        yield Site(url, input, token_urlsafe(32), database)


class Admin(httpx.Client):
    """Unlike kiosk.Client it never tries again, which would hide what is being looked for."""

    def __init__(self, server: ScratchServer) -> None:
        headers = {"Authorization": f"Bearer {server.key}"}
        super().__init__(
            base_url=server.url, headers=headers, timeout=PATIENCE_SECONDS, trust_env=False, verify=False
        )

    def read(self, path: str, **query: Any) -> Any:
        return self.get(path, params=query).raise_for_status().json()

    def enrol(self, subject: str, photos: Sequence[bytes], *, wait: bool = False) -> Any:
        files = [("images", photo) for photo in photos]
        form = {"subject": subject, "force": True}
        return self.post("/enroll", data=form, files=files, params={"wait": wait}).raise_for_status().json()

    def identify(self, photo: bytes) -> httpx.Response:
        return self.post("/identify", files={"image": photo})

    def settle(self) -> str:
        wait_until(lambda: self.read("/model")["state"] != "training")
        return str(self.read("/model")["state"])


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the server never got there")
        time.sleep(0.02)
