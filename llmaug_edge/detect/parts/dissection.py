"""Take a patch apart: at valleys in frequency and at pauses in time, by turns.

What a part does not explain, such as a burst in its skirts, is then taken apart in the same way. Everything here is
compiled, since a clipped signal has dozens of parts. Slots and bins count from the patch's corner.
"""

from typing import NamedTuple

import numpy as np

from llmaug_edge.core.compiled import compiled, inner
from llmaug_edge.core.statistics import count_over, next_stretch, sum_of
from llmaug_edge.core.traces import nearby_means
from llmaug_edge.detect.parts.activity import CELL_BINS
from llmaug_edge.detect.parts.lobes import LOBE_FIGURES, extent, lobe_figures, peak_of, valleys

# A lobe's core, by which it is timed, is what stands over this share of its peak.
_CORE_SHARE = 0.25
# It is on while it has this share of its greatest power.
# Beside a stronger lobe, whose splatter would lengthen it, that.
ON_SHARE, ON_SHARE_BESIDE_STRONGER = 0.01, 0.06
# A core of this many bins is a bare line, such as Morse, which may pause for longer.
_LINE_BINS = 2
# A frame is lit if it has this share of the loudest one's power, and stands this many standard deviations over noise.
_LIT_SHARE, _LIT_SIGMAS = 0.02, 3.5
# If the lit frames hold less than this share of its energy, it is too faint to be timed by frames.
_LIT_ENERGY_SHARE = 0.85
# A core that is on for this share of so many frames, with edges so many times as wide, may have bursts over it.
_STEADY_SHARE, _STEADY_FRAMES, _SIDEBAND_CORES = 0.9, 64, 12
# Those raise the power around it by this ratio.
_BURST_RATIO = 1.5
# A part that leaves out more than this share of the time has a spectrum of its own, which is read afresh.
_FRESH_SHARE = 0.25
# Beyond a signal's edges, a slot with this many times the power that its skirts usually have holds something else.
_SKIRT_RATIO, _LEAST_SKIRT_SHARE = 8.0, 0.01
# Skirts lie on both sides. What lies on one, with this many times the other's power, is a neighbour.
_ONE_SIDED_RATIO = 12.0
# Less than this many standard deviations in all is a few stray cells.
_LEAST_SIGMAS = 6.0

# A row of the result: these, the two ends of the hole, and then the lobe's figures.
START, STOP, LIT_COUNT, CORE_LOW, CORE_HIGH, LOW, HIGH, HOLE_LOW, HOLE_HIGH, LOBE = range(10)


class Field(NamedTuple):
    """The history's rings, and where the patch lies in them.

    `own` flags its cells, and `visible` all but those of other signals, as (slot, bin).
    """

    ratios: np.ndarray
    slot_ratios: np.ndarray
    spur_excess: np.ndarray
    own: np.ndarray
    visible: np.ndarray
    first_slot: int
    first_bin: int
    frame_count: int
    pause_slots: int
    line_pause_slots: int
    is_clipped: bool


class Box(NamedTuple):
    """Slots from `first` to `stop`, and bins from `low` to `high`."""

    first: int
    stop: int
    low: int
    high: int


@inner
def _own_powers(field: Field, first: int, stop: int, low: int, high: int) -> np.ndarray:
    """By slot, the power above the floor in the patch's own cells."""
    powers, ring = np.empty(stop - first, np.float32), field.slot_ratios
    for slot in range(first, stop):
        row = ring[(field.first_slot + slot) % len(ring), field.first_bin + low : field.first_bin + high]
        flags, total = field.own[slot, low:high], np.float32(0)
        for place in range(len(row)):
            total += (row[place] - np.float32(1)) * flags[place]
        powers[slot - first] = total
    return powers


@inner
def _frame_levels(field: Field, box: Box, is_on: np.ndarray) -> np.ndarray:
    """By frame, the mean power above the floor in the slots that are on."""
    ring, per_slot = field.ratios, len(field.ratios) // len(field.slot_ratios)
    levels = np.zeros((box.stop - box.first) * per_slot, np.float32)
    left, width = np.uint64(field.first_bin + box.low), box.high - box.low
    for slot in range(len(is_on)):
        first = (field.first_slot + box.first + slot) % len(field.slot_ratios) * per_slot
        flags = field.visible[box.first + slot, box.low : box.high]
        count = field.frame_count - (box.first + slot) * per_slot
        for frame in range(min(per_slot, count) * is_on[slot]):
            total = np.float32(0)
            for place in range(width):
                total += (ring[np.uint64(first + frame), left + np.uint64(place)] - np.float32(1)) * flags[place]
            levels[slot * per_slot + frame] = total / width
    return levels


