"""Tune to one band of a wider stream, filter it and lower its rate."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from llmaug_edge.core.dsp import oscillator

# The encoder's work and the size of a stored example are bounded by this.
MAX_CUTOUT_SAMPLES = 2**17
# Room for the edges of on-off pulses, which lie far outside the carrier's own width.
MIN_CHANNEL_HZ = 44e3
_PHASES = 8


class Band(NamedTuple):
    """Its middle and its width, in cycles per sample."""

    offset: float
    share: float


def decimation_for(channel_share: float, limit: int) -> int:
    """The largest power of two, up to `limit`, that leaves room for the filter's skirts."""
    return min(2 ** max(int(np.log2(0.75 / channel_share)), 0), limit)


def _tap_count(decimation: int) -> int:
    # Without decimation there is no later stage to help, so the filter must be longer.
    return max(_PHASES * decimation, 16)


@lru_cache(maxsize=64)
def _lowpass(share: float, length: int) -> np.ndarray:
    taps = np.sinc(share * (np.arange(length) - (length - 1) / 2)) * np.hamming(length)
    return (taps / taps.sum()).astype(np.float32)


def row_samples(decimation: int) -> int:
    """A matrix product is slow on shorter rows than this."""
    return max(decimation, 16)


@lru_cache(maxsize=8)
def _tap_indices(decimation: int) -> np.ndarray:
    """For each output that a row reaches, the tap that each of its samples meets, or one past the last."""
    tap_count, row = _tap_count(decimation), row_samples(decimation)
    outputs = np.arange(0, row * -(-(tap_count - decimation + row) // row), decimation)
    indices = np.arange(row) - outputs[:, None] + tap_count - decimation
    return np.where((indices >= 0) & (indices < tap_count), indices, tap_count)


def tune(parts: Sequence[np.ndarray], bands: Sequence[Band], decimation: int, dc: complex = 0) -> list[np.ndarray]:
    """Each band at baseband, from consecutive `parts` whose sizes are multiples of `row_samples`.

    All the filters are one matrix product, so the samples are read once however many bands there are.
    """
    tap_count, row = _tap_count(decimation), row_samples(decimation)
    taps = np.zeros((len(bands), tap_count + 1), np.complex64)
    for own, band in zip(taps, bands, strict=True):
        own[:-1] = _lowpass(round(band.share, 4), tap_count) * oscillator(-band.offset, tap_count)
    indices, per_row = _tap_indices(decimation), row // decimation
    bank, row_count, done = taps.take(indices, axis=1).reshape(-1, row), sum(part.size for part in parts) // row, 0
    sums = np.zeros((len(bands), per_row, row_count + len(indices) // per_row), np.complex64)
    for part in parts:
        products = (bank @ part.reshape(-1, row).T).reshape(len(bands), -1, per_row, count := part.size // row)
        for delay in range(products.shape[1]):
            sums[..., done + delay : done + delay + count] += products[:, delay]
        done += count
    lag, count = (tap_count // decimation - 1) // 2, row_count * per_row
    return [
        (own.T.ravel()[lag : lag + count] - gain) * oscillator(-band.offset * decimation, count)
        for band, own, gain in zip(bands, sums, dc * taps.sum(axis=1), strict=True)
    ]
