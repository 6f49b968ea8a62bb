"""Real servers on either database, and a client that keeps tests short."""

import io
import os
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from PIL import Image

from app.scratch import scratch_server
from bench.site import scratch_database

DATABASES = ("sqlite", "postgres")
on_sqlite_only = pytest.mark.parametrize("kind", ["sqlite"])


def postgres_for(kind):
    """The PostgreSQL server, if that is the kind. Skips when there is none."""
    if kind == "sqlite":
        return None
    if server := os.environ.get("RDLRR_TEST_POSTGRES_URL"):
        return server
    pytest.skip("needs a PostgreSQL server in RDLRR_TEST_POSTGRES_URL")


def database_url(kind, folder):
    """A context with the URL of a new, empty database of that kind."""
    return scratch_database(folder, postgres_for(kind))


@contextmanager
def running_server(*arguments, **env):
    """A ScratchServer that, unless told otherwise, takes crops and has no weights."""
    defaults = {"RDLRR_INPUT": "crops", "RDLRR_MODEL_DIR": Path(__file__).parent}
    with scratch_server(*arguments, **defaults | env) as server:
        yield server


class Api(httpx.Client):
    def __init__(self, url, key):
        super().__init__(
            verify=False,  # plain HTTP; loading the authorities would take most of a test's time
            base_url=url,
            headers={"Authorization": f"Bearer {key}"},
            timeout=60,
            trust_env=False,
        )

    def enroll(self, subject, photos, wait=False, **fields):
        files = [("images", (f"{number}.png", _bytes(photo))) for number, photo in enumerate(photos)]
        return self.post("/enroll", data={"subject": subject, **fields}, files=files, params={"wait": wait})

    def identify(self, photo, **params):
        return self.post("/identify", files={"image": _bytes(photo)}, params=params)

    def verify(self, subject, photo):
        return self.post("/verify", data={"subject": subject}, files={"image": _bytes(photo)})

    def frame(self, attempt_id, photo):
        return self.post(f"/attempts/{attempt_id}/frames", files={"image": _bytes(photo)})

    def attempt(self, photos, **fields):
        """A new attempt as it stands after these frames."""
        attempt = self.post("/attempts", json=fields).raise_for_status().json()
        for photo in photos:
            attempt = self.frame(attempt["id"], photo).raise_for_status().json()
        return attempt

    def settled(self):
        """/model, once it is no longer training."""
        return eventually(lambda: (model := self.get("/model").json())["state"] != "training" and model)


def refusal(response):
    """The status and code of a problem document."""
    assert response.headers["content-type"] == "application/problem+json", response.text
    return response.status_code, response.json()["code"]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def _bytes(photo):
    if isinstance(photo, bytes):
        return photo
    file = io.BytesIO()
    with Image.open(photo) as image:
        image.save(file, "PNG")
    return file.getvalue()
