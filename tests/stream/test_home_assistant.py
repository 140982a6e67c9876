"""Discovery, through the real broker."""

import json
import os
import re
import shutil
import subprocess
from contextlib import contextmanager

import numpy as np
import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from llmaug_edge.store.class_numbers import ClassNumbers
from tests.support import COMMAND, KNOWN, free_port, require, running, wait_until
from tests.survey.air import air, packet

# As Home Assistant's discovery.py reads a topic.
CONFIG = re.compile(r"homeassistant/(event|sensor)/[a-zA-Z0-9_-]+/[a-zA-Z0-9_-]+/config")


@pytest.fixture
def broker(tmp_path):
    require(program := shutil.which("mosquitto", path=os.environ["PATH"] + ":/usr/sbin"), "mosquitto")
    port = free_port()
    (tmp_path / "conf").write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\n")
    with running([program, "-c", tmp_path / "conf"], stderr=subprocess.DEVNULL):
        yield port


class Home:
    """What a subscriber knows. An empty message removes its topic."""

    def __init__(self):
        self.latest, self.messages = {}, []

    def receive(self, client, userdata, message):
        self.messages.append((message.topic, message.payload.decode()))
        self.latest = {k: v for k, v in (self.latest | dict(self.messages[-1:])).items() if v}

    def entities(self):
        configs = [json.loads(text) for topic, text in self.latest.items() if CONFIG.fullmatch(topic)]
        return {config["name"]: config for config in configs}

    def classes(self):
        return {name for name, config in self.entities().items() if config.get("event_types") == ["heard"]}

    def sent_to(self, name):
        return [text for topic, text in self.messages if topic == self.entities()[name]["state_topic"]]

    def availability(self):
        return self.latest.get(self.entities().get("Drift", {}).get("availability_topic"))


@contextmanager
def watching(port):
    client, home = Client(CallbackAPIVersion.VERSION2), Home()
    client.on_message, client.on_connect = home.receive, lambda *_: client.subscribe("#", qos=1)
    client.reconnect_delay_set(1, 1)
    client.connect_async("127.0.0.1", port)
    client.loop_start()
    try:
        yield home
    finally:
        client.disconnect()
        client.loop_stop()


def listening(site, port):
    options = ["--rate", "250k", "--freq", "433.92M", "--sample-type", "cf32", "--mqtt", f"127.0.0.1:{port}"]
    command = [*COMMAND, "listen", "-", *options, "--site", site.folder]
    return running(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)


def test_entities_follow_the_site_and_one_press_is_one_event(taught, broker):
    (taught.folder / "config.yaml").write_text("learn_s: 0.1\n")
    presses = air(4, (packet("doorbell"), -70e3, [0.5, 0.8, 1.1, 3.0, 3.3]))
    with watching(broker) as home:
        with listening(taught, broker) as listen:
            wait_until(lambda: home.availability() == "online" and home.classes() == set(KNOWN), 90)
            bell = home.entities()["doorbell"]
            listen.stdin.write(np.concatenate([presses, air(3, seed=1)]).tobytes())
            wait_until(lambda: sum(topic == "llmaug-edge/signal/doorbell" for topic, _ in home.messages) == 5, 90)
            wait_until(lambda: len(home.sent_to("doorbell last heard")) == 2 and home.sent_to("New emitter"))
            assert [json.loads(text)["event_type"] for text in home.sent_to("doorbell")] == ["heard"] * 2

            taught.rename("doorbell", name := "front/door #1 + {{ 7 * 7 }}")
            taught.forget("thermometer")
            wait_until(lambda: home.classes() == {name, "power meter"})
            assert home.entities()[name] == bell | {"name": name}
        wait_until(lambda: home.availability() == "offline")  # It was killed: this is its will.

    taught.forget("power meter")
    with watching(broker) as home, listening(taught, broker) as listen:
        wait_until(lambda: home.availability() == "online" and home.classes() == {name}, 90)
        assert home.entities()[name]["unique_id"] == bell["unique_id"] and len(home.entities()) == 5
        listen.stdin.close()
        wait_until(lambda: home.availability() == "offline")


def test_a_class_keeps_its_number_through_a_merge_and_the_loss_of_its_first_example(taught):
    def numbers():
        classes = ClassNumbers(taught.database)
        with taught.database.reading() as db:
            classes.follow(db)
        return {name: number for number, name in classes.names.items() if name}

    first = numbers()
    taught.forget(examples=[first["thermometer"]])
    taught.rename("doorbell", "power meter")
    assert numbers() == {name: first[name] for name in ("thermometer", "power meter")}
    taught.undo()
    assert numbers() == first
