"""Stand-ins for real locks, for `stub_http`, each written from its maker's documentation."""

import base64
import hashlib
import json
import secrets
from urllib.request import parse_http_list, parse_keqv_list


class Shelly:
    """Firmware 2.0: Digest with SHA-256 (RFC 7616), and a count for each nonce that must rise from 1.

    https://shelly-api-docs.shelly.cloud/gen2/General/Authentication
    """

    PATH = "/rpc/Switch.Set?id=0&on=true&toggle_after=3"
    REALM = "shelly1g3-0123456789ab"

    def __init__(self, password):
        self.password, self.algorithm = password, "SHA-256"
        self.nonces, self.schemes, self.openings = {}, [], 0
        self.is_full = False  # of nonces: it then answers 429 until it is asked anew for one

    def __call__(self, exchange):
        scheme, _, fields = exchange.headers.get("Authorization", "").partition(" ")
        self.schemes.append(scheme)
        if scheme == "Digest" and self._accepts(exchange, parse_keqv_list(parse_http_list(fields))):
            self.openings += exchange.path == self.PATH
            exchange.reply(200, {"was_on": False})
        elif self.is_full:
            self.is_full = bool(scheme)
            exchange.reply(429, b"")
        else:
            nonce = base64.b64encode(secrets.token_bytes(16)).decode()
            self.nonces[nonce] = 0
            challenge = (
                f'Digest qop="auth", realm="{self.REALM}", nonce="{nonce}", algorithm={self.algorithm}'
            )
            exchange.reply(401, b"", {"WWW-Authenticate": challenge})

    def _accepts(self, exchange, given):
        def sha256(*parts):
            return hashlib.sha256(":".join(parts).encode()).hexdigest()

        nonce, count = given["nonce"], given["nc"]
        if nonce not in self.nonces or int(count, 16) != self.nonces[nonce] + 1:
            return False
        self.nonces[nonce] += 1
        who, what = sha256("admin", self.REALM, self.password), sha256(exchange.command, exchange.path)
        expected = sha256(who, nonce, count, given["cnonce"], "auth", what)
        return (given["username"], given["uri"], given["response"]) == ("admin", exchange.path, expected)


class HomeAssistant:
    """https://developers.home-assistant.io/docs/api/rest"""

    PATH = "/api/services/lock/open"

    def __init__(self, token):
        self.token, self.opened = token, []

    def __call__(self, exchange):
        if exchange.headers.get("Authorization") != f"Bearer {self.token}":
            exchange.reply(401, b"401: Unauthorized")
        elif (exchange.command, exchange.path) != ("POST", self.PATH):
            exchange.reply(404, b"404: Not Found")
        else:
            self.opened.append(json.loads(exchange.body)["entity_id"])
            exchange.reply(200, [])
