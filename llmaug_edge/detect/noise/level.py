"""The level of the noise floor over time. It follows the receiver's gain, but not a signal that fills the band."""

from collections.abc import Callable

import numpy as np

from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.dsp import equal_weights, neighbourhoods, quantile, runs, without_peaks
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


@compiled
def _levels(powers: np.ndarray, bins: np.ndarray, weights: np.ndarray, block_bins: int) -> np.ndarray:
    blocks, levels = np.zeros((len(powers), len(bins) // block_bins), np.float32), np.empty(len(powers), np.float32)
    count = blocks.shape[1]
    for slot in range(len(powers)):
        own = blocks[slot]
        for block in range(count):
            for index in range(block * block_bins, (block + 1) * block_bins):
                own[block] += powers[slot, bins[index]] * weights[index] / block_bins
        low = np.float32(0)
        for candidate in own:  # The highest that no more than a fifth of them lie under.
            below = 0
            for other in own:
                below += other < candidate
            low = max(low, candidate * np.float32(below <= count // 5))
        levels[slot] = _mean_where(own, own, _NOISE_RATIO * float(low), float(low))
        own /= levels[slot]
    # A faint wide signal hides among single blocks, but not among their means with their neighbours.
    around = np.empty(count, np.float32)
    for slot in range(len(powers)):
        for block in range(count):
            near = blocks[max(slot - 2, 0) : slot + 3, max(block - 1, 0) : block + 2]
            around[block] = near.sum() / near.size * (1 + 9 * (blocks[slot, block] > _NOISE_RATIO**2))
        levels[slot] *= _mean_where(blocks[slot], around, _FAINT_RATIO, 1.0)
    return levels


@compiled
def _mean_where(values: np.ndarray, tests: np.ndarray, limit: float, otherwise: float) -> float:
    """Of the values whose tests are within the limit, if a fifth of them are."""
    total, count = 0.0, 0
    for index in range(len(values)):
        if tests[index] <= limit:
            total, count = total + values[index], count + 1
    return total / count if count > len(values) // 5 else float(otherwise)


def slot_levels(powers: np.ndarray, shape: np.ndarray, passband: np.ndarray) -> np.ndarray:
    """How far each slot's noise lies over `shape`, judged in those bins of the passband that signals leave free."""
    ratios = (equal_weights(len(powers)) @ powers / shape)[passband]
    free = passband[ratios <= quantile(ratios, _FREE_SHARE) * (1 + _FREE_SIGMAS * (SLOT_FRAMES * len(powers)) ** -0.5)]
    free = free[:: (len(free) - 1) // _MOST_FREE_BINS + 1].copy()
    return _levels(powers, free, 1 / shape[free], min(_BLOCK_BINS, len(free)))


class Level:
    """`is_signal` is asked whether the band is full of one signal between two slots."""

    def __init__(self, grid: Grid, is_signal: Callable[[int, int], bool]) -> None:
        self._burst_slots = min(grid.slots_in(_BURST_S), grid.piece_slots // 4) + 1
        self._is_signal = is_signal
        self._levels, self._stop_slot = np.empty(0, np.float32), 0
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
        recent = self._levels[-2 * self._burst_slots :]
        is_calm = len(recent) == 2 * self._burst_slots and recent.max() <= BURST_RATIO * recent.min()
        return 1 if is_calm else self._burst_slots

    @property
    def lasting(self) -> float:
        """The present level, whatever burst is on the air."""
        return float(self._levels[-self._burst_slots :].min())

    def hold(self, noise_level: float, signal_level: float) -> None:
        self._held, self._proved_level, self._proved_slot = noise_level, signal_level, self._stop_slot

    def add(self, levels: np.ndarray) -> None:
        if self._held is not None:
            levels = self._under_signal(levels, self._held)
        self._levels = np.concatenate([self._levels[-2 * self._burst_slots :], levels])
        self._stop_slot += len(levels)
        if self._held is None and self._levels.max() > BURST_RATIO * self._levels.min():
            self._judge_rises(len(levels))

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
        if followed.max() > BURST_RATIO * followed.min():
            steady = without_peaks(followed, self._burst_slots)
            followed = np.where(followed > BURST_RATIO * steady, steady, followed)
        # A gain step within a slot must not look like a signal on its louder side.
        highest = np.maximum.reduce(neighbourhoods(followed, 1, 1))
        return np.where(highest > _STEP_RATIO * followed, highest, followed)[-count:]
