"""A person's export and erasure, and encrypting a whole site."""

import os
import subprocess
import sys
from collections.abc import Iterator
from uuid import uuid4

from sqlalchemy import insert, select

from app.store import revisions
from app.store.cipher import new_key
from app.store.tables import photos, subjects
from bench.features.stopwatch import milliseconds, reading, seconds
from bench.site import Admin, Site, wait_until


def export_and_erasure(site: Site, admin: Admin, person: str) -> Iterator[tuple[str, float]]:
    def is_scrubbed() -> bool:
        head = site.database.first(revisions.HEAD)
        return head is not None and head.unscrubbed is None

    yield "Export a person, ms", reading(admin, f"/subjects/{person}/export")
    yield "Erase them, ms", milliseconds(lambda: admin.delete(f"/subjects/{person}").raise_for_status())
    yield "Until no trace is left, s", seconds(lambda: wait_until(is_scrubbed))


def encryption(site: Site) -> Iterator[tuple[str, float]]:
    """Last of all: the photos that it adds are copies, which no model knows of."""
    with site.database.write(durable=False) as connection:
        photo = connection.execute(select(photos).limit(1)).one()._asdict()
        for person in connection.scalars(select(subjects.c.id).filter_by(images=0)).all():
            connection.execute(insert(photos), photo | {"id": uuid4(), "subject_id": person})
    command = [sys.executable, "-m", "app.cli", "reencrypt"]
    env = os.environ | {"RDLRR_DATABASE_URL": site.url, "RDLRR_ENCRYPTION_KEY": new_key()}
    unused_old_key = new_key().encode()
    yield (
        "Encrypt the site, a photo for each person, s",
        seconds(
            lambda: subprocess.run(command, env=env, input=unused_old_key, capture_output=True, check=True)
        ),
    )
