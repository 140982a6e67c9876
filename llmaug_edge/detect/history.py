"""The recent past of a stream, kept until no unfinished signal needs it."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from llmaug_edge.detect.grid import SLOT_FRAMES, Grid


class Rows:
    """A growing array that forgets its oldest rows. Indices count from the first row ever added."""

    def __init__(self) -> None:
        self._chunks: deque[tuple[int, np.ndarray]] = deque()
        self.stop = 0

    @property
    def start(self) -> int:
        return self._chunks[0][0]

    def append(self, rows: np.ndarray) -> None:
        self._chunks.append((self.stop, rows))
        self.stop += len(rows)

    def forget_before(self, index: int) -> None:
        while len(self._chunks) > 1 and self._chunks[1][0] <= index:
            self._chunks.popleft()

    def parts(self, start: int, stop: int) -> Iterator[np.ndarray]:
        for first, rows in self._chunks:
            if first < stop and first + len(rows) > start:
                yield rows[max(start - first, 0) : stop - first]

    def get(self, start: int, stop: int, columns: slice = slice(None)) -> np.ndarray:
        parts = [rows[:, columns] for rows in self.parts(start, stop)]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)


class History:
    """Samples and power over the floor by frame; DC, mean ratios and the floor itself by slot."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.samples, self.ratios = Rows(), Rows()
        self.slot_ratios, self.floors, self.dc_offsets = Rows(), Rows(), Rows()

    def forget_before(self, slot: int) -> None:
        for by_frame in (self.samples, self.ratios):
            by_frame.forget_before(slot * SLOT_FRAMES)
        for by_slot in (self.slot_ratios, self.floors, self.dc_offsets):
            by_slot.forget_before(slot)

    def excess(self, start_frame: int, stop_frame: int, bins: slice) -> np.ndarray:
        """Power above the floor in a band, frame by frame, in units of the floor."""
        ratios = self.ratios.get(start_frame, stop_frame, bins)
        return ratios @ np.full(ratios.shape[1], 1 / ratios.shape[1], np.float32) - 1

    def floor(self, frame: int, bins: slice) -> np.ndarray:
        return self.floors.get(frame // SLOT_FRAMES, frame // SLOT_FRAMES + 1, bins)[0]

    def dc_offset(self, frame: int) -> np.complex64:
        return self.dc_offsets.get(frame // SLOT_FRAMES, frame // SLOT_FRAMES + 1)[0, 0]
