"""Encryption with age, as a stream.

pyrage streams only to a public key. So each archive has a key pair of its own, whose secret half is
encrypted with the passphrase and stands in front.

    line 1      rdlrr backup 1
    line 2      that secret half, an age identity, in base64
    the rest    an age stream for that identity, which holds what archive.py describes

So the `age` program (https://age-encryption.org) opens an archive too:

    sed -n 2p site.rdlrr | base64 -d > key.age
    tail -n +3 site.rdlrr | age --decrypt --identity key.age | head -n 1
"""

import base64
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import IO

import pyrage

from app.problems import Problem

MAGIC = b"rdlrr backup "
FORMAT = b"1\n"
MAX_KEY_LINE = 4096


def damaged() -> Problem:
    return Problem(422, "damaged_archive", "The archive is damaged or cut short. Nothing was changed.")


@contextmanager
def encrypting(file: IO[bytes], passphrase: str) -> Iterator[IO[bytes]]:
    """What is written to the stream reaches `file` encrypted."""
    identity = pyrage.x25519.Identity.generate()
    key = pyrage.passphrase.encrypt(str(identity).encode(), passphrase)
    file.write(MAGIC + FORMAT + base64.b64encode(key) + b"\n")
    source, sink = _pipe()
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(
            _then_close, source, lambda: pyrage.encrypt_io(source, file, [identity.to_public()])
        )
        with suppress(BrokenPipeError), sink:  # the job has the reason
            yield sink
        try:
            job.result()
        except pyrage.EncryptError as error:
            raise OSError(f"The archive could not be written: {error}") from error


@contextmanager
def decrypting(file: IO[bytes], passphrase: str) -> Iterator[IO[bytes]]:
    """The stream holds only authenticated bytes: at the first damage it ends."""
    identity = _identity(file, passphrase)
    source, sink = _pipe()
    with ThreadPoolExecutor(1) as pool, source:
        pool.submit(_then_close, sink, lambda: pyrage.decrypt_io(file, sink, [identity]))
        yield source


def _identity(file: IO[bytes], passphrase: str) -> "pyrage.x25519.Identity":
    if file.read(len(MAGIC)) != MAGIC:
        raise Problem(422, "not_an_archive", "This file was not made by `rdlrr backup`.")
    if file.readline(MAX_KEY_LINE) != FORMAT:
        raise Problem(422, "other_version", "A later rdlrr made this archive. Restore it with that version.")
    try:
        key = pyrage.passphrase.decrypt(base64.b64decode(file.readline(MAX_KEY_LINE)), passphrase)
    except ValueError:
        raise damaged() from None
    except pyrage.DecryptError as error:
        detail = f"The passphrase is wrong, or the archive's start is damaged. ({error})"
        raise Problem(403, "wrong_passphrase", detail) from None
    return pyrage.x25519.Identity.from_str(key.decode())


def _pipe() -> tuple[IO[bytes], IO[bytes]]:
    source, sink = os.pipe()
    return os.fdopen(source, "rb", 2**16), os.fdopen(sink, "wb", 2**16)


def _then_close(end: IO[bytes], work: Callable[[], None]) -> None:
    with end:
        work()
