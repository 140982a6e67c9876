"""The topics and settings by which Home Assistant finds a sensor and its classes."""

import json
from dataclasses import dataclass
from importlib.metadata import version

ONLINE, OFFLINE = "online", "offline"
HEARD = "heard"
# An alert's entity, with its name and the types of event that it raises.
ALERTS = {
    "new_emitter": ("New emitter", ["new_emitter"]),
    "drift": ("Drift", ["drift", "drift_end"]),
    "silence": ("Silence", ["silence"]),
}


@dataclass(frozen=True)
class Device:
    """Topics hold numbers, never a class's name. All lie under Home Assistant's `prefix`, apart from the events."""

    prefix: str
    node: str
    name: str

    def topic(self, entity: str) -> str:
        return f"{self.prefix}/llmaug-edge/{self.node}/{entity}"

    @property
    def availability_topic(self) -> str:
        return self.topic("availability")

    def alert_configs(self) -> dict[str, str]:
        """By topic."""
        return dict(self._config("event", key, name, event_types=types) for key, (name, types) in ALERTS.items())

    def class_configs(self, number: int, name: str | None) -> dict[str, str]:
        """With no name they are empty, which removes the entities and what they held."""
        configs = dict(
            [
                self._config("event", event_entity(number), name, event_types=[HEARD], icon="mdi:radio-tower"),
                self._config("sensor", last_heard_entity(number), f"{name} last heard", device_class="timestamp"),
            ]
        )
        return configs if name else dict.fromkeys([*configs, self.topic(last_heard_entity(number))], "")

    def _config(self, component: str, entity: str, name: str | None, **more: object) -> tuple[str, str]:
        release = version("llmaug-edge")
        config = {
            "name": name,
            "unique_id": f"{self.node}_{entity}",
            "state_topic": self.topic(entity),
            "availability_topic": self.availability_topic,
            "qos": 1,
            "device": {"identifiers": [self.node], "name": self.name, "model": "Radio sensor", "sw_version": release},
            "origin": {"name": "llmaug-edge", "sw_version": release},
        }
        return f"{self.prefix}/{component}/{self.node}/{entity}/config", json.dumps(config | more)


def event_entity(number: int) -> str:
    return f"class_{number}"


def last_heard_entity(number: int) -> str:
    return f"class_{number}_last_heard"
