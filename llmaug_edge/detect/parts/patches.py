"""Gather active cells into patches: cells that touch, or that follow one another within a pause."""

from dataclasses import dataclass, replace

import numpy as np

from llmaug_edge.core.compiled import compiled
from llmaug_edge.detect.grid import SLOT_FRAMES
from llmaug_edge.detect.parts.activity import CELL_BINS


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
    def foreign(self) -> np.ndarray:
        """Flags for the cells of other patches within its bounds."""
        return (self.owners != self.number) & (self.owners != 0)

    @property
    def stop_slot(self) -> int:
        return self.first_slot + len(self.owners)

    @property
    def bins(self) -> slice:
        return slice(self.first_cell * CELL_BINS, (self.first_cell + self.owners.shape[1]) * CELL_BINS)

    def before(self, slot: int) -> "Patch":
        return replace(self, owners=self.owners[: slot - self.first_slot], limit_frame=slot * SLOT_FRAMES)


def find_patches(active: np.ndarray, first_slot: int, pause_slots: int) -> list[Patch]:
    """`active` holds flags as (slot, cell)."""
    if not active.any():
        return []
    owners, bounds = _label(active, pause_slots)
    return [
        Patch(first_slot + first, low, owners[first:stop, low:high], number)
        for number, first, stop, low, high in bounds.tolist()
    ]


@compiled
def _leader(leaders: np.ndarray, number: int) -> int:
    while leaders[number] != number:
        leaders[number] = leaders[leaders[number]]
        number = leaders[number]
    return number


@compiled
def _label(active: np.ndarray, pause_slots: int) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's patch, and a row for each patch: its number, then its bounds in slots and in cells."""
    slot_count, width = active.shape
    owners, leaders, count = (
        np.zeros((slot_count, width), np.int32),
        np.zeros(active.size // 2 + slot_count + 1, np.int32),
        0,
    )
    # By cell, with one spare at each end: the run that was last active there, and when.
    latest, latest_slots = np.zeros(width + 2, np.int64), np.full(width + 2, -pause_slots - 2)
    for slot in range(slot_count):
        row, low = active[slot], 0
        while low < width:
            high = low
            while high < width and row[high]:
                high += 1
            if high > low:
                count += 1
                leaders[count], joined = count, 0
                for place in range(low, high + 2):
                    if latest[place] != joined and slot - latest_slots[place] <= pause_slots + 1:
                        joined = latest[place]
                        leaders[_leader(leaders, joined)] = count
                owners[slot, low:high], latest[low + 1 : high + 1], latest_slots[low + 1 : high + 1] = (
                    count,
                    count,
                    slot,
                )
            low = high + 1
    return owners, _bounds(owners, leaders[: count + 1])


@compiled
def _bounds(owners: np.ndarray, leaders: np.ndarray) -> np.ndarray:
    """Also give each cell its leader's number."""
    rows, count = np.zeros(len(leaders), np.int64), 0
    for number in range(1, len(leaders)):
        leaders[number] = _leader(leaders, number)
        if leaders[number] == number:
            rows[number], count = count, count + 1
    bounds = np.zeros((count, 5), np.int64)
    for slot in range(len(owners)):
        for place in range(owners.shape[1]):
            if owners[slot, place]:
                owners[slot, place] = leaders[owners[slot, place]]
                row = rows[owners[slot, place]]
                if not bounds[row, 0]:
                    bounds[row, 0], bounds[row, 1], bounds[row, 3] = owners[slot, place], slot, place
                bounds[row, 2], bounds[row, 3], bounds[row, 4] = (
                    slot + 1,
                    min(bounds[row, 3], place),
                    max(bounds[row, 4], place + 1),
                )
    return bounds
