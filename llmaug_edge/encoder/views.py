"""Everything that the networks are shown of one cutout."""

from dataclasses import dataclass, replace

import numpy as np

from llmaug_edge.dsp import TINY, oscillator
from llmaug_edge.encoder.frames import resampled_frames
from llmaug_edge.encoder.keying import amplitude_keying, frequency_keying, on_power
from llmaug_edge.encoder.spectrum import TEXTURE_SIZE, measure_spectrum
from llmaug_edge.encoder.timing import timing_map
from llmaug_edge.samples import Cutout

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
    cutout = replace(cutout, iq=iq * np.float32(gain), noise_power=max(cutout.noise_power * gain**2, 1e-6))
    spectrum = measure_spectrum(cutout)
    iq = cutout.iq * oscillator(-spectrum.centre, len(iq))
    snr = on_power(iq, cutout.noise_power) / cutout.noise_power
    amplitude = amplitude_keying(iq, snr, cutout.passband, spectrum.width)
    frequency = frequency_keying(iq, amplitude.trace, snr, spectrum.width)
    figures = [
        np.log10(snr) - 1.5,
        np.log10(snr * cutout.passband / spectrum.width) - 2.5,
        2 * amplitude.contrast - 1,
        2 * frequency.contrast - 1,
        2 * float(np.sum(amplitude.falls - amplitude.rises)) / len(iq) - 1,
        np.log10(1 + len(amplitude.rises)) - 1.5,
        np.log10(1 + len(frequency.rises)) - 1.5,
        np.log10(max(frequency.swing, TINY) / spectrum.width + 0.01),
    ]
    return Views(
        frames=resampled_frames(iq, amplitude.trace, spectrum.width),
        timing=timing_map(amplitude, frequency, rate_hz, spectrum.width),
        summary=np.append(spectrum.texture, np.array(figures, np.float32)),
    )
