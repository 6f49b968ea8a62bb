"""Calling a door's lock, and trying again for a moment if that fails."""

import asyncio
from dataclasses import dataclass
from typing import Annotated, Literal
from uuid import UUID

import httpx
from pydantic import Field

from app import metrics
from app.access.link import SEND_ERRORS, Link, is_throttled, is_untrusted
from app.access.locks import read_lock
from app.store.tables import Record

OPEN_WITHIN_SECONDS = 3  # after that, whoever was granted may have left
RETRY_SECONDS = 0.25


@dataclass(frozen=True)
class Opening:
    lock: Literal["opened", "failed", "none"]
    detail: str | None = None  # never holds the address, which may hold a password
    is_shut: Annotated[bool, Field(exclude=True)] = False  # for certain; a silent lock may have opened


class Locks:
    def __init__(self) -> None:
        self._links: dict[UUID, Link] = {}

    async def open(
        self, door: Record, subject_id: UUID | None = None, attempt_id: UUID | None = None
    ) -> Opening:
        if door.lock is None:
            return Opening("none", "This door has no lock action.")
        lock, link = read_lock(door.lock), self._links.get(door.id)
        if link is None or link.endpoint != lock:
            link = self._links[door.id] = Link(lock)
        ids = {"door_id": door.id, "subject_id": subject_id, "attempt_id": attempt_id}
        event = {name: str(value) if value else None for name, value in ids.items()}
        opening = await _call(link, lock.request(event))
        metrics.LOCK_CALLS.labels(opening.lock).inc()
        return opening


async def _call(link: Link, request: httpx.Request) -> Opening:
    failure, is_shut = "The lock did not answer in time.", False
    try:
        async with asyncio.timeout(OPEN_WITHIN_SECONDS):
            while True:
                try:
                    response = await link.send(request)
                except SEND_ERRORS as error:
                    if is_untrusted(error):
                        advice = "Give the door the certificate that the lock has now."
                        return Opening("failed", f"The lock's certificate is not trusted. {advice}")
                    failure = f"The lock could not be reached ({type(error).__name__})."
                    is_shut = isinstance(error, httpx.ConnectError)
                else:
                    if response.is_success:
                        return Opening("opened")
                    failure, is_shut = f"The lock answered HTTP {response.status_code}.", True
                    if response.status_code == httpx.codes.UNAUTHORIZED:
                        failure += " Check its password or token."
                    if not (response.is_server_error or is_throttled(response)):
                        return Opening("failed", failure, is_shut)
                await asyncio.sleep(RETRY_SECONDS)
    except TimeoutError:
        return Opening("failed", failure, is_shut)
