"""Power in time and frequency, less the receiver's DC offset."""

import numpy as np

from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.fourier import frozen_parts
from llmaug_edge.core.spectra import frame_powers
from llmaug_edge.core.statistics import ranked
from llmaug_edge.detect.grid import SLOT_FRAMES, Grid

# The median of this many frames' means is exact enough.
_DC_FRAMES = 64
# Keeps the powers in the processor's cache until their means are taken.
_CHUNK_SAMPLES = 65_536


def dc_offset(frames: np.ndarray, grid: Grid) -> complex:
    """The median, which a burst or an off-centre carrier does not pull."""
    return _median_mean(frozen_parts(frames), grid.dc_weights)


@compiled
def _median_mean(parts: np.ndarray, weights: np.ndarray) -> complex:
    step = max(len(parts) // _DC_FRAMES, 1)
    means = np.empty((2, -(-len(parts) // step)), np.float32)
    for index in range(means.shape[1]):
        frame, real, imaginary = parts[index * step], np.float32(0), np.float32(0)
        for place in range(len(weights)):
            real, imaginary = (
                real + frame[2 * place] * weights[place],
                imaginary + frame[2 * place + 1] * weights[place],
            )
        means[0, index], means[1, index] = real, imaginary
    return complex(ranked(means[0], means.shape[1] // 2), ranked(means[1], means.shape[1] // 2))


def spectrogram(frames: np.ndarray, grid: Grid, dc: complex, powers: np.ndarray, slot_powers: np.ndarray) -> None:
    """From complex (frame, sample), fill in the power as (frame, bin) and its means as (slot, bin)."""
    step = _CHUNK_SAMPLES // grid.bins
    for first in range(0, len(frames), step):
        chunk = frame_powers(frames[first : first + step], grid.taper, grid.bins, dc=dc, out=powers[first:])
        _slot_means(chunk, slot_powers[first // SLOT_FRAMES : (first + step) // SLOT_FRAMES], SLOT_FRAMES)


@compiled
def _slot_means(powers: np.ndarray, out: np.ndarray, slot_frames: int) -> None:
    weight = np.float32(1 / slot_frames)
    for slot in range(len(out)):
        means = out[slot]
        means[:] = 0
        for frame in range(slot * slot_frames, (slot + 1) * slot_frames):
            for place in range(len(means)):
                means[place] += powers[frame, place] * weight


@compiled
def divide_by_floor(
    powers: np.ndarray, slot_powers: np.ndarray, shapes: np.ndarray, first_slot: int, levels: np.ndarray
) -> None:
    """In the three rings, turn the shapes of these slots into floors, and their powers into ratios."""
    slot_frames, gains = len(powers) // len(shapes), np.empty(shapes.shape[1], np.float32)
    for index in range(len(levels)):
        slot = (first_slot + index) % len(shapes)
        for place in range(len(gains)):
            shapes[slot, place] *= levels[index]
            gains[place] = np.float32(1) / shapes[slot, place]
            slot_powers[slot, place] *= gains[place]
        for frame in range(slot * slot_frames, (slot + 1) * slot_frames):
            for place in range(len(gains)):
                powers[frame, place] *= gains[place]
