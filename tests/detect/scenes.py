"""Signals to put into a band, and short ways to ask what the detector made of it."""

import numpy as np

from llmaug_edge.core.samples import Tuning
from llmaug_edge.detect.detector import detect
from llmaug_edge.recipes.files import load_kinds
from llmaug_edge.synth import channel
from llmaug_edge.synth.band import TALKERS
from llmaug_edge.synth.transmitter import Transmitter
from llmaug_edge.synth.waveforms import Waveform
from tests.support import RATE_HZ


def found(iq, rate_hz=RATE_HZ):
    return sorted(detect(iq.astype(np.complex64), Tuning(rate_hz)), key=lambda d: (d.lower_hz, d.sample_start))


def wave(kind, width_hz, seconds, rate_hz=RATE_HZ, seed=1, **shape):
    return Waveform(kind, width_hz, **shape).render(rate_hz, round(seconds * rate_hz), np.random.default_rng(seed))


def packet(name, rate_hz=RATE_HZ):
    return TALKERS[name].protocol.render(rate_hz, np.random.default_rng(2))


def squitter(rate_hz, seed):
    """An ADS-B message of 120 microseconds."""
    bits = np.random.default_rng(seed).integers(2, size=112)
    chips = np.concatenate(
        [[1, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0], np.column_stack([bits, 1 - bits]).ravel()]
    )
    return np.convolve(chips.repeat(24), np.ones(12) / 12, "same")[:: round(48e6 / rate_hz)].astype(np.complex64)


def standard(kind, seconds, rate_hz, seed=0, form=0):
    """A transmitter of the catalogue, at unit power while it is on."""
    rng = np.random.default_rng(seed)
    recipe = [each for each in load_kinds() if each.name == kind][form]
    return Transmitter.of(recipe, rng).transmit(rate_hz, seconds, rng)


def filtered(iq, low, high):
    """Only what lies between these frequencies, in cycles per sample."""
    frequencies = np.fft.fftfreq(len(iq))
    return np.fft.ifft(np.fft.fft(iq) * ((frequencies >= low) & (frequencies <= high))).astype(np.complex64)


def plateau(seconds, low, high, rate_hz=RATE_HZ, seed=3):
    """Noise between these frequencies, of the density that unit power would have over the whole band."""
    return filtered(channel.noise(np.random.default_rng(seed), round(seconds * rate_hz)), low, high)


def in_band_db(snr_db, width_hz, rate_hz):
    """The figure for `place`, which counts over the whole band."""
    return snr_db + 10 * np.log10(width_hz / rate_hz)


def middles_khz(detections):
    return [round((d.lower_hz + d.upper_hz) / 2e3) for d in detections]


def band_overlap(detection, middle_hz, width_hz):
    """Intersection over union."""
    ends = sorted([detection.lower_hz, detection.upper_hz, middle_hz - width_hz / 2, middle_hz + width_hz / 2])
    meets = detection.lower_hz < middle_hz + width_hz / 2 and detection.upper_hz > middle_hz - width_hz / 2
    return meets * (ends[2] - ends[1]) / (ends[3] - ends[0])