@inner
def _spectrum(field: Field, box: Box, levels: np.ndarray, least: float, hole: Box) -> tuple[np.ndarray, int]:
    """Above the floor and the spurs, over the slots or frames whose `levels` reach `least`; and their frame count.

    Across the `hole` that another signal leaves, it is drawn level.
    """
    per_slot, step_count = len(field.ratios) // len(field.slot_ratios), len(levels) // (box.stop - box.first)
    sums, count, left = np.zeros(box.high - box.low, np.float32), 0, field.first_bin + box.low
    for slot in range(box.stop - box.first):
        row, lit_count = (field.first_slot + box.first + slot) % len(field.slot_ratios), 0
        for step in range(slot * step_count, (slot + 1) * step_count):
            lit_count += levels[step] >= least
        # A slot that is lit throughout has its mean at hand, which saves reading its frames.
        is_whole, flags = lit_count == step_count, field.visible[box.first + slot, box.low : box.high]
        ring, weight = (field.slot_ratios, np.float32(per_slot)) if is_whole else (field.ratios, np.float32(1))
        for frame in range(1 if is_whole else step_count):
            if levels[slot * step_count + frame] >= least:
                own = np.uint64(row if is_whole else row * per_slot + frame)
                for place in range(len(sums)):
                    sums[place] += (ring[own, np.uint64(left + place)] - np.float32(1)) * weight * flags[place]
        count += lit_count * per_slot // step_count
    for place in range(len(sums)):
        sums[place] = sums[place] / max(count, 1) - field.spur_excess[left + place]
    if box.low < hole.low and hole.high < box.high and box.first < hole.stop and hole.first < box.stop:
        rim = min(sums[hole.low - box.low - 1], sums[hole.high - box.low])
        for place in range(hole.low - box.low, hole.high - box.low):
            sums[place] = max(sums[place], rim)
    return sums, count


@inner
def _level_over_flanks(field: Field, lobe: Box, low: int, high: int) -> np.ndarray:
    """By slot, the power of the core. A wide burst lifts its flanks as much, and so does not lengthen a narrow lobe."""
    levels = _own_powers(field, lobe.first, lobe.stop, low, high)
    near = 2 * (high - low) + 4
    far = 3 * (high - low) + 12
    if lobe.low <= low - far and high + far <= lobe.high:
        below = _own_powers(field, lobe.first, lobe.stop, low - far, low - near)
        above = _own_powers(field, lobe.first, lobe.stop, high + near, high + far)
        for slot in range(len(levels)):
            levels[slot] -= 2 * min(below[slot], above[slot]) * (high - low) / (far - near)
    return levels


@inner
def _calm_frames(field: Field, box: Box, levels: np.ndarray, least: float, is_on: np.ndarray) -> np.ndarray:
    """`levels`, with none in the frames in which the box has far more power for its core's than it mostly has."""
    shares, calm, total, count = _frame_levels(field, box, is_on), levels.copy(), 0.0, 0
    for index in range(len(levels)):
        shares[index] = np.log(max(shares[index], 1e-3) / max(levels[index], least))
        total, count = total + shares[index] * (levels[index] >= least), count + (levels[index] >= least)
    for index in range(len(levels)):
        calm[index] *= shares[index] < total / count + np.log(_BURST_RATIO)
    return calm


