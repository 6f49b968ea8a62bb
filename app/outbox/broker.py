"""An MQTT broker as an admin sets it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, AnyUrl, BaseModel, ConfigDict, Field, model_validator

from app.access.locks import HIDDEN, Certificate, Credential
from app.outbox.mqtt import MqttConnection
from app.outbox.topics import BrokerSession
from app.problems import Problem

PORTS = {"mqtt": 1883, "mqtts": 8883}


def _host_and_port(text: str) -> str:
    try:
        url = AnyUrl(text)
        is_bare = url.path in (None, "/") and not (url.username or url.password or url.query or url.fragment)
        if url.scheme in PORTS and url.host and url.port != 0 and is_bare:
            return f"{url.scheme}://{url.host}:{url.port or PORTS[url.scheme]}"
    except ValueError:
        pass
    raise ValueError("write mqtt://HOST or mqtts://HOST, with a port if needed. Give a password apart")


def _prefix(text: str) -> str:
    levels = text.split("/")
    if not all(level.isascii() and level.replace("-", "a").replace("_", "a").isalnum() for level in levels):
        raise ValueError("use letters, digits, - and _, with a / between levels")
    return text


BrokerAddress = Annotated[
    str, Field(max_length=300, examples=["mqtt://broker.example"]), AfterValidator(_host_and_port)
]
Prefix = Annotated[str, Field(max_length=200), AfterValidator(_prefix)]


class Broker(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: Literal["mqtt"]
    url: BrokerAddress
    username: Credential | None = None
    password: Credential | None = None
    certificate: Certificate | None = Field(None, description="Of the broker's own authority, in PEM")
    topic: Prefix = Field("rdlrr", description="With which every topic begins")
    discovery: Prefix | None = Field("homeassistant", description="Home Assistant's prefix, or null for none")

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.certificate and not self.url.startswith("mqtts:"):
            raise ValueError("a certificate needs an address that starts with mqtts://")
        if self.password and not self.username:
            raise ValueError("give a username with the password")
        return self

    def hidden(self) -> Self:
        """As it may be shown."""
        return self.model_copy(update={"password": self.password and HIDDEN})

    def with_secrets_of(self, stored: Self | None) -> Self:
        """With a hidden password filled in again. It is never taken along to another broker."""
        if self.password != HIDDEN:
            return self
        if not (stored and stored.password and stored.url == self.url):
            raise Problem(
                422, "invalid_request", "Give the password again. It is kept only for the same broker."
            )
        return self.model_copy(update={"password": stored.password})

    @contextmanager
    def connect(self) -> Iterator[BrokerSession]:
        with closing(MqttConnection(self.username, self.password)) as connection:
            connection.open(self.url, self.certificate)
            yield BrokerSession(connection, self.topic, self.discovery)
