"""Small array operations that several stages share."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

TINY = 1e-30
# NumPy has a quick convolution for kernels of up to this length.
_MOST_DIRECT_WIDTH = 11


def power(iq: np.ndarray) -> np.ndarray:
    magnitude = np.abs(iq)
    return np.square(magnitude, out=magnitude)


def decibels(ratio: float) -> float:
    return 10 * math.log10(max(ratio, TINY))


def mean(values: np.ndarray, axis: int | None = None) -> Any:
    """NumPy's own spends three times as long on a small array."""
    return np.add.reduce(values, axis) / (values.size if axis is None else values.shape[axis])


def unit_rows(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-12)


def oscillator(cycles_per_sample: float, count: int) -> np.ndarray:
    """exp(2j pi f n), as an outer product: far fewer exponentials than samples."""
    side = int(count**0.5) + 1
    step = 2j * math.pi * cycles_per_sample
    coarse, fine = np.exp(np.array([[step * side], [step]]) * np.arange(side)).astype(np.complex64)
    return (coarse[:, None] * fine).ravel()[:count]


@lru_cache(maxsize=256)
def hann(count: int) -> np.ndarray:
    """The window, without its two zeros."""
    return np.square(np.sin(np.arange(1, count + 1, dtype=np.float32) * np.float32(np.pi / (count + 1))))


@lru_cache(maxsize=32)
def centring_hann(bins: int) -> np.ndarray:
    """It keeps the power, and puts zero frequency in the middle bin."""
    window = hann(bins) * (-1) ** np.arange(bins)
    return (window / np.sqrt(np.mean(window**2))).astype(np.complex64)


def moving_mean(values: np.ndarray, width: int) -> np.ndarray:
    """A centred boxcar along a 1-D array, of the same length, with zeros beyond the ends."""
    width = min(width, len(values))
    if width <= 1:
        return values
    if width <= _MOST_DIRECT_WIDTH and values.dtype == np.float32:
        return np.convolve(values, equal_weights(width), "same")
    # Sums of doubling widths: a float32 cumulative sum would lose weak samples after strong ones.
    padded = np.zeros(len(values) + width - 1, values.dtype)
    padded[width // 2 : width // 2 + len(values)] = values
    total, done, span = np.zeros(len(values), values.dtype), 0, 1
    while True:
        if width & span:
            total += padded[done : done + len(values)]
            done += span
        if done == width:
            return total * (1 / width)
        padded = padded[:-span] + padded[span:]
        span *= 2


@lru_cache(maxsize=256)
def _neighbours(count: int, before: int, after: int) -> np.ndarray:
    return np.clip(np.arange(-before, after + 1)[:, None] + np.arange(count), 0, count - 1)


def neighbourhoods(values: np.ndarray, before: int, after: int) -> np.ndarray:
    """A column for each of a short array's values, with its neighbours. The ends repeat."""
    return values.take(_neighbours(len(values), before, after))


def without_peaks(values: np.ndarray, width: int) -> np.ndarray:
    """Cut down every peak that is narrower than `width`: a morphological opening."""
    lowest = np.minimum.reduce(neighbourhoods(values, width // 2, (width - 1) // 2))
    return np.maximum.reduce(neighbourhoods(lowest, (width - 1) // 2, width // 2))


@lru_cache(maxsize=256)
def equal_weights(count: int) -> np.ndarray:
    """A product with these is the quickest mean along a short axis."""
    return np.full(count, 1 / count, np.float32)


def block_means(values: np.ndarray, size: int) -> np.ndarray:
    """Means of whole groups of `size` along the first axis."""
    if size == 1:
        return values
    groups = values[: len(values) // size * size].reshape(-1, size, *values.shape[1:])
    weights = equal_weights(size)
    return groups @ weights if values.ndim == 1 else weights @ groups


def runs(flags: np.ndarray, max_gap: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Starts and stops of the stretches of True, bridging gaps of up to `max_gap`."""
    padded = np.zeros(len(flags) + 2, bool)
    padded[1:-1] = flags
    edges = (padded[1:] != padded[:-1]).nonzero()[0]
    starts, stops = edges[::2], edges[1::2]
    if max_gap and len(starts) > 1:
        is_break = np.ones(len(starts) + 1, bool)
        is_break[1:-1] = starts[1:] - stops[:-1] > max_gap
        return starts[is_break[:-1]], stops[is_break[1:]]
    return starts, stops


def quantiles(values: np.ndarray, *shares: float) -> list[float]:
    """Nearest-rank quantiles of a thinned copy; numpy's own cost ten times as much."""
    ordered = values[:: len(values) // 2048 | 1].copy()
    ordered.sort()
    return [float(ordered[int(share * (len(ordered) - 1) + 0.5)]) for share in shares]


def quantile(values: np.ndarray, share: float) -> float:
    return quantiles(values, share)[0]


def stretched_means(values: np.ndarray, count: int) -> np.ndarray:
    """`count` means along the first axis; rows repeat if there are fewer."""
    edges = np.arange(count + 1) * len(values) // count
    return (np.add.reduceat(values, edges[:-1]).T / np.maximum(np.diff(edges), 1)).T
