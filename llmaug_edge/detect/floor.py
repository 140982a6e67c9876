"""The noise floor, as a shape across frequency times a level that follows the receiver's gain."""

import numpy as np
from scipy import ndimage

from llmaug_edge.detect.grid import SLOT_FRAMES, Grid
from llmaug_edge.dsp import block_means, moving_mean

_BANDS = 64
# The outer bands hold the receiver's roll-off, which may be as steep as a signal's edge.
_EDGE_BANDS = 9
# Within them the floor bends no faster than this: 12 dB down at 40% of the rate from a summit.
_BEND_DB = 75.0
# The inner curve runs under the lowest bins of noise, so the edges are lowered to match.
_LOWEST_OVER_MEAN = 0.91
_RISE_PER_TILE = 1.12
# The level is read at this quantile across the band, which is this far below the mean for noise.
_QUANTILE, _QUANTILE_OVER_MEAN = 0.15, 0.644
# A rise of the whole band by this factor, for less than this time, is a burst and not a gain step.
_BURST_RATIO, _BURST_S = 3.0, 0.04
_DYNAMIC_RANGE = 1e-7

_POSITIONS = (np.arange(_BANDS) + 0.5) / _BANDS - 0.5
_DOMES_DB = _BEND_DB * (np.linspace(-0.45, 0.45, 31)[:, None] - _POSITIONS[_EDGE_BANDS:-_EDGE_BANDS]) ** 2


def _under_signals(spectrum: np.ndarray) -> np.ndarray:
    """The highest gentle curve under a spectrum: a signal that is always on is left above it."""
    bands_db = 10 * np.log10(spectrum.reshape(_BANDS, -1).min(axis=1))
    summits = (bands_db[_EDGE_BANDS:-_EDGE_BANDS] + _DOMES_DB).min(axis=1, keepdims=True)
    bands_db[_EDGE_BANDS:-_EDGE_BANDS] = (summits - _DOMES_DB).max(axis=0)
    width = len(spectrum) // _BANDS
    shape = 10 ** (np.interp(np.arange(len(spectrum)), (np.arange(_BANDS) + 0.5) * width - 0.5, bands_db) / 10)
    # From the inner bands outward the floor falls. It is followed bin by bin, as it may plunge.
    edge, smooth = _EDGE_BANDS * width, _LOWEST_OVER_MEAN * moving_mean(np.pad(spectrum, 2, "edge"), 5)[2:-2]
    for outward in (slice(edge + width, None, -1), slice(-edge - width - 1, None)):
        levels = np.minimum(smooth[outward], shape[outward][0])
        # Aliasing may lift the very edge again, but then it never comes back down.
        shape[outward] = np.maximum(np.minimum.accumulate(levels), np.minimum.accumulate(levels[::-1])[::-1])
    return shape


class NoiseFloor:
    """Feed it every tile in order. The floor of a slot is `shape * level`."""

    def __init__(self, grid: Grid, step: float) -> None:
        self._least = max(step**2 / 6 / grid.bins, 1e-24)
        self._burst_slots = min(grid.slots_in(_BURST_S), grid.piece_slots // 4) + 1
        self._levels = np.empty(0, np.float32)
        self.shape: np.ndarray | None = None

    @property
    def lookahead_slots(self) -> int:
        """A slot's level is settled once this many later slots are in."""
        return self._burst_slots

    def update(self, powers: np.ndarray) -> np.ndarray:
        """Take in (frame, bin) powers; return the shape that suits them."""
        slots = block_means(powers, SLOT_FRAMES)
        slots = np.maximum(slots, np.maximum(slots.max(axis=1, keepdims=True) * _DYNAMIC_RANGE, self._least))
        known = np.ones(slots.shape[1], np.float32) if self.shape is None else self.shape
        thinning = max(slots.shape[1] // 256, 1)
        spectrum = (1 / self._level(slots[:, ::thinning], known[::thinning]) / len(slots)) @ slots
        shape = _under_signals(spectrum).astype(np.float32)
        if self.shape is not None:
            shape = np.minimum(shape, self.shape * _RISE_PER_TILE)
        self.shape = shape = shape / shape.mean()
        kept = self._levels[-2 * self._burst_slots :]
        self._levels = np.concatenate([kept, self._level(slots, shape)])
        return shape

    @staticmethod
    def _level(slots: np.ndarray, shape: np.ndarray) -> np.ndarray:
        return np.sort(slots / shape, axis=1)[:, int(_QUANTILE * len(shape))] / np.float32(_QUANTILE_OVER_MEAN)

    def levels(self, count: int) -> np.ndarray:
        """The levels of the latest `count` slots."""
        steady = ndimage.grey_opening(self._levels, self._burst_slots, mode="nearest")
        followed = np.where(self._levels > _BURST_RATIO * steady, steady, self._levels)
        # A gain step within a slot must not look like a signal on its louder side.
        return ndimage.maximum_filter1d(followed, 3)[-count:]
