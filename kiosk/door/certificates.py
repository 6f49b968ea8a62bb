"""Which certificate a network camera may show."""

import re
import socket
import ssl
from pathlib import Path
from typing import Any

import certifi

from kiosk.connection import trust
from kiosk.door.camera import LOST_AFTER_SECONDS


class Trust:
    """A file that holds only the camera's own certificate is good at any address.

    A camera comes with a certificate for a name of its own, and is then reached by its IP address.
    """

    def __init__(self, ca_file: Path | None) -> None:
        self._file = ca_file or Path(ssl.get_default_verify_paths().cafile or certifi.where())
        self._strict, self._any_name = trust(self._file), trust(self._file)
        self._any_name.check_hostname = False
        for context in (self._strict, self._any_name):
            context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # as FFmpeg; few cameras' are so tidy

    def options_for(self, host: str, port: int) -> dict[str, str]:
        """Options with which FFmpeg checks. It names no cause, so handshakes of our own raise one first."""
        options = {"tls_verify": "1", "ca_file": str(self._file)}
        der, fields = _certificate(self._any_name, host, port)
        if self._holds_only(der):
            return options | {"verifyhost": _name(fields) or host}
        _certificate(self._strict, host, port)
        return options

    def _holds_only(self, der: bytes) -> bool:
        blocks = re.findall(
            f"{ssl.PEM_HEADER}.*?{ssl.PEM_FOOTER}", self._file.read_text("latin-1"), re.DOTALL
        )
        return list(map(ssl.PEM_cert_to_DER_cert, blocks)) == [der]


def _certificate(context: ssl.SSLContext, host: str, port: int) -> tuple[bytes, dict[str, Any]]:
    with (
        socket.create_connection((host, port), LOST_AFTER_SECONDS) as plain,
        context.wrap_socket(plain, server_hostname=host) as secure,
    ):
        return secure.getpeercert(binary_form=True) or b"", secure.getpeercert() or {}


def _name(certificate: dict[str, Any]) -> str | None:
    other_names = [
        name for kind, name in certificate.get("subjectAltName", ()) if kind in ("DNS", "IP Address")
    ]
    common_names = [name for part in certificate["subject"] for kind, name in part if kind == "commonName"]
    return next(iter(other_names + common_names), None)
