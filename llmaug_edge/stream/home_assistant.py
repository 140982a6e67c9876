"""Appear in Home Assistant as a device, with entities that follow the site's classes."""

import json
import zlib
from contextlib import ExitStack
from typing import Any

from llmaug_edge.core.events import Event, Signal, iso_time
from llmaug_edge.sinks.discovery import ALERTS, HEARD, OFFLINE, ONLINE, Device, event_entity, last_heard_entity
from llmaug_edge.sinks.mqtt import Broker
from llmaug_edge.store import journal
from llmaug_edge.store.class_numbers import ClassNumbers
from llmaug_edge.store.database import Database
from llmaug_edge.stream.chores import repeating

# A remote repeats its message while the button is down. A pause this long ends the press.
_PRESS_PAUSE_S = 1.0
# A class that never pauses is said to be heard this often.
_REFRESH_S = 10.0
_FOLLOW_S = 0.2
_ATTRIBUTES = ("freq_lower_hz", "freq_upper_hz", "snr_db", "confidence", "code", "emitter", "time")
_ENTITIES = {event_type: entity for entity, (_, types) in ALERTS.items() for event_type in types}


class HomeAssistantSink:
    """It has a connection of its own, so that a broker which refuses its topics still takes the events."""

    def __init__(self, url: str, prefix: str, database: Database) -> None:
        self._broker, self._database = Broker(url, "messages for Home Assistant"), database
        self._classes, self._numbers, self._stamp = ClassNumbers(database), dict[str, int](), -1
        node = f"llmaug-edge-{self._classes.site_key}-{zlib.crc32(self._broker.prefix.encode()):08x}"
        self._device = Device(prefix, node, self._broker.prefix)
        self._latest: dict[int, Signal] = {}
        self._told_s: dict[int, float] = {}
        self._catch_up()
        self._broker.connect((self._device.availability_topic, OFFLINE), self._introduce)
        self._stack = ExitStack()
        self._stack.enter_context(repeating(lambda: self._describe(self._catch_up()), _FOLLOW_S))

    def _catch_up(self) -> dict[int, str | None]:
        with self._database.reading() as db:
            before, self._stamp = self._stamp, journal.stamp(db)
            changes = self._classes.follow(db) if self._stamp != before else {}
        # Old names stay known, for the signals that were named just before a rename.
        names = self._classes.names
        self._numbers = {name: number for name, number in self._numbers.items() if names.get(number)}
        self._numbers |= {name: number for number, name in names.items() if name}
        return changes

    def _introduce(self) -> None:
        """On every connection: the broker may have forgotten us, and has told of our going."""
        for topic, config in self._device.alert_configs().items():
            self._broker.publish(topic, config, retain=True)
        self._describe(self._classes.names)
        self._broker.publish(self._device.availability_topic, ONLINE, retain=True)

    def _describe(self, names: dict[int, str | None]) -> None:
        """Removals come first, so that a name which is freed can be used again."""
        for number in sorted(names, key=lambda each: bool(names[each])):
            for topic, config in self._device.class_configs(number, names[number]).items():
                self._broker.publish(topic, config, retain=True)

    def write(self, event: Event) -> None:
        if isinstance(event, Signal):
            if (number := self._numbers.get(event.label)) and not self._broker.is_away:
                self._heard(number, event)
        elif entity := _ENTITIES.get(event.type):
            self._raise(entity, event.type, event.as_dict())

    def _heard(self, number: int, signal: Signal) -> None:
        """Nothing waits for a broker that is away: a doorbell must not ring an hour late."""
        earlier = self._latest.get(number)
        is_press = earlier is None or not _is_one_press(earlier, signal)
        if earlier is None or is_press or signal.sample_stop > earlier.sample_stop:
            self._latest[number] = signal
        if is_press:
            self._raise(event_entity(number), HEARD, {key: getattr(signal, key) for key in _ATTRIBUTES})
        if is_press or signal.heard_s - self._told_s[number] >= _REFRESH_S:
            self._told_s[number] = signal.heard_s
            self._broker.publish(self._device.topic(last_heard_entity(number)), iso_time(signal.heard_s), retain=True)

    def _raise(self, entity: str, event_type: str, attributes: dict[str, Any]) -> None:
        self._broker.publish(self._device.topic(entity), json.dumps({"event_type": event_type} | attributes))

    def close(self) -> None:
        """A broker sends the will only for a client that vanishes."""
        self._stack.close()
        if not self._broker.is_away:
            self._broker.publish(self._device.availability_topic, OFFLINE, retain=True)
        self._broker.close()


def _is_one_press(earlier: Signal, later: Signal) -> bool:
    """By the count of samples, which holds for a stream of any pace; and by the clock, which runs when none come."""
    pause_s = (later.sample_start - earlier.sample_stop) / (later.rate_hz or 1)
    return max(pause_s, later.heard_s - earlier.heard_s - earlier.duration_s) < _PRESS_PAUSE_S
