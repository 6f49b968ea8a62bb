"""Knowing the label of an erased person again, without keeping it."""

import hmac
import secrets
from collections.abc import Callable

from sqlalchemy import Connection, select

from app.store.tables import tombstones

_DIGESTS = select(tombstones.c.label_digest).where(tombstones.c.label_digest.is_not(None))


def digest(connection: Connection, folded_label: str) -> str:
    """A site keeps to one salt, so that a long list is checked quickly. A restore may bring in another."""
    earlier = connection.scalar(_DIGESTS.limit(1))
    return _salted(_salt(earlier) if earlier else secrets.token_hex(16), folded_label)


def label_test(connection: Connection) -> Callable[[str], bool]:
    """A test of whether somebody with a folded label has been erased."""
    digests = set(connection.scalars(_DIGESTS))
    salts = set(map(_salt, digests))
    return lambda folded_label: any(_salted(salt, folded_label) in digests for salt in salts)


def _salted(salt: str, folded_label: str) -> str:
    return f"{salt}:{hmac.digest(salt.encode(), folded_label.encode(), 'sha256').hex()}"


def _salt(digest: str) -> str:
    return digest.partition(":")[0]
