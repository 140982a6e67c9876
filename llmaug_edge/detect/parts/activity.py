"""Mark the cells of the grid that hold more than noise.

Boxes from short and wide to long and narrow are tried, each at positions that half overlap. A box is summed from
four quarters, of which only the stronger are marked, or every signal would swell by the largest box.
"""

import numpy as np

from llmaug_edge.core.compiled import compiled
from llmaug_edge.detect.grid import SLOT_FRAMES
from llmaug_edge.detect.history import History

CELL_BINS = 2
# Mean power over the floor that noise exceeds about once in 10^11, in 8 values and in 32.
_RATIO_OF_8, _RATIO_OF_32 = 7.0, 3.0
# In a narrow band, less than this over the floor is taken as ripple in the floor, however long it lasts.
_NARROW_RATIO = 2.8
# Over 1,024 values less will do. Each part counts for no more than the cap, so that a strong line lights no wide box.
_FAINT_RATIO, _FAINT_QUARTER_RATIO, _FAINT_CAP, _FAINT_QUARTER_CAP = 1.26, 1.15, 2.2, 1.45
# For a burst within one frame: its power over the frames around it, by its width from 32 bins up in octaves.
_FLASH_RATIOS = (2.8, 2.08, 1.69, 1.46, 1.34, 1.26, 1.2, 1.16)
# Anything stronger than this is found whole by the boxes.
_FLASH_CAP = 5.0


