"""Sums and order statistics for compiled code. Numba's own are slow to compile, to load and to run."""

from typing import Any

import numpy as np

from llmaug_edge.core.compiled import compiled, inner


@inner
def ranked(values: np.ndarray, rank: int) -> np.float32:
    """The float32 that a sort would put at this place, found by halving: counting has no branches to mispredict."""
    keys, bits = np.empty(len(values), np.int32), values.view(np.int32)
    low, high = np.int32(2**31 - 1), np.int32(-(2**31))
    for index in range(len(keys)):  # These rise as the floats do.
        keys[index] = bits[index] ^ ((bits[index] >> 31) & 0x7FFFFFFF)
        low, high = min(low, keys[index]), max(high, keys[index])
    count = np.float32(0)
    while low < high and count != rank + 1:
        middle, count = np.int32((np.int64(low) + high) >> 1), np.float32(0)
        for index in range(len(keys)):
            count += np.float32(1) if keys[index] <= middle else np.float32(0)
        low, high = (low, middle) if count > rank else (np.int32(middle + 1), high)
    for index in range(len(keys)):
        low = max(low, keys[index] if keys[index] <= high else np.int32(-(2**31)))
    return np.int32(low ^ ((low >> 31) & 0x7FFFFFFF)).view(np.float32)


@inner
def thinned(values: np.ndarray, step: int) -> np.ndarray:
    kept = np.empty(-(-len(values) // step), np.float32)
    for index in range(len(kept)):
        kept[index] = values[np.uint64(index * step)]
    return kept


@inner
def at_share(values: np.ndarray, share: float) -> float:
    """The nearest-rank quantile."""
    return float(ranked(values, int(share * (len(values) - 1) + 0.5)))


@inner
def highest(values: np.ndarray) -> float:
    """Of float32, or 0 if that is higher. Their bits rise as they do, and integers can be compared side by side."""
    most = np.int32(0)
    for index in range(len(values)):
        most = max(most, np.float32(values[index]).view(np.int32))
    return float(np.int32(most).view(np.float32))


@inner
def running_extreme(values: np.ndarray, reach: int, sign: float) -> np.ndarray:
    """The highest within `reach` of each; or with a sign of -1, the lowest."""
    extremes, factor = values.copy(), np.float32(sign)
    for step in range(1, reach + 1):
        for own, others in ((extremes, values[step:]), (extremes[step:], values)):
            for place in range(len(values) - step):
                own[place] = factor * max(factor * own[place], factor * others[place])
    return extremes


@inner
def sum_of(values: np.ndarray) -> Any:
    total = np.float32(0)
    for index in range(len(values)):
        total += values[index]
    return total


@inner
def summit_of(values: np.ndarray) -> int:
    """The place of the first of the highest."""
    best = 0
    for place in range(len(values)):
        if values[place] > values[best]:
            best = place
    return best


@compiled
def count_over(values: np.ndarray, least: float) -> int:
    """Of float32."""
    count, limit = 0, np.float32(least)
    for index in range(len(values)):
        count += values[index] > limit
    return count


@inner
def block_sums(values: np.ndarray, size: int) -> np.ndarray:
    """Of whole groups of `size`."""
    sums = np.zeros(len(values) // size, np.float32)
    for block in range(len(sums)):
        total = np.float32(0)
        for index in range(block * size, (block + 1) * size):
            total += values[np.uint64(index)]
        sums[block] = total
    return sums


@inner
def next_stretch(levels: np.ndarray, least: float, first: int, pause: int) -> tuple[int, int]:
    """From `first` on, the ends of the first stretch that stands over `least` and has no longer pause."""
    while first < len(levels) and levels[first] <= least:
        first += 1
    stop = first + 1
    for place in range(first + 1, len(levels)):
        if place - stop > pause:
            break
        if levels[place] > least:
            stop = place + 1
    return first, stop
