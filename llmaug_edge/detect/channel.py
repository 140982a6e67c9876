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


def tune(parts: Iterable[np.ndarray], offset: float, share: float, decimation: int, dc: complex = 0) -> np.ndarray:
    """The band at `offset`, `share` wide, both in cycles per sample, from consecutive `parts`.

    The size of each part is a multiple of `decimation`. The filter is one matrix product.
    """
    taps = _lowpass(round(share, 4), decimation)
    bank = (taps * oscillator(-offset, len(taps))).reshape(-1, decimation)
    pieces, tail = [], np.zeros(len(bank) - 1, np.complex64)
    for part in parts:
        products = bank @ part.reshape(-1, decimation).T
        count = products.shape[1]
        piece = np.zeros(count + len(tail), np.complex64)
        piece[: len(tail)] = tail
        for delay, row in enumerate(products[::-1]):
            piece[delay : delay + count] += row
        pieces.append(piece[:count])
        tail = piece[count:]
    filtered = np.concatenate([*pieces, tail])[len(tail) // 2 : -(len(tail) - len(tail) // 2)]
    filtered -= np.complex64(dc * bank.sum())
    filtered *= oscillator(-offset * decimation, len(filtered))
    return filtered
