"""Where a cutout's power lies in frequency, and how evenly it is spread in time."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.dsp import hann, without_peaks
from llmaug_edge.core.fourier import fft

_BINS, _MAX_SEGMENTS = 256, 64
_RANKS = np.array([0, 0.004, 0.008, 0.016, 0.03, 0.06, 0.12, 0.25, 0.4, 0.6, 0.75, 0.9])
_LINE_RANKS = 1 - _RANKS[[0, 2, 4, 6]]
_SHARES = np.array([0.1, 0.5, 0.9, 0.99])
TEXTURE_SIZE = len(_RANKS) + 5 * len(_SHARES)
# The detector's floor may be this much too low beside a signal, and the spectrum itself then sets the noise.
_FLOOR_ERROR = 1.6
_STRETCH_BINS = 8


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


@lru_cache(maxsize=512)
def _places(count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where the ranks lie among so many sorted values."""
    ranks, lines, shares = ((each * (count - 1) + 0.5).astype(int) for each in (1 - _RANKS, _LINE_RANKS, _SHARES))
    return ranks, lines, shares


def measure_spectrum(iq: np.ndarray, gain: float, loudness: np.ndarray, noise: float, passband: float) -> Spectrum:
    """Of `iq` times `gain`, whose noise power is `noise`. `loudness` is the power of its equal blocks."""
    bins = min(_BINS, max(2 ** (len(iq).bit_length() - 3), 16))
    margin = min(int(bins * (1 - 0.85 * passband) / 2), bins // 2 - 4) if passband < 1 else 0
    count = min((len(iq) - bins) // (bins // 2) + 1, _MAX_SEGMENTS)
    segments = _loud_segments(iq.view(np.float32), loudness, _taper(bins) * np.float32(gain), count).view(np.complex64)
    whole, by_bin, by_segment = _spreads(fft(segments, out=segments).view(np.float32), margin)
    by_bin[1] = by_bin[0] / without_peaks(by_bin[0], 9)
    by_bin.sort()
    by_segment.sort()
    ranks, lines, shares = _places(by_bin.shape[1])
    ranked = by_bin[0, ranks]
    ratios = [ranked / ranked[7], by_bin[1, lines], by_segment[:, _places(count)[2]].ravel(), by_bin[2, shares]]
    floor = min(max(noise / passband, float(ranked[-3])), _FLOOR_ERROR * noise / passband)
    low, high = _edges(whole, min(floor * (1.05 + 1.5 / count**0.5), 0.5 * float(ranked[0])))
    return Spectrum((low + high) / 2, high - low, np.arcsinh(2 * np.log(np.concatenate(ratios) + np.float32(1e-3))))


def _edges(powers: np.ndarray, floor: float) -> tuple[float, float]:
    """A bin just above the floor counts for little: there are many, and a slight error of the floor lifts them all."""
    excess, below = np.maximum(powers - floor, 0), np.zeros(len(powers) + 1)
    (excess * excess / powers).cumsum(out=below[1:])
    low, high = np.interp((0.05 * below[-1], 0.95 * below[-1]), below, np.arange(-0.5, len(powers))).tolist()
    return low / len(powers) - 0.5, high / len(powers) - 0.5


@compiled
def _loud_segments(parts: np.ndarray, loudness: np.ndarray, taper: np.ndarray, count: int) -> np.ndarray:
    """From each of `count` equal stretches, the loudest segment, so that rare bursts are not stepped over."""
    size, block = len(taper) // 2, len(parts) // 2 // len(loudness)
    segments, last = np.empty((count, len(taper)), np.float32), len(parts) // 2 - size
    for row in range(count):
        best = first = row * last // max(count - 1, 1)
        most = -1.0
        for start in range(first, min(first + max(last // count - size, 0), last) + 1, size // 2):
            total = loudness[(start + size // 4) // block : (start + 3 * size // 4) // block].sum()
            if total > 1.5 * most:
                best, most = start, total
        own = parts[2 * best :]
        for index in range(len(taper)):
            segments[row, index] = own[index] * taper[index]
    return segments


@compiled
def _spreads(spectra: np.ndarray, margin: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean power of every bin. Then, inside the margins: for each bin that mean, a spare row and its unevenness
    in time; for each segment its highest peak, its sharpest sweep and its loudness.
    """
    count, bins = len(spectra), spectra.shape[1] // 2
    kept, stretch_count = bins - 2 * margin, (bins - 2 * margin) // _STRETCH_BINS
    powers, whole = np.empty((count, bins), np.float32), np.zeros(bins, np.float32)
    for row in range(count):
        for k in range(bins):
            powers[row, k] = spectra[row, 2 * k] ** 2 + spectra[row, 2 * k + 1] ** 2 + np.float32(1e-7)
            whole[k] += powers[row, k] * np.float32(1 / count)
    by_bin, by_segment = np.zeros((3, kept), np.float32), np.empty((3, count), np.float32)
    mean, whitened, stretches = whole[margin:], np.empty(kept, np.float32), np.empty(stretch_count, np.float32)
    for row in range(count):
        own, total, peak, sweep = powers[row, margin:], np.float32(0), np.float32(0), np.float32(0)
        for k in range(kept):
            whitened[k] = own[k] / mean[k]
            total += whitened[k]
            by_bin[0, k] = mean[k]
            by_bin[2, k] += whitened[k] ** 2 * np.float32(0.5 / count)
        for k in range(1, kept):
            peak = max(peak, whitened[k] + whitened[k - 1])
        for k in range(stretch_count):
            stretches[k] = 0
            for within in range(_STRETCH_BINS):
                stretches[k] += own[k * _STRETCH_BINS + within]
        # A sweep is a line in each moment, though in no average.
        for k in range(stretch_count):
            sweep = max(sweep, stretches[k] / max(stretches[max(k - 2, 0)], stretches[min(k + 2, stretch_count - 1)]))
        by_segment[0, row], by_segment[1, row], by_segment[2, row] = peak * kept / total / 8, sweep / 2, total / kept
    return whole, by_bin, by_segment
