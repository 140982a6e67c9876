"""Packets with known bits, keyed without the product's generator."""

from itertools import groupby

import numpy as np

from llmaug_edge.core.dsp import moving_mean
from llmaug_edge.core.samples import Tuning
from llmaug_edge.detect.detector import detect
from llmaug_edge.synth import channel
from tests.support import RATE_HZ

CHIPS = {
    "pwm": {"1": "1000", "0": "1110"},
    "pwm 1:2": {"1": "100", "0": "110"},
    "pwm with a fixed gap": {"1": "100", "0": "11100"},
    "ppm": {"0": "100", "1": "10000"},
    "manchester": {"0": "01", "1": "10"},
    "nrz": {"0": "0", "1": "1"},
    "rz": {"0": "00", "1": "10"},
}


def random_bits(rng, count, ones_share=0.5):
    return "".join(np.where(rng.random(count) < ones_share, "1", "0"))


def chips_of(bits, line_code):
    if line_code != "differential-manchester":
        return "".join(CHIPS[line_code][bit] for bit in bits) + "1" * (line_code == "ppm")
    levels = "0"
    for bit in bits:
        first = "10"[int(levels[-1])]
        levels += first + (levels[-1] if bit == "1" else first)
    return levels[1:]


def keyed(rows, chip_s, pause_s=0.012, tone_spacing_hz=0.0, snr_db=20.0, seed=0, stretch_s=0.0):
    """Each row is a string of chips. The SNR is over the whole band; `stretch_s` lengthens every mark."""
    rng, levels, lengths_s = np.random.default_rng(seed), [0], [0.03]
    for row in rows:
        for chip, run in groupby(row):
            levels.append(1 if chip == "1" else -1)
            lengths_s.append(len(list(run)) * chip_s + levels[-1] * stretch_s + rng.normal(0, 0.01 * chip_s))
        levels.append(0)
        lengths_s.append(pause_s)
    lengths_s[-1] = 0.05
    trace = np.repeat(levels, np.diff(np.rint(np.cumsum(lengths_s) * RATE_HZ).astype(int), prepend=0))
    tones = np.exp(1j * np.pi * tone_spacing_hz / RATE_HZ * np.cumsum(trace)) * np.abs(trace)
    clean = tones if tone_spacing_hz else moving_mean(trace.clip(0).astype(np.float32), 3)
    iq = channel.shift(clean.astype(np.complex64), 0.0 if tone_spacing_hz else 0.12)
    return (iq + channel.noise(rng, len(iq), 10 ** (-snr_db / 10))) * np.float32(0.4)


def cutout_of(iq):
    return max(detect(iq, Tuning(RATE_HZ)), key=lambda each: each.energy).cutout
