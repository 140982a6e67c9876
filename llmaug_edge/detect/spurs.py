"""Faint, pure lines that never go off. Every receiver has dozens; they are not transmissions."""

import numpy as np

from llmaug_edge.core.dsp import neighbourhoods, without_peaks
from llmaug_edge.detect.history import History
from llmaug_edge.detect.zoom import fine_spectrum

_MAX_WIDTH_BINS = 4
# A line may raise the threshold in its bins by at most this factor, so a real carrier still shows.
_MAX_RATIO = 12.0
# A line that appears later is a signal at first, and takes some seconds to be accepted as a spur.
_RISE_PER_TILE, _FALL_PER_TILE = 1.3, 0.85
# A line this strong is looked at this closely, at most once in so many tiles, to see whether it is modulated.
_LEAST_EXAMINED_RATIO, _ZOOM, _LOOKS, _TILES_PER_EXAMINATION = 2.5, 16, 8, 8
# A pure line covers this many of the fine bins. One that keeps this share of its power without them is modulated.
_PURE_BINS, _MODULATED_SHARE = 5, 0.45


class Spurs:
    """`weights` hides them, bin by bin."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._lines = self._seen = np.empty(0, np.float32)
        self._is_modulated, self._age_tiles = np.zeros(history.grid.bins, bool), _TILES_PER_EXAMINATION

    def update(self, ratios: np.ndarray) -> None:
        """Take in the steady power over the floor, when that has changed."""
        steady = np.maximum(ratios, 1)
        lines = steady / without_peaks(steady, _MAX_WIDTH_BINS + 1)
        if self._age_tiles >= _TILES_PER_EXAMINATION and lines.max() > _LEAST_EXAMINED_RATIO:
            self._is_modulated, self._age_tiles = self._modulated_bins(), 0
        # Squared, because a line's strength wanders.
        self._seen = np.where(self._is_modulated, 1, np.minimum(lines**2, _MAX_RATIO)).astype(np.float32)
        self._history.spur_excess = (lines - 1) * (lines < _LEAST_EXAMINED_RATIO * self._seen) * ~self._is_modulated

    def next_weights(self) -> np.ndarray:
        """Call this once for each tile."""
        self._age_tiles += 1
        lines = self._lines if len(self._lines) else self._seen
        self._lines = np.minimum(np.maximum(self._seen, lines * _FALL_PER_TILE), lines * _RISE_PER_TILE)
        return 1 / self._lines

    def _modulated_bins(self) -> np.ndarray:
        history, bins = self._history, self._history.grid.bins
        stop = history.samples.stop
        start = max(stop - _ZOOM * _LOOKS, history.samples.start)
        if stop - start < _ZOOM * _LOOKS // 2:
            return np.zeros(bins, bool)
        fine = np.mean(
            [fine_spectrum(history, first, _ZOOM) for first in range(start, stop - _ZOOM + 1, _ZOOM)], axis=0
        )
        whole, broad = (each.reshape(bins, _ZOOM).mean(axis=1) for each in (fine, without_peaks(fine, _PURE_BINS)))
        whole, broad = (
            neighbourhoods(each - without_peaks(each, 2 * _MAX_WIDTH_BINS + 1), 1, 1).sum(axis=0)
            for each in (whole, broad)
        )
        is_modulated = (broad > _MODULATED_SHARE * whole) & (
            broad > _LEAST_EXAMINED_RATIO * without_peaks(fine.reshape(bins, _ZOOM).mean(axis=1), 9)
        )
        return is_modulated
