"""Power in time and frequency, less the receiver's DC offset."""

import numpy as np

from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.fourier import fft
from llmaug_edge.detect.grid import SLOT_FRAMES, Grid

# Keeps the arrays of one pass in the processor's cache.
_CHUNK_SAMPLES = 32_768
# The median of this many frames' means is exact enough.
_DC_FRAMES = 64


def dc_offset(frames: np.ndarray, grid: Grid) -> complex:
    """The median, which a burst or an off-centre carrier does not pull."""
    means = frames[:: max(len(frames) // _DC_FRAMES, 1)] @ grid.dc_weights
    parts = means.view(np.float32).reshape(-1, 2).T.copy()
    parts.sort()
    return complex(*parts[:, len(means) // 2].tolist())


def spectrogram(frames: np.ndarray, grid: Grid, dc: complex, powers: np.ndarray, slot_powers: np.ndarray) -> None:
    """From complex (frame, sample), fill in the power as (frame, bin) and its means as (slot, bin)."""
    step = _CHUNK_SAMPLES // grid.bins
    scratch, offsets = np.empty((step, grid.bins), np.complex64), np.full(grid.bins, dc, np.complex64).view(np.float32)
    parts = frames.view(np.float32)
    parts.flags.writeable = False  # One type for the compiled loop, wherever the samples came from.
    for first in range(0, len(frames), step):
        chunk = scratch[: len(frames) - first]
        _taper(parts[first : first + step], offsets, grid.taper, chunk.view(np.float32))
        _square(fft(chunk, out=chunk).view(np.float32), powers[first : first + step])
    _slot_means(powers, slot_powers, SLOT_FRAMES)


@compiled
def _taper(parts: np.ndarray, offsets: np.ndarray, window: np.ndarray, out: np.ndarray) -> None:
    for frame in range(len(parts)):
        for place in range(len(window)):
            out[frame, place] = (parts[frame, place] - offsets[place]) * window[place]


@compiled
def _square(parts: np.ndarray, out: np.ndarray) -> None:
    for frame in range(len(parts)):
        for place in range(out.shape[1]):
            out[frame, place] = parts[frame, 2 * place] ** 2 + parts[frame, 2 * place + 1] ** 2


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
