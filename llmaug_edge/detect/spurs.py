"""Faint, narrow lines that never go off. Every receiver has dozens; they are not transmissions."""

import numpy as np

from llmaug_edge.core.dsp import without_peaks

_MAX_WIDTH_BINS = 4
# A shorter look is too little to call anything steady.
_LEAST_SLOTS = 12
# A line may raise the threshold in its bins by at most this factor, so a real carrier still shows.
_MAX_RATIO = 12.0
# A line that appears later is a signal at first, and takes some seconds to be accepted as a spur.
_RISE_PER_TILE, _FALL_PER_TILE = 1.3, 0.85


def _lines_in(slot_ratios: np.ndarray) -> np.ndarray:
    by_bin = slot_ratios.T.copy()
    by_bin.sort()
    steady = np.maximum(by_bin[:, len(slot_ratios) // 3], 1)
    # Squared, because a line's strength wanders.
    return np.minimum((steady / without_peaks(steady, _MAX_WIDTH_BINS + 1)) ** 2, _MAX_RATIO)


class Spurs:
    def __init__(self) -> None:
        self._lines: np.ndarray | None = None
        self._seen = np.empty(0, np.float32)

    def update(self, slot_ratios: np.ndarray, is_band_steady: bool) -> np.ndarray:
        """From (slot, bin) power over the floor, the weight by bin that hides the lines."""
        is_long_enough = len(slot_ratios) >= _LEAST_SLOTS
        if self._lines is None:
            if not is_long_enough:
                return np.ones(slot_ratios.shape[1], np.float32)
            self._lines = self._seen = _lines_in(slot_ratios)
        elif is_long_enough and not is_band_steady:
            self._seen = _lines_in(slot_ratios)
        self._lines = np.minimum(np.maximum(self._seen, self._lines * _FALL_PER_TILE), self._lines * _RISE_PER_TILE)
        return 1 / self._lines
