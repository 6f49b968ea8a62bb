"""Each trained person's atoms, sealed with a key that only their shard's row in `learnt` holds.

Doors read this table, so it must never be locked for a scrub. It needs none: what an erasure leaves of a
row can't be opened once the key has gone. Nor does a row open that is damaged, or of another training.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any
from uuid import UUID

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from numpy.typing import NDArray
from sqlalchemy import Connection, bindparam, delete, insert, select

from app.store import arrays
from app.store.tables import Record, atoms

_OF_PEOPLE = select(atoms).where(atoms.c.subject_id.in_(bindparam("ids", expanding=True)))


def new_key() -> bytes:
    return AESGCM.generate_key(256)


def seal(key: bytes, subject_id: UUID, own: Mapping[str, NDArray[Any]]) -> bytes:
    """A key seals one row for each person, so their id can be the nonce."""
    return AESGCM(key).encrypt(subject_id.bytes, arrays.encode(own), None)


def unseal(key: bytes, row: Record) -> dict[str, NDArray[Any]] | None:
    try:
        return arrays.decode(AESGCM(key).decrypt(row.subject_id.bytes, row.sealed, None))
    except InvalidTag:
        return None


def of(connection: Connection, subject_ids: Collection[UUID]) -> Sequence[Record]:
    return connection.execute(_OF_PEOPLE, {"ids": list(subject_ids)}).all()


def add(connection: Connection, shard_id: UUID, sealed: Mapping[UUID, bytes]) -> None:
    rows = [{"subject_id": id, "shard_id": shard_id, "sealed": own} for id, own in sealed.items()]
    connection.execute(insert(atoms), rows)


def drop(connection: Connection, shard_id: UUID) -> None:
    connection.execute(delete(atoms).where(atoms.c.shard_id == shard_id))
