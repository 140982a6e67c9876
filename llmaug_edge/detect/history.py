"""The recent past of a stream, kept until no unfinished signal needs it."""

from bisect import bisect_left, bisect_right

import numpy as np

from llmaug_edge.core.dsp import equal_weights
from llmaug_edge.detect.grid import SLOT_FRAMES, Grid


class Rows:
    """A growing array that forgets its oldest rows. Indices count from the first row ever added."""

    def __init__(self) -> None:
        self._firsts: list[int] = []
        self._chunks: list[np.ndarray] = []
        self.stop = 0

    @property
    def start(self) -> int:
        return self._firsts[0]

    def append(self, rows: np.ndarray) -> None:
        self._firsts.append(self.stop)
        self._chunks.append(rows)
        self.stop += len(rows)

    def forget_before(self, index: int) -> None:
        if (count := bisect_right(self._firsts, index) - 1) > 0:
            del self._firsts[:count], self._chunks[:count]

    def parts(self, start: int, stop: int, columns: slice = slice(None)) -> list[np.ndarray]:
        firsts = self._firsts
        return [
            self._chunks[index][max(start - firsts[index], 0) : stop - firsts[index], columns]
            for index in range(max(bisect_right(firsts, start) - 1, 0), bisect_left(firsts, stop))
        ]

    def get(self, start: int, stop: int, columns: slice = slice(None)) -> np.ndarray:
        parts = self.parts(start, stop, columns)
        return parts[0] if len(parts) == 1 else np.concatenate(parts)


class History:
    """Samples and power over the floor by frame; DC, mean ratios and the floor itself by slot.

    From `settled_frame` on the floor is not known yet, and `ratios` still holds plain power.
    """

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.samples, self.ratios = Rows(), Rows()
        self.slot_ratios, self.floors, self.dc_offsets = Rows(), Rows(), Rows()

    @property
    def settled_frame(self) -> int:
        return self.floors.stop * SLOT_FRAMES

    def forget_before(self, slot: int) -> None:
        for by_frame in (self.samples, self.ratios):
            by_frame.forget_before(slot * SLOT_FRAMES)
        for by_slot in (self.slot_ratios, self.floors, self.dc_offsets):
            by_slot.forget_before(slot)

    def excess(self, start_frame: int, stop_frame: int, bins: slice) -> np.ndarray:
        """Power above the floor in a band, frame by frame, in units of the floor."""
        weights = equal_weights(bins.stop - bins.start)
        return np.concatenate([part @ weights for part in self.ratios.parts(start_frame, stop_frame, bins)]) - 1

    def floor(self, frame: int, bins: slice) -> np.ndarray:
        return self.floors.get(frame // SLOT_FRAMES, frame // SLOT_FRAMES + 1, bins)[0]

    def dc_offset(self, frame: int) -> np.complex64:
        return self.dc_offsets.get(frame // SLOT_FRAMES, frame // SLOT_FRAMES + 1)[0, 0]
