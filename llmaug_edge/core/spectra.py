"""Spectrograms: the power spectra of short frames."""

import numpy as np

from llmaug_edge.core.butterflies import as_lanes, product, transform
from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.dsp import TINY, power, stretched_means
from llmaug_edge.core.fourier import FORWARD, fast_length, fft, frozen_parts, plan
from llmaug_edge.core.lanes import LANE_COUNT, load, picker, repeated, store

_reals, _imaginaries = picker(0, 2, 4, 6, 8, 10, 12, 14), picker(1, 3, 5, 7, 9, 11, 13, 15)


def frame_powers(iq: np.ndarray, window: np.ndarray, hop: int, size: int = 0, dc: complex = 0j) -> np.ndarray:
    """(frame, bin) power of `iq` less `dc`, through a complex64 window. Its length and `size` are fast lengths."""
    size = size or len(window)
    if size != fast_length(size) or len(window) != fast_length(len(window)) or len(window) > size:
        raise ValueError(f"a window of {len(window)} in a transform of {size} is no fast length")
    powers = np.empty((max((iq.size - len(window)) // hop + 1, 0), size), np.float32)
    fill_powers(frozen_parts(iq), window, hop, complex(dc), plan(size, FORWARD), powers, powers[:0])
    return powers


@compiled
def fill_powers(
    parts: np.ndarray, taper: np.ndarray, hop: int, dc: complex, plan: np.ndarray, out: np.ndarray, means: np.ndarray
) -> None:
    """`frame_powers`, unchecked. Any rows of `means` get those of equal groups of frames, while they are at hand.

    The length of those rows is that of the transform; the rows of `out` may be longer.
    """
    size, offset, window = means.shape[1], as_lanes(dc), taper.view(np.float32)
    values, spare = np.empty(2 * size, np.float32), np.empty(2 * size, np.float32)
    group = len(out) // max(len(means), 1)
    for row in range(len(out)):
        for at in range(0, len(window), LANE_COUNT):
            store(values, at, product(load(parts, 2 * row * hop + at) - offset, load(window, at)))
        for at in range(len(window), len(values), LANE_COUNT):
            store(values, at, repeated(0))
        spectrum, first, is_first = transform(values, spare, plan), row // group * size, row % group == 0
        for at in range(0, size, LANE_COUNT):
            one, other = load(spectrum, 2 * at), load(spectrum, 2 * at + LANE_COUNT)
            powers = _reals(one * one, other * other) + _imaginaries(one * one, other * other)
            store(out, row * out.shape[1] + at, powers)
            if len(means):
                before = repeated(0) if is_first else load(means, first + at)
                store(means, first + at, before + powers * repeated(1 / group))


def levels_db(iq: np.ndarray, bins: int, columns: int) -> np.ndarray:
    """A row for each bin, from the highest frequency down, and `columns` steps of time, however long `iq` is."""
    iq = np.resize(iq, max(len(iq), bins))
    segments = np.lib.stride_tricks.sliding_window_view(iq, bins)[:: int(np.clip(len(iq) // columns, 1, bins // 2))]
    spectra = stretched_means(power(np.fft.fftshift(fft(segments * np.hanning(bins)), axes=1)), columns)
    return 10 * np.log10(spectra.T[::-1] + TINY)
