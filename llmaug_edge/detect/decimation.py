"""Tune to one narrow band of a fast stream and lower its rate roughly, for a third of the work of a transform."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.dsp import oscillator
from llmaug_edge.core.fourier import frozen_parts


@cache
def _taps(factor: int) -> np.ndarray:
    """Three boxcars in one. Within a twentieth of the new rate it is flat, and aliases are 75 dB down."""
    box = np.full(factor, 1 / factor)
    return np.pad(np.convolve(np.convolve(box, box), box), 1).astype(np.float32)


def decimated(parts: Sequence[np.ndarray], offset: float, factor: int, dc: complex) -> np.ndarray:
    """One sample for each `factor` of the consecutive `parts`, with `offset` cycles per sample moved to zero."""
    thirds = (_taps(factor) * oscillator(-offset, 3 * factor)).reshape(3, factor)
    # A row's plain product with interleaved I and Q gives one part of the complex product.
    weights = np.concatenate([thirds.conj(), 1j * thirds.conj()]).view(np.float32)
    sums = np.concatenate([_products(frozen_parts(part).reshape(-1, 2 * factor), weights) for part in parts])
    sums = sums.view(np.complex64) - np.complex64(dc) * thirds.sum(axis=1)
    iq = sums[:, 1].copy()
    iq[1:] += sums[:-1, 0]
    iq[:-1] += sums[1:, 2]
    return iq * oscillator(-offset * factor, len(iq))


@compiled
def _products(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    sums = np.empty((len(rows), 6), np.float32)
    for row in range(len(rows)):
        a = b = c = d = e = f = np.float32(0)
        for place in range(rows.shape[1]):
            value = rows[row, place]
            a, b, c = a + value * weights[0, place], b + value * weights[1, place], c + value * weights[2, place]
            d, e, f = d + value * weights[3, place], e + value * weights[4, place], f + value * weights[5, place]
        sums[row, 0], sums[row, 2], sums[row, 4], sums[row, 1], sums[row, 3], sums[row, 5] = a, b, c, d, e, f
    return sums
