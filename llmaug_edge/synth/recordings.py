"""A recording of one transmitter, through a random channel and receiver."""

from dataclasses import dataclass

import numpy as np

from llmaug_edge.core.dsp import decibels
from llmaug_edge.synth import channel
from llmaug_edge.synth.capture import cheap_transmitter, receive
from llmaug_edge.synth.channel import log_uniform
from llmaug_edge.synth.modulators import frequency_modulate
from llmaug_edge.synth.transmitter import Transmitter

# Receivers of packet devices seldom run slower than this, however narrow the signal.
_PACKET_RATE_HZ = 250e3
_MARGIN_SAMPLES, _LONGEST_S = 8192, 3.0


@dataclass(frozen=True)
class Recording:
    """The transmitter lies at `offset_hz`, and is heard from `sample_start` to `sample_stop`."""

    iq: np.ndarray
    rate_hz: float
    offset_hz: float
    sample_start: int
    sample_stop: int


def record(
    transmitter: Transmitter,
    rng: np.random.Generator,
    rate_hz: float | None = None,
    snr_db: float | None = None,
    max_samples: int = 2**18,
) -> Recording:
    """`snr_db` is within the signal's own width. Whatever is None is drawn at random."""
    recipe, width_hz = transmitter.recipe, transmitter.width_hz
    is_device = bool(recipe.bits and recipe.short_us) and 1e3 < width_hz < _PACKET_RATE_HZ
    rate_hz = rate_hz or max(width_hz * log_uniform(rng, 2.5, 10), _PACKET_RATE_HZ * is_device, 8e3)
    width = min(width_hz / rate_hz, 1)
    clock = float(np.exp(rng.normal(0, rng.choice([0.002, 0.02]) if is_device else 2e-5)))
    clean = transmitter.transmit(rate_hz * clock, min(max_samples / max(rate_hz, width_hz), _LONGEST_S), rng)
    clean = np.trim_zeros(clean, "b") if clean.any() else clean
    clean = cheap_transmitter(clean, rate_hz, rng) if is_device else _through_the_air(clean, width, rng)
    if snr_db is None:
        snr_db = rng.uniform(12, 35) + 10 * is_device
    offset = rng.uniform(-1, 1) * max(0.42 - 0.6 * width, 0)
    iq = receive(clean, offset, snr_db + decibels(width), _MARGIN_SAMPLES, rng)
    return Recording(iq, rate_hz, offset * rate_hz, _MARGIN_SAMPLES, _MARGIN_SAMPLES + len(clean))


def _through_the_air(iq: np.ndarray, width: float, rng: np.random.Generator) -> np.ndarray:
    if rng.random() < 0.4:
        iq = channel.channel_filter(iq, width * rng.uniform(0.9, 1.5), steepness=int(rng.integers(3, 12)))
    if rng.random() < 0.6:
        iq = channel.multipath(iq, rng, log_uniform(rng, 0.1, 2) / width)
    if rng.random() < 0.2:  # Doppler, or an oscillator that is warming up.
        iq = iq * frequency_modulate(np.linspace(-1, 1, len(iq)) * rng.normal(0, min(0.01 * width, 20 / len(iq))))
    return iq
