"""Calling a door's lock: signing in as it asks, checking its certificate, and trying again for a moment."""

import asyncio
import ssl
from collections.abc import Generator
from dataclasses import dataclass
from typing import Annotated, Literal
from uuid import UUID

import httpx
from pydantic import Field

from app import metrics
from app.access.locks import Lock, read_lock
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
        self._public_authorities = httpx.create_ssl_context()
        self._links: dict[UUID, _Link] = {}

    async def open(
        self, door: Record, subject_id: UUID | None = None, attempt_id: UUID | None = None
    ) -> Opening:
        if door.lock is None:
            return Opening("none", "This door has no lock action.")
        lock, link = read_lock(door.lock), self._links.get(door.id)
        if link is None or link.lock != lock:
            trust = _trusting_only(lock.certificate) if lock.certificate else self._public_authorities
            link = self._links[door.id] = _Link(lock, trust)
        ids = {"door_id": door.id, "subject_id": subject_id, "attempt_id": attempt_id}
        event = {name: str(value) if value else None for name, value in ids.items()}
        opening = await link.call(lock.request(event))
        metrics.LOCK_CALLS.labels(opening.lock).inc()
        return opening


class _Link:
    """Kept between calls, so that a Digest nonce is used again: a Shelly has only 32 to give out."""

    def __init__(self, lock: Lock, trust: ssl.SSLContext) -> None:
        self.lock = lock
        self._trust = trust
        self._login = _Login(lock) if lock.username or httpx.URL(lock.url).userinfo else None

    async def call(self, request: httpx.Request) -> Opening:
        failure, is_shut = "The lock did not answer in time.", False
        try:
            async with asyncio.timeout(OPEN_WITHIN_SECONDS):
                while True:
                    try:
                        response = await self._send(request)
                    except (httpx.HTTPError, UnicodeError) as error:  # the resolver refuses odd names
                        if _is_untrusted(error):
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
                        if not (response.is_server_error or _is_throttled(response)):
                            return Opening("failed", failure, is_shut)
                    await asyncio.sleep(RETRY_SECONDS)
        except TimeoutError:
            return Opening("failed", failure, is_shut)

    async def _send(self, request: httpx.Request) -> httpx.Response:
        # No proxy and no redirect: the call goes where the admin said. No idle connection: relays drop them.
        async with httpx.AsyncClient(verify=self._trust, follow_redirects=False, trust_env=False) as client:
            response = await client.send(request, auth=self._login, stream=True)
            await response.aclose()
            return response


class _Login(httpx.Auth):
    """Digest or Basic, whichever the lock asks for. A password in the address goes as Basic unasked."""

    def __init__(self, lock: Lock) -> None:
        address = httpx.URL(lock.url)
        self._credentials = lock.username or address.username, lock.password or address.password
        self._unasked = not lock.username
        self._basic = httpx.BasicAuth(*self._credentials)
        self._digest = httpx.DigestAuth(*self._credentials)

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        request.headers.pop("authorization", None)  # of an earlier try
        if self._unasked:
            next(self._basic.auth_flow(request))
        digest = self._digest.auth_flow(request)
        try:
            response = yield next(digest)
            response = yield digest.send(response)
        except StopIteration:  # no Digest was asked for
            asks_for_basic = "basic" in response.headers.get("www-authenticate", "").lower()
            if response.status_code == httpx.codes.UNAUTHORIZED and asks_for_basic and not self._unasked:
                yield from self._basic.auth_flow(request)
        except (KeyError, ValueError, NotImplementedError):  # a kind of Digest that httpx lacks
            self._digest = httpx.DigestAuth(*self._credentials)
            return
        if _is_throttled(response):  # a Shelly that has dropped our nonce says so until we drop it too
            self._digest = httpx.DigestAuth(*self._credentials)


def _is_throttled(response: httpx.Response) -> bool:
    return response.status_code == httpx.codes.TOO_MANY_REQUESTS


def _trusting_only(certificate: str) -> ssl.SSLContext:
    """Whatever names and dates it bears: a relay's seldom names its address, and nobody renews it."""

    class Pinned(ssl.SSLObject):
        def do_handshake(self) -> None:
            super().do_handshake()
            if self.getpeercert(binary_form=True) != ssl.PEM_cert_to_DER_cert(certificate):
                raise ssl.SSLCertVerificationError("another certificate")

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.sslobject_class = Pinned
    return context


def _is_untrusted(error: BaseException | None) -> bool:
    return error is not None and (
        isinstance(error, ssl.SSLCertVerificationError) or _is_untrusted(error.__cause__ or error.__context__)
    )
