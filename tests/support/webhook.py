"""A receiver of webhooks, which checks each signature with the standard's own library."""

import base64
import threading
from contextlib import contextmanager

from standardwebhooks import Webhook

from tests.support.server import eventually
from tests.support.stub_http import stub_http

SECRET = f"whsec_{base64.b64encode(b'a secret for these tests').decode()}"


class Inbox:
    def __init__(self):
        self.target = None
        self.secret = SECRET
        self.status = 200
        self.answering = threading.Event()
        self.answering.set()
        self.tried = []
        self.taken = []

    def respond(self, exchange):
        message = Webhook(self.secret).verify(exchange.body, dict(exchange.headers))
        message["id"], status = exchange.headers["webhook-id"], self.status
        self.tried.append(message)
        self.answering.wait()
        if status == 200:
            self.taken.append(message)
        exchange.reply(status, b"")

    def types(self, at_least):
        eventually(lambda: len(self.taken) >= at_least)
        return [message["type"] for message in self.taken]


@contextmanager
def webhook_inbox(tls=None):
    inbox = Inbox()
    with stub_http(inbox.respond, tls) as url:
        inbox.target = {"kind": "webhook", "url": url, "secret": SECRET}
        try:
            yield inbox
        finally:
            inbox.answering.set()
