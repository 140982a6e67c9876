"""Everything that the networks are shown of one cutout."""

import math
from dataclasses import dataclass

import numpy as np

from llmaug_edge.core.dsp import TINY, oscillator
from llmaug_edge.core.samples import Cutout
from llmaug_edge.encoder.frames import resampled_frames
from llmaug_edge.encoder.timing import timing_map
from llmaug_edge.measure.keying import amplitude_keying, frequency_keying, on_power
from llmaug_edge.measure.spectrum import TEXTURE_SIZE, measure_spectrum

SUMMARY_SIZE = TEXTURE_SIZE + 8
_MIN_SAMPLES = 32


@dataclass(frozen=True)
class Views:
    frames: np.ndarray
    timing: np.ndarray
    summary: np.ndarray


def compute_views(cutout: Cutout, rate_hz: float) -> Views:
    iq = cutout.iq if len(cutout.iq) >= _MIN_SAMPLES else np.resize(cutout.iq, _MIN_SAMPLES)
    gain = 1 / max(float(np.abs(iq[:: len(iq) // 4096 | 1]).max()), cutout.noise_power**0.5, 1e-18)
    cutout = Cutout(iq * np.complex64(gain), rate_hz, cutout.passband, max(cutout.noise_power * gain**2, 1e-6))
    spectrum = measure_spectrum(cutout)
    iq = cutout.iq * oscillator(-spectrum.centre, len(iq))
    snr = on_power(iq, cutout.noise_power) / cutout.noise_power
    amplitude = amplitude_keying(iq, snr, cutout.passband, spectrum.width)
    frequency = frequency_keying(iq, amplitude.trace, snr, spectrum.width)
    figures = [
        math.log10(snr) - 1.5,
        math.log10(snr * cutout.passband / spectrum.width) - 2.5,
        2 * amplitude.contrast - 1,
        2 * frequency.contrast - 1,
        2 * float((amplitude.falls - amplitude.rises).sum()) / len(iq) - 1,
        math.log10(1 + len(amplitude.rises)) - 1.5,
        math.log10(1 + len(frequency.rises)) - 1.5,
        math.log10(max(frequency.swing, TINY) / spectrum.width + 0.01),
    ]
    return Views(
        frames=resampled_frames(iq, amplitude.trace, spectrum.width),
        timing=timing_map(amplitude, frequency, rate_hz, spectrum.width),
        summary=np.concatenate([spectrum.texture, figures], dtype=np.float32),
    )
