"""Gather active cells into patches: cells that touch, or that follow one another within a pause."""

from dataclasses import dataclass, replace

import numpy as np

from llmaug_edge.core.dsp import runs
from llmaug_edge.detect.activity import CELL_BINS
from llmaug_edge.detect.grid import SLOT_FRAMES


@dataclass(frozen=True)
class Patch:
    """Connected active cells, as flags over (slot, cell) from `first_slot` and `first_cell`.

    `foreign` flags the cells of other patches within the same bounds. If it was cut short, `limit_frame` is where.
    """

    first_slot: int
    first_cell: int
    cells: np.ndarray
    foreign: np.ndarray
    limit_frame: int = 2**62

    @property
    def stop_slot(self) -> int:
        return self.first_slot + len(self.cells)

    def before(self, slot: int) -> "Patch":
        count = slot - self.first_slot
        return replace(self, cells=self.cells[:count], foreign=self.foreign[:count], limit_frame=slot * SLOT_FRAMES)

    @property
    def bins(self) -> slice:
        return slice(self.first_cell * CELL_BINS, (self.first_cell + self.cells.shape[1]) * CELL_BINS)


def find_patches(active: np.ndarray, first_slot: int, pause_slots: int) -> list[Patch]:
    """`active` holds flags as (slot, cell). Each column's runs are joined, which is far less work than its cells."""
    used = np.bitwise_or.reduce(active.view(np.uint64), axis=0).view(bool).nonzero()[0]
    if not len(used):
        return []
    # The columns in use, end to end, with more than a pause between them.
    height = len(active) + pause_slots + 1
    line = np.zeros((len(used), height), bool)
    line[:, : len(active)] = active[:, used].T
    starts, stops = runs(line.ravel(), pause_slots)
    places, first_slots = np.divmod(starts, height)
    columns, lengths = used[places], stops - starts
    leaders = _leaders(columns * height + first_slots, lengths + pause_slots, height)

    bounds = np.array([first_slots, -first_slots - lengths, -places])
    for row in bounds:
        np.minimum.at(row, leaders, row.copy())
    edges = np.concatenate([[0], starts[1:], [line.size]])
    owners = leaders.astype(np.int32).repeat(edges[1:] - edges[:-1]).reshape(line.shape)
    patches = []
    for leader in (leaders == np.arange(len(leaders))).nonzero()[0].tolist():
        first, minus_stop, minus_last = bounds[:, leader].tolist()
        own = np.s_[int(places[leader]) : 1 - minus_last, first:-minus_stop]
        around = line[own].T.copy()
        cells = around & (owners[own] == leader).T
        patches.append(Patch(first_slot + first, int(columns[leader]), cells, around ^ cells))
    return patches


def _leaders(starts: np.ndarray, lengths: np.ndarray, height: int) -> np.ndarray:
    """For each run, the first of those connected to it. Runs touch if they meet when moved by `height`."""
    stops, leaders = starts + lengths, np.arange(len(starts))
    # Linking each run to the first that it touches on either side connects as much as all links would.
    sides = np.array([[-height], [height]])
    firsts = np.minimum(stops.searchsorted(starts + sides), len(starts) - 1)
    is_link = (starts[firsts] <= stops + sides) & (stops[firsts] >= starts + sides)
    one, other = is_link.nonzero()[1], firsts[is_link]
    while len(one):
        leaders[np.maximum(one, other)] = np.minimum(one, other)
        for _ in range(len(leaders).bit_length()):
            leaders = leaders[leaders]
        one, other = leaders[one], leaders[other]
        is_apart = one != other
        one, other = one[is_apart], other[is_apart]
    return leaders
