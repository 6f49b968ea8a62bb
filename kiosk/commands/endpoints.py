"""What the options of locks and of receivers have in common: signing in, and signing webhooks."""

import secrets
import ssl
from base64 import b64encode
from typing import Any, BinaryIO

from kiosk.commands.common import ask_secret
from kiosk.terminal import say


def new_webhook(url: str) -> dict[str, Any]:
    return {"kind": "webhook", "url": url, "secret": f"whsec_{b64encode(secrets.token_bytes(32)).decode()}"}


def show_signing_secret(endpoint: dict[str, Any] | None) -> None:
    if secret := (endpoint or {}).get("secret"):
        say(f"The receiver checks signatures with this secret: {secret}")


def sign_in(
    to: str, user: str | None, headers: tuple[str, ...], certificate: BinaryIO | None
) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if user:
        fields |= {"username": user, "password": ask_secret(f"The {to}'s password")}
    if headers:
        lines = (header.partition(":") for header in headers)
        fields["headers"] = {name.strip(): value.strip() or ask_secret(name) for name, _, value in lines}
    if certificate:
        data = certificate.read()
        is_der = data.startswith(b"\x30\x82")
        fields["certificate"] = ssl.DER_cert_to_PEM_cert(data) if is_der else data.decode("ascii", "ignore")
    return fields