@inner
def _measure(field: Field, box: Box, core: Box, is_on: np.ndarray, hole: Box, row: np.ndarray) -> bool:
    """Fill in the row, and say whether it is more than a few stray cells."""
    levels, per_slot = _frame_levels(field, core, is_on), len(field.ratios) // len(field.slot_ratios)
    loudest, lit_energy, energy = peak_of(levels), 0.0, 0.0
    least = min(max(_LIT_SHARE * loudest, _LIT_SIGMAS / (core.high - core.low) ** 0.5), loudest)
    if loudest <= 0:
        return False
    for level in levels:
        energy, lit_energy = energy + level, lit_energy + level * (level >= least)
    if len(is_on) > 2 and lit_energy < _LIT_ENERGY_SHARE * energy:
        for index in range(len(levels)):
            levels[index] = least * (levels[index] != 0)
        least *= 0.99
    spectrum, lit_count = _spectrum(field, box, levels, least, hole)
    start, stop = extent(levels, least)
    row[START], row[STOP], row[LIT_COUNT] = box.first * per_slot + start, box.first * per_slot + stop, lit_count
    row[CORE_LOW], row[CORE_HIGH], row[LOW], row[HIGH] = core.low, core.high, box.low, box.high
    row[HOLE_LOW], row[HOLE_HIGH] = hole.low, hole.high
    low, high, power = lobe_figures(spectrum, lit_count, field.is_clipped, row[LOBE:])
    if high - low > _SIDEBAND_CORES * (core.high - core.low) and lit_count > max(
        _STEADY_SHARE * (stop - start), _STEADY_FRAMES
    ):
        calm = _calm_frames(field, box, levels, least, is_on)
        low, high, power = lobe_figures(
            _spectrum(field, box, calm, least, hole)[0], lit_count, field.is_clipped, row[LOBE:]
        )
    excess = max(power / (high - low), 0.0)
    return (high - low) * lit_count * (excess - np.log(1 + excess)) > _LEAST_SIGMAS**2 / 2


@inner
def _busy_spectrum(field: Field, box: Box, busy: np.ndarray, hole: Box) -> tuple[np.ndarray, int]:
    if count_over(busy, 0.0) > 2:
        return _spectrum(field, box, busy, 1e-6, hole)
    # Most of its frames may be idle, and a faint flash may have lifted the floor of its only slot.
    levels = _frame_levels(field, box, (busy > 0) | (len(busy) == 1))
    return _spectrum(field, box, levels, max(_CORE_SHARE * peak_of(levels), 1e-6), hole)


