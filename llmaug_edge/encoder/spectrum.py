"""Where a cutout's power lies in frequency, and how evenly it is spread in time."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import fft, ndimage

from llmaug_edge.dsp import TINY, power
from llmaug_edge.samples import Cutout

_BINS, _MAX_SEGMENTS = 256, 96
_RANKS = np.array([0, 0.004, 0.008, 0.016, 0.03, 0.06, 0.12, 0.25, 0.4, 0.6, 0.75, 0.9])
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
    window = np.hanning(bins + 2)[1:-1]
    return (window / np.linalg.norm(window) * (-1) ** np.arange(bins)).astype(np.float32)


def _ranked(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    return np.sort(values)[(shares * (len(values) - 1) + 0.5).astype(int)]


def measure_spectrum(cutout: Cutout) -> Spectrum:
    iq = cutout.iq
    bins = min(_BINS, max(2 ** int(np.log2(len(iq) / 4)), 16))
    hop = max(bins // 2, (len(iq) - bins) // (_MAX_SEGMENTS - 1))
    segments = np.ndarray(((len(iq) - bins) // hop + 1, bins), iq.dtype, iq, 0, (hop * iq.itemsize, iq.itemsize))
    powers = power(fft.fft(segments * _taper(bins), overwrite_x=True))
    powers += 1e-7
    mean = powers.mean(axis=0)

    noise = cutout.noise_power / cutout.passband * (1.1 + 1.5 / len(powers) ** 0.5)
    excess = np.maximum(mean - min(noise, 0.5 * mean.max()), 0)
    edges = np.arange(bins + 1) / bins - 0.5 - 0.5 / bins
    low, high = np.interp([0.05, 0.95], np.append(0, np.cumsum(excess)) / excess.sum(), edges)

    margin = min(int(bins * (1 - 0.85 * cutout.passband) / 2), bins // 2 - 4) if cutout.passband < 1 else 0
    powers, mean = powers[:, margin : bins - margin], mean[margin : bins - margin]
    whitened = powers / mean
    loudness = whitened.mean(axis=1) + TINY
    peaks = (whitened[:, 1:] + whitened[:, :-1]).max(axis=1) / loudness
    broad = ndimage.maximum_filter1d(ndimage.minimum_filter1d(mean, 9), 9)
    # A sweep is a line in each moment, though in no average.
    stretches = powers[:, : len(mean) // 8 * 8].reshape(len(powers), -1, 8) @ np.ones(8, np.float32)
    stretches = np.pad(stretches, ((0, 0), (2, 2)), "edge")
    sweeps = (stretches[:, 2:-2] / np.maximum(stretches[:, :-4], stretches[:, 4:])).max(axis=1)
    ranked = _ranked(mean, 1 - _RANKS)
    ratios = [
        ranked / ranked[7],
        _ranked(mean / broad, 1 - _RANKS[[0, 2, 4, 6]]),
        _ranked(peaks, _SHARES) / 8,
        _ranked(sweeps, _SHARES) / 2,
        _ranked(loudness, _SHARES),
        _ranked(np.einsum("tf,tf->f", whitened, whitened), _SHARES) / (2 * len(whitened)),
    ]
    texture = np.arcsinh(2 * np.log(np.concatenate(ratios) + 1e-3))
    return Spectrum(float(low + high) / 2, float(high - low), texture.astype(np.float32))
