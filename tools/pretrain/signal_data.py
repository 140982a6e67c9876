"""Training signals for the signal network, heard through the product's own detector.

They come in clans: a few classes that differ only slightly, each recorded several times.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from llmaug_edge.core.samples import Cutout, Tuning
from llmaug_edge.detect.detector import detect
from llmaug_edge.detect.windows import whole_band
from llmaug_edge.synth import channel, uplink
from llmaug_edge.synth.capture import INTERFERERS, Device, add_neighbour, interfered, receive
from llmaug_edge.synth.channel import log_uniform
from llmaug_edge.synth.packets import Protocol
from llmaug_edge.synth.waveforms import KINDS, Waveform

CLASSES_PER_CLAN = 3
FAMILIES = sorted({family for family, _ in KINDS.values()})


@dataclass(frozen=True)
class Emitter:
    """One class. `record` gives None when the detector missed the signal."""

    family: str
    record: Callable[[np.random.Generator], Cutout | None]


def _dominant(iq: np.ndarray, rate_hz: float, offset: float) -> Cutout | None:
    found = [d for d in detect(iq, Tuning(rate_hz)) if d.lower_hz - 70e3 < offset * rate_hz < d.upper_hz + 70e3]
    return max(found, key=lambda d: d.energy).cutout if found else None


def packet_emitter(protocol: Protocol, rng: np.random.Generator, lowest_snr_db: float = -2) -> Emitter:
    device = Device.random(protocol, rng)

    def record(rng: np.random.Generator) -> Cutout | None:
        rate_hz = 250e3 if rng.random() < 0.5 else rng.uniform(180e3, 360e3)
        if protocol.unit_s < 120e-6 and rng.random() < 0.3:
            rate_hz *= 4
        clean = device.transmit(rate_hz, rng)
        if rng.random() < 0.12:  # Caught in mid-transmission.
            clean = clean[int(rng.uniform(0, 0.7) * len(clean)) :]
        offset = rng.uniform(-1, 1) * max(0.42 - protocol.tone_spacing_hz / 2 / rate_hz, 0.02)
        if protocol.tone_spacing_hz and rng.random() < 0.4:
            clean = channel.multipath(clean, rng, 0.2 * rate_hz / protocol.tone_spacing_hz)
        snr_db = rng.uniform(lowest_snr_db + 4 * bool(protocol.tone_spacing_hz), 32)
        iq = receive(clean, offset, snr_db, int(0.02 * rate_hz), rng)
        if rng.random() < 0.12:
            iq = add_neighbour(iq, rate_hz, rng.uniform(-0.5, 0.5), rng)
        return _dominant(iq, rate_hz, offset)

    return Emitter(protocol.family, record)


def waveform_emitter(wave: Waveform, symbol_count: float | None) -> Emitter:
    """Bursts of `symbol_count` symbols, or of any length if that is None."""

    def record(rng: np.random.Generator) -> Cutout | None:
        sps = log_uniform(rng, 2.2, 24)
        rate_hz = sps * wave.symbol_rate_hz
        count = min(int((symbol_count or log_uniform(rng, 300, 6000)) * sps), 80_000)
        clean = wave.render(rate_hz, count, rng)
        if wave.kind == "noise":
            clean = channel.smooth_noise(rng, count, 1 / sps) * np.abs(channel.smooth_noise(rng, count, 0.02 / sps))
        if rng.random() < 0.6:
            clean = channel.multipath(clean, rng, log_uniform(rng, 0.1, 0.6) * sps)
        offset = rng.uniform(-1, 1) * max(0.42 - 0.8 / sps, 0.02)
        snr_db = rng.uniform(7, 35) - 10 * np.log10(sps)
        return _dominant(receive(clean, offset, snr_db, 8000, rng), rate_hz, offset)

    return Emitter(wave.family, record)


def window_emitter(wave: Waveform, interferer: str, rate_hz: float, count: int) -> Emitter:
    return Emitter(
        wave.family, lambda rng: whole_band(interfered(wave, interferer, rate_hz, count, rng), rate_hz).cutout
    )


def uplink_emitter(name: str, rate_hz: float) -> Emitter:
    return Emitter("ofdm", lambda rng: whole_band(uplink.uplink_window(name, rng.uniform(0, 28), rng), rate_hz).cutout)


def random_clan(rng: np.random.Generator) -> list[Emitter]:
    draw = rng.random()
    if draw < 0.56:
        protocol = Protocol.random(rng)
        first, second = protocol.cousin(rng), protocol.cousin(rng)
        while replace(second, identity=first.identity) == first:
            second = protocol.cousin(rng)
        return [packet_emitter(each, rng) for each in (protocol, first, second)]
    symbol_rate_hz = log_uniform(rng, 4e3, 150e3) if rng.random() < 0.7 else log_uniform(rng, 150e3, 10e6)
    waves = [
        Waveform(str(kind), symbol_rate_hz, rng.random(), rng.random())
        for kind in rng.choice(list(KINDS), CLASSES_PER_CLAN, replace=False)
    ]
    if draw < 0.87:
        if rng.random() < 0.3 and waves[0].kind != "tone":
            waves[1] = replace(waves[0], symbol_rate_hz=symbol_rate_hz * log_uniform(rng, 1.25, 2.5))
        symbol_count = log_uniform(rng, 200, 4000) if rng.random() < 0.4 else None
        return [waveform_emitter(wave, symbol_count) for wave in waves]
    return _window_clan(replace(waves[0], symbol_rate_hz=log_uniform(rng, 150e3, 20e6)), rng)


def _window_clan(wave: Waveform, rng: np.random.Generator) -> list[Emitter]:
    """One wide signal under different kinds of interference; sometimes the empty band is a class too."""
    rate_hz, count = wave.symbol_rate_hz * rng.uniform(1.15, 3), round(log_uniform(rng, 8e3, 80e3))
    if rng.random() < 0.4:
        clan = [uplink_emitter(name, rate_hz) for name in uplink.CLASSES]
    else:
        wave = replace(wave, kind=str(rng.choice(["ofdm", "ofdm", "ofdm", "qpsk", "16qam", "noise"])))
        names = rng.permutation(INTERFERERS)[:CLASSES_PER_CLAN]
        clan = [window_emitter(wave, str(name), rate_hz, count) for name in names]
    if wave.kind != "noise" and rng.random() < 0.25:
        clan[rng.integers(len(clan))] = window_emitter(replace(wave, kind="noise"), "none", rate_hz, count)
    return clan
