"""What a grant does: a plain HTTP call to a relay, or a signed webhook."""

import asyncio
import base64
import json
from dataclasses import dataclass
from typing import Annotated, Literal
from uuid import UUID, uuid4

import httpx
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, HttpUrl, TypeAdapter, field_validator
from standardwebhooks import Webhook

from app import metrics
from app.store.tables import Record, now

OPEN_WITHIN_SECONDS = 3  # after that, whoever was granted may have left
RETRY_SECONDS = 0.25


def _callable(url: str) -> str:
    try:
        HttpUrl(url)
        if httpx.URL(url).host and url == url.strip():
            return url
    except (ValueError, httpx.InvalidURL):
        pass
    raise ValueError("write a whole address that starts with http:// or https://")


Address = Annotated[
    str, Field(max_length=2000, examples=["http://relay.example/open"]), AfterValidator(_callable)
]


class HttpLock(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: Literal["http"]
    url: Address
    method: Literal["GET", "POST", "PUT"] = "GET"
    body: Annotated[str, Field(max_length=2000)] | None = None

    def request(self, event: dict[str, str | None]) -> httpx.Request:
        headers = {}
        if self.body:
            is_json = self.body.lstrip().startswith(("{", "["))
            headers["content-type"] = "application/json" if is_json else "application/x-www-form-urlencoded"
        return httpx.Request(self.method, self.url, content=self.body, headers=headers)


class WebhookLock(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: Literal["webhook"]
    url: Address
    secret: Annotated[
        str, Field(max_length=200, description="`whsec_`, then at least 16 random bytes in base64")
    ]

    @field_validator("secret")
    @classmethod
    def _is_a_signing_key(cls, secret: str) -> str:
        try:
            if len(base64.b64decode(secret.removeprefix("whsec_"), validate=True)) >= 16:
                return secret
        except ValueError:
            pass
        raise ValueError('write whsec_ and 16 or more bytes in base64: "whsec_$(openssl rand -base64 32)"')

    def request(self, event: dict[str, str | None]) -> httpx.Request:
        message_id, sent = f"msg_{uuid4().hex}", now()
        body = json.dumps({"type": "door.open", "timestamp": sent.isoformat(), "data": event})
        headers = {
            "content-type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": str(int(sent.timestamp())),
            "webhook-signature": Webhook(self.secret).sign(message_id, sent, body),
        }
        return httpx.Request("POST", self.url, content=body, headers=headers)


Lock = Annotated[HttpLock | WebhookLock, Field(discriminator="kind")]
_LOCK: TypeAdapter[Lock] = TypeAdapter(Lock)


@dataclass(frozen=True)
class Opening:
    lock: Literal["opened", "failed", "none"]
    detail: str | None = None  # never holds the address, which may hold a password


class Locks:
    def __init__(self) -> None:
        # No proxy and no redirect: the call goes where the admin said. No idle connection: relays drop them.
        self._client = httpx.AsyncClient(
            transport=httpx.AsyncHTTPTransport(limits=httpx.Limits(max_keepalive_connections=0)),
            follow_redirects=False,
            trust_env=False,
        )

    async def close(self) -> None:
        await self._client.aclose()

    async def open(
        self, door: Record, subject_id: UUID | None = None, attempt_id: UUID | None = None
    ) -> Opening:
        if door.lock is None:
            return Opening("none", "This door has no lock action.")
        ids = {"door_id": door.id, "subject_id": subject_id, "attempt_id": attempt_id}
        event = {name: str(value) if value else None for name, value in ids.items()}
        opening = await self._call(_LOCK.validate_python(door.lock).request(event))
        metrics.LOCK_CALLS.labels(opening.lock).inc()
        return opening

    async def _call(self, request: httpx.Request) -> Opening:
        failure = "The lock did not answer in time."
        try:
            async with asyncio.timeout(OPEN_WITHIN_SECONDS):
                while True:
                    try:
                        response = await self._client.send(request, stream=True)
                        await response.aclose()
                    except (httpx.HTTPError, UnicodeError) as error:  # the resolver refuses odd names
                        failure = f"The lock could not be reached ({type(error).__name__})."
                    else:
                        if response.is_success:
                            return Opening("opened")
                        failure = f"The lock answered HTTP {response.status_code}."
                        if not response.is_server_error:
                            return Opening("failed", failure)
                    await asyncio.sleep(RETRY_SECONDS)
        except TimeoutError:
            return Opening("failed", failure)
