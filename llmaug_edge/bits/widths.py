"""Sort the marks or the spaces of a pulse train into the few widths that its sender uses."""

import math
from dataclasses import dataclass

import numpy as np

from llmaug_edge.core.compiled import compiled

_STEPS_PER_OCTAVE, _STEPS = 16, 320
_SMOOTHING = (1.0, 3.0, 5.0, 6.001, 5.0, 3.0, 1.0)
# No protocol asks a receiver to tell two widths apart that are closer than this many steps: 1.24 to 1.
_APART = 5
_MOST_KINDS = 8
# Added to every width, in samples, since an edge is never placed better than to a part of one.
_EDGE_DOUBT = 1.0


@dataclass(frozen=True)
class Widths:
    """`centres` rise. `kinds` holds, for each width, the index of the nearest, or one more than the last if it is
    far from all of them.
    """

    centres: list[float]
    counts: list[int]
    kinds: np.ndarray


def sort_widths(widths: np.ndarray) -> Widths:
    centres, counts, kinds = _sorted(widths)
    return Widths(centres.tolist(), counts.tolist(), kinds)


@compiled
def _sorted(widths: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The kinds are the peaks of a smoothed histogram over the logarithm of the width."""
    steps, density = np.empty(len(widths), np.int64), np.zeros(_STEPS + 2 * _APART)
    for index in range(len(widths)):
        steps[index] = int(min(math.log2(max(widths[index], 0.0) + _EDGE_DOUBT) * _STEPS_PER_OCTAVE, _STEPS)) + _APART
        for offset in range(-3, 4 if steps[index] < _STEPS else -3):
            density[steps[index] + offset] += _SMOOTHING[offset + 3]
    heights, is_peak = np.zeros(len(density)), np.zeros(len(density), np.bool_)
    for step in range(1, len(density) - 1):
        heights[step] = density[step] * (density[step - 1] < density[step] >= density[step + 1])
    for _ in range(_MOST_KINDS):
        top = 0
        for step in range(len(heights)):
            top = step if heights[step] > heights[top] else top
        is_peak[top] = top > 0
        heights[max(top - _APART + 1, 0) : top + _APART] = 0
    peaks, found = np.empty(_MOST_KINDS + 1, np.int64), 0
    for step in range(len(is_peak)):
        peaks[found], found = step, found + is_peak[step]
    peaks = peaks[:found]
    sums, counts, kinds = np.zeros(len(peaks) + 1), np.zeros(len(peaks) + 1, np.int64), np.empty_like(steps)
    for index in range(len(widths)):
        kinds[index], least = len(peaks), _APART + 1
        for kind in range(len(peaks)):
            if abs(steps[index] - peaks[kind]) < least:
                kinds[index], least = kind, abs(steps[index] - peaks[kind])
        sums[kinds[index]] += widths[index]
        counts[kinds[index]] += 1
    for kind in range(len(peaks)):
        sums[kind] /= max(counts[kind], 1)
    return sums[:-1], counts[:-1], kinds
