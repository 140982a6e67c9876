"""Where a cutout's power lies in frequency, and how evenly it is spread in time."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from llmaug_edge.core.dsp import TINY, equal_weights, hann, power, without_peaks
from llmaug_edge.core.fourier import fft
from llmaug_edge.core.samples import Cutout

_BINS, _MAX_SEGMENTS = 256, 96
_RANKS = np.array([0, 0.004, 0.008, 0.016, 0.03, 0.06, 0.12, 0.25, 0.4, 0.6, 0.75, 0.9])
_LINE_RANKS = 1 - _RANKS[[0, 2, 4, 6]]
_SHARES = np.array([0.1, 0.5, 0.9, 0.99])
TEXTURE_SIZE = len(_RANKS) + 5 * len(_SHARES)


@dataclass(frozen=True)
class Spectrum:
    """`centre` and `width`, in cycles per sample, bound nine tenths of the power above the noise.

    `texture` shows lines, sweeps and pulses, whatever their place in the band.
    """

    centre: float
    width: float
    texture: np.ndarray


@lru_cache(maxsize=8)
def _taper(bins: int) -> np.ndarray:
    """For interleaved I and Q. It keeps the power, and puts zero frequency in the middle bin."""
    window = hann(bins) * (-1) ** np.arange(bins)
    return (window / np.sqrt(np.mean(window**2))).astype(np.float32).repeat(2)


@lru_cache(maxsize=64)
def _stretch_means(bins: int) -> np.ndarray:
    """A matrix that averages each eight bins. The first and the last stretch come three times."""
    stretches = np.arange(-2, bins // 8 + 2).clip(0, bins // 8 - 1)
    return (stretches[:, None] == np.arange(bins) // 8) / np.float32(8)


def _ranked(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Along the last axis, which is sorted in place."""
    values.sort()
    return values[..., (shares * (values.shape[-1] - 1) + 0.5).astype(int)]


def measure_spectrum(cutout: Cutout) -> Spectrum:
    iq = cutout.iq
    bins = min(_BINS, max(2 ** (len(iq).bit_length() - 3), 16))
    hop = max(bins // 2, (len(iq) - bins) // (_MAX_SEGMENTS - 1))
    segments = np.ndarray(((len(iq) - bins) // hop + 1, 2 * bins), np.float32, iq, 0, (hop * iq.itemsize, 4))
    tapered = (segments * _taper(bins)).view(np.complex64)
    powers = power(fft(tapered, out=tapered))
    powers += 1e-7
    mean = equal_weights(len(powers)) @ powers

    noise = cutout.noise_power / cutout.passband * (1.1 + 1.5 / len(powers) ** 0.5)
    below = np.zeros(bins + 1)
    np.maximum(mean - min(noise, 0.5 * mean.max()), 0).cumsum(out=below[1:])
    low, high = (np.interp([0.05 * below[-1], 0.95 * below[-1]], below, np.arange(bins + 1.0)) - 0.5) / bins - 0.5

    margin = min(int(bins * (1 - 0.85 * cutout.passband) / 2), bins // 2 - 4) if cutout.passband < 1 else 0
    powers, mean = powers[:, margin : bins - margin], mean[margin : bins - margin]
    whitened = powers / mean
    loudness = whitened @ equal_weights(len(mean)) + TINY
    peaks = (whitened[:, 1:] + whitened[:, :-1]).max(axis=1) / loudness
    # A sweep is a line in each moment, though in no average.
    stretches = _stretch_means(len(mean)) @ powers.T
    sweeps = (stretches[2:-2] / np.maximum(stretches[:-4], stretches[4:])).max(axis=0)
    lines = _ranked(mean / without_peaks(mean, 9), _LINE_RANKS)
    ranked = _ranked(mean, 1 - _RANKS)
    ratios = [
        ranked / ranked[7],
        lines,
        _ranked(np.array([peaks / 8, sweeps / 2, loudness]), _SHARES).ravel(),
        _ranked(np.einsum("tf,tf->f", whitened, whitened), _SHARES) / (2 * len(whitened)),
    ]
    texture = np.arcsinh(2 * np.log(np.concatenate(ratios) + 1e-3))
    return Spectrum(float(low + high) / 2, float(high - low), texture.astype(np.float32))
