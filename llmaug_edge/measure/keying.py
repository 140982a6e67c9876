"""Demodulate a cutout far enough to time it: when it is on, and when its frequency is high."""

from dataclasses import dataclass

import numpy as np

from llmaug_edge.core.dsp import TINY, block_means, mean, moving_mean, oscillator, power, quantile, quantiles, runs
from llmaug_edge.core.samples import Cutout
from llmaug_edge.measure.spectrum import Spectrum, measure_spectrum

# Noise is smoothed away until the signal stands this far above it.
_WANTED_SNR = 40.0
_MIN_SAMPLES, _MAX_SHIFT_SAMPLES = 32, 12_288


@dataclass(frozen=True)
class Switching:
    """A two-level trace, and the times of its rises and falls, in samples.

    `contrast`, from 0 to 1, says how cleanly it keeps to two levels; `swing` is their distance.
    """

    trace: np.ndarray
    rises: np.ndarray
    falls: np.ndarray
    contrast: float
    swing: float


@dataclass(frozen=True)
class Keyed:
    """A cutout, centred on its signal and scaled to a peak near 1, with what every later stage reads of it.

    `snr` is a ratio of powers within the passband, while the signal is on.
    """

    iq: np.ndarray
    rate_hz: float
    passband: float
    snr: float
    spectrum: Spectrum
    amplitude: Switching
    frequency: Switching


def demodulate(cutout: Cutout) -> Keyed:
    assert cutout.rate_hz, "a dataset frame has no timing"
    iq = cutout.iq if len(cutout.iq) >= _MIN_SAMPLES else np.resize(cutout.iq, _MIN_SAMPLES)
    gain = 1 / max(float(np.abs(iq[:: len(iq) // 4096 | 1]).max()), cutout.noise_power**0.5, 1e-18)
    scaled = Cutout(iq * np.complex64(gain), cutout.rate_hz, cutout.passband, max(cutout.noise_power * gain**2, 1e-6))
    spectrum = measure_spectrum(scaled)
    iq = scaled.iq * oscillator(-spectrum.centre, len(iq))
    snr = on_power(iq, scaled.noise_power) / scaled.noise_power
    amplitude = amplitude_keying(iq, snr, cutout.passband, spectrum.width)
    frequency = frequency_keying(iq, amplitude.trace, snr, spectrum.width)
    return Keyed(iq, cutout.rate_hz, cutout.passband, snr, spectrum, amplitude, frequency)


def on_power(iq: np.ndarray, noise_power: float) -> float:
    """The signal's power while it is on, even if that is seldom."""
    return max(quantile(block_means(power(iq), 8), 0.98) / 1.2 - 1.5 * noise_power, 0.2 * noise_power, TINY)


def crossings(trace: np.ndarray, low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
    """Stretches above `low` that reach `high`, with their ends placed between samples."""
    starts, stops = runs(trace > low)
    if len(starts):
        real = np.maximum.reduceat(trace, starts) > high
        starts, stops = starts[real], stops[real]
    ends = np.array([starts, stops])
    before = trace.take(ends - 1, mode="clip")
    slopes = trace.take(ends, mode="clip") - before
    rises, falls = ends + np.divide(low - before, slopes, out=np.zeros(ends.shape), where=slopes != 0)
    return rises, falls


def _contrast(trace: np.ndarray, middle: float, half_swing: float) -> float:
    misses = np.abs(np.abs(trace[:: len(trace) // 1024 | 1] - middle) / max(half_swing, TINY) - 1)
    return float(max(1 - 2 * mean(np.minimum(misses, 1)), 0))


def amplitude_keying(iq: np.ndarray, snr: float, passband: float, width: float) -> Switching:
    """`iq` is centred on the signal, which is `width` cycles per sample wide."""
    wanted_samples = _WANTED_SNR / snr / passband
    coherent = max(int(min(wanted_samples, 0.4 / width)), 1)
    envelope = np.abs(moving_mean(iq, coherent))
    envelope = moving_mean(envelope, int(min(wanted_samples, 48)) if wanted_samples > 2 * coherent else 1)
    top = quantile(envelope, 0.99)
    thinned = envelope[:: len(envelope) // 4096 | 1]
    on = max(quantile(thinned[thinned >= 0.55 * top], 0.6), 1e-4 * float(envelope.max()), TINY)
    off = min(0.5 * on / (snr * max(coherent * passband, 1)) ** 0.5, 0.3 * on)
    rises, falls = crossings(envelope, off + 0.42 * (on - off), off + 0.68 * (on - off))
    return Switching(envelope / on, rises, falls, _contrast(envelope, (on + off) / 2, (on - off) / 2), 1.0)


def frequency_keying(iq: np.ndarray, envelope: np.ndarray, snr: float, width: float) -> Switching:
    """The same for the instantaneous frequency, over a stretch from the middle, while the signal is on."""
    first = max((len(iq) - _MAX_SHIFT_SAMPLES) // 2, 0)
    iq, on = iq[first : first + _MAX_SHIFT_SAMPLES], envelope[first + 1 : first + _MAX_SHIFT_SAMPLES] > 0.5
    if np.count_nonzero(on) < 16:
        return Switching(np.zeros(16, np.float32), np.empty(0), np.empty(0), 0.0, 0.0)
    iq = moving_mean(iq, int(min(0.3 / width, 32)))
    smoothing = int(min(max(0.25 / width * max(_WANTED_SNR * width / snr, 1) ** 0.5, 2), 48)) + (snr < _WANTED_SNR)
    turns = moving_mean(iq[1:] * iq[:-1].conj(), smoothing)[on]
    frequency = np.arctan2(turns.imag, turns.real) * np.float32(0.5 / np.pi)
    low, high = quantiles(frequency, 0.06, 0.94)
    middle, swing = (low + high) / 2, max(high - low, 1e-6)
    rises, falls = crossings(frequency, middle - 0.08 * swing, middle + 0.17 * swing)
    trace = ((frequency - middle) / swing).clip(-1, 1)
    return Switching(trace, rises, falls, _contrast(frequency, middle, 0.45 * swing), swing)
