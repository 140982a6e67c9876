"""Recordings of a band in which the truth is known."""

import json
from datetime import UTC, datetime

import numpy as np

from llmaug_edge.synth import channel
from llmaug_edge.synth.band import CENTRE_HZ, TALKERS
from llmaug_edge.synth.capture import Device
from tests.support import RATE_HZ, hiss, place

MONDAY, TUESDAY = "2024-03-04T10:59:57Z", "2024-03-05T09:00:00Z"


def seconds_of(iso):
    return datetime.fromisoformat(iso).astimezone(UTC).timestamp()


def packet(name, seed=0):
    return Device(TALKERS[name].protocol, 0.004).transmit(RATE_HZ, np.random.default_rng(seed))


def voice(seconds, seed=0, deviation_hz=1.2e3):
    """FM."""
    audio = channel.channel_filter(
        channel.noise(np.random.default_rng(seed), round(seconds * RATE_HZ), 1), 5e3 / RATE_HZ
    ).real
    return np.exp(2j * np.pi * np.cumsum(audio / audio.std() * deviation_hz / RATE_HZ)).astype(np.complex64)


def air(seconds, *talkers, seed=0):
    """Each talker is (signal, offset, starts), or that and an SNR over the whole band."""
    iq = hiss(seconds, seed=seed)
    for signal, offset_hz, starts_s, *snr_db in talkers:
        for start_s in starts_s:
            place(iq, signal, start_s, offset_hz, *snr_db or [12])
    return iq


def recording(path, iq, time=MONDAY, centre_hz=CENTRE_HZ):
    capture = {"core:sample_start": 0, "core:frequency": centre_hz, "core:datetime": time}
    fields = {"core:datatype": "cf32_le", "core:sample_rate": RATE_HZ, "core:version": "1.2.0"}
    iq.astype(np.complex64).tofile(path.with_suffix(".sigmf-data"))
    path.with_suffix(".sigmf-meta").write_text(json.dumps({"global": fields, "captures": [capture], "annotations": []}))
    return path.with_suffix(".sigmf-meta")


def two_days(folder):
    """On the second, the rain gauge has gone, and the doorbell's twin is on a channel that was empty."""
    bell, gauge, meter = (packet(name) for name in ("doorbell", "rain gauge", "power meter"))
    always = [(bell, -70e3, np.arange(0.2, 6, 1.5)), (meter, -10e3, np.arange(0.6, 6, 1.5))]
    monday = air(6, *always, (gauge, 60e3, np.arange(0.9, 6, 1.2)), seed=1)
    tuesday = air(6, *always, (bell, 90e3, np.arange(1.0, 5, 1.5)), seed=2)
    return recording(folder / "monday", monday), recording(folder / "tuesday", tuesday, TUESDAY)


def offsets_khz(rows, centre_hz=CENTRE_HZ):
    return [round(((row["freq_lower_hz"] + row["freq_upper_hz"]) / 2 - centre_hz) / 5e3) * 5 for row in rows]
