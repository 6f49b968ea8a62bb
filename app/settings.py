"""The server's settings, from RDLRR_* environment variables. `rdlrr settings` prints their descriptions."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from platformdirs import user_cache_path, user_data_path
from pydantic import AnyHttpUrl, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict
from sqlalchemy import URL, exc

from app.faces import Input
from app.problems import Problem
from app.recognition import Tuning
from app.store.cipher import NO_KEY, Cipher, Keyed, read_key
from app.store.postgres import parse_url

PREFIX = "RDLRR_"
MIN_KEY_LENGTH = 20  # wrong keys never hold up a right one, so only length stops guessing


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX,
        env_ignore_empty=True,
        frozen=True,
        allow_inf_nan=False,
        populate_by_name=True,
        use_attribute_docstrings=True,
    )

    data_dir: Path = user_data_path("rdlrr")
    """Holds the SQLite database. It must be on a local disk, and is created private to the user."""
    database_url: SecretStr | None = None
    """Use PostgreSQL in place of SQLite: postgresql://user:password@host/database. With several hosts, as
    in @one:5432,two:5432/, the first that takes writes is used. A process opens up to 24 connections, and
    a pooler must be in session mode."""
    admin_key: SecretStr | None = None
    """An admin key of 20 or more random characters. A new value revokes the one before, for good. Without
    it, a start prints a key for one hour, until there is a key that lasts."""
    encryption_key: SecretStr | None = None
    """Encrypts faces and secrets. `rdlrr secrets --encryption-key` makes one: 32 random bytes in base64.
    Keep a copy."""
    model_dir: Path | None = None
    """A folder of pretrained weights, under their makers' file names. If it is set, nothing is downloaded."""
    cache_dir: Path = user_cache_path("rdlrr")
    """Holds downloaded weights."""
    input: Input = "photos"
    """With photos, the server finds and aligns the face. With crops, each image is an aligned face already:
    it is turned grey, scaled down to at most 200 pixels a side, and never refused for its quality. A site
    can't change from one to the other."""
    cors_origins: Annotated[list[str], NoDecode] = []
    """The sites whose web pages may call the API, with commas between them: https://hr.example.com,
    http://localhost:3000. They still need a key, which the page's users can read."""

    stranger_rate: float = Field(Tuning.stranger_rate, gt=0, le=0.1)
    """The share of strangers' attempts that may be admitted, at most 0.1."""
    lam: float = Field(Tuning.lam, gt=0, validation_alias=f"{PREFIX}LAMBDA")
    """The weight of the error in training. `rdlrr model retrain` applies a new value."""
    alpha: float = Field(Tuning.alpha, ge=0)
    """The weight of the ideal code in training. `rdlrr model retrain` applies a new value."""
    gamma: float = Field(Tuning.gamma, gt=0)
    """The ridge on the code of a face that is being identified."""

    time_zone: ZoneInfo = ZoneInfo("UTC")
    """The site's zone, such as Europe/Berlin. Doors' hours, holidays, staff lists and reports go by it."""
    cooldown_after: int = Field(5, ge=1)
    """A door pauses after so many denials in a row, each within a minute of the last."""
    cooldown_seconds: float = Field(15, ge=0, le=3600)
    """How long it pauses. With 0 it never does."""
    audit_days: float = Field(365, gt=0, le=36500)
    """Older events are deleted. Time that the clock jumps over does not count."""

    kiosk_rate: float = Field(30, ge=1)
    """Requests a second for each kiosk key, with ten seconds' worth in a burst."""
    threads: int = Field(min(os.cpu_count() or 1, 8), ge=1, le=64)
    """Photos read at once in each process: by default the cores, at most 8. Enrolment has as many threads
    again, and faces=all half as many, so that neither holds up a door. With more than one, a photo that is
    identified while nothing else runs gets a second core."""
    queue: int = Field(64, ge=0)
    """Photos that may wait for a thread. The next gets 503 overloaded. Photos over 4 megapixels or 4 MiB
    wait in a queue of their own, and use a quarter of the threads, or one."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """debug, info, warning or error. Each request is a line of JSON on standard error. Its request_id is
    also in the X-Request-ID header and the audit log. Passing health checks are logged only at debug."""

    @classmethod
    def load(cls) -> Self:
        """From the environment, with mistakes named by their variable and never echoed."""
        try:
            return cls()
        except ValidationError as error:
            mistakes = (
                f"{PREFIX}{str(mistake['loc'][0]).upper().removeprefix(PREFIX)}: {mistake['msg']}"
                for mistake in error.errors()
            )
            raise Problem(422, "invalid_setting", "; ".join(mistakes)) from None

    @property
    def database(self) -> URL:
        if self.database_url:
            return _database(self.database_url)
        return URL.create("sqlite", database=str(self.data_dir.expanduser() / "rdlrr.sqlite3"))

    @property
    def cipher(self) -> Cipher:
        return Keyed(read_key(self.encryption_key.get_secret_value())) if self.encryption_key else NO_KEY

    @property
    def tuning(self) -> Tuning:
        return Tuning(lam=self.lam, alpha=self.alpha, gamma=self.gamma, stranger_rate=self.stranger_rate)

    @field_validator("database_url")
    @classmethod
    def _is_supported(cls, url: SecretStr | None) -> SecretStr | None:
        if url:
            _database(url)
        return url

    @field_validator("cors_origins", mode="before")
    @classmethod
    def _are_origins(cls, origins: str | list[str]) -> list[str]:
        return list(map(_origin, origins.replace(",", " ").split() if isinstance(origins, str) else origins))

    @field_validator("encryption_key")
    @classmethod
    def _is_a_key(cls, key: SecretStr | None) -> SecretStr | None:
        if key:
            read_key(key.get_secret_value())
        return key

    @field_validator("admin_key")
    @classmethod
    def _is_long_and_fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        text = key and key.get_secret_value().strip()
        if text is not None and not (text and text.isascii() and text.isprintable()):
            raise ValueError("use printable ASCII characters only")
        if text and len(text) < MIN_KEY_LENGTH:
            raise ValueError(
                f"use {MIN_KEY_LENGTH} or more random characters, as from `openssl rand -hex 20`"
            )
        return SecretStr(text) if text else None


def _origin(text: str) -> str:
    """As a browser writes it: in lower case and ASCII, with no usual port and no slash."""
    with suppress(ValidationError):
        url = AnyHttpUrl(text)
        if url.path == "/" and not (url.query or url.fragment or url.username or "*" in text):
            return str(url).removesuffix("/")
    raise ValueError("name each site in full, with no path or *, as in https://app.example.com")


def _database(text: SecretStr) -> URL:
    advice = ValueError("write postgresql://user:password@host/database or sqlite:///path")
    try:
        url = parse_url(text.get_secret_value())
    except (exc.ArgumentError, ValueError):
        raise advice from None
    backend = url.get_backend_name()
    if backend in ("postgresql", "postgres") or (
        backend == "sqlite" and url.database not in (None, "", ":memory:")
    ):
        return url
    raise advice
