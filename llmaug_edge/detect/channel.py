"""Tune to one band of a wider stream, filter it and lower its rate."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from llmaug_edge.dsp import oscillator

# The encoder's work and the size of a stored example are bounded by this.
MAX_CUTOUT_SAMPLES = 2**17
# Room for the edges of on-off pulses, which lie far outside the carrier's own width.
MIN_CHANNEL_HZ = 44e3
_PHASES = 8


def decimation_for(channel_share: float, limit: int) -> int:
    """The largest power of two, up to `limit`, that leaves room for the filter's skirts."""
    return min(2 ** max(int(np.log2(0.75 / channel_share)), 0), limit)


@lru_cache(maxsize=64)
def _lowpass(share: float, decimation: int) -> np.ndarray:
    # Without decimation there is no later stage to help, so the filter must be longer.
    length = max(_PHASES * decimation, 16)
    taps = np.sinc(share * (np.arange(length) - (length - 1) / 2)) * np.hamming(length)
    return (taps / taps.sum()).astype(np.float32)


def row_samples(decimation: int) -> int:
    """A matrix product is slow on shorter rows than this."""
    return max(decimation, 16)


@lru_cache(maxsize=8)
def _tap_indices(tap_count: int, decimation: int) -> np.ndarray:
    """For each output that a row reaches, the tap that each of its samples meets; `tap_count` where none does."""
    row = row_samples(decimation)
    outputs = np.arange(0, row * -(-(tap_count - decimation + row) // row), decimation)
    indices = np.arange(row) - outputs[:, None] + tap_count - decimation
    return np.where((indices >= 0) & (indices < tap_count), indices, tap_count)


def tune(parts: Iterable[np.ndarray], offset: float, share: float, decimation: int, dc: complex = 0) -> np.ndarray:
    """The band at `offset`, `share` wide, both in cycles per sample, from consecutive `parts`.

    The size of each part is a multiple of `row_samples`. The filter is one matrix product.
    """
    lowpass, row = _lowpass(round(share, 4), decimation), row_samples(decimation)
    taps = np.zeros(len(lowpass) + 1, np.complex64)
    taps[:-1] = lowpass * oscillator(-offset, len(lowpass))
    bank, rows = taps.take(_tap_indices(len(lowpass), decimation)), [part.reshape(-1, row) for part in parts]
    per_row, row_count, done = row // decimation, sum(map(len, rows)), 0
    sums = np.zeros((per_row, row_count + len(bank) // per_row), np.complex64)
    for part in rows:
        for delay, products in enumerate((bank @ part.T).reshape(-1, per_row, len(part)), done):
            sums[:, delay : delay + len(part)] += products
        done += len(part)
    lag = (len(lowpass) // decimation - 1) // 2
    filtered = sums.T.ravel()[lag : lag + row_count * per_row]
    filtered -= np.complex64(dc * taps.sum())
    filtered *= oscillator(-offset * decimation, len(filtered))
    return filtered
