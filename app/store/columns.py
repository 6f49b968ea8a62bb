"""Column types.

To encrypt a column, give it an `Encrypted` type in tables.py; its migration declares the plain type.
Encrypting a site, changing the key, backups and erasure find it by that. It can't be part of a primary or
foreign key, and SQL can't look into it.
"""

import base64
import json
import threading
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from sqlalchemy import JSON, ColumnElement, DateTime, Dialect, LargeBinary, Text, TypeDecorator, cast

from app.store.cipher import Cipher

T = TypeVar("T")

PAGE_BYTES = 4096
_CIPHERTEXT = "\x01"  # in front of it in a text column; users' text has no control characters

# Of its database, a type is told only the dialect, of which each engine has its own.
ciphers: WeakKeyDictionary[Dialect, Cipher] = WeakKeyDictionary()


class _Written(threading.local):
    count = 0


written = _Written()  # the values that this thread has given to encrypted columns


class Moment(TypeDecorator[datetime]):
    """An aware time, kept as naive UTC so that both databases agree on it."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Bytes(TypeDecorator[bytes]):
    impl = LargeBinary
    cache_ok = True

    def column_expression(self, column: ColumnElement[bytes]) -> ColumnElement[bytes]:
        return cast(column, self)  # in SQLite one wrong bit makes them text, which would fail the query


class Encrypted(TypeDecorator[T]):
    """Stored as the plain type if the site has no key. A damaged value reads as empty."""

    def process_bind_param(self, value: T | None, dialect: Dialect) -> Any:
        if value is None:
            return None
        written.count += 1
        return self._store(value, ciphers[dialect])

    def process_result_value(self, value: Any, dialect: Dialect) -> T | None:
        return None if value is None else self._load(value, ciphers[dialect])

    def _store(self, value: T, cipher: Cipher) -> Any:
        raise NotImplementedError

    def _load(self, stored: Any, cipher: Cipher) -> T:
        raise NotImplementedError


class EncryptedBytes(Encrypted[bytes], Bytes):
    cache_ok = True

    def _store(self, value: bytes, cipher: Cipher) -> bytes:
        return cipher.encrypt(value)

    def _load(self, stored: bytes, cipher: Cipher) -> bytes:
        return cipher.decrypt(stored)


class Erasable(EncryptedBytes):
    """Bytes that SQLite can erase without trace, along with the columns after them. For large tables.

    It keeps up to a page of each row in its tree, where rebalancing leaves copies that secure_delete
    misses. A page of zeros in front puts the rest on overflow pages, which are never copied.
    """

    cache_ok = True

    def _store(self, value: bytes, cipher: Cipher) -> bytes:
        return bytes(PAGE_BYTES) + cipher.encrypt(value)

    def _load(self, stored: bytes, cipher: Cipher) -> bytes:
        return cipher.decrypt(stored[PAGE_BYTES:])


class EncryptedText(Encrypted[str]):
    """If `searchable`, it can be unique and compared with ==, and so shows which rows are equal."""

    impl = Text
    cache_ok = True

    def __init__(self, searchable: bool = False) -> None:
        super().__init__()
        self.searchable = searchable

    def _store(self, value: str, cipher: Cipher) -> str:
        if not cipher.key_id:
            return value
        return _as_text(cipher.encrypt(value.encode(), searchable=self.searchable))

    def _load(self, stored: str, cipher: Cipher) -> str:
        return cipher.decrypt(_ciphertext(stored) or stored.encode()).decode(errors="replace")


class EncryptedJSON(Encrypted[Any]):
    """None is SQL's null."""

    impl = JSON(none_as_null=True)
    cache_ok = True

    def _store(self, value: Any, cipher: Cipher) -> Any:
        return _as_text(cipher.encrypt(json.dumps(value).encode())) if cipher.key_id else value

    def _load(self, stored: Any, cipher: Cipher) -> Any:
        ciphertext = _ciphertext(stored)
        if not (ciphertext or cipher.key_id):
            return stored
        with suppress(ValueError):
            return json.loads(cipher.decrypt(ciphertext or json.dumps(stored).encode()))
        return None


def _as_text(ciphertext: bytes) -> str:
    return _CIPHERTEXT + base64.b64encode(ciphertext).decode()


def _ciphertext(stored: object) -> bytes | None:
    if isinstance(stored, str) and stored.startswith(_CIPHERTEXT):
        with suppress(ValueError):
            return base64.b64decode(stored.removeprefix(_CIPHERTEXT))
    return None
