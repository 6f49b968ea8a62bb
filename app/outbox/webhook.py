"""Messages as Standard Webhooks."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from app.access.link import SEND_ERRORS, Link, is_untrusted
from app.access.locks import SignedWebhook
from app.outbox import messages
from app.outbox.messages import Message, Undelivered


class Webhook(SignedWebhook):
    @contextmanager
    def connect(self) -> Iterator["WebhookSession"]:
        with asyncio.Runner() as runner:
            yield WebhookSession(self, Link(self), runner)


@dataclass(frozen=True)
class WebhookSession:
    webhook: Webhook
    link: Link
    runner: asyncio.Runner  # httpx limits each read; only a task can be given a limit for the whole call

    def send(self, message: Message) -> None:
        request = self.webhook.signed(message.id, f"door.{message.event_type}", message.at, message.data)
        try:
            response = self.runner.run(asyncio.wait_for(self.link.send(request), messages.PATIENCE_SECONDS))
        except TimeoutError:
            raise Undelivered("The receiver did not answer in time.") from None
        except SEND_ERRORS as error:
            if is_untrusted(error):
                raise Undelivered("The receiver's certificate is not trusted.") from None
            raise Undelivered(f"The receiver could not be reached ({type(error).__name__}).") from None
        if not response.is_success:
            raise Undelivered(f"The receiver answered HTTP {response.status_code}.")
