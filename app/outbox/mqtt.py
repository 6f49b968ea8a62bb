"""Publishing to a broker, and hearing that it took each message.

This speaks MQTT 5. In earlier versions a broker acknowledges even a message that it refuses.
"""

import ssl
from queue import Empty, SimpleQueue
from urllib.parse import urlsplit

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.reasoncodes import ReasonCode

from app.outbox import messages
from app.outbox.messages import Undelivered

AT_LEAST_ONCE = 1


class _TidySocket(ssl.SSLSocket):
    """paho leaves a socket open if its handshake fails."""

    def do_handshake(self, block: bool = False) -> None:
        try:
            super().do_handshake(block)
        except OSError:
            self.close()
            raise


class MqttConnection:
    def __init__(self, username: str | None, password: str | None) -> None:
        # One thing is asked at a time, so each answer is to the last. None stands for a lost connection.
        answers: SimpleQueue[ReasonCode | None] = SimpleQueue()
        client = Client(
            CallbackAPIVersion.VERSION2, protocol=MQTTProtocolVersion.MQTTv5, reconnect_on_failure=False
        )
        client.username_pw_set(username, password)
        client.on_connect = client.on_publish = lambda *arguments: answers.put(arguments[3])
        client.on_disconnect = lambda *_: answers.put(None)
        self._client, self._answers = client, answers

    def open(self, url: str, authority: str | None) -> None:
        address = urlsplit(url)
        if address.scheme == "mqtts":
            context = ssl.create_default_context(cadata=authority)
            context.sslsocket_class = _TidySocket
            self._client.tls_set_context(context)
        try:
            self._client.connect(str(address.hostname), address.port or 0, messages.PATIENCE_SECONDS)
        except ssl.SSLCertVerificationError as error:
            raise Undelivered(f"The broker's certificate is not trusted: {error.verify_message}") from None
        except (OSError, UnicodeError) as error:  # the resolver refuses odd names
            raise Undelivered(f"The broker could not be reached ({type(error).__name__}).") from None
        self._client.loop_start()
        self._await_answer("the connection")

    def publish(self, topic: str, payload: str, *, retain: bool = False) -> None:
        self._client.publish(topic, payload, AT_LEAST_ONCE, retain)
        self._await_answer(f"the topic {topic}")

    def close(self) -> None:
        self._client.disconnect()
        self._client.loop_stop()

    def _await_answer(self, about: str) -> None:
        try:
            answer = self._answers.get(timeout=messages.PATIENCE_SECONDS)
        except Empty:
            raise Undelivered("The broker did not answer in time.") from None
        if answer is None:
            raise Undelivered("The broker closed the connection. Check its port, and whether that takes TLS.")
        if answer.is_failure:
            raise Undelivered(f"The broker refused {about}: {answer}.")