def active_cells(history: History, first_slot: int, stop_slot: int, weights: np.ndarray) -> np.ndarray:
    """Flags as (slot, cell), from the history's ratios times each bin's weight."""
    slot_count = stop_slot - first_slot
    active = np.zeros((slot_count, history.grid.bins // CELL_BINS), np.bool_)
    frames = _weighted(history.ratios.rows, first_slot * SLOT_FRAMES, slot_count * SLOT_FRAMES, weights, 2)
    _mark_all(active, frames, _weighted(history.slot_ratios.rows, first_slot, slot_count, weights, 1))
    return active


@compiled
def _weighted(ring: np.ndarray, first: int, count: int, weights: np.ndarray, width: int) -> np.ndarray:
    """The means of each one or two bins."""
    means = np.empty((count, len(weights) // width), np.float32)
    for index in range(count):
        row, out = ring[(first + index) % len(ring)], means[index]
        if width == 1:
            for place in range(len(out)):
                out[place] = row[place] * weights[place]
        else:
            for place in range(len(out)):
                total = row[2 * place] * weights[2 * place] + row[2 * place + 1] * weights[2 * place + 1]
                out[place] = np.float32(0.5) * total
    return means


@compiled
def _wider(means: np.ndarray) -> np.ndarray:
    wider = np.empty((len(means), means.shape[1] // 2), np.float32)
    flat, out = means.reshape(-1), wider.reshape(-1)
    for place in range(len(out)):
        out[place] = np.float32(0.5) * (flat[2 * place] + flat[2 * place + 1])
    return wider


@compiled
def _longer(means: np.ndarray) -> np.ndarray:
    longer = np.empty((len(means) // 2, means.shape[1]), np.float32)
    for row in range(len(longer)):
        for place in range(means.shape[1]):
            longer[row, place] = np.float32(0.5) * (means[2 * row, place] + means[2 * row + 1, place])
    return longer


@compiled
def _with_next(means: np.ndarray) -> np.ndarray:
    """The mean of each row and the one after it."""
    both = means.copy()
    for row in range(len(means) - 1):
        for place in range(means.shape[1]):
            both[row, place] = np.float32(0.5) * (means[row, place] + means[row + 1, place])
    return both


@compiled
def _capped(means: np.ndarray, cap: float) -> np.ndarray:
    flat = means.reshape(-1)
    for place in range(len(flat)):
        flat[place] = min(flat[place], np.float32(cap))
    return means


@compiled
def _mark_all(active: np.ndarray, pairs: np.ndarray, slots: np.ndarray) -> None:
    """`pairs` has the mean of each two bins by frame, and `slots` each bin by slot."""
    fours = _wider(pairs)
    eights = _wider(fours)
    _mark(active, pairs, 1.0 * len(pairs), _RATIO_OF_8, _RATIO_OF_8 / 1.5)
    for quarters in (eights, _longer(fours), _longer(_longer(pairs)), slots):
        _mark(active, quarters, 1.0 * len(quarters), _RATIO_OF_32, _RATIO_OF_32 / 1.5)
    _mark(active, _longer(slots), len(slots) / 2, _NARROW_RATIO, _NARROW_RATIO / 1.5)
    sixteens = _capped(_wider(eights), _FLASH_CAP)
    _mark_flashes(active, sixteens, 1)
    _mark_flashes(active, _with_next(sixteens), 2)
    parts = _capped(_wider(_wider(slots)), _FAINT_CAP)
    for length in range(4):
        quarters = parts.copy()
        for _ in range(3 - length):
            quarters = _wider(quarters)
        _mark(active, _capped(quarters, _FAINT_QUARTER_CAP), len(slots) / 2**length, _FAINT_RATIO, _FAINT_QUARTER_RATIO)
        parts = _longer(parts)


@compiled
def _mark(active: np.ndarray, quarters: np.ndarray, row_count: float, ratio: float, quarter_ratio: float) -> None:
    """`row_count` quarters would span all the slots."""
    limit, columns, slots_per_row = np.float32(4 * ratio), quarters.shape[1], len(active) / row_count
    # Whether the box that ends at each column is hit, in the row above and in this one; and the marks of one slot.
    above, hits, marks = np.zeros(columns + 1, np.bool_), np.zeros(columns + 1, np.bool_), np.zeros(columns, np.bool_)
    least, was_hit, is_marked = np.float32(quarter_ratio), False, False
    for row in range(len(quarters)):
        upper, lower, hit_count = quarters[row], quarters[min(row + 1, len(quarters) - 1)], 0
        above, hits = hits, above
        for place in range(columns - 1):
            is_hit = upper[place] + upper[place + 1] + lower[place] + lower[place + 1] > limit
            hits[place + 1] = is_hit & (row + 1 < len(quarters))
            hit_count += is_hit
        if hit_count or was_hit:
            for place in range(columns):
                marks[place] |= (upper[place] > least) & (
                    above[place] | above[place + 1] | hits[place] | hits[place + 1]
                )
        was_hit, is_marked = hit_count > 0, is_marked or was_hit or hit_count > 0
        first, stop = int(row * slots_per_row), int((row + 1) * slots_per_row)
        if is_marked and stop > first:
            _spread(marks, active[first:stop])
            is_marked = False


@compiled
def _spread(marks: np.ndarray, active: np.ndarray) -> None:
    """Move the marks to the cells under them, in each of these slots."""
    cell_count = active.shape[1]
    for place in range(len(marks)):
        if marks[place]:
            marks[place], first = False, place * cell_count // len(marks)
            for slot in range(len(active)):
                for cell in range(first, first + max(cell_count // len(marks), 1)):
                    active[slot, cell] = True


@compiled
def _mark_flashes(active: np.ndarray, halves: np.ndarray, length: int) -> None:
    """Bursts shorter than a frame are diluted until they are as faint as ripple, but unlike ripple they come and go.

    `halves` has the mean of each 16 bins over `length` frames, which is 1 or 2, from each frame on.
    """
    slot_frames = len(halves) // len(active)
    for octave in range(length - 1, len(_FLASH_RATIOS)):
        ratio, columns = _FLASH_RATIOS[octave], halves.shape[1]
        if columns < 2:
            break
        cells = active.shape[1] // columns
        for frame in range(len(halves) + 1 - length):
            row = halves[frame]
            for place in range(columns - 1):
                left, right = row[place] - 1, row[place + 1] - 1
                if left + right + 2 <= 2 * ratio:
                    continue
                before, after = halves[max(frame - 1 - length, 0)], halves[min(frame + 1 + length, len(halves) - 1)]
                around = 0.95 * max(before[place] + before[place + 1], after[place] + after[place + 1])
                if left + right + 2 <= ratio * around:
                    continue
                flags = active[frame // slot_frames, place * cells : (place + 2) * cells]
                # A strong narrow pulse lifts the box too, but only one half of it, and must not be widened.
                is_wide = min(left, right) > 0.15 * max(left, right) and max(left, right) < _FLASH_CAP - 1
                if is_wide or not flags.any():
                    flags[:] = True
        halves = _wider(halves)
