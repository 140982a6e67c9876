"""Demodulate a cutout far enough to time it: when it is on, and when its frequency is high."""

from dataclasses import dataclass

import numpy as np

from llmaug_edge.core.dsp import TINY, block_means, mean, moving_mean, power, quantile, quantiles, runs

# Noise is smoothed away until the signal stands this far above it.
_WANTED_SNR = 40.0
_MAX_SHIFT_SAMPLES = 12_288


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


def on_power(iq: np.ndarray, noise_power: float) -> float:
    """The signal's power while it is on, even if that is seldom."""
    return max(quantile(block_means(power(iq), 8), 0.98) / 1.2 - 1.5 * noise_power, 0.2 * noise_power, TINY)


def _slice(trace: np.ndarray, low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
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
    rises, falls = _slice(envelope, off + 0.42 * (on - off), off + 0.68 * (on - off))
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
    rises, falls = _slice(frequency, middle - 0.08 * swing, middle + 0.17 * swing)
    trace = ((frequency - middle) / swing).clip(-1, 1)
    return Switching(trace, rises, falls, _contrast(frequency, middle, 0.45 * swing), swing)
