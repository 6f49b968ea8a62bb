"""Encrypting one stored value with the site's key."""

import base64
import os
from contextlib import suppress

import structlog
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM, AESSIV
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from app.problems import Problem

KEY_BYTES = 32
_ID_BYTES = 8
_NONCE_BYTES = 12
# A value is the key's id, one of these marks, and the ciphertext. With the mark between them, a run of
# damage can't spoil both of the others and pass for the work of another key.
_GCM, _SIV = b"\0aesgcm\0", b"\0aessiv\0"
_MARK = slice(_ID_BYTES, _ID_BYTES + len(_GCM))

log = structlog.get_logger(__name__)


def new_key() -> str:
    return base64.b64encode(os.urandom(KEY_BYTES)).decode()


def read_key(text: str) -> bytes:
    with suppress(ValueError):
        if len(key := base64.b64decode(text.strip(), altchars=b"-_", validate=True)) == KEY_BYTES:
            return key
    raise ValueError(f"use {KEY_BYTES} random bytes in base64, as from `rdlrr secrets --encryption-key`")


def key_changed() -> Problem:
    detail = "The site's encryption key has changed. Restart this server with the new RDLRR_ENCRYPTION_KEY."
    return Problem(503, "encryption_key_changed", detail, retry_after=5)


class Cipher:
    """That of a site with no key, which stores values as they are."""

    key_id: str | None = None

    def encrypt(self, data: bytes, *, searchable: bool = False) -> bytes:
        return data

    def decrypt(self, stored: bytes) -> bytes:
        """Empty if the value is damaged."""
        if _is_encrypted(stored):
            raise key_changed()
        return stored


class Keyed(Cipher):
    """AES-256-GCM. What must be searchable gets AES-SIV, under which equal values stay equal."""

    def __init__(self, key: bytes) -> None:
        self._id = _derive(key, b"id", _ID_BYTES)
        self._gcm = AESGCM(_derive(key, _GCM, 32))
        self._siv = AESSIV(_derive(key, _SIV, 64))
        self.key_id = self._id.hex()

    def encrypt(self, data: bytes, *, searchable: bool = False) -> bytes:
        if searchable:
            return self._id + _SIV + self._siv.encrypt(data, None)
        nonce = os.urandom(_NONCE_BYTES)
        return self._id + _GCM + nonce + self._gcm.encrypt(nonce, data, None)

    def decrypt(self, stored: bytes) -> bytes:
        body = memoryview(stored)[_MARK.stop :]
        with suppress(InvalidTag, ValueError):
            if stored[_MARK] == _SIV:
                return self._siv.decrypt(body, None)
            return self._gcm.decrypt(body[:_NONCE_BYTES], body[_NONCE_BYTES:], None)
        if _is_encrypted(stored) and not stored.startswith(self._id):
            raise key_changed()
        log.error("an encrypted value is damaged")
        return b""


class Changeover(Cipher):
    """Reads what is plain or under the old key, and writes under the new."""

    def __init__(self, old: Cipher, new: Cipher) -> None:
        self._old = old
        self._new = new
        self.key_id = new.key_id

    def encrypt(self, data: bytes, *, searchable: bool = False) -> bytes:
        return self._new.encrypt(data, searchable=searchable)

    def decrypt(self, stored: bytes) -> bytes:
        return self._old.decrypt(stored) if _is_encrypted(stored) else stored


NO_KEY = Cipher()


def _is_encrypted(stored: bytes) -> bool:
    return stored[_MARK] in (_GCM, _SIV)


def _derive(key: bytes, purpose: bytes, length: int) -> bytes:
    return HKDF(SHA256(), length, salt=None, info=b"rdlrr " + purpose).derive(key)
