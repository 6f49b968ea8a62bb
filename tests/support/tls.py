"""Certificates for servers on loopback."""

import shutil
import ssl
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest


class Certificate(NamedTuple):
    pem: Path
    key: Path

    def for_server(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(*self)
        return context


def self_signed(folder, name="IP:127.0.0.1"):
    openssl = shutil.which("openssl") or pytest.skip("needs openssl to make a certificate")
    made = Certificate(folder / "certificate.pem", folder / "key.pem")
    request = f"req -x509 -nodes -newkey rsa:2048 -subj /CN=device -addext subjectAltName={name}"
    subprocess.run([openssl, *request.split(), "-out", made.pem, "-keyout", made.key], check=True)
    return made
