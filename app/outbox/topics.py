"""What goes to which MQTT topic, and how Home Assistant discovers it.

https://www.home-assistant.io/integrations/mqtt/#mqtt-discovery
"""

import json
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, get_args

from app.outbox.messages import Message
from app.outbox.mqtt import MqttConnection
from kiosk.answers import EventType

ANNOUNCE_EVERY = timedelta(minutes=1)  # for a broker that forgets, and so that silence means an outage


@dataclass(frozen=True)
class BrokerSession:
    """Topics hold a door's id. Its name may change, and may hold a wildcard."""

    connection: MqttConnection
    prefix: str
    discovery: str | None

    def send(self, message: Message) -> None:
        payload = {"event_type": message.event_type, "id": message.id, "timestamp": message.at.isoformat()}
        door_id = message.data.get("door_id")
        topic = self._events(door_id) if door_id else f"{self.prefix}/test"
        self.connection.publish(topic, json.dumps(payload | message.data))

    def announce(self, door_id: str, name: str, online: bool) -> None:
        for topic, config in self._entities(door_id, name).items():
            self.connection.publish(topic, json.dumps(config), retain=True)
        self.connection.publish(self._status(door_id), "online" if online else "offline", retain=True)

    def withdraw(self, door_id: str) -> None:
        """An empty message deletes the retained one, and Home Assistant's entity with it."""
        for topic in (*self._entities(door_id, ""), self._status(door_id)):
            self.connection.publish(topic, "", retain=True)

    def _events(self, door_id: str) -> str:
        return f"{self.prefix}/{door_id}/event"

    def _status(self, door_id: str) -> str:
        return f"{self.prefix}/{door_id}/status"

    def _entities(self, door_id: str, name: str) -> dict[str, dict[str, Any]]:
        """Each entity's configuration, by its discovery topic."""
        components: dict[str, dict[str, Any]] = {
            "event": {
                "name": "Access",
                "state_topic": self._events(door_id),
                "event_types": get_args(EventType),
            },
            "binary_sensor": {
                "name": "Kiosk",
                "state_topic": self._status(door_id),
                "device_class": "connectivity",
                "payload_on": "online",
                "payload_off": "offline",
                "expire_after": 3 * ANNOUNCE_EVERY.seconds,
            },
        }
        device = {"identifiers": [f"rdlrr_{door_id}"], "name": name, "manufacturer": "rdlrr", "model": "Door"}
        return {
            f"{self.discovery}/{component}/rdlrr/{door_id}/config": config
            | {"unique_id": f"rdlrr_{door_id}_{component}", "qos": 1, "device": device}
            for component, config in components.items()
            if self.discovery
        }
