"""Recordings of one transmission, as different days, units and receivers would make them."""

from dataclasses import dataclass, replace

import numpy as np

from llmaug_edge.core.dsp import moving_mean, power
from llmaug_edge.synth import channel
from llmaug_edge.synth.channel import log_uniform
from llmaug_edge.synth.modulators import frequency_modulate
from llmaug_edge.synth.packets import Protocol
from llmaug_edge.synth.waveforms import Waveform

INTERFERERS = ("none", "tone", "chirp", "narrow", "pulses")
_MAX_TRANSMISSION_S = 0.9


@dataclass(frozen=True)
class Device:
    """A protocol, with how far its transmissions vary: a crystal by 0.2%, an RC oscillator by 5%."""

    protocol: Protocol
    clock_spread: float = 0.002
    many_units: bool = False
    held_button: bool = False

    @classmethod
    def random(cls, protocol: Protocol, rng: np.random.Generator) -> Device:
        clock_spread = float(rng.choice([0.002, 0.015, 0.04], p=[0.6, 0.3, 0.1]))
        return cls(protocol, clock_spread, many_units=rng.random() < 0.5, held_button=rng.random() < 0.4)

    def transmit(self, rate_hz: float, rng: np.random.Generator) -> np.ndarray:
        base, clock = self.protocol, float(np.exp(rng.normal(0, self.clock_spread)))
        repeats = rng.integers(1, base.repeats + 3) if self.held_button and base.repeats > 1 else base.repeats
        unit = replace(
            base,
            unit_s=base.unit_s * clock,
            repeat_gap_s=base.repeat_gap_s * clock,
            repeats=int(repeats),
            tone_spacing_hz=base.tone_spacing_hz * float(np.exp(rng.normal(0, 0.01 + 0.06 * self.many_units))),
            identity=int(rng.integers(2**31)) if self.many_units else base.identity,
        )
        stretch_s = float(np.clip(rng.normal(0, 18e-6), -0.2 * base.unit_s, 0.2 * base.unit_s))
        iq = unit.render(rate_hz, rng, stretch_s * (base.family == "ook"))[: int(_MAX_TRANSMISSION_S * rate_hz)]
        return cheap_transmitter(iq, rate_hz, rng)


def cheap_transmitter(iq: np.ndarray, rate_hz: float, rng: np.random.Generator) -> np.ndarray:
    """Its oscillator drifts and is pulled by the keying; its pulses overshoot and never quite go off."""
    level = np.abs(iq)
    settling = level - moving_mean(np.roll(level, lag := round(log_uniform(rng, 20e-6, 400e-6) * rate_hz)), 2 * lag)
    if rng.random() < 0.3:
        iq = iq * (1 + np.float32(rng.uniform(-0.3, 0.4)) * settling)
    if rng.random() < 0.15:
        iq = iq + np.float32(log_uniform(rng, 0.02, 0.2)) * (1 - level)
    if rng.random() < 0.4:
        drift_hz = np.linspace(0, rng.normal(0, 1500), len(iq)) + rng.normal(0, 4000) * settling
        iq = iq * frequency_modulate(drift_hz / rate_hz)
    return iq


def receive(clean: np.ndarray, offset: float, snr_db: float, margin: int, rng: np.random.Generator) -> np.ndarray:
    """Put `clean`, of unit power while on, at `offset` cycles per sample through a random 8-bit receiver.

    `snr_db` is over the whole band, and `margin` samples of noise lie on each side.
    """
    if rng.random() < 0.4:
        clean = channel.fade(clean, rng, rng.uniform(0, 2.5), int(rng.integers(1, 6)))
    iq = channel.noise(rng, len(clean) + 2 * margin, 10 ** (-snr_db / 10))
    iq[margin : margin + len(clean)] += channel.shift(clean, offset, rng.uniform(0, 2 * np.pi))
    if rng.random() < 0.3:
        iq = channel.iq_imbalance(iq, rng, rng.uniform(-45, -25))
    if rng.random() < 0.15:  # Clicks from switches and motors.
        clicks = rng.integers(len(iq), size=rng.integers(1, 30))
        iq[clicks] += channel.noise(rng, len(clicks), 2.0)
    if rng.random() < 0.2:  # One of the receiver's own spurs, close by.
        spur = np.full(len(iq), 10 ** (-(snr_db + rng.uniform(5, 20)) / 20), np.complex64)
        iq += channel.shift(spur, offset + rng.normal(0, 0.05))
    noise_level = log_uniform(rng, 0.01, 0.15)
    gain = min(noise_level * 10 ** (snr_db / 20), 3.0 if rng.random() < 0.5 else 0.5)
    return channel.digitise(iq * np.float32(gain) + channel.noise(rng, 1, 1e-4))


def add_neighbour(iq: np.ndarray, rate_hz: float, offset: float, rng: np.random.Generator) -> np.ndarray:
    """Add another device, weaker than the strongest in `iq`, at `offset` cycles per sample."""
    other = Protocol.random(rng).render(rate_hz, rng)[: len(iq) // 2]
    start, level = rng.integers(len(iq) - len(other)), np.abs(iq).max() * log_uniform(rng, 0.03, 0.25)
    mixed = iq.copy()
    mixed[start : start + len(other)] += channel.shift(other, offset) * np.float32(level)
    return mixed


def interfered(wave: Waveform, interferer: str, rate_hz: float, count: int, rng: np.random.Generator) -> np.ndarray:
    """A window of a wide signal in noise, with one of `INTERFERERS` somewhere on it."""
    iq = channel.multipath(wave.render(rate_hz, count, rng), rng, 3 * rate_hz / wave.symbol_rate_hz)
    if interferer != "none":
        kind, width = {
            "tone": ("tone", 0.01),
            "chirp": ("sweep", rng.uniform(0.1, 0.9)),
            "narrow": ("qpsk", rng.uniform(0.04, 0.15)),
            "pulses": ("noise", 1.0),
        }[interferer]
        other = Waveform(kind, width * wave.symbol_rate_hz, rng.uniform(0.4, 1.4), rng.random())
        extra = other.render(rate_hz, count, rng)
        if interferer == "pulses":
            extra *= (np.arange(count) / count * rng.uniform(3, 20)) % 1 < 0.1
        offset = rng.uniform(-0.5, 0.5) * (1 - width) * wave.symbol_rate_hz / rate_hz
        level = 10 ** (rng.uniform(-16 if interferer == "tone" else -9, 10) / 20) / np.sqrt(power(extra).mean())
        iq = iq + channel.shift(extra, offset) * np.float32(level)
    return (iq + channel.noise(rng, count, 10 ** (-rng.uniform(3, 30) / 10))) * np.float32(0.05)
