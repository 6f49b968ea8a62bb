"""PINs, which stand in for a face. Only a salted hash is kept."""

import hashlib
import hmac
import re
import secrets

from app.problems import Problem

TRIES = 5  # wrong ones in a row, after which it works no more until an admin sets it again
_RUNS = ("01234567890", "09876543210")
_NOBODYS = f"{'00' * 16}:"


def hashed(pin: str) -> str:
    """What to store for a new PIN."""
    if not re.fullmatch("[0-9]{4,12}", pin):
        raise Problem(422, "invalid_pin", "A PIN is 4 to 12 digits.")
    if len(set(pin)) == 1 or any(pin in run for run in _RUNS):
        raise Problem(
            422, "invalid_pin", "That PIN is among the first that anybody would try. Choose another."
        )
    salt = secrets.token_hex(16)
    return f"{salt}:{_hash(pin, salt)}"


def matches(pin: str, stored: str | None) -> bool:
    """It takes as long for somebody who has no PIN, so the time does not tell who has one."""
    salt, expected = (stored or _NOBODYS).split(":")
    return hmac.compare_digest(_hash(pin, salt), expected)


def _hash(pin: str, salt: str) -> str:
    return hashlib.scrypt(pin.encode(), salt=bytes.fromhex(salt), n=2**14, r=8, p=1).hex()
