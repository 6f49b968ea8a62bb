"""kill -9 during enrolment and training: nothing that was answered is lost, and nothing is left half done."""

import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import httpx
from sqlalchemy import func, select

from app.scratch import ScratchServer
from app.store import revisions, shards, tables
from bench.endurance.people import PHOTOS_EACH, made_up
from bench.site import Admin, Report, Site, wait_until

Answered = dict[int, set[str]]  # the ids of each made-up person's photos


def run(site: Site, kills: int) -> Report:
    rng, numbers = random.Random(0), count()
    answered: Answered = {}
    faults: list[str] = []
    in_training = 0
    for kill in range(kills):
        with site.serve() as server, ThreadPoolExecutor(2) as pool:
            with Admin(server) as admin:
                faults += _losses(admin, dict(list(answered.items())[-5:]))
            # One client waits for each training, which makes it start at once.
            clients = [
                pool.submit(_enrol_until_dead, server, numbers, answered, wait) for wait in (True, False)
            ]
            try:
                time.sleep(rng.uniform(0.1, 0.6))
                if kill % 2:
                    wait_until(site.is_training)
                    time.sleep(rng.uniform(0, 0.3))
                in_training += site.is_training()
            finally:
                server.process.kill()
            for client in clients:
                client.result()
        faults += _half_done(site)

    with site.serve() as server, Admin(server) as admin:
        if (state := admin.settle()) != "ready":
            faults.append(f"the model ended as {state}")
        faults += _losses(admin, answered)
    figures = {"kills": kills, "of them during a training": in_training, "enrolments answered": len(answered)}
    return Report(figures, faults)


def _enrol_until_dead(server: ScratchServer, numbers: Iterator[int], answered: Answered, wait: bool) -> None:
    with Admin(server) as admin, suppress(httpx.TransportError):
        for number in numbers:
            images = admin.enrol(str(number), made_up(number), wait=wait)["images"]
            answered[number] = {image["id"] for image in images}


def _losses(admin: Admin, answered: Answered) -> Iterator[str]:
    for number, ids in answered.items():
        best = admin.identify(made_up(number)[0]).raise_for_status().json()["candidates"][:1]
        if not best or best[0]["subject"] != str(number):
            yield f"person {number} is not recognised"
        elif {photo["id"] for photo in admin.read(f"/subjects/{best[0]['subject_id']}")["photos"]} != ids:
            yield f"person {number} lost a photo"


def _half_done(site: Site) -> Iterator[str]:
    """Read from the database itself. That each stored model loads is shown by the next start."""
    with site.database.read() as connection:
        head, everything = revisions.head(connection), shards.everything(connection)
        people, photos, events = (
            connection.execute(select(func.count()).select_from(table).where(*only)).scalar_one()
            for table, *only in (
                (tables.subjects,),
                (tables.photos,),
                (tables.audit, tables.audit.c.action == "enroll"),
            )
        )
        with_model = set(connection.scalars(select(tables.learnt.c.shard_id)))
        if not site.database.is_remote and connection.exec_driver_sql("PRAGMA quick_check").scalar() != "ok":
            yield "the SQLite file is damaged"
    if not people == events == head.subjects:
        yield f"{people} people, {events} audit events and a count of {head.subjects}"
    if not photos == PHOTOS_EACH * people == head.images == sum(shard.photos for shard in everything):
        yield f"{photos} photos of {people} people, and a count of {head.images}"
    if with_model != {shard.id for shard in everything if shard.trained}:
        yield "a training is recorded without its model, or a model without its training"
