"""Slide some words along a signal's symbols. This runs for a dozen forms on every signal that is not plain."""

import numpy as np

from llmaug_edge.core.compiled import compiled, inner
from llmaug_edge.core.lanes import LANE_COUNT, load, repeated, store

# So many places are tried at once, which reads past the last.
SPARE_VALUES = 4 * LANE_COUNT
_LEAST_FIT = 0.62


def planes_of(rows: np.ndarray, spare: int = 0) -> np.ndarray:
    """(part, row, symbol), with one part if they are real and two if complex, and `spare` zeros after each row."""
    parts = (rows.real, rows.imag) if np.iscomplexobj(rows) else (rows,)
    planes = np.zeros((len(parts), len(rows), rows.shape[1] + spare), np.float32)
    planes[:, :, : rows.shape[1]] = parts
    return planes


@inner
def _add_products(values: np.ndarray, word: np.ndarray, sign: float, sums: np.ndarray) -> None:
    for at in range(0, len(sums), SPARE_VALUES):
        a = b = c = d = repeated(0)
        for symbol in range(len(word)):
            weight, first = repeated(word[symbol]), at + symbol
            a, b = a + weight * load(values, first), b + weight * load(values, first + 8)
            c, d = c + weight * load(values, first + 16), d + weight * load(values, first + 24)
        for lanes, place in ((a, at), (b, at + 8), (c, at + 16), (d, at + 24)):
            store(sums, place, load(sums, place) + lanes * repeated(sign))


@inner
def _add_variances(values: np.ndarray, length: int, count: int, variances: np.ndarray) -> None:
    """Of each window, times its length, and a little more: a flat one fits nothing."""
    total = squares = 0.0
    for place in range(count + length - 1):
        total, squares = total + values[place], squares + np.float64(values[place]) ** 2
        if place >= length - 1:
            first = np.uint64(place - length + 1)
            variances[first] += 1.001 * squares - total**2 * (1 / length)
            total, squares = total - values[first], squares - np.float64(values[first]) ** 2


@compiled
def best_fits(values: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The peaks of the share of a window's variance that one of the words explains, and their places.

    The rows of `values` are one signal at timings in turn, and places count those. Words are centred, of unit length.
    """
    phases, length = values.shape[1], words.shape[2]
    count = values.shape[2] - SPARE_VALUES - length + 1
    fits, work = (
        np.empty(count * phases, np.float32),
        np.empty((4, -(-count // SPARE_VALUES) * SPARE_VALUES), np.float32),
    )
    explained, variances, real, imaginary = work[0], work[1], work[2], work[3]
    for phase in range(phases):
        work[:] = 0
        for part in range(len(values)):
            _add_variances(values[part, phase], length, count, variances)
        for word in range(words.shape[1]):
            for part in range(len(values)):
                _add_products(values[part, phase], words[part, word], 1.0, real)
                if len(values) > 1:
                    _add_products(values[part, phase], words[1 - part, word], 2.0 * part - 1, imaginary)
            for place in range(len(real)):
                explained[place] = max(explained[place], real[place] ** 2 + imaginary[place] ** 2)
                real[place] = imaginary[place] = 0
        for place in range(count):
            fits[np.uint64(place * phases + phase)] = explained[place] / (abs(variances[place]) + np.float32(1e-30))
    places, peaks, found = np.empty(len(fits), np.int64), np.empty(len(fits), np.float32), 0
    for place in range(len(fits)):
        if _LEAST_FIT < fits[place] < 1:
            is_peak = place > 0
            for other in range(max(place - phases, 0), min(place + phases + 1, len(fits))):
                is_peak &= fits[other] < fits[place] or (fits[other] == fits[place] and other >= place)
            places[found], peaks[found], found = place, fits[place], found + is_peak
    return places[:found], peaks[:found]
