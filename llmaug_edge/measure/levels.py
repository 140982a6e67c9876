"""How well a signal's values at its symbols fall on a few levels, and whether they bear data."""

import numpy as np

from llmaug_edge.core.compiled import compiled, inner
from llmaug_edge.core.statistics import at_share

LEAST_CHANGES = 12
# Periods of up to this many symbols are tried. In data, fewer of the changes recur after any one of them.
_LONGEST_PERIOD, _MOST_RECURRING_SHARE = 12, 0.88


@inner
def _determinant(rows: np.ndarray, columns: tuple[int, int, int]) -> float:
    (first, second, third), total = columns, 0.0
    for row in range(3):
        below, last = rows[(row + 1) % 3], rows[(row + 2) % 3]
        total += rows[row, first] * (below[second] * last[third] - below[third] * last[second])
    return total


@compiled
def fit_levels(values: np.ndarray, levels: int) -> tuple[float, float, np.ndarray]:
    """The miss, the outermost level, and each symbol's level from -1 to 1. Neighbours may leak into a symbol."""
    tail, steps = 0.012 if levels == 2 else 0.05, levels - 1
    low, high = at_share(values, tail), at_share(values, 1 - tail)
    middle, own, leak = (low + high) / 2, (high - low) / 2 + 1e-30, 0.0
    # A constant, each symbol's level, the sum of its neighbours', and the value that those three are to explain.
    terms, sums = np.zeros((4, len(values))), np.empty((3, 4))
    for index in range(len(values)):
        terms[0, index], terms[3, index] = 1, min(max(values[index], middle - 1.5 * own), middle + 1.5 * own)
    for _ in range(levels):
        for index in range(len(values)):
            place = (terms[3, index] - middle - leak * terms[2, index] * (levels > 2)) * (steps / 2 / own)
            terms[1, index] = np.rint(min(max(place + steps / 2, 0), steps)) * (2 / steps) - 1
        for index in range(len(values) - 2):
            terms[2, index + 1] = terms[1, index] + terms[1, index + 2]
        for row in range(3):
            for column in range(4):
                total = 1e-6 * (row == column)
                for index in range(len(values)):
                    total += terms[row, index] * terms[column, index]
                sums[row, column] = total
        whole = _determinant(sums, (0, 1, 2))
        middle, own = _determinant(sums, (3, 1, 2)) / whole, _determinant(sums, (0, 3, 2)) / whole
        leak = _determinant(sums, (0, 1, 3)) / whole
        if not own > 2 * abs(leak):
            return 1.0, 0.0, terms[1]
    misses = count = 0.0
    for index in range(len(values)):
        if abs(terms[2, index] - 2 * terms[1, index]) > 1e-9:  # Within a long run any rate fits.
            misses += abs(terms[3, index] - middle - own * terms[1, index] - leak * terms[2, index])
            count += 1
    return 1.2 * misses / count * steps / own, own + 2 * leak, terms[1]


@compiled
def is_periodic(decided: np.ndarray) -> bool:
    """A tone or a sweep falls on levels too, but bears no data."""
    last, changes, most = len(decided) - 1, 0, 0
    recurring = np.zeros(_LONGEST_PERIOD + 1, np.int64)
    for index in range(last):
        if decided[index] != decided[index + 1]:
            changes += 1
            for period in range(2, _LONGEST_PERIOD + 1):
                later, next_later = decided[min(index + period, last)], decided[min(index + period + 1, last)]
                recurring[period] += later == decided[index] and next_later == decided[index + 1]
                most = max(most, recurring[period])
    return changes < LEAST_CHANGES or most > _MOST_RECURRING_SHARE * changes
