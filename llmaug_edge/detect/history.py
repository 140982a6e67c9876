"""The recent past of a stream, kept until no unfinished signal needs it."""

from bisect import bisect_left, bisect_right

import numpy as np

from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.lanes import LANE_COUNT, load, total_of
from llmaug_edge.core.statistics import highest, sum_of
from llmaug_edge.detect.grid import SLOT_FRAMES, TILE_SLOTS, Grid

_REUSED_BYTES = 31 * 2**20
# Were rows a power of two apart, those of one narrow band would all compete for the same few lines of the cache.
_SPARE_BINS = 16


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

    def parts(self, start: int, stop: int) -> list[np.ndarray]:
        firsts = self._firsts
        return [
            self._chunks[index][max(start - firsts[index], 0) : stop - firsts[index]]
            for index in range(max(bisect_right(firsts, start) - 1, 0), bisect_left(firsts, stop))
        ]

    def get(self, start: int, stop: int) -> np.ndarray:
        index = bisect_right(self._firsts, start) - 1
        if index >= 0 and stop - (first := self._firsts[index]) <= len(self._chunks[index]):
            return self._chunks[index][start - first : stop - first]
        return np.concatenate(self.parts(start, stop))


@compiled
def _band_means(ring: np.ndarray, start: int, stop: int, low: int, high: int, less: float) -> np.ndarray:
    means, row, tail = np.empty(stop - start, np.float32), start % len(ring), np.zeros(LANE_COUNT, np.float32)
    # What is left after whole lanes is read together with the bins before it, which count for nothing.
    rest, last = low + (high - low) // LANE_COUNT * LANE_COUNT, max(high - LANE_COUNT, 0)
    tail[max(rest - last, 0) : high - last] = 1
    for index in range(stop - start):
        first = row * ring.shape[1]
        sums = load(ring, first + last) * load(tail, 0)
        for place in range(first + low, first + rest, LANE_COUNT):
            sums = sums + load(ring, place)
        means[index], row = total_of(sums) / (high - low) - less, row + 1 if row + 1 < len(ring) else 0
    return means


@compiled
def _band_mean(ring: np.ndarray, start: int, stop: int, low: int, high: int) -> float:
    return float(sum_of(_band_means(ring, start, stop, low, high, 0.0))) / (stop - start)


@compiled
def _band_peak(ring: np.ndarray, start: int, stop: int, low: int, high: int) -> float:
    peak = 0.0
    for index in range(start, stop):
        peak = max(peak, highest(ring[index % len(ring), low:high]))
    return peak


@compiled
def _spectrum(ring: np.ndarray, start: int, chosen: np.ndarray, low: int, high: int) -> np.ndarray:
    sums, count = np.zeros(high - low, np.float32), 0
    for index in range(len(chosen)):
        if chosen[index]:
            band, count = ring[(start + index) % len(ring), low:high], count + 1
            for place in range(len(band)):
                sums[place] += band[place]
    for place in range(len(sums)):
        sums[place] /= max(count, 1)
    return sums


@compiled
def _settle(
    powers: np.ndarray, slot_powers: np.ndarray, shapes: np.ndarray, kept: np.ndarray, first: int, levels: np.ndarray
) -> None:
    """In the rings, turn the shapes of these slots into floors and their powers into ratios, and keep the levels."""
    slot_frames, gains = len(powers) // len(shapes), np.empty(shapes.shape[1], np.float32)
    for index in range(len(levels)):
        slot = (first + index) % len(shapes)
        level = kept[slot] = levels[index]
        for place in range(len(gains)):
            shapes[slot, place] *= level
            gains[place] = np.float32(1) / shapes[slot, place]
            slot_powers[slot, place] *= gains[place]
        for frame in range(slot * slot_frames, (slot + 1) * slot_frames):
            for place in range(len(gains)):
                powers[frame, place] *= gains[place]


