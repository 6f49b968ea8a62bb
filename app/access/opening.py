"""Calling a door's lock, and trying again for a moment if that fails."""

import asyncio
import time
from dataclasses import dataclass
from typing import Annotated, Literal
from uuid import UUID

import httpx
from pydantic import Field

from app import metrics
from app.access.link import SEND_ERRORS, Link, is_throttled, is_untrusted
from app.access.locks import read_lock
from app.store.tables import Record

LockAnswer = Literal["opened", "failed", "none"]

OPEN_WITHIN_SECONDS = 3  # after that, whoever was granted may have left
RETRY_SECONDS = 0.25


@dataclass(frozen=True)
class Opening:
    lock: LockAnswer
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
    """It tries again only after a call that surely opened nothing, and while an answer can still come."""
    last_try = time.monotonic() + OPEN_WITHIN_SECONDS - RETRY_SECONDS
    try:
        async with asyncio.timeout(OPEN_WITHIN_SECONDS):
            while True:
                opening, may_pass = await _call_once(link, request)
                if not may_pass or time.monotonic() + RETRY_SECONDS > last_try:
                    return opening
                await asyncio.sleep(RETRY_SECONDS)
    except TimeoutError:
        return Opening("failed", "The lock did not answer in time.")


async def _call_once(link: Link, request: httpx.Request) -> tuple[Opening, bool]:
    """What came of it, and whether that is a failure which may soon pass."""
    try:
        response = await link.send(request)
    except SEND_ERRORS as error:
        cause = type(error).__name__
        if is_untrusted(error):
            advice = "Give the door the certificate that the lock has now."
            return Opening("failed", f"The lock's certificate is not trusted. {advice}"), False
        if isinstance(error, httpx.ConnectError | UnicodeError):
            return Opening("failed", f"The lock could not be reached ({cause}).", is_shut=True), True
        return Opening("failed", f"The lock's answer was lost ({cause}). It may have opened."), False
    if response.is_success:
        return Opening("opened"), False
    failure = f"The lock answered HTTP {response.status_code}."
    if response.status_code == httpx.codes.UNAUTHORIZED:
        failure += " Check its password or token."
    return Opening("failed", failure, is_shut=True), response.is_server_error or is_throttled(response)
