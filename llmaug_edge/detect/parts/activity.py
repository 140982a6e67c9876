"""Mark the cells of the grid that hold more than noise.

Boxes from short and wide to long and narrow are tried, each at positions that half overlap. A box is summed from
four quarters, of which only the stronger are marked, or every signal would swell by the largest box.
"""

import numpy as np

from llmaug_edge.core.compiled import compiled, inner
from llmaug_edge.core.statistics import sum_of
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
# So many boxes are looked through at once.
_LOOK_VALUES = 1024


def active_cells(history: History, first_slot: int, stop_slot: int, weights: np.ndarray) -> np.ndarray:
    """Flags as (slot, cell), from the history's ratios times each bin's weight."""
    return _active_cells(history.ratios.rows, history.slot_ratios.rows, first_slot, stop_slot - first_slot, weights)


@compiled
def _active_cells(
    ratios: np.ndarray, slot_ratios: np.ndarray, first: int, count: int, weights: np.ndarray
) -> np.ndarray:
    active, per_slot = np.zeros((count, len(weights) // CELL_BINS), np.bool_), len(ratios) // len(slot_ratios)
    pairs = _weighted(ratios, first * per_slot, count * per_slot, weights, len(weights) // 2)
    _mark_all(active, pairs, _weighted(slot_ratios, first, count, weights, len(weights)))
    return active


@inner
def _weighted(ring: np.ndarray, first: int, count: int, weights: np.ndarray, columns: int) -> np.ndarray:
    """The means of each one or two bins."""
    means = np.empty((count, columns), np.float32)
    for index in range(count):
        row, out = ring[(first + index) % len(ring)], means[index]
        if columns == len(weights):
            for place in range(len(out)):
                out[place] = row[place] * weights[place]
        else:
            for place in range(len(out)):
                total = row[2 * place] * weights[2 * place] + row[2 * place + 1] * weights[2 * place + 1]
                out[place] = np.float32(0.5) * total
    return means


@inner
def _wider(means: np.ndarray) -> np.ndarray:
    wider = np.empty((len(means), means.shape[1] // 2), np.float32)
    flat, out = means.reshape(-1), wider.reshape(-1)
    for place in range(len(out)):
        out[place] = np.float32(0.5) * (flat[2 * place] + flat[2 * place + 1])
    return wider


@inner
def _longer(means: np.ndarray) -> np.ndarray:
    longer = np.empty((len(means) // 2, means.shape[1]), np.float32)
    for row in range(len(longer)):
        for place in range(means.shape[1]):
            longer[row, place] = np.float32(0.5) * (means[2 * row, place] + means[2 * row + 1, place])
    return longer


@inner
def _with_next(means: np.ndarray) -> np.ndarray:
    """The mean of each row and the one after it."""
    both = means.copy()
    for row in range(len(means) - 1):
        for place in range(means.shape[1]):
            both[row, place] = np.float32(0.5) * (means[row, place] + means[row + 1, place])
    return both


@inner
def _capped(means: np.ndarray, cap: float) -> np.ndarray:
    flat = means.reshape(-1)
    for place in range(len(flat)):
        flat[place] = min(flat[place], np.float32(cap))
    return means


@inner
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


@inner
def _rows_hit(quarters: np.ndarray, limit: np.float32) -> tuple[int, int]:
    """Bounds on the rows whose boxes sum to more than the limit. Most have none, and this is the quickest look."""
    columns, flat = quarters.shape[1], quarters.reshape(-1)
    first, stop = len(flat), 0
    for start in range(0, len(flat) - columns - 1, _LOOK_VALUES):
        own, lower, most = flat[start:], flat[start + columns :], np.int32(0)
        for place in range(min(len(lower) - 1, _LOOK_VALUES)):
            most = max(most, np.float32(own[place] + own[place + 1] + lower[place] + lower[place + 1]).view(np.int32))
        if np.int32(most).view(np.float32) > limit:
            first, stop = min(first, start), start + _LOOK_VALUES
    return first // columns, min(stop // columns + 2, len(quarters))


@inner
def _mark(active: np.ndarray, quarters: np.ndarray, row_count: float, ratio: float, quarter_ratio: float) -> None:
    """`row_count` quarters would span all the slots. Rows are taken end to end, which makes for long, quick loops."""
    columns, limit = quarters.shape[1], np.float32(4 * ratio)
    first_row, stop_row = _rows_hit(quarters, limit)
    if stop_row <= first_row:
        return
    flat = quarters[first_row:stop_row].reshape(-1)
    # Whether a box is hit, at the place of its last quarter.
    hits = np.zeros(len(flat) + columns + 1, np.uint8)
    right, lower, last, own = flat[1:], flat[columns:], flat[columns + 1 :], hits[columns + 1 :]
    for place in range(len(last)):
        own[place] = flat[place] + right[place] + lower[place] + last[place] > limit
    for row in range(stop_row - first_row + 1):
        hits[row * columns] = 0
    marks, least, beside, below = np.empty(len(flat), np.uint8), np.float32(quarter_ratio), hits[1:], hits[columns:]
    for place in range(len(flat)):
        marks[place] = (flat[place] > least) & (hits[place] | beside[place] | below[place] | own[place])
    together, slots_per_row = np.zeros(columns, np.uint8), len(active) / row_count
    for row in range(first_row, stop_row):
        some, is_marked = marks[(row - first_row) * columns :], np.uint8(0)
        for place in range(columns):
            together[place] |= some[place]
            is_marked |= together[place]
        first, stop = int(row * slots_per_row), int((row + 1) * slots_per_row)
        if is_marked and (stop > first or row == stop_row - 1):
            _spread(together, active[first : max(stop, first + 1)].view(np.uint8))


@inner
def _spread(marks: np.ndarray, active: np.ndarray) -> None:
    """Move the marks to the cells under them, in each of these slots."""
    cell_count = active.shape[1]
    for slot in range(len(active)):
        cells = active[slot]
        if len(marks) == cell_count:
            for cell in range(cell_count):
                cells[cell] |= marks[cell]
        elif len(marks) > cell_count:
            for cell in range(cell_count):
                cells[cell] |= marks[2 * cell] | marks[2 * cell + 1]
        else:
            shift = np.uint64(round(np.log2(cell_count / len(marks))))
            for cell in range(cell_count):
                cells[cell] |= marks[np.uint64(cell) >> shift]
    marks[:] = 0


@inner
def _mark_flashes(active: np.ndarray, halves: np.ndarray, length: int) -> None:
    """Bursts shorter than a frame are diluted until they are as faint as ripple, but unlike ripple they come and go.

    `halves` has the mean of each 16 bins over `length` frames, which is 1 or 2, from each frame on.
    """
    slot_frames = len(halves) // len(active)
    for octave in range(length - 1, len(_FLASH_RATIOS)):
        columns = halves.shape[1]
        if columns < 2:
            break
        flat, cells = halves.reshape(-1), active.shape[1] // columns
        hits = _flashes(flat, columns, 1 + length, _FLASH_RATIOS[octave])
        for row in range((len(halves) + 1 - length) * (len(hits) > 0)):
            for place in range(columns - 1):
                if hits[np.uint64(row * columns + place)]:
                    left, right = halves[row, place] - 1, halves[row, place + 1] - 1
                    flags = active[row // slot_frames, place * cells : (place + 2) * cells]
                    # A strong narrow pulse lifts the box too, but only one half of it, and must not be widened.
                    is_wide = min(left, right) > 0.15 * max(left, right) and max(left, right) < _FLASH_CAP - 1
                    if is_wide or not sum_of(flags):
                        flags[:] = True
        halves = _wider(halves)


@inner
def _flashes(halves: np.ndarray, columns: int, distance: int, ratio: float) -> np.ndarray:
    """Whether each and the next stand over the floor, and over the rows at that distance. Empty if none does."""
    reach = distance * columns
    boxes, hits, hit_count = np.zeros(len(halves) + 2 * reach, np.float32), np.empty(len(halves), np.uint8), np.uint8(0)
    own, after, right = boxes[reach:], boxes[2 * reach :], halves[1:]
    for place in range(len(right)):
        own[place] = halves[place] + right[place]
    for place in range(reach):
        boxes[place], own[len(halves) + place] = own[place % columns], own[len(halves) - columns + place % columns]
    least, least_rise = np.float32(2 * ratio), np.float32(0.95 * ratio)
    for place in range(len(halves)):
        value = own[place]
        hits[place] = (value > least) & (value > least_rise * boxes[place]) & (value > least_rise * after[place])
        hit_count |= hits[place]
    return hits if hit_count else hits[:0]
