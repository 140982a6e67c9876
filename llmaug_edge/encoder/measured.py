"""The measurements, as the signal network is shown them."""

import math
import zlib

import numpy as np

from llmaug_edge.core.measurements import Measurements

_FAMILIES = ("ook", "fsk", "psk", "qam", "ofdm", "chirp", "am", "fm", "ssb")
FIGURE_COUNT, SIGNATURE_SIZE = len(_FAMILIES) + 7, 40
# Waves over the log of the clock. Signatures are alike for clocks within 3%, and unrelated from 10% apart.
_WAVE_RADIANS = 37.0 * (np.arange(1, SIGNATURE_SIZE // 2 + 1) / (SIGNATURE_SIZE // 2)) ** 1.3


def clock_hz(found: Measurements) -> float | None:
    """The one rate that a transmitter keeps to, whatever the channel does."""
    return found.subcarrier_spacing_hz or found.symbol_rate_hz or found.line_rate_hz


def figures(found: Measurements) -> list[float]:
    """Only ratios, which say nothing of the signal's speed. What was not measured is 0."""
    clock = clock_hz(found)
    return [
        *(float(found.family == family) for family in _FAMILIES),
        float(bool(clock)),
        math.log2(found.levels or found.constellation_order or 1) / 2,
        math.log10(found.bandwidth_hz / clock) / 2 if clock and found.bandwidth_hz else 0,
        math.log10(10 * found.deviation_hz / clock) if clock and found.deviation_hz else 0,
        (found.spreading_factor or 0) / 8,
        float(bool(found.content)),
        float(bool(found.tones_hz)),
    ]


def signature(found: Measurements) -> np.ndarray:
    """A unit vector that follows the clock and the family alone, or zeros. No channel or receiver moves it."""
    if not (clock := clock_hz(found)):
        return np.zeros(SIGNATURE_SIZE, np.float32)
    # A weak constellation's order is unsure. Every second wave is shifted by the family.
    family = "psk" if found.family in ("qam", "pam") else found.family or ""
    angles = _WAVE_RADIANS * math.log(clock)
    angles[1::2] += zlib.crc32(family.encode()) % 1000 * np.arange(1, len(angles) // 2 + 1) ** 2
    return np.concatenate([np.cos(angles), np.sin(angles)], dtype=np.float32) * np.float32(len(angles) ** -0.5)
