"""Narrow peaks in a spectrum or a correlation, and how unlikely each is to be chance."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from llmaug_edge.core.butterflies import transform
from llmaug_edge.core.compiled import compiled, inner
from llmaug_edge.core.dsp import hann, oscillator
from llmaug_edge.core.fourier import FORWARD, fast_length, plan
from llmaug_edge.core.statistics import count_over, highest, ranked

# The floor is a median of so many bins. A line is the highest within so many on either side.
_FLOOR_BINS, _LINE_REACH = 48, 4


class Line(NamedTuple):
    """`surprise` is minus the natural log of the chance that noise stands `ratio` times above its floor."""

    place: float
    ratio: float
    surprise: float


class Periodogram(NamedTuple):
    """The summed power of some segments, along the last axis. A bin is 1 / `size` cycles per sample."""

    powers: np.ndarray
    segments: float
    size: int


def periodogram(
    values: np.ndarray, spans: Sequence[tuple[int, int]], segment: int, tapered: bool = False
) -> Periodogram:
    """Of the spans of the last axis, each cut into segments. Their phases need not agree, as bursts' do not."""
    parts = [
        (start + (stop - start) * index // count, start + (stop - start) * (index + 1) // count)
        for start, stop in spans
        for count in [-(-(stop - start) // segment)]
        for index in range(count)
    ]
    lengths = [stop - start for start, stop in parts]
    size, is_real = fast_length(int(1.5 * max(lengths)) + 2), values.dtype.kind != "c"
    rows = np.ascontiguousarray(values, np.float32 if is_real else np.complex64).reshape(-1, values.shape[-1])
    taper = hann(max(lengths) if tapered else 0)
    powers = _summed_powers(rows.view(np.float32), is_real, np.array(parts), taper, size, plan(size, FORWARD))
    return Periodogram(
        powers.reshape(*values.shape[:-1], -1), sum(lengths) ** 2 / sum(each**2 for each in lengths), size
    )


@compiled
def _summed_powers(
    rows: np.ndarray, is_real: bool, parts: np.ndarray, taper: np.ndarray, size: int, plan: np.ndarray
) -> np.ndarray:
    """Two real segments share one transform: its two halves together hold the sum of their powers."""
    powers, sums = np.empty((len(rows), size // 2 + 1 if is_real else size), np.float32), np.empty(size + 1, np.float32)
    values, spare = np.empty(2 * size, np.float32), np.empty(2 * size, np.float32)
    for row in range(len(rows)):
        sums[:] = 0
        for first in range(0, len(parts), 1 + is_real):
            values[:] = 0
            for half in range(min(1 + is_real, len(parts) - first)):
                start, stop = parts[first + half, 0], parts[first + half, 1]
                if is_real:
                    source, target = rows[row, start:stop], values[half:]
                    for index in range(len(source)):
                        target[2 * index] = source[index]
                else:
                    source = rows[row, 2 * start : 2 * stop]
                    for index in range(len(source)):
                        values[index] = source[index]
            for index in range(len(taper)):
                values[2 * index] *= taper[index]
                values[2 * index + 1] *= taper[index]
            spectrum = transform(values, spare, plan)
            for place in range(size):
                sums[place] += spectrum[2 * place] ** 2 + spectrum[2 * place + 1] ** 2
        sums[size] = sums[0]
        for place in range(powers.shape[1]):
            mirror = np.uint64(size - place if is_real else place)
            powers[row, place] = np.float32(0.5) * (sums[place] + sums[mirror])
    return powers


@compiled
def floor_at(powers: np.ndarray, place: int, count: float) -> float:
    """The mean that noise would have in this bin. On a slope it errs high."""
    size = min(_FLOOR_BINS, len(powers))
    last, medians = len(powers) // size - 1, np.empty(3)
    for index in range(3):
        first = min(max(place // size + index - 1, 0), last) * size
        medians[index] = ranked(powers[first : first + size], size // 2)
    return max(medians[1], (medians[0] + medians[2]) / 2) / (1 - 0.31 / count) + 1e-30


@inner
def surprise_of(ratio: float, count: float) -> float:
    return count * (ratio - 1 - math.log(ratio)) if ratio > 1 else 0.0


@inner
def peak_place(powers: np.ndarray, index: int) -> float:
    """Between the bins, by a parabola through three magnitudes."""
    if not 0 < index < len(powers) - 1:
        return float(index)
    before, peak, after = math.sqrt(powers[index - 1]), math.sqrt(powers[index]), math.sqrt(powers[index + 1])
    bend = 2 * peak - before - after
    return index + (min(max(0.5 * (after - before) / bend, -0.5), 0.5) if bend > 0 else 0.0)


def find_lines(powers: np.ndarray, count: float, low: float, high: float, least: float, most: int) -> list[Line]:
    """Up to `most` lines between bins `low` and `high` with a surprise of `least`, the highest first."""
    first, stop = max(int(low), 1), min(int(high) + 2, len(powers) - 1)
    if stop <= first:
        return []
    powers = np.ascontiguousarray(powers[: stop + 2 * _FLOOR_BINS])
    return [Line(*row) for row in _lines(powers, first, stop, float(count), float(least), most).tolist()]


@compiled
def _lines(powers: np.ndarray, first: int, stop: int, count: float, least: float, most: int) -> np.ndarray:
    """A floor is dear, so it is worked out only for a block whose peak stands well over most of it."""
    lines, found, least_ratio = np.zeros((most + 1, 3)), 0, 1 + math.sqrt(2 * least / count)
    while surprise_of(1.05 * least_ratio, count) < least:
        least_ratio *= 1.05
    for start in range(first // _FLOOR_BINS * _FLOOR_BINS, stop, _FLOOR_BINS):
        block = powers[start : start + _FLOOR_BINS]
        is_whole = len(block) == _FLOOR_BINS
        if is_whole and count_over(block, highest(block) / max(least_ratio, lines[most - 1, 1])) > _FLOOR_BINS // 2:
            continue
        floor = floor_at(powers, start, count)
        for place in range(max(start, first), min(start + _FLOOR_BINS, stop)):
            ratio = powers[place] / floor
            is_high = ratio > max(least_ratio, lines[most - 1, 1]) and surprise_of(ratio, count) >= least
            if is_high and powers[place] >= highest(powers[max(place - _LINE_REACH, 0) : place + _LINE_REACH + 1]):
                row, found = found, min(found + 1, most)
                while row and lines[row - 1, 1] < ratio:
                    for column in range(3):
                        lines[row, column] = lines[row - 1, column]
                    row -= 1
                lines[row, 0], lines[row, 1] = peak_place(powers, place), ratio
                lines[row, 2] = surprise_of(ratio, count)
    return lines[:found]


def is_steady(values: np.ndarray, frequency: float, least_share: float = 0.0) -> bool:
    """A note, a vowel or a preamble is a line too, but does not keep its level and phase from start to end."""
    length = len(values) // 4
    parts = (values * oscillator(-frequency, len(values)))[: 4 * length].reshape(4, -1) @ hann(length)
    levels = np.abs(parts)
    is_strong = 2 * (levels.sum() / (2 * length)) ** 2 >= least_share * values.var()
    return bool(is_strong and levels.min() > 0.45 * levels.max() and abs(parts.sum()) > 0.93 * levels.sum())
