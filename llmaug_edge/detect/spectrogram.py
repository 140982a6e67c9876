"""Power in time and frequency, less the receiver's DC offset."""

import numpy as np

from llmaug_edge.core.dsp import power
from llmaug_edge.core.fourier import fft
from llmaug_edge.detect.grid import Grid

# Keeps the arrays of one pass in the processor's cache.
_CHUNK_SAMPLES = 32_768
_DC_SKIRT_BINS = 24


def spectrogram(frames: np.ndarray, grid: Grid) -> tuple[np.ndarray, complex]:
    """The power of complex (frame, sample) as (frame, bin), and the DC offset taken from it."""
    middle = slice(grid.bins // 2 - _DC_SKIRT_BINS, grid.bins // 2 + _DC_SKIRT_BINS + 1)
    powers = np.empty(frames.shape, np.float32)
    near_dc = np.empty((len(frames), 2 * _DC_SKIRT_BINS + 1), np.complex64)
    step = _CHUNK_SAMPLES // grid.bins
    scratch = np.empty((step, grid.bins), np.complex64)
    for first in range(0, len(frames), step):
        rows = slice(first, first + step)
        chunk, magnitudes = scratch[: len(frames) - first], powers[rows]
        np.multiply(frames[rows].view(np.float32), grid.paired_taper, out=chunk.view(np.float32))
        near_dc[rows] = fft(chunk, out=chunk)[:, middle]
        np.square(np.abs(chunk, out=magnitudes), out=magnitudes)
    dc = _dc_offset(near_dc[:, _DC_SKIRT_BINS] / grid.dc_spectrum[grid.bins // 2])
    near_dc -= dc * grid.dc_spectrum[middle]
    powers[:, middle] = power(near_dc)
    return powers, dc


def _dc_offset(frame_means: np.ndarray) -> complex:
    """The median, which a burst or an off-centre carrier does not pull."""
    parts = frame_means.view(np.float32).reshape(-1, 2).T.copy()
    parts.sort()
    return complex(*parts[:, len(frame_means) // 2].tolist())
