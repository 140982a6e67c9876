"""The noise floor, as a shape across frequency times a level that follows the receiver's gain."""

import math
from functools import cache

import numpy as np

from llmaug_edge.core.dsp import mean, neighbourhoods, without_peaks
from llmaug_edge.detect.grid import Grid

_BANDS = 64
# The outer bands hold the receiver's roll-off, which may be as steep as a signal's edge.
_EDGE_BANDS = 9
# Within them the floor bends no faster than this: 12 dB down at 40% of the rate from a summit.
_BEND_DB = 75.0
# The inner curve runs under the lowest bins of noise, so the edges are lowered to match.
_LOWEST_OVER_MEAN = 0.91
_RISE_PER_TILE = 1.12
# Noise alone seldom moves any bin of a tile's spectrum by this factor.
_STEADY_RATIO, _TILES_PER_FIT = 1.45, 8
# The level is read at this quantile across the band, which is this far below the mean for noise.
_QUANTILE, _QUANTILE_OVER_MEAN = 0.15, 0.644
# A rise of the whole band by this factor, for less than this time, is a burst and not a gain step.
_BURST_RATIO, _BURST_S = 3.0, 0.04
_DYNAMIC_RANGE = 1e-7

_POSITIONS = (np.arange(_BANDS, dtype=np.float32) + 0.5) / _BANDS - 0.5
_SUMMITS = np.linspace(-0.45, 0.45, 31, dtype=np.float32)[:, None]
# In natural logarithms, as the bands below are.
_DOMES = _BEND_DB * math.log(10) / 10 * (_SUMMITS - _POSITIONS[_EDGE_BANDS:-_EDGE_BANDS]) ** 2


def _under_signals(spectrum: np.ndarray) -> np.ndarray:
    """The highest gentle curve under a spectrum: a signal that is always on is left above it."""
    width = len(spectrum) // _BANDS
    bands = np.log(np.minimum.reduce(spectrum.reshape(_BANDS, width).T.copy()))
    inner = bands[_EDGE_BANDS:-_EDGE_BANDS]
    np.maximum.reduce(np.minimum.reduce(inner + _DOMES, axis=1, keepdims=True) - _DOMES, out=inner)
    shape = np.exp(np.interp(_bin_positions(len(spectrum)), _POSITIONS, bands), dtype=np.float32)
    # From the inner bands outward the floor falls. It is followed bin by bin, as it may plunge.
    edge, smooth = _EDGE_BANDS * width, _LOWEST_OVER_MEAN * mean(neighbourhoods(spectrum, 2, 2), 0)
    for outward in (slice(edge + width, None, -1), slice(-edge - width - 1, None)):
        levels = np.minimum(smooth[outward], shape[outward.start])
        # Aliasing may lift the very edge again, but then it never comes back down.
        shape[outward] = np.maximum(np.minimum.accumulate(levels), np.minimum.accumulate(levels[::-1])[::-1])
    return shape


@cache
def _bin_positions(bins: int) -> np.ndarray:
    return (np.arange(bins) + 0.5) / bins - 0.5


class NoiseFloor:
    """Feed it every tile in order. The floor of a slot is `shape * level`."""

    def __init__(self, grid: Grid, step: float) -> None:
        self._least = max(step**2 / 6 / grid.bins, 1e-24)
        self._burst_slots = min(grid.slots_in(_BURST_S), grid.piece_slots // 4) + 1
        self._levels = np.empty(0, np.float32)
        self._shape = np.ones(grid.bins, np.float32)
        self._fitted: np.ndarray | None = None
        self._age_tiles, self._tiles_per_fit = 0, 1

    @property
    def lookahead_slots(self) -> int:
        """The levels of all but this many of the latest slots are settled.

        Only after a rise of the whole band must they wait, to see whether it lasts.
        """
        recent = self._levels[-2 * self._burst_slots :]
        is_calm = len(recent) == 2 * self._burst_slots and recent.max() <= _BURST_RATIO * recent.min()
        return 1 if is_calm else self._burst_slots

    @property
    def is_steady(self) -> bool:
        """The latest tiles had the same spectrum."""
        return self._age_tiles > 2

    def update(self, slots: np.ndarray) -> np.ndarray:
        """Take in (slot, bin) powers; return the shape that suits them."""
        if slots.min() < max(slots.max() * _DYNAMIC_RANGE, self._least):
            slots = np.maximum(slots, np.maximum(slots.max(axis=1, keepdims=True) * _DYNAMIC_RANGE, self._least))
        levels = self._level(slots, self._shape)
        spectrum = (1 / len(slots) / levels) @ slots
        if not self._still_fits(spectrum):
            self._fit(spectrum)
            levels = self._level(slots, self._shape)
        self._age_tiles += 1
        self._levels = np.concatenate([self._levels[-2 * self._burst_slots :], levels])
        return self._shape

    def _still_fits(self, spectrum: np.ndarray) -> bool:
        """In a steady band the shape is fitted only now and then."""
        if self._fitted is None or self._age_tiles >= self._tiles_per_fit:
            return False
        change = spectrum / self._fitted
        return bool(change.max() < _STEADY_RATIO and change.min() > 1 / _STEADY_RATIO)

    def _fit(self, spectrum: np.ndarray) -> None:
        shape, limit = _under_signals(spectrum), self._shape * (np.inf if self._fitted is None else _RISE_PER_TILE)
        # A shape that is still climbing needs every tile.
        self._tiles_per_fit = 1 if (shape > _RISE_PER_TILE * limit).any() else _TILES_PER_FIT
        shape = np.minimum(shape, limit)
        self._shape, self._fitted, self._age_tiles = shape / mean(shape), spectrum, 0

    @staticmethod
    def _level(slots: np.ndarray, shape: np.ndarray) -> np.ndarray:
        ratios = slots / shape
        ratios.sort()
        return ratios[:, int(_QUANTILE * len(shape))] / _QUANTILE_OVER_MEAN

    def levels(self, count: int) -> np.ndarray:
        """The levels of the latest `count` slots."""
        steady = without_peaks(self._levels, self._burst_slots)
        followed = np.where(self._levels > _BURST_RATIO * steady, steady, self._levels)
        # A gain step within a slot must not look like a signal on its louder side.
        return np.maximum.reduce(neighbourhoods(followed, 1, 1))[-count:]
