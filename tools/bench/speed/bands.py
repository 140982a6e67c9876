"""Synthetic bands that are hard on the detector, each a second long, and a way to save them."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np

from llmaug_edge.core.fourier import fft, ifft
from llmaug_edge.formats.sample_types import sample_type
from llmaug_edge.recipes.files import load_kinds
from llmaug_edge.recipes.values import Values
from llmaug_edge.synth import channel, uplink
from llmaug_edge.synth.modulators import frequency_modulate
from llmaug_edge.synth.packets import Protocol
from llmaug_edge.synth.transmitter import Transmitter

WIDE_RATE_HZ = 20e6
NARROW_RATE_HZ, NARROW_COUNT = 10e6, 200
TRUNKED_COUNT = 120


def places(count: int) -> np.ndarray:
    """Of so many stations, in cycles per sample."""
    return np.linspace(-0.41, 0.4, count)


def stations(signals: list[np.ndarray], rate_hz: float, rng: np.random.Generator) -> np.ndarray:
    """One second of each, evenly spread, at 15 to 35 dB over the floor."""
    spectrum = channel.noise(rng, round(rate_hz))
    for iq, place in zip(signals, places(len(signals)), strict=True):
        bins = round(place * rate_hz) + np.arange(len(iq)) - len(iq) // 2
        spectrum[bins] += np.fft.fftshift(fft(iq)) * np.float32(10 ** (rng.uniform(15, 35) / 20))
    return ifft(spectrum, out=spectrum) * np.float32(0.003)


def fm_broadcast(rng: np.random.Generator) -> np.ndarray:
    """Forty stations in 20 MS/s."""
    rate_hz = 400_000
    programmes = (channel.smooth_noise(rng, rate_hz, 30e3 / rate_hz).real for _ in range(40))
    return stations([frequency_modulate(audio * 45e3 / rate_hz) for audio in programmes], WIDE_RATE_HZ, rng)


def lte(rng: np.random.Generator) -> np.ndarray:
    """Three uplinks of 5 MHz in 20 MS/s."""
    spectrum = channel.noise(rng, round(WIDE_RATE_HZ))
    for middle_hz in (-6_500_000, 0, 6_500_000):
        iq = np.concatenate([uplink.uplink(rng) for _ in range(10)] * round(0.1 / uplink.WINDOW_S))
        spectrum[middle_hz + np.arange(len(iq)) - len(iq) // 2] += np.fft.fftshift(fft(iq)) * np.float32(10)
    return ifft(spectrum, out=spectrum) * np.float32(0.003)


def narrow(rng: np.random.Generator) -> np.ndarray:
    """Two hundred on-off keyed devices that never pause for long, 40 kHz apart in 10 MS/s."""
    rate_hz = 25_000
    protocols = (Protocol("pwm", rng.uniform(3e-4, 6e-4), 24, 3, identity=index) for index in range(NARROW_COUNT))
    return stations([np.resize(each.render(rate_hz, rng), rate_hz) for each in protocols], NARROW_RATE_HZ, rng)


def _transmitter(kind: str, rng: np.random.Generator, **changes: Any) -> Transmitter:
    """Of the kind's first form."""
    return Transmitter.of(replace(next(each for each in load_kinds() if each.name == kind), **changes), rng)


def trunked(rng: np.random.Generator) -> np.ndarray:
    """A hundred and twenty steady P25 channels, 68 kHz apart in 10 MS/s."""
    channels = [_transmitter("p25", rng).transmit(24_000, 1, rng) for _ in range(TRUNKED_COUNT)]
    return stations(channels, NARROW_RATE_HZ, rng)


def _shared(kind: str, rate_hz: float, count: int, rng: np.random.Generator, **changes: Any) -> np.ndarray:
    """A second in which so many transmitters share one channel, at 12 to 30 dB."""
    iq = channel.noise(rng, round(rate_hz))
    for _ in range(count):
        transmitter, gain = _transmitter(kind, rng, **changes), np.float32(10 ** (rng.uniform(12, 30) / 20))
        own = np.concatenate([transmitter.transmit(rate_hz, 0.25, rng) for _ in range(4)])
        iq += np.roll(np.resize(own, len(iq)), rng.integers(len(iq))) * gain
    return iq * np.float32(0.01)


def adsb(rng: np.random.Generator) -> np.ndarray:
    """A thousand messages a second in 2.4 MS/s."""
    return _shared("adsb", 2.4e6, 20, rng, period_s=Values(((0.002, 0.06),)))


def wifi(rng: np.random.Generator) -> np.ndarray:
    """Three stations in 20 MS/s, on the air for about a third of the time."""
    sizes = {"subcarriers": Values.of(52), "burst_s": Values(((5e-5, 2e-3),)), "period_s": Values(((2e-3, 1e-2),))}
    return _shared("wifi", WIDE_RATE_HZ, 3, rng, **sizes)


def encoded(iq: np.ndarray, type_name: str) -> bytes:
    kind, parts = sample_type(type_name, "the benchmark"), iq.view(np.float32)
    if not kind.step:
        return parts.astype(kind.part).tobytes()
    limits, middle = np.iinfo(kind.part), (1 / kind.step - 0.5) * (kind.part.kind == "u")
    return np.rint(parts / kind.step + middle).clip(limits.min, limits.max).astype(kind.part).tobytes()


def looped(path: Path, parts: Iterable[bytes], byte_count: float) -> Path:
    with path.open("wb") as file:
        for part in cycle(parts):
            if file.tell() >= byte_count:
                break
            file.write(part)
    return path