@inner
def _split(field: Field, whole: Box, hole: Box, rows: np.ndarray) -> int:
    """Fill the rows with its parts, as long as there is room, and give their number."""
    pending, count = [(whole, True)], 0
    while pending:
        box, may_split_again = pending.pop()
        busy = _own_powers(field, box.first, box.stop, box.low, box.high)
        spectrum, frame_count = _busy_spectrum(field, box, busy, hole)
        bounds, summit = valleys(spectrum, max(frame_count, 1)), peak_of(spectrum)
        for index in range((len(bounds) - 1) * (frame_count > 0)):
            lobe = Box(box.first, box.stop, box.low + bounds[index], box.low + bounds[index + 1])
            own = spectrum[bounds[index] : bounds[index + 1]]
            on_share = ON_SHARE if peak_of(own) == summit else ON_SHARE_BESIDE_STRONGER
            if peak_of(own) < 2 * _LEAST_SIGMAS / frame_count**0.5:
                own = nearby_means(own, len(own) // 8)
            low, high = extent(own, _CORE_SHARE * peak_of(own))
            levels = _level_over_flanks(field, lobe, lobe.low + low, lobe.low + high)
            least = max(on_share * peak_of(levels), 0.0)
            pause = field.line_pause_slots if high - low <= _LINE_BINS else field.pause_slots
            first, stop = next_stretch(levels, least, 0, pause)
            while first < len(levels) and count < len(rows):
                burst = Box(box.first + first, box.first + stop, lobe.low, lobe.high)
                core = Box(burst.first, burst.stop, lobe.low + low, lobe.low + high)
                if may_split_again and count_over(busy[first:stop], 0.0) < (1 - _FRESH_SHARE) * count_over(busy, 0.0):
                    pending.append((burst, False))
                else:
                    count += _measure(field, burst, core, levels[first:stop] > least, hole, rows[count])
                first, stop = next_stretch(levels, least, stop, pause)
    return count


@inner
def _with_margins(field: Field, row: np.ndarray) -> Box:
    per_slot, low, high = len(field.ratios) // len(field.slot_ratios), row[LOW] + row[LOBE], row[LOW] + row[LOBE + 1]
    margin = max((high - low) / 8, 2)
    first, stop = max(int(row[START]) // per_slot - 1, 0), min(int(row[STOP] - 1) // per_slot + 2, len(field.own))
    return Box(first, stop, int(max(low - margin, row[LOW])), int(min(high + margin, row[HIGH])))


@inner
def _explain(field: Field, row: np.ndarray, explained: np.ndarray) -> None:
    """Flag a part's own band, and its skirts for as long as they keep their usual share of its power."""
    box, low, high = _with_margins(field, row), int(row[LOW]), int(row[HIGH])
    explained[box.first : box.stop, box.low : box.high] = 1
    inside = _own_powers(field, box.first, box.stop, box.low, box.high)
    below = _own_powers(field, box.first, box.stop, low, box.low)
    above = _own_powers(field, box.first, box.stop, box.high, high)
    for skirt, opposite, side_low, side_high in ((below, above, low, box.low), (above, below, box.high, high)):
        # The usual share is a geometric mean, weighted by the signal's power, which a rare burst does not move.
        logs = weight = 1e-9
        for slot in range(len(inside)):
            if inside[slot] > 0:
                logs += inside[slot] * np.log(max(skirt[slot] / inside[slot], 1e-4))
                weight += inside[slot]
        if sum_of(skirt) > _ONE_SIDED_RATIO * sum_of(opposite) + _LEAST_SKIRT_SHARE * weight:
            continue
        share = max(_SKIRT_RATIO * np.exp(logs / weight), _LEAST_SKIRT_SHARE)
        for slot in range(len(inside)):
            if skirt[slot] <= share * max(peak_of(inside[max(slot - 1, 0) : slot + 2]), 0):
                explained[box.first + slot, side_low:side_high] = 1


@inner
def _peel(field: Field, rows: np.ndarray) -> tuple[Box, Box]:
    """Hide what these parts explain. Give the bounds of what is left, and the hole that the strongest leaves."""
    explained, strongest, most = np.zeros(field.own.shape, np.uint8), 0, 0.0
    for index in range(len(rows)):
        _explain(field, rows[index], explained)
        energy = rows[index, LIT_COUNT] * rows[index, LOBE + LOBE_FIGURES - 2]
        if energy > most:
            strongest, most = index, energy
    columns = np.zeros(len(explained[0]), np.float32)
    for slot in range(len(explained)):
        gone, seen, owned = explained[slot], field.visible[slot].view(np.uint8), field.own[slot].view(np.uint8)
        for place in range(len(columns)):
            seen[place] &= gone[place] ^ np.uint8(1)
            owned[place] &= gone[place] ^ np.uint8(1)
            columns[place] += np.float32(owned[place])
    low, high = extent(columns, 1.0)
    return Box(0, len(explained) * int(columns[low] > 0), low, high), _with_margins(field, rows[strongest])


@compiled
def dissect(
    rings: tuple[np.ndarray, np.ndarray, np.ndarray],
    owners: np.ndarray,
    number: int,
    corner: tuple[int, int, int],
    pauses: tuple[int, int],
    is_clipped: bool,
    peels: int,
) -> np.ndarray:
    """A row for each part of the patch with this `number` among the `owners`. The tuples hold fields of `Field`."""
    slot_count, bin_count = len(owners), CELL_BINS * owners.shape[1]
    own, visible = np.empty((slot_count, bin_count), np.bool_), np.empty((slot_count, bin_count), np.bool_)
    for slot in range(slot_count):
        cells, owned, seen = owners[slot], own[slot], visible[slot]
        for cell in range(len(cells)):
            for place in range(CELL_BINS * cell, CELL_BINS * (cell + 1)):
                owned[place], seen[place] = cells[cell] == number, (cells[cell] == number) | (cells[cell] == 0)
    (ratios, slot_ratios, spur_excess), (first_slot, first_bin, frame_count) = rings, corner
    field = Field(
        ratios,
        slot_ratios,
        spur_excess,
        own,
        visible,
        first_slot,
        first_bin,
        frame_count,
        pauses[0],
        pauses[1],
        is_clipped,
    )
    # Room for a part in every few bins after every pause.
    rows = np.empty((bin_count // 2 * (slot_count // (field.pause_slots + 1) + 2), LOBE + LOBE_FIGURES))
    done, count = 0, _split(field, Box(0, slot_count, 0, bin_count), Box(0, 0, 0, 0), rows)
    for _ in range(peels * (slot_count > 1)):
        if count == done:
            break
        rest, hole = _peel(field, rows[done:count])
        done, count = count, count + (_split(field, rest, hole, rows[count:]) if rest.stop else 0)
    return rows[:count]
