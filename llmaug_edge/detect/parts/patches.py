"""Gather active cells into patches: cells that touch, or that follow one another within a pause."""

from dataclasses import dataclass, replace

import numpy as np

from llmaug_edge.core.compiled import compiled, inner
from llmaug_edge.detect.grid import SLOT_FRAMES
from llmaug_edge.detect.parts.activity import CELL_BINS

_EIGHT_ACTIVE = np.uint64(0x0101_0101_0101_0101)


@dataclass(frozen=True, eq=False)
class Patch:
    """Connected active cells: those that hold its `number` in `owners`, a (slot, cell) array over its bounds.

    If it was cut short, `limit_frame` is where.
    """

    first_slot: int
    first_cell: int
    owners: np.ndarray
    number: int
    limit_frame: int = 2**62

    @property
    def cells(self) -> np.ndarray:
        return self.owners == self.number

    @property
    def stop_slot(self) -> int:
        return self.first_slot + len(self.owners)

    @property
    def bins(self) -> slice:
        return slice(self.first_cell * CELL_BINS, (self.first_cell + self.owners.shape[1]) * CELL_BINS)

    def before(self, slot: int) -> Patch:
        return replace(self, owners=self.owners[: slot - self.first_slot], limit_frame=slot * SLOT_FRAMES)


def find_patches(active: np.ndarray, first_slot: int, pause_slots: int) -> list[Patch]:
    """`active` holds flags as (slot, cell)."""
    owners, bounds = _label(active, pause_slots)
    return [
        Patch(first_slot + first, low, owners[first:stop, low:high], number)
        for number, first, stop, low, high in bounds.tolist()
    ]


@inner
def _leader(leaders: np.ndarray, number: int) -> int:
    while leaders[number] != number:
        leaders[number] = leaders[leaders[number]]
        number = leaders[number]
    return number


@inner
def _runs_of(active: np.ndarray) -> np.ndarray:
    """A row for each run of active cells: its slot, and its bounds. Eight cells that are alike are passed at once."""
    runs, count, words = np.empty((active.size // 2 + len(active), 3), np.int32), 0, active.view(np.uint64)
    for slot in range(len(active)):
        is_on, low = False, 0
        for word in range(words.shape[1]):
            if words[slot, word] != (_EIGHT_ACTIVE if is_on else np.uint64(0)):
                for place in range(8 * word, 8 * word + 8):
                    if is_on and not active[slot, place]:
                        runs[count, 0], runs[count, 1], runs[count, 2], count = slot, low, place, count + 1
                    low, is_on = low if is_on else place, active[slot, place]
        if is_on:
            runs[count, 0], runs[count, 1], runs[count, 2], count = slot, low, active.shape[1], count + 1
    return runs[:count]


@inner
def _leaders_of(runs: np.ndarray, width: int, pause_slots: int) -> np.ndarray:
    """For each run, counted from 1, the last run of its patch."""
    # By cell, with one spare at each end: the run that was last active there.
    leaders, latest, oldest = np.zeros(len(runs) + 1, np.int32), np.zeros(width + 2, np.int32), 1
    for number in range(1, len(leaders)):
        slot, low, high = runs[number - 1, 0], runs[number - 1, 1], runs[number - 1, 2]
        while slot - runs[oldest - 1, 0] > pause_slots + 1:
            oldest += 1
        leaders[number], joined, near = number, 0, latest[low : high + 2]
        for place in range(len(near)):
            if near[place] != joined and near[place] >= oldest:
                joined = near[place]
                leaders[_leader(leaders, joined)] = number
        for place in range(high - low):
            near[place + 1] = number
    for number in range(1, len(leaders)):
        leaders[number] = _leader(leaders, number)
    return leaders


@compiled
def _label(active: np.ndarray, pause_slots: int) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's patch, and a row for each patch: its number, then its bounds in slots and in cells."""
    runs = _runs_of(active)
    leaders = _leaders_of(runs, active.shape[1], pause_slots)
    rows, count = np.zeros(len(leaders), np.int64), 0
    for number in range(1, len(leaders)):
        if leaders[number] == number:
            rows[number], count = count, count + 1
    owners, bounds = np.zeros(active.shape, np.int32), np.zeros((count, 5), np.int64)
    for index in range(len(runs)):
        slot, low, high, number = runs[index, 0], runs[index, 1], runs[index, 2], leaders[index + 1]
        cells, own = owners[slot, low:high], bounds[rows[number]]
        for place in range(len(cells)):
            cells[place] = number
        if not own[0]:
            own[0], own[1], own[3] = number, slot, low
        own[2], own[3], own[4] = slot + 1, min(own[3], low), max(own[4], high)
    return owners, bounds
