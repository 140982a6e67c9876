"""Events as JSON over MQTT."""

import json
import logging
import os
import time
from collections.abc import Callable
from urllib.parse import quote, unquote, urlsplit

from paho.mqtt.client import MQTT_ERR_QUEUE_SIZE, Client
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from llmaug_edge.core.errors import InputError
from llmaug_edge.core.events import Event, Signal

log = logging.getLogger(__name__)

USERNAME_VARIABLE, PASSWORD_VARIABLE = "LLMAUG_EDGE_MQTT_USERNAME", "LLMAUG_EDGE_MQTT_PASSWORD"
_PORTS = {"mqtt": 1883, "mqtts": 8883}
_QUEUED_MESSAGES = 20_000
# On closing, it waits for the broker until this long passes with nothing acknowledged.
_DRAIN_S = 2.0


def topic_level(name: str) -> str:
    """Separators and wildcards are percent-encoded, so a class is always one level."""
    return "".join(c if c.isalnum() else quote(c, safe=" ") for c in name)


class Broker:
    """One connection, which is made again whenever it is lost. While the broker is away, messages queue.

    `purpose` names those messages in warnings.
    """

    def __init__(self, url: str, purpose: str) -> None:
        try:
            parts = urlsplit(url if "://" in url else f"mqtt://{url}")
            host, port = parts.hostname or "127.0.0.1", parts.port or _PORTS[parts.scheme]
        except (ValueError, KeyError) as error:
            raise InputError("--mqtt takes an address like mqtt://localhost:1883/prefix") from error
        if parts.username or parts.password:
            raise InputError(
                f"keep MQTT credentials out of the address; set {USERNAME_VARIABLE} and {PASSWORD_VARIABLE}"
            )
        self.prefix, self._broker = unquote(parts.path).strip("/") or "llmaug-edge", f"{host}:{port}"
        if parts.fragment or set("+#") & set(self.prefix):
            raise InputError("an MQTT topic prefix cannot hold + or #")
        self._sent = self._acknowledged = self._dropped = 0
        self._address, self._purpose, self._complaint = (host, port), purpose, ""
        self._greet: Callable[[], object] = lambda: None
        self._client = client = Client(CallbackAPIVersion.VERSION2)
        if username := os.environ.get(USERNAME_VARIABLE):
            client.username_pw_set(username, os.environ.get(PASSWORD_VARIABLE))
        if parts.scheme == "mqtts":
            client.tls_set()
        client.max_queued_messages_set(_QUEUED_MESSAGES)
        client.reconnect_delay_set(1, 5)
        client.on_publish, client.on_connect = self._on_publish, self._on_connect
        client.on_connect_fail = lambda *_: self._complain(f"does not answer; {purpose} wait for it")

    def connect(self, will: tuple[str, str] | None = None, greet: Callable[[], object] | None = None) -> None:
        """`will` is a topic and what it is to hold if we vanish. `greet` is called on each connection."""
        if will:
            self._client.will_set(*will, qos=1, retain=True)
        self._greet = greet or self._greet
        self._client.connect_async(*self._address)
        self._client.loop_start()

    @property
    def is_away(self) -> bool:
        return bool(self._complaint)

    def _on_publish(self, *_: object) -> None:
        self._acknowledged += 1

    def _on_connect(
        self, client: Client, userdata: object, flags: object, reason: ReasonCode, properties: object
    ) -> None:
        self._complain(f"refused the connection ({reason}); check {USERNAME_VARIABLE}" if reason.is_failure else "")
        if not reason.is_failure:
            self._greet()

    def _complain(self, complaint: str) -> None:
        if complaint and complaint != self._complaint:
            log.warning("the MQTT broker at %s %s", self._broker, complaint)
        self._complaint = complaint

    def publish(self, topic: str, payload: str, retain: bool = False) -> None:
        if self._client.publish(topic, payload, qos=1, retain=retain).rc == MQTT_ERR_QUEUE_SIZE:
            self._dropped += 1
        else:
            self._sent += 1

    def close(self) -> None:
        progress, deadline_s = self._acknowledged, time.monotonic() + _DRAIN_S
        while self._acknowledged < self._sent and time.monotonic() < deadline_s:
            time.sleep(0.01)
            if self._acknowledged > progress:
                progress, deadline_s = self._acknowledged, time.monotonic() + _DRAIN_S
        self._client.disconnect()
        self._client.loop_stop()
        if undelivered := self._sent - self._acknowledged + self._dropped:
            log.warning("%d %s never reached the MQTT broker at %s", undelivered, self._purpose, self._broker)


class MqttSink:
    """Publishes to PREFIX/TYPE, and signals to PREFIX/signal/LABEL."""

    def __init__(self, url: str) -> None:
        self._broker = Broker(url, "events")
        self._broker.connect()

    def write(self, event: Event) -> None:
        label = f"/{topic_level(event.label)}" if isinstance(event, Signal) else ""
        self._broker.publish(f"{self._broker.prefix}/{event.type}{label}", json.dumps(event.as_dict()))

    def close(self) -> None:
        self._broker.close()
