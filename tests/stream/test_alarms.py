"""An alarm is about the band, never about what the user did, and stays open until it is over."""

from dataclasses import replace

import numpy as np
import pytest

from llmaug_edge import Silence, Summary
from llmaug_edge.core.events import Tick
from llmaug_edge.stream.alarms import Alarms
from llmaug_edge.stream.collector import Collector
from llmaug_edge.stream.namer import Namer
from tests.support import KNOWN, RATE_HZ, band, save


class Sensor:
    """The consumers of `listen`, on a clock of our own, with a doorbell that rings every two seconds."""

    def __init__(self, site):
        self.namer = Namer(site.database, Summary(), follows_site=True)
        self.consumers = [self.namer, Alarms(), Collector(site.database, 0, True, self.namer.model)]
        (self.ring,) = site.classify(band(["doorbell"], 7).iq, RATE_HZ)

    def silences(self, seconds, ringing):
        self.namer._follow()
        events = []
        for _ in range(seconds // 2):
            batch = [replace(self.ring)] * ringing + [Tick("", 0, 2.0, RATE_HZ)]
            for consumer in self.consumers:
                batch = consumer.take(batch)
            events += batch
        self.consumers[-1].save()
        return [event.label for event in events if isinstance(event, Silence)]


def open_notices(site):
    return [(each["type"], each["label"]) for each in site.status()["notices"] if each["open"]]


@pytest.mark.parametrize("action", ["rename", "merge", "forget", "ignore"])
def test_a_change_to_the_site_raises_no_silence(taught, action):
    sensor = Sensor(taught)
    sensor.silences(30, True)
    if action == "ignore":
        taught.ignore(sensor.ring.freq_lower_hz, sensor.ring.freq_upper_hz)
    elif action == "forget":
        taught.forget("doorbell")
    else:
        taught.rename("doorbell", "bell" if action == "rename" else "thermometer")
    assert sensor.silences(60, True) == []


def test_a_true_silence_survives_a_rename_and_ends_when_the_class_is_heard(taught):
    sensor = Sensor(taught)
    sensor.silences(30, True)
    taught.rename("doorbell", "bell")
    assert sensor.silences(30, False) == ["bell"]
    taught.rename("bell", "chime")
    assert open_notices(taught) == [("silence", "chime")]
    sensor.silences(2, True)
    assert open_notices(taught) == []


@pytest.mark.parametrize("recovers", [False, True])
def test_a_drift_is_open_until_the_band_is_as_before(taught, tmp_path, recovers):
    parts = [band(KNOWN * 12), band(KNOWN * 14, 1, snr_db=5), band(KNOWN * 9, 2, **{} if recovers else {"snr_db": 5})]
    list(taught.replay(save(tmp_path / "x_250k.cf32", np.concatenate([each.iq for each in parts])), collect=True))
    assert [(each["cause"], each["open"]) for each in taught.status()["notices"]] == [("snr_fell", not recovers)]
