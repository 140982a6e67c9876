"""Power in time and frequency, less the receiver's DC offset."""

import numpy as np

from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.fourier import FORWARD, frozen_parts, plan
from llmaug_edge.core.spectra import fill_powers
from llmaug_edge.core.statistics import ranked
from llmaug_edge.detect.grid import Grid

# The median of this many frames' means is exact enough.
_DC_FRAMES = 64


def dc_offset(frames: np.ndarray, grid: Grid) -> complex:
    """The median, which a burst or an off-centre carrier does not pull."""
    return _median_mean(frozen_parts(frames), grid.dc_weights)


@compiled
def _median_mean(parts: np.ndarray, weights: np.ndarray) -> complex:
    parts = parts.reshape(-1, 2 * len(weights))
    step = max(len(parts) // _DC_FRAMES, 1)
    means = np.empty((2, -(-len(parts) // step)), np.float32)
    for index in range(means.shape[1]):
        frame, real, imaginary = parts[index * step], np.float32(0), np.float32(0)
        for place in range(len(weights)):
            real += frame[2 * place] * weights[place]
            imaginary += frame[2 * place + 1] * weights[place]
        means[0, index], means[1, index] = real, imaginary
    return complex(ranked(means[0], means.shape[1] // 2), ranked(means[1], means.shape[1] // 2))


def spectrogram(frames: np.ndarray, grid: Grid, dc: complex, powers: np.ndarray, slot_powers: np.ndarray) -> None:
    """From complex (frame, sample), fill in the power as (frame, bin) and its means as (slot, bin)."""
    fill_powers(frozen_parts(frames), grid.taper, grid.bins, dc, plan(grid.bins, FORWARD), powers, slot_powers)
