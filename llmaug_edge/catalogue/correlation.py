"""Slide some words along a signal's symbols. This runs for a dozen forms on every signal that is not plain."""

import numpy as np

from llmaug_edge.core.compiled import compiled, inner
from llmaug_edge.core.lanes import LANE_COUNT, load, repeated, store
from llmaug_edge.core.statistics import count_over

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


@compiled
def running_sums(values: np.ndarray) -> np.ndarray:
    """From zero, along each row of `planes_of`: of each part, and last of the squares of all."""
    sums = np.zeros((len(values) + 1, values.shape[1], values.shape[2] + 1))
    for row in range(values.shape[1]):
        real = imaginary = squares = 0.0
        for place in range(values.shape[2]):
            x, y = np.float64(values[0, row, place]), np.float64(values[-1, row, place]) * (len(values) - 1)
            real, imaginary, squares = real + x, imaginary + y, squares + (x * x + y * y)
            sums[1, row, place + 1], sums[0, row, place + 1], sums[-1, row, place + 1] = imaginary, real, squares
    return sums


@inner
def _variances(sums: np.ndarray, row: int, length: int, out: np.ndarray) -> None:
    """Of each window, times its length, and a little more: a flat one fits nothing."""
    reals, imaginaries, squares, is_complex = sums[0, row], sums[1, row], sums[-1, row], len(sums) - 2
    later_reals, later_imaginaries, later_squares = reals[length:], imaginaries[length:], squares[length:]
    for place in range(len(out)):
        x, y = later_reals[place] - reals[place], (later_imaginaries[place] - imaginaries[place]) * is_complex
        out[place] = 1.001 * (later_squares[place] - squares[place]) - (x * x + y * y) * (1 / length)


@compiled
def best_fits(values: np.ndarray, sums: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The peaks of the share of a window's variance that one of the words explains, and their places.

    The rows of `values` are one signal at timings in turn, and places count those. Words are centred, of unit length.
    `sums` are the `running_sums` of the values.
    """
    phases, length = values.shape[1], words.shape[2]
    count = values.shape[2] - SPARE_VALUES - length + 1
    fits = np.empty((phases, count), np.float32)
    work = np.empty((4, -(-count // SPARE_VALUES) * SPARE_VALUES), np.float32)
    explained, variances, real, imaginary = work[0], work[1], work[2], work[3]
    for phase in range(phases):
        work[:] = 0
        _variances(sums, phase, length, variances[:count])
        for word in range(words.shape[1]):
            for part in range(len(values)):
                _add_products(values[part, phase], words[part, word], 1.0, real)
                if len(values) > 1:
                    _add_products(values[part, phase], words[1 - part, word], 2.0 * part - 1, imaginary)
            for place in range(len(real)):
                explained[place] = max(explained[place], real[place] ** 2 + imaginary[place] ** 2)
                real[place] = imaginary[place] = 0
        for place in range(count):
            fits[phase, place] = explained[place] / (abs(variances[place]) + np.float32(1e-30))
    return _peaks(fits)


@inner
def _peaks(fits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places and the heights of the good fits that are the best within a symbol."""
    phases, room = len(fits), count_over(fits.reshape(-1), _LEAST_FIT)
    places, peaks, found = np.empty(room + 1, np.int64), np.empty(room + 1, np.float32), 0
    for symbol in range(fits.shape[1] * (room > 0)):
        for phase in range(phases):
            fit, place = fits[phase, symbol], symbol * phases + phase
            if _LEAST_FIT < fit < 1:
                is_peak = place > 0
                for other in range(max(place - phases, 0), min(place + phases + 1, fits.size)):
                    rival = fits[other % phases, other // phases]
                    is_peak &= rival < fit or (rival == fit and other >= place)
                places[found], peaks[found], found = place, fit, found + is_peak
    return places[:found], peaks[:found]
