"""Identifying on an encrypted site, and in a crowd."""

import io
from collections.abc import Iterator
from itertools import cycle, islice

from PIL import Image

from app.faces.crowd import MAX_FACES
from app.store.cipher import new_key
from bench.features.stopwatch import REPEATS, milliseconds
from bench.images import jpeg
from bench.site import Admin, scratch_site
from bench.timings.calls import Visitors, in_turns

TILE = (384, 288)
ACROSS, DOWN = 5, MAX_FACES // 5


def enrol(admin: Admin, visitors: Visitors) -> None:
    for who, photos in visitors.gallery.items():
        admin.enrol(who, photos)
    admin.settle()


def beside_an_encrypted_site(
    admin: Admin, visitors: Visitors, count: int, postgres: str | None
) -> Iterator[tuple[str, float]]:
    with (
        scratch_site("photos", postgres) as site,
        site.serve(RDLRR_ENCRYPTION_KEY=new_key()) as server,
        Admin(server) as twin,
    ):
        enrol(twin, visitors)
        plain, encrypted = in_turns(
            {
                "plain": lambda image: admin.identify(image).raise_for_status(),
                "encrypted": lambda image: twin.identify(image).raise_for_status(),
            },
            list(islice(cycle(visitors.images), count)),
        ).values()
    yield f"Identify among {len(visitors.gallery)} people, ms", plain
    yield "The same, encrypted, ms", encrypted
    yield "Slower by, %", 100 * (encrypted / plain - 1)


def in_a_crowd(admin: Admin, visitors: Visitors) -> Iterator[tuple[str, float]]:
    def identify() -> int:
        answer = admin.post("/identify", params={"faces": "all"}, files={"image": photo})
        return len(answer.raise_for_status().json()["faces"])

    photo = _crowd(visitors.images)
    yield "All faces in a crowd, ms", milliseconds(identify, REPEATS)
    yield f"Faces found, of {ACROSS * DOWN}", identify()


def _crowd(frames: list[bytes]) -> bytes:
    crowd = Image.new("RGB", (ACROSS * TILE[0], DOWN * TILE[1]))
    for place, frame in enumerate(frames[:: len(frames) // (ACROSS * DOWN)][: ACROSS * DOWN]):
        row, column = divmod(place, ACROSS)
        crowd.paste(Image.open(io.BytesIO(frame)).resize(TILE), (column * TILE[0], row * TILE[1]))
    return jpeg(crowd, quality=85)
