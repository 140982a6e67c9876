"""Spectrograms: the power spectra of short frames."""

import numpy as np

from llmaug_edge.core.butterflies import product, transform
from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.dsp import TINY, power, stretched_means
from llmaug_edge.core.fourier import FORWARD, fast_length, fft, frozen_parts, plan
from llmaug_edge.core.lanes import LANE_COUNT, load, picker, repeated, store

_reals, _imaginaries = picker(0, 2, 4, 6, 8, 10, 12, 14), picker(1, 3, 5, 7, 9, 11, 13, 15)
_interleaved = picker(0, 8, 1, 9, 2, 10, 3, 11)


def frame_powers(
    iq: np.ndarray, window: np.ndarray, hop: int, size: int = 0, dc: complex = 0j, out: np.ndarray | None = None
) -> np.ndarray:
    """(frame, bin) power of `iq` less `dc`, through a complex64 window. Its length and `size` are fast lengths."""
    size, count = size or len(window), max((iq.size - len(window)) // hop + 1, 0)
    if size != fast_length(size) or len(window) != fast_length(len(window)) or len(window) > size:
        raise ValueError(f"a window of {len(window)} in a transform of {size} is no fast length")
    out = np.empty((count, size), np.float32) if out is None else out[:count]
    _fill_powers(frozen_parts(iq).reshape(-1), window.view(np.float32), hop, complex(dc), plan(size, FORWARD), out)
    return out


@compiled
def _fill_powers(
    parts: np.ndarray, window: np.ndarray, hop: int, dc: complex, plan: np.ndarray, out: np.ndarray
) -> None:
    size, offset = out.shape[1], _interleaved(repeated(dc.real), repeated(dc.imag))
    values, spare = np.empty(2 * size, np.float32), np.empty(2 * size, np.float32)
    for row in range(len(out)):
        for at in range(0, len(window), LANE_COUNT):
            store(values, at, product(load(parts, 2 * row * hop + at) - offset, load(window, at)))
        for at in range(len(window), len(values), LANE_COUNT):
            store(values, at, repeated(0))
        spectrum = transform(values, spare, plan)
        for at in range(0, size, LANE_COUNT):
            one, other = load(spectrum, 2 * at), load(spectrum, 2 * at + LANE_COUNT)
            store(out, row * size + at, _reals(one * one, other * other) + _imaginaries(one * one, other * other))


def levels_db(iq: np.ndarray, bins: int, columns: int) -> np.ndarray:
    """A row for each bin, from the highest frequency down, and `columns` steps of time, however long `iq` is."""
    iq = np.resize(iq, max(len(iq), bins))
    segments = np.lib.stride_tricks.sliding_window_view(iq, bins)[:: int(np.clip(len(iq) // columns, 1, bins // 2))]
    spectra = stretched_means(power(np.fft.fftshift(fft(segments * np.hanning(bins)), axes=1)), columns)
    return 10 * np.log10(spectra.T[::-1] + TINY)