class Ring:
    """The latest rows of an endless (row, bin) array. Indices count from the first row ever.

    `rows` may have spare bins at their ends, which hold nothing.
    """

    def __init__(self, row_count: int, bins: int, spare_bins: int = 0) -> None:
        self.rows, self._bins = np.empty((row_count, bins + spare_bins), np.float32), bins

    def __getitem__(self, index: int) -> np.ndarray:
        return self.rows[index % len(self.rows)]

    def tile(self, start: int, count: int) -> np.ndarray:
        """A view of rows within one tile, which never wrap."""
        first = start % len(self.rows)
        return self.rows[first : first + count]

    def band_means(self, start: int, stop: int, bins: slice, less: float = 0.0) -> np.ndarray:
        return _band_means(self.rows, start, stop, max(bins.start, 0), min(bins.stop, self._bins), less)

    def band_mean(self, start: int, stop: int, bins: slice) -> float:
        return _band_mean(self.rows, start, stop, max(bins.start, 0), min(bins.stop, self._bins))

    def band_peak(self, start: int, stop: int, bins: slice) -> float:
        return _band_peak(self.rows, start, stop, bins.start, bins.stop)

    def spectrum(self, start: int, chosen: np.ndarray, bins: slice) -> np.ndarray:
        """The mean of the rows from `start` on that `chosen` flags."""
        return _spectrum(self.rows, start, chosen, bins.start, bins.stop)


class History:
    """Samples and `ratios`, their power over the floor, by frame; the floor and the ratios' means by slot.

    From `settled_slot` on the floor is not known yet: `floors` holds its shape alone, and the ratios plain power.
    """

    def __init__(self, grid: Grid, step: float = 0.0) -> None:
        self.grid, self.step = grid, step
        # Once glibc has freed a block this large, it reuses smaller ones instead of mapping fresh pages for each.
        np.empty(_REUSED_BYTES, np.uint8)
        # A piece, the pauses that prove its end, the wait for the floor, and the tiles that those straddle.
        slots = (-(-(grid.piece_slots + 4 * grid.pause_slots) // TILE_SLOTS) + 3) * TILE_SLOTS
        self.samples = Rows()
        self.ratios = Ring(slots * SLOT_FRAMES, grid.bins, _SPARE_BINS)
        self.slot_ratios, self.floors = Ring(slots, grid.bins), Ring(slots, grid.bins)
        self._levels = np.ones(slots, np.float32)
        self._dc_offsets = [0j] * (slots // TILE_SLOTS)
        self.first_slot = self.settled_slot = 0
        # What the receiver's spurs add to each bin's ratio.
        self.spur_excess = np.zeros(grid.bins, np.float32)
        # The bins whose steady lines are too broad for spurs.
        self.is_broad_line = np.zeros(grid.bins, bool)

    @property
    def first_frame(self) -> int:
        return self.first_slot * SLOT_FRAMES

    @property
    def settled_frame(self) -> int:
        return min(self.settled_slot * SLOT_FRAMES, self.samples.stop)

    def add(self, frames: np.ndarray, dc_offset: complex) -> None:
        self._dc_offsets[self._tile_of(self.samples.stop)] = dc_offset
        self.samples.append(frames)

    def settle(self, levels: np.ndarray) -> None:
        """Take in the floor's level in the next slots."""
        _settle(self.ratios.rows, self.slot_ratios.rows, self.floors.rows, self._levels, self.settled_slot, levels)
        self.settled_slot += len(levels)

    def level(self, slot: int) -> float:
        """Of the nearest slot that is settled and not yet forgotten."""
        return float(self._levels[min(max(slot, self.first_slot), self.settled_slot - 1) % len(self._levels)])

    def levels(self, slots: np.ndarray) -> np.ndarray:
        return self._levels.take(slots, mode="wrap")

    def forget_before(self, slot: int) -> None:
        self.first_slot = max(slot, self.first_slot)
        self.samples.forget_before(self.first_frame)

    def excess(self, start_frame: int, stop_frame: int, bins: slice) -> np.ndarray:
        """Power above the floor in a band, frame by frame, in units of the floor."""
        return self.ratios.band_means(start_frame, stop_frame, bins, 1.0)

    def mean_excess(self, start_frame: int, stop_frame: int, bins: slice) -> float:
        return self.ratios.band_mean(start_frame, stop_frame, bins) - 1

    def floor(self, frame: int) -> np.ndarray:
        return self.floors[frame // SLOT_FRAMES]

    def dc_offset(self, frame: int) -> complex:
        return self._dc_offsets[self._tile_of(frame)]

    def iq(self, start_frame: int, stop_frame: int) -> np.ndarray:
        """A copy of these frames' samples, less the DC offset."""
        return self.samples.get(start_frame, stop_frame).ravel() - self.dc_offset(start_frame)

    def _tile_of(self, frame: int) -> int:
        return frame // (SLOT_FRAMES * TILE_SLOTS) % len(self._dc_offsets)
