"""Mark the cells of the grid that hold more than noise."""

import numpy as np

from llmaug_edge.detect.grid import SLOT_FRAMES

CELL_BINS = 2
# However long or wide, less than this over the floor is taken as ripple in the floor.
_MIN_RATIO = 2.8
# Mean power over the floor that noise exceeds about once in 10^12, by the number of values averaged.
_THRESHOLDS = {8: 7.0, 32: 3.15}
# Box half-widths in bins, by half-height in frames.
_BOXES = {1: (2, 8), 2: (4,), 4: (2,), 8: (1,), 16: (1,)}
# For a burst within one frame: its power over the frames around it, by its width in bins.
_FLASH_THRESHOLDS = {32: 2.8, 64: 2.08, 128: 1.69, 256: 1.46}
# Anything stronger than this is found whole by the boxes.
_FLASH_MOST_EXCESS = 6
_FLASH_GROUP = np.ones(16, np.float32)


def active_cells(ratios: np.ndarray) -> np.ndarray:
    """From (frame, bin) power over the floor, flags as (slot, cell).

    Boxes from short and wide to long and narrow are tried, each at positions that half overlap.
    """
    slot_count, bins = len(ratios) // SLOT_FRAMES, ratios.shape[1]
    active = np.zeros((slot_count, bins // CELL_BINS), bool)
    # A box is two neighbouring rows by two neighbouring columns of a pooled array.
    rows = ratios
    for frames, widths in _BOXES.items():
        if len(rows) < 2:
            break
        pooled, width = rows, 1
        for wanted in widths:
            while width < wanted:
                pooled, width = pooled[:, ::2] + pooled[:, 1::2], width * 2
            _mark(active, pooled, frames, width)
        rows = rows[: len(rows) // 2 * 2 : 2] + rows[1::2]
    _mark_flashes(active, ratios)
    return active


def _mark(active: np.ndarray, pooled: np.ndarray, frames: int, width: int) -> None:
    value_count = 4 * frames * width
    limit = _THRESHOLDS.get(value_count, _MIN_RATIO) * value_count
    tall = pooled[:-1] + pooled[1:]
    if 2 * tall.max() < limit or not (hits := tall[:, :-1] + tall[:, 1:] > limit).any():
        return
    marks = np.zeros_like(pooled, bool)
    marks[1:, :-1] = hits
    marks[1:, 1:] |= hits
    marks[:-1] |= marks[1:]
    # Only a box's stronger quarters are marked, or every signal would swell by the largest box.
    marks &= pooled > limit / 6
    if frames < SLOT_FRAMES:
        marks = marks.reshape(-1, SLOT_FRAMES // frames, marks.shape[1]).max(axis=1)
    else:
        marks = marks.repeat(frames // SLOT_FRAMES, axis=0)
    marks = marks[:, ::2] | marks[:, 1::2] if width == 1 else marks.repeat(width // CELL_BINS, axis=1)
    active[: len(marks)] |= marks


def _mark_flashes(active: np.ndarray, ratios: np.ndarray) -> None:
    """Bursts shorter than a frame are diluted below `_MIN_RATIO`, but unlike ripple they come and go."""
    sums = (ratios.reshape(-1, len(_FLASH_GROUP)) @ _FLASH_GROUP).reshape(len(ratios), -1)
    for width, threshold in _FLASH_THRESHOLDS.items():
        if sums.shape[1] < 8:
            break
        boxes = sums[:, :-1] + sums[:, 1:]
        if boxes.max() > threshold * width:
            around = np.maximum(np.maximum(boxes[:-4], boxes[4:]) * 0.9, width)
            frames, columns = np.nonzero(boxes[2:-2] > threshold * around)
            halves = active.reshape(len(active), sums.shape[1], -1)
            slots = (frames + 2) // SLOT_FRAMES
            # A strong narrow pulse lifts the box too, but only one half of it, and must not be widened.
            lesser, greater = np.sort([sums[frames + 2, columns], sums[frames + 2, columns + 1]], axis=0) - width / 2
            is_wide = (lesser > 0.15 * greater) & (greater < _FLASH_MOST_EXCESS * width / 2)
            is_wide |= ~(halves[slots, columns] | halves[slots, columns + 1]).max(axis=1)
            for half in (columns, columns + 1):
                halves[slots[is_wide], half[is_wide]] = True
        sums = boxes[:, ::2]
