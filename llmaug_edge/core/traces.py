"""Smooth a trace, and find where it crosses a level."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from llmaug_edge.core.compiled import compiled, inner

# Keeps the arrays of one pass in the processor's nearest cache.
_CHUNK_VALUES = 2048


def smoothed(values: np.ndarray, width: float) -> np.ndarray:
    """A centred mean over a width that need not be whole, with zeros beyond the ends."""
    if width <= 1:
        return values
    return boxcar(values.view(np.float32), float(width), values.itemsize // 4).view(values.dtype)


@compiled
def boxcar(parts: np.ndarray, width: float, step: int) -> np.ndarray:
    """`smoothed`, of values of `step` floats each.

    It sums doubling widths: a running sum would be slower, and would lose weak samples after strong ones.
    """
    width = min(width, len(parts) // step - 3)
    if width <= 1:
        return parts
    reach = int((width - 1) / 2)
    inner, outer, halo = np.float32(1 / width), np.float32(((width - 1) / 2 - reach) / width), (reach + 1) * step
    chunk, smooth = max(_CHUNK_VALUES, 8 * halo), np.empty(len(parts), np.float32)
    sums, doubled = np.empty(chunk + 2 * halo, np.float32), np.empty(chunk + 2 * halo, np.float32)
    for start in range(0, len(parts), chunk):
        out = smooth[start : start + chunk]
        source = parts[max(start - halo, 0) : start + chunk + halo]
        lead = max(halo - start, 0)
        middle, first, ahead, count = sums[lead:], sums[step:], sums[2 * halo :], len(out) + 2 * halo
        sums[:lead], sums[lead + len(source) : count] = 0, 0
        for index in range(len(source)):
            middle[index] = source[index]
        for index in range(len(out)):
            out[index] = inner * first[index] + outer * (sums[index] + ahead[index])
        done, span = 2, 1
        while span <= reach:
            later = sums[span * step :]
            for index in range(count - (2 * span - 1) * step):
                doubled[index] = sums[index] + later[index]
            sums, doubled = doubled, sums
            if reach & span:
                part = sums[done * step :]
                for index in range(len(out)):
                    out[index] += inner * part[index]
                done += 2 * span
            span *= 2
    return smooth


@compiled
def nearby_means(values: np.ndarray, reach: int) -> np.ndarray:
    """Of those within `reach` of each, in a short float32 array. Toward the ends they fall a little."""
    sums, means = np.zeros(len(values) + 1), np.empty(len(values), np.float32)
    for place in range(len(values)):
        sums[place + 1] = sums[place] + values[place]
    for place in range(len(values)):
        low, high = max(place - reach, 0), min(place + reach + 1, len(values))
        means[place] = (sums[high] - sums[low]) / max(high - low, min(2 * reach + 1, len(values)) * 0.75)
    return means


@compiled
def crossings(trace: np.ndarray, low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
    """The rises and falls of the stretches above `low` that reach `high`, placed between samples."""
    steps, floor, top = np.zeros(len(trace) // 8 * 8 + 8, np.uint8), np.float32(low), np.float32(high)
    for index in range(len(trace)):
        steps[index] = np.uint8(trace[index] > floor) + np.uint8((trace[index] > floor) & (trace[index] > top))
    ends = np.empty((2, len(trace) // 2 + 1))
    words = steps.view(np.uint64)
    count = 0
    start = 0
    last = 0
    reaches = False
    for word in range(len(words)):  # Eight at a time, each against the one before it.
        changes = words[word] ^ (words[word] << np.uint64(8) | np.uint64(last))
        while changes:
            within = np.uint64(trailing_zeros(changes)) >> np.uint64(3)  # type: ignore[call-arg]
            changes &= ~(np.uint64(255) << (within << np.uint64(3)))
            index = 8 * word + np.int64(within)
            start, reaches = start if last else index, (reaches and last > 0) or steps[index] == 2
            if reaches and not steps[index]:
                ends[0, count], ends[1, count] = _crossing(trace, start, floor), _crossing(trace, index, floor)
                count += 1
            last = np.int64(steps[index])
    return ends[0, :count].copy(), ends[1, :count].copy()


@inner
def _crossing(trace: np.ndarray, index: int, level: np.float32) -> float:
    is_inside = 0 < index < len(trace)
    return index + ((level - trace[index - 1]) / (trace[index] - trace[index - 1]) if is_inside else 0.0)
