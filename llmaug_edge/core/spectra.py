"""A short spectrogram, for pictures."""

import numpy as np

from llmaug_edge.core.dsp import TINY, power, stretched_means
from llmaug_edge.core.fourier import fft


def levels_db(iq: np.ndarray, bins: int, columns: int) -> np.ndarray:
    """A row for each bin, from the highest frequency down, and `columns` steps of time, however long `iq` is."""
    iq = np.resize(iq, max(len(iq), bins))
    segments = np.lib.stride_tricks.sliding_window_view(iq, bins)[:: int(np.clip(len(iq) // columns, 1, bins // 2))]
    spectra = stretched_means(power(np.fft.fftshift(fft(segments * np.hanning(bins)), axes=1)), columns)
    return 10 * np.log10(spectra.T[::-1] + TINY)
