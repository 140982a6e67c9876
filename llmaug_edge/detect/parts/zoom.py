"""Closer looks in frequency, each from one transform of several frames."""

from functools import lru_cache

import numpy as np

from llmaug_edge.core.dsp import equal_weights, hann
from llmaug_edge.core.fourier import fft
from llmaug_edge.core.spectra import frame_powers
from llmaug_edge.detect.history import History

# A spectrum from this many looks is smooth enough to show its valleys.
_LOOKS, _LEAST_LOOKS = 32, 8
# The fastest streams can spare the time for only so many samples.
_MOST_SAMPLES = 800_000


@lru_cache(maxsize=8)
def _window(bins: int, zoom: int) -> np.ndarray:
    """Hann's, scaled as the grid's is, and turning so that each `zoom` fine bins make up one of the grid's."""
    window = hann(bins * zoom) * (zoom**0.5 / np.linalg.norm(hann(bins * zoom)))
    shift = 0.5 + (zoom - 1) / (2 * bins * zoom)
    return (window * np.exp(2j * np.pi * shift * np.arange(bins * zoom))).astype(np.complex64)


def fine_spectra(history: History, start_frame: int, zoom: int, count: int = 1) -> np.ndarray:
    """(look, fine bin) power, in which noise has the same as in the grid's bins."""
    iq, window = history.samples.get(start_frame, start_frame + zoom * count), _window(history.grid.bins, zoom)
    return frame_powers(iq, window, len(window), dc=history.dc_offset(start_frame))


class Zoom:
    """Signals that are on the air together share their transforms. Make a new one when the history moves on."""

    def __init__(self, history: History) -> None:
        self.history = history
        self._fine: dict[tuple[int, int], np.ndarray] = {}
        self._windows: dict[tuple[int, int], np.ndarray] = {}

    def looks(self, start_frame: int, lit: np.ndarray, bins: slice, zoom: int) -> np.ndarray | None:
        """(look, fine bin) power above the floor in the frames that `lit` flags, if those come in long enough runs."""
        lit, skipped = lit[: self.history.samples.stop - start_frame], -start_frame % zoom
        whole = lit[skipped : skipped + max(len(lit) - skipped, 0) // zoom * zoom].reshape(-1, zoom)
        numbers = (
            np.flatnonzero(whole.astype(np.float32) @ equal_weights(zoom) >= 0.5) + (start_frame + skipped) // zoom
        )
        if len(numbers) < _LEAST_LOOKS or len(numbers) * zoom < 0.5 * np.count_nonzero(lit):
            return None
        most = min(_LOOKS, _MOST_SAMPLES // (zoom * self.history.grid.bins))
        # Looks at round numbers are the likeliest to serve other signals too.
        numbers = numbers[np.argsort(-(numbers & -numbers), kind="stable")[:most]]
        own = slice(bins.start * zoom, bins.stop * zoom)
        return np.array([self._look(frame, zoom)[own] for frame in (numbers * zoom).tolist()]) - 1

    def _look(self, frame: int, zoom: int) -> np.ndarray:
        if (frame, zoom) not in self._fine:
            floor = self.history.floor(frame).repeat(zoom)
            self._fine[frame, zoom] = fine_spectra(self.history, frame, zoom)[0] / floor
        return self._fine[frame, zoom]

    def transform(self, start_frame: int, frame_count: int) -> np.ndarray:
        """Of these frames together, with no window, in a transform's own order and scale."""
        if (start_frame, frame_count) not in self._windows:
            iq = self.history.iq(start_frame, start_frame + frame_count)
            self._windows[start_frame, frame_count] = fft(iq, out=iq)
        return self._windows[start_frame, frame_count]
