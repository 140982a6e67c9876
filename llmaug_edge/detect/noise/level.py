"""The level of the noise floor over time. It follows the receiver's gain, but not a signal that fills the band."""

from collections.abc import Callable

import numpy as np

from llmaug_edge.core.compiled import compiled, inner
from llmaug_edge.core.dsp import runs, without_peaks
from llmaug_edge.core.statistics import at_share
from llmaug_edge.detect.grid import SLOT_FRAMES, TILE_SLOTS, Grid

# A rise of the whole band by this factor, for less than this time, is a burst and not a gain step.
BURST_RATIO, _BURST_S = 3.0, 0.04
# A signal that fills the band has to prove itself again after this many slots.
_PROOF_SLOTS = 8 * TILE_SLOTS
# A bin is free if it lies within so many standard deviations of this quantile. More bins than that add nothing.
_FREE_SIGMAS, _FREE_SHARE, _MOST_FREE_BINS = 5.5, 0.12, 256
_BLOCK_BINS = 8
# Blocks within this ratio of the lower fifth of them are noise, unless with their neighbours they stand that far
# over it.
_NOISE_RATIO, _FAINT_RATIO = 1.4, 1.13
# A smaller rise than this from one slot to the next is chance.
_STEP_RATIO = 1.2


@inner
def _levels(powers: np.ndarray, bins: np.ndarray, shape: np.ndarray) -> np.ndarray:
    """Arrays here are (block, slot), with a border of zeros, so that the inner loops are long and plain."""
    block_bins, slot_count = min(_BLOCK_BINS, len(bins)), len(powers)
    count = len(bins) // block_bins
    bordered = np.zeros((count + 2, slot_count + 4), np.float32)
    blocks = np.zeros((count, slot_count), np.float32)
    lows = np.zeros(slot_count, np.float32)
    below = np.empty(slot_count, np.int32)
    for index in range(count * block_bins):
        own = blocks[index // block_bins]
        column = np.uint64(bins[index])
        weight = 1 / (shape[bins[index]] * np.float32(block_bins))
        for slot in range(slot_count):
            own[slot] += powers[slot, column] * np.float32(weight)
    for block in range(count):  # The highest that no more than a fifth of them lie under.
        below[:] = 0
        for other in range(count):
            for slot in range(slot_count):
                below[slot] += np.int32(blocks[other, slot] < blocks[block, slot])
        for slot in range(slot_count):
            lows[slot] = max(lows[slot], blocks[block, slot] * np.float32(below[slot] <= count // 5))
    levels = _means_where(blocks, blocks, np.float32(_NOISE_RATIO) * lows, lows)
    for block in range(count):
        for slot in range(slot_count):
            blocks[block, slot] /= levels[slot]
            bordered[block + 1, slot + 2] = blocks[block, slot]
    # A faint wide signal hides among single blocks, but not among their means with their neighbours.
    around, sums = np.empty_like(blocks), np.empty(slot_count + 4, np.float32)
    for block in range(count):
        for slot in range(len(sums)):
            sums[slot] = bordered[block, slot] + bordered[block + 1, slot] + bordered[block + 2, slot]
        for slot in range(slot_count):
            size = (min(slot + 3, slot_count) - max(slot - 2, 0)) * (min(block + 2, count) - max(block - 1, 0))
            total = sums[slot] + sums[slot + 1] + sums[slot + 2] + sums[slot + 3] + sums[slot + 4]
            around[block, slot] = (
                total / np.float32(size) * np.float32(10 if blocks[block, slot] > _NOISE_RATIO**2 else 1)
            )
    ones = np.ones(slot_count, np.float32)
    return levels * _means_where(blocks, around, np.float32(_FAINT_RATIO) * ones, ones)


@inner
def _means_where(values: np.ndarray, tests: np.ndarray, limits: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
    """By slot, of the values whose tests are within the limit, if a fifth of them are."""
    totals, counts = np.zeros(len(limits), np.float32), np.zeros(len(limits), np.float32)
    for block in range(len(values)):
        for slot in range(len(limits)):
            is_within = np.float32(tests[block, slot] <= limits[slot])
            totals[slot] += values[block, slot] * is_within
            counts[slot] += is_within
    for slot in range(len(limits)):
        totals[slot] = totals[slot] / counts[slot] if counts[slot] > len(values) // 5 else otherwise[slot]
    return totals


@compiled
def slot_levels(powers: np.ndarray, shape: np.ndarray, passband: np.ndarray) -> np.ndarray:
    """How far each slot's noise lies over `shape`, judged in those bins of the passband that signals leave free."""
    sums, ratios = np.zeros(len(shape), np.float32), np.empty(len(passband), np.float32)
    for slot in range(len(powers)):
        for place in range(len(sums)):
            sums[place] += powers[slot, place]
    for index in range(len(passband)):
        ratios[index] = sums[passband[index]] / shape[passband[index]]
    limit = at_share(ratios, _FREE_SHARE) * (1 + _FREE_SIGMAS * (SLOT_FRAMES * len(powers)) ** -0.5)
    free, count = np.empty_like(passband), 0
    for index in range(len(passband)):
        free[count], count = passband[index], count + (ratios[index] <= limit)
    return _levels(powers, free[: max(count, 1) : max(count - 1, 0) // _MOST_FREE_BINS + 1], shape)


@compiled
def _figures(levels: np.ndarray, burst_slots: int) -> tuple[float, float, float]:
    """The highest over the lowest; the same over two bursts' time, if so much is known; and the lowest over one."""
    low = high = lasting = levels[-1]
    recent = np.inf
    for age in range(1, len(levels) + 1):
        low, high = min(low, levels[-age]), max(high, levels[-age])
        lasting, recent = low if age <= burst_slots else lasting, high / low if age == 2 * burst_slots else recent
    return high / low, recent, lasting


@compiled
def _with_steps(levels: np.ndarray) -> np.ndarray:
    """A gain step within a slot must not look like a signal on its louder side."""
    raised = levels.copy()
    for slot in range(len(levels)):
        highest = max(levels[max(slot - 1, 0)], levels[min(slot + 1, len(levels) - 1)])
        raised[slot] = highest if highest > _STEP_RATIO * levels[slot] else levels[slot]
    return raised


class Level:
    """`is_signal` is asked whether the band is full of one signal between two slots."""

    def __init__(self, grid: Grid, is_signal: Callable[[int, int], bool]) -> None:
        self._burst_slots = min(grid.slots_in(_BURST_S), grid.piece_slots // 4) + 1
        self._is_signal = is_signal
        self._levels, self._stop_slot = np.empty(0, np.float32), 0
        # `lasting` is the present level, whatever burst is on the air.
        self._spread, self._recent_spread, self.lasting = 1.0, np.inf, 1.0
        # The noise under a signal that fills the band, that signal's level, and when it was proved to be one.
        self._held: float | None = None
        self._proved_level, self._proved_slot = 0.0, 0

    @property
    def is_held(self) -> bool:
        return self._held is not None

    @property
    def lookahead_slots(self) -> int:
        """The levels of all but this many of the latest slots are settled.

        Only after a rise of the whole band must they wait, to see whether it lasts.
        """
        return 1 if self._recent_spread <= BURST_RATIO else self._burst_slots

    def hold(self, noise_level: float, signal_level: float) -> None:
        self._held, self._proved_level, self._proved_slot = noise_level, signal_level, self._stop_slot

    def add(self, levels: np.ndarray) -> None:
        if self._held is not None:
            levels = self._under_signal(levels, self._held)
        self._levels = np.concatenate([self._levels[-2 * self._burst_slots :], levels])
        self._stop_slot += len(levels)
        figures = _figures(self._levels, self._burst_slots)
        if self._held is None and figures[0] > BURST_RATIO:
            self._judge_rises(len(levels))
            figures = _figures(self._levels, self._burst_slots)
        self._spread, self._recent_spread, self.lasting = figures

    def _under_signal(self, levels: np.ndarray, held: float) -> np.ndarray:
        top = float(np.sort(levels)[len(levels) * 3 // 4])
        is_due = self._stop_slot >= self._proved_slot + _PROOF_SLOTS or top < self._proved_level / BURST_RATIO
        if top < BURST_RATIO / 2 * held:
            self._held = None
        elif is_due and len(levels) == TILE_SLOTS:
            if not self._is_signal(self._stop_slot, self._stop_slot + len(levels)):
                self._held = None
                return levels
            self.hold(held, top)
        return np.minimum(levels, held)

    def _judge_rises(self, new_count: int) -> None:
        """A rise that has just outlasted a burst is a gain step, unless it is modulated."""
        levels, first_slot = self._levels, self._stop_slot - len(self._levels)
        before = np.minimum.accumulate(levels)
        for start, stop in zip(*runs(levels > BURST_RATIO * before), strict=True):
            is_fresh = len(levels) - new_count < start + self._burst_slots <= stop
            if is_fresh and self._is_signal(first_slot + int(start), first_slot + int(stop)):
                if stop == len(levels):
                    self.hold(float(before[start]), float(np.median(levels[start:])))
                levels[start:stop] = before[start]

    def latest(self, count: int) -> np.ndarray:
        """The levels of the latest `count` slots."""
        followed = self._levels
        if self._spread > BURST_RATIO:
            steady = without_peaks(followed, self._burst_slots)
            followed = np.where(followed > BURST_RATIO * steady, steady, followed)
        return _with_steps(followed)[-count:]
