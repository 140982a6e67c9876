"""Mark the cells of the grid that hold more than noise."""

import numpy as np

from llmaug_edge.detect.grid import SLOT_FRAMES

CELL_BINS = 2
# However long or wide, less than this over the floor is taken as ripple in the floor.
_MIN_RATIO = 2.8
# Mean power over the floor that noise exceeds about once in 10^12, by the number of values averaged.
_THRESHOLDS = {8: 7.0, 32: 3.15}
# For a burst within one frame: its power over the frames around it, by its width in bins.
_FLASH_THRESHOLDS = {32: 2.8, 64: 2.08, 128: 1.69, 256: 1.46}
# Anything stronger than this is found whole by the boxes.
_FLASH_MOST_EXCESS = 6


def _wider(sums: np.ndarray) -> np.ndarray:
    flat = sums.ravel()
    return (flat[::2] + flat[1::2]).reshape(len(sums), -1)


def _longer(sums: np.ndarray) -> np.ndarray:
    return sums[:-1:2] + sums[1::2]


def active_cells(ratios: np.ndarray, slot_ratios: np.ndarray) -> np.ndarray:
    """From power over the floor as (frame, bin) and its means as (slot, bin), flags as (slot, cell).

    Boxes from short and wide to long and narrow are tried, each at positions that half overlap.
    """
    active = np.zeros((len(slot_ratios), ratios.shape[1] // CELL_BINS), bool)
    pairs, slots = _wider(ratios), slot_ratios * SLOT_FRAMES
    fours = _wider(pairs)
    eights = _wider(fours)
    # The sums over a quarter of each box, by that quarter's height in frames and width in bins.
    quarters = {
        (1, 2): pairs,
        (1, 8): eights,
        (2, 4): _longer(fours),
        (4, 2): _longer(_longer(pairs)),
        (SLOT_FRAMES, 1): slots,
        (2 * SLOT_FRAMES, 1): _longer(slots),
    }
    for (frames, width), sums in quarters.items():
        if len(sums) >= 2:
            _mark(active, sums, frames, width)
    _mark_flashes(active, _wider(eights))
    return active


def _mark(active: np.ndarray, quarters: np.ndarray, frames: int, width: int) -> None:
    value_count, columns, flat = 4 * frames * width, quarters.shape[1], quarters.ravel()
    limit = _THRESHOLDS.get(value_count, _MIN_RATIO) * value_count
    # NumPy is much faster along one flat axis, in which the next row lies `columns` further on.
    tall = flat[:-columns] + flat[columns:]
    if 2 * tall.max() < limit:
        return
    hits = tall[:-1] + tall[1:] > limit
    hits[columns - 1 :: columns] = False
    if not hits.any():
        return
    marks = np.zeros(len(flat), bool)
    for corner in (0, 1, columns, columns + 1):
        marks[corner : corner + len(hits)] |= hits
    # Only a box's stronger quarters are marked, or every signal would swell by the largest box.
    marks &= flat > limit / 6
    if frames < SLOT_FRAMES:
        words = marks.view(np.uint64).reshape(len(active), SLOT_FRAMES // frames, -1)
        marks = np.bitwise_or.reduce(words, axis=1).view(bool)
    else:
        marks = marks.reshape(-1, columns).repeat(frames // SLOT_FRAMES, axis=0)
    if width != CELL_BINS:
        marks = marks[:, ::2] | marks[:, 1::2] if width == 1 else marks.repeat(width // CELL_BINS, axis=1)
    active[: len(marks)] |= marks


def _mark_flashes(active: np.ndarray, sums: np.ndarray) -> None:
    """Bursts shorter than a frame are diluted below `_MIN_RATIO`, but unlike ripple they come and go.

    `sums` are over 16 bins of one frame.
    """
    for width, threshold in _FLASH_THRESHOLDS.items():
        if (column_count := sums.shape[1]) < 8:
            break
        flat = sums.ravel()
        boxes = flat[:-1] + flat[1:]
        if boxes.max() > threshold * width:
            apart = 2 * column_count
            around = np.maximum(np.maximum(boxes[: -2 * apart], boxes[2 * apart :]) * 0.9, width)
            places = (boxes[apart:-apart] > threshold * around).nonzero()[0] + apart
            places = places[places % column_count != column_count - 1]
            slots, columns = places // (column_count * SLOT_FRAMES), places % column_count
            halves = active.reshape(len(active), column_count, -1)
            left, right = flat[places] - width / 2, flat[places + 1] - width / 2
            lesser, greater = np.minimum(left, right), np.maximum(left, right)
            # A strong narrow pulse lifts the box too, but only one half of it, and must not be widened.
            is_wide = (lesser > 0.15 * greater) & (greater < _FLASH_MOST_EXCESS * width / 2)
            is_lit = np.bitwise_or.reduce(halves.view(np.uint64), axis=2) != 0
            is_wide |= ~(is_lit[slots, columns] | is_lit[slots, columns + 1])
            slots, columns = slots[is_wide], columns[is_wide]
            halves[slots, columns] = halves[slots, columns + 1] = True
        sums = _wider(sums)
