"""Temporary files that leave nothing readable on the disk."""

import io
import os
from tempfile import SpooledTemporaryFile, TemporaryFile
from typing import IO, TYPE_CHECKING

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer, WriteableBuffer

_BLOCK_BYTES = 16


def encrypted_file() -> IO[bytes]:
    """It has no name, and its key is only ever in memory."""
    return io.BufferedRandom(_Encrypting())


class SpooledEncryptedFile(SpooledTemporaryFile[bytes]):
    """In memory until it is large."""

    _file: IO[bytes]
    _rolled: bool

    def rollover(self) -> None:
        if isinstance(memory := self._file, io.BytesIO):
            self._file, self._rolled = encrypted_file(), True
            self._file.write(memory.getvalue())
            self._file.seek(memory.tell())


class _Encrypting(io.RawIOBase):
    """AES in counter mode, which can start at any byte."""

    def __init__(self) -> None:
        self._key = algorithms.AES(os.urandom(32))
        self._disk = TemporaryFile(buffering=0)  # noqa: SIM115 - closed with this

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view, start = memoryview(buffer), self._disk.tell()
        data = self._disk.read(len(view))
        view[: len(data)] = self._masked(data, start)
        return len(data)

    def write(self, buffer: "ReadableBuffer") -> int:
        return self._disk.write(self._masked(bytes(buffer), self._disk.tell()))

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._disk.seek(offset, whence)

    def readable(self) -> bool:
        return True

    writable = seekable = readable

    def close(self) -> None:
        super().close()
        self._disk.close()

    def _masked(self, data: bytes, start: int) -> bytes:
        block, skipped = divmod(start, _BLOCK_BYTES)
        stream = Cipher(self._key, modes.CTR(block.to_bytes(_BLOCK_BYTES))).encryptor()
        stream.update(bytes(skipped))
        return stream.update(data)
