"""Where a cutout's power lies in frequency, and how evenly it is spread in time."""

from dataclasses import dataclass

import numpy as np

from llmaug_edge.core.compiled import compiled, inner
from llmaug_edge.core.dsp import centring_hann
from llmaug_edge.core.fourier import fft
from llmaug_edge.core.statistics import running_extreme, sum_of

_BINS, _MAX_SEGMENTS = 256, 64
_RANKS = np.array([0, 0.004, 0.008, 0.016, 0.03, 0.06, 0.12, 0.25, 0.4, 0.6, 0.75, 0.9])
_LINE_RANKS = 1 - _RANKS[[0, 2, 4, 6]]
_SHARES = np.array([0.1, 0.5, 0.9, 0.99])
TEXTURE_SIZE = len(_RANKS) + 5 * len(_SHARES)
# The detector's floor may be this much too low beside a signal, and the spectrum itself then sets the noise.
_FLOOR_ERROR = 1.6
_STRETCH_BINS, _LINE_REACH = 8, 4


@dataclass(frozen=True)
class Spectrum:
    """`centre` and `width`, in cycles per sample, bound nine tenths of the power above the noise.

    `texture` shows lines, sweeps and pulses, whatever their place in the band.
    """

    centre: float
    width: float
    texture: np.ndarray


def measure_spectrum(iq: np.ndarray, gain: float, loudness: np.ndarray, noise: float, passband: float) -> Spectrum:
    """Of `iq` times `gain`, whose noise power is `noise`. `loudness` is the power of its equal blocks."""
    bins = min(_BINS, max(2 ** (len(iq).bit_length() - 3), 16))
    margin = min(int(bins * (1 - 0.85 * passband) / 2), bins // 2 - 4) if passband < 1 else 0
    count = min((len(iq) - bins) // (bins // 2) + 1, _MAX_SEGMENTS)
    segments = _loud_segments(
        iq.view(np.float32), loudness, (centring_hann(bins).real * np.float32(gain)).repeat(2), count
    ).view(np.complex64)
    whole, by_bin, by_segment = _spreads(fft(segments, out=segments).view(np.float32), margin)
    by_bin.sort()
    by_segment.sort()
    low, high, ratios = _figures(whole, by_bin, by_segment, noise / passband)
    return Spectrum((low + high) / 2, high - low, np.arcsinh(2 * np.log(ratios + np.float32(1e-3))))


@inner
def _at(ordered: np.ndarray, share: float) -> float:
    return float(ordered[int(share * (len(ordered) - 1) + 0.5)])


@compiled
def _figures(
    whole: np.ndarray, by_bin: np.ndarray, by_segment: np.ndarray, noise: float
) -> tuple[float, float, np.ndarray]:
    """The edges, and the ratios that make the texture. The rows of `_spreads` have been sorted."""
    ratios, levels, done = np.empty(TEXTURE_SIZE, np.float32), by_bin[0], len(_RANKS)
    for index in range(len(_RANKS)):
        ratios[index] = _at(levels, 1 - _RANKS[index]) / _at(levels, 0.75)
    for index in range(len(_SHARES)):
        ratios[done + index] = _at(by_bin[1], _LINE_RANKS[index])
        for row in range(4):
            ratios[done + (row + 1) * len(_SHARES) + index] = _at(
                by_segment[row] if row < 3 else by_bin[2], _SHARES[index]
            )
    floor = min(max(noise, _at(levels, 0.4)), _FLOOR_ERROR * noise)
    floor, below = min(floor * (1.05 + 1.5 / by_segment.shape[1] ** 0.5), 0.5 * levels[-1]), np.zeros(len(whole) + 1)
    # A bin just above the floor counts for little: there are many, and a slight error of the floor lifts them all.
    for place in range(len(whole)):
        below[place + 1] = below[place] + max(whole[place] - floor, 0) ** 2 / whole[place]
    return (place_of(below, 0.05) - 0.5) / len(whole) - 0.5, (place_of(below, 0.95) - 0.5) / len(whole) - 0.5, ratios


@inner
def place_of(rising: np.ndarray, share: float) -> float:
    """Where a running sum from 0 reaches this share of its last value, by straight lines."""
    place, wanted = 1, share * rising[-1]
    while place < len(rising) - 1 and rising[place] < wanted:
        place += 1
    return place - (rising[place] - wanted) / max(rising[place] - rising[place - 1], 1e-300)


@compiled
def _loud_segments(parts: np.ndarray, loudness: np.ndarray, taper: np.ndarray, count: int) -> np.ndarray:
    """From each of `count` equal stretches, the loudest segment, so that rare bursts are not stepped over."""
    size, block = len(taper) // 2, len(parts) // 2 // len(loudness)
    segments, last = np.empty((count, len(taper)), np.float32), len(parts) // 2 - size
    for row in range(count):
        best = first = row * last // max(count - 1, 1)
        most = -1.0
        for start in range(first, min(first + max(last // count - size, 0), last) + 1, size // 2):
            total = sum_of(loudness[(start + size // 4) // block : (start + 3 * size // 4) // block])
            if total > 1.5 * most:
                best, most = start, total
        own = parts[2 * best :]
        for index in range(len(taper)):
            segments[row, index] = own[index] * taper[index]
    return segments


@compiled
def _spreads(spectra: np.ndarray, margin: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean power of every bin. Then, inside the margins: for each bin that mean, how far it stands over those
    around it, and its unevenness in time; for each segment its highest peak, its sharpest sweep and its loudness.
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
    floors = running_extreme(running_extreme(mean[:kept], _LINE_REACH, -1.0), _LINE_REACH, 1.0)
    for k in range(kept):
        by_bin[0, k], by_bin[1, k] = mean[k], mean[k] / floors[k]
    return whole, by_bin, by_segment
