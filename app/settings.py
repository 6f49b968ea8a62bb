"""The server's settings, from RDLRR_* environment variables. docs/settings.md describes them."""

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
        env_prefix=PREFIX, env_ignore_empty=True, frozen=True, allow_inf_nan=False, populate_by_name=True
    )

    data_dir: Path = user_data_path("rdlrr")
    database_url: SecretStr | None = None
    admin_key: SecretStr | None = None
    encryption_key: SecretStr | None = None
    model_dir: Path | None = None
    cache_dir: Path = user_cache_path("rdlrr")
    input: Input = "photos"
    cors_origins: Annotated[list[str], NoDecode] = []

    stranger_rate: float = Field(Tuning.stranger_rate, gt=0, le=0.1)
    lam: float = Field(Tuning.lam, gt=0, validation_alias=f"{PREFIX}LAMBDA")
    alpha: float = Field(Tuning.alpha, ge=0)
    gamma: float = Field(Tuning.gamma, gt=0)

    time_zone: ZoneInfo = ZoneInfo("UTC")
    cooldown_after: int = Field(5, ge=1)
    cooldown_seconds: float = Field(15, ge=0, le=3600)
    audit_days: float = Field(365, gt=0, le=36500)

    kiosk_rate: float = Field(30, ge=1)
    threads: int = Field(min(os.cpu_count() or 1, 8), ge=1, le=64)
    queue: int = Field(64, ge=0)
    log_level: Literal["debug", "info", "warning", "error"] = "info"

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
