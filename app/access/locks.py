"""A door's lock as an admin sets it: a plain HTTP call to a relay, or a signed webhook."""

import base64
import json
import re
import ssl
from collections.abc import Callable, Mapping
from datetime import datetime
from operator import not_
from typing import Annotated, Literal, Self
from uuid import uuid4

import httpx
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    HttpUrl,
    TypeAdapter,
    field_validator,
    model_validator,
)
from standardwebhooks import Webhook

from app.problems import Problem
from app.store.tables import now

HIDDEN = "********"  # shown in place of a secret. Sent back, it keeps that secret

_SECRET_FIELDS = ("password", "secret")
_SECRET_IN_ADDRESS = re.compile(
    r"(^\w+://[^/:?#]*:)[^/?#]+(?=@)"  # //user:SECRET@
    r"|([?&][^=&]*(?:auth|key|pass|pw|secret|token)[^=&]*=)[^&#]+",  # ?api_key=SECRET
    re.IGNORECASE,
)
_PEM = re.compile(f"{ssl.PEM_HEADER}[^-]+{ssl.PEM_FOOTER}")

Event = dict[str, str | None]
Rewrite = Callable[[str, str], str]  # from a secret's place and its value, to what stands there instead


def _callable(url: str) -> str:
    try:
        HttpUrl(url)
        if httpx.URL(url).host and url == url.strip():
            return url
    except (ValueError, httpx.InvalidURL):
        pass
    raise ValueError("write a whole address that starts with http:// or https://")


def _sendable(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not (re.fullmatch("[A-Za-z0-9_.-]+", name) and re.fullmatch("[ -~]+", value.strip())):
            raise ValueError("give each header a name such as Authorization, and one line of ASCII text")
        if name.lower() in ("content-length", "transfer-encoding"):
            raise ValueError(f"leave out {name}, which the server sets")
    return {name: value.strip() for name, value in headers.items()}


def _first_certificate(text: str) -> str:
    try:
        certificate = ssl.PEM_cert_to_DER_cert(_PEM.findall(text)[0])
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=certificate)
    except (IndexError, ValueError, ssl.SSLError):
        raise ValueError(f"give the whole certificate, from {ssl.PEM_HEADER} to its end") from None
    return ssl.DER_cert_to_PEM_cert(certificate)


Address = Annotated[
    str, Field(max_length=2000, examples=["http://relay.example/open"]), AfterValidator(_callable)
]
Headers = Annotated[dict[str, str], Field(max_length=20), AfterValidator(_sendable)]
Certificate = Annotated[str, Field(max_length=20_000), AfterValidator(_first_certificate)]
Credential = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f\x7f]*$")]


class Endpoint(BaseModel):
    """An address that the server calls, and how it signs in there."""

    model_config = ConfigDict(extra="forbid")

    url: Address
    headers: Headers = Field({}, exclude_if=not_)
    username: Credential | None = Field(None, exclude_if=not_, description="For Digest or Basic, as asked")
    password: Credential | None = Field(None, exclude_if=not_)
    certificate: Certificate | None = Field(
        None, exclude_if=not_, description="Its own, in PEM. No other is then accepted"
    )

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        address = httpx.URL(self.url)
        if self.certificate and address.scheme != "https":
            raise ValueError("a certificate needs an address that starts with https://")
        if bool(self.username) != bool(self.password):
            raise ValueError("give both a username and a password, or neither")
        if self.username and not self.username.isascii():
            raise ValueError("write the username in ASCII")
        ways = (self.username, address.userinfo, httpx.Headers(self.headers).get("authorization"))
        if sum(map(bool, ways)) > 1:
            raise ValueError("sign in one way: by username, in the address, or by an Authorization header")
        return self

    def hidden(self) -> Self:
        """As it may be shown."""
        return self._rewritten(lambda *_: HIDDEN)

    def with_secrets_of(self, stored: "Endpoint | None") -> Self:
        """With what was hidden filled in again. A secret is never taken along to another host."""
        secrets: dict[str, str] = {}
        if stored and _origin(stored.url) == _origin(self.url):
            stored._rewritten(secrets.setdefault)

        def fill_in(place: str, value: str) -> str:
            if HIDDEN not in value:
                return value
            if value == HIDDEN and place in secrets:
                return secrets[place]
            detail = f"Replace each {HIDDEN} with the whole secret. One is kept only for the same host."
            raise Problem(422, "invalid_request", detail)

        return self._rewritten(fill_in)

    def _rewritten(self, rewrite: Rewrite) -> Self:
        def in_address(match: re.Match[str]) -> str:
            label = match[1] or match[2]
            return label + rewrite(label.lstrip("?&"), match[0].removeprefix(label))

        fields = {name: rewrite(name, value) for name, value in self if value and name in _SECRET_FIELDS}
        headers = {name: rewrite(f"header {name.lower()}", value) for name, value in self.headers.items()}
        url = _SECRET_IN_ADDRESS.sub(in_address, self.url)
        return self.model_copy(update={**fields, "headers": headers, "url": url})


class HttpLock(Endpoint):
    """The server sends this request. A `body` goes as JSON if it starts with { or [, and otherwise as a form.

    For a lock that wants Basic authentication but does not ask for it, write user:password@ in the address.
    """

    kind: Literal["http"]
    method: Literal["GET", "POST", "PUT"] = "GET"
    body: Annotated[str, Field(max_length=2000)] | None = None

    def request(self, event: Event) -> httpx.Request:
        request = httpx.Request(self.method, self.url, content=self.body, headers=self.headers)
        if self.body:
            is_json = self.body.lstrip().startswith(("{", "["))
            media_type = "application/json" if is_json else "application/x-www-form-urlencoded"
            request.headers.setdefault("content-type", media_type)
        return request


class SignedWebhook(Endpoint):
    kind: Literal["webhook"]
    secret: Annotated[
        str, Field(max_length=200, description="`whsec_`, then at least 16 random bytes in base64")
    ]

    @field_validator("secret")
    @classmethod
    def _is_a_signing_key(cls, secret: str) -> str:
        try:
            if secret == HIDDEN or len(base64.b64decode(secret.removeprefix("whsec_"), validate=True)) >= 16:
                return secret
        except ValueError:
            pass
        raise ValueError('write whsec_ and 16 or more bytes in base64: "whsec_$(openssl rand -base64 32)"')

    def signed(self, message_id: str, type: str, at: datetime, data: Mapping[str, object]) -> httpx.Request:
        sent, body = now(), json.dumps({"type": type, "timestamp": at.isoformat(), "data": data})
        request = httpx.Request("POST", self.url, content=body, headers=self.headers)
        request.headers.update(
            {
                "content-type": "application/json",
                "webhook-id": message_id,
                "webhook-timestamp": str(int(sent.timestamp())),
                "webhook-signature": Webhook(self.secret).sign(message_id, sent, body),
            }
        )
        return request


class WebhookLock(SignedWebhook):
    """The server sends a POST that is signed to the Standard Webhooks specification.

    Its body is `{"type": "door.open", "timestamp": ..., "data": {"door_id", "subject_id", "attempt_id"}}`.
    """

    def request(self, event: Event) -> httpx.Request:
        return self.signed(f"msg_{uuid4().hex}", "door.open", now(), event)


Lock = Annotated[HttpLock | WebhookLock, Field(discriminator="kind")]
read_lock: Callable[[object], Lock] = TypeAdapter[Lock](Lock).validate_python


def _origin(url: str) -> tuple[str, bytes]:
    address = httpx.URL(url)
    return address.scheme, address.netloc
