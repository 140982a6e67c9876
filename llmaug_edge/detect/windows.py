"""Take the whole band in fixed windows, in place of detection."""

import numpy as np

from llmaug_edge.core.clipping import is_clipped
from llmaug_edge.core.dsp import decibels, hann, power, quantile
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.fourier import fft
from llmaug_edge.core.samples import Cutout, Detection, Tuning
from llmaug_edge.detect.channel import MAX_CUTOUT_SAMPLES
from llmaug_edge.detect.reblocker import Reblocker

MIN_WINDOW_SAMPLES, MAX_WINDOW_SAMPLES = 128, 2**24
_BINS = 64


def whole_band(iq: np.ndarray, rate_hz: float, sample_start: int = 0) -> Detection:
    """All of `iq` as one signal. The noise is judged from the quietest part of the band."""
    iq, sample_count = iq[:MAX_CUTOUT_SAMPLES], len(iq)
    centred = iq - iq.mean()
    bins = min(_BINS, len(iq))
    taper = hann(bins)
    spectrum = power(fft(centred[: len(iq) // bins * bins].reshape(-1, bins) * taper)).mean(axis=0)
    spectrum /= taper @ taper / bins
    total, noise = float(spectrum.mean()), quantile(spectrum, 0.1)
    return Detection(
        sample_start=sample_start,
        sample_count=sample_count,
        lower_hz=-rate_hz / 2,
        upper_hz=rate_hz / 2,
        snr_db=decibels(max(total - noise, 1e-3 * total, 1e-23) / max(noise, 1e-12 * total, 1e-20)),
        power_dbfs=decibels(total),
        clipped=is_clipped(iq),
        cutout=Cutout(centred, rate_hz, 1.0, noise),
    )


class Windower:
    """Has the detector's interface. A last window of less than half the length is left out."""

    known = None

    def __init__(self, tuning: Tuning, first_sample: int, window_s: float) -> None:
        self._rate_hz, self.settled_sample = tuning.rate_hz, first_sample
        self._size = round(window_s * tuning.rate_hz)
        if not MIN_WINDOW_SAMPLES <= self._size <= MAX_WINDOW_SAMPLES:
            raise InputError(
                f"a window of {window_s:g} s holds {self._size} samples; choose --window between "
                f"{MIN_WINDOW_SAMPLES / self._rate_hz:.3g} and {MAX_WINDOW_SAMPLES / self._rate_hz:.3g}"
            )
        self._windows = Reblocker(self._size)
        self.skipping, self.skipped_count = False, 0

    def feed(self, iq: np.ndarray) -> list[Detection]:
        return self._take(list(self._windows.feed(iq)))

    def finish(self) -> list[Detection]:
        rest = self._windows.rest()
        return self._take([rest] if len(rest) >= self._size / 2 else [])

    def _take(self, windows: list[np.ndarray]) -> list[Detection]:
        first, self.settled_sample = self.settled_sample, self.settled_sample + len(windows) * self._size
        if self.skipping:
            self.skipped_count += len(windows)
            return []
        return [whole_band(window, self._rate_hz, first + index * self._size) for index, window in enumerate(windows)]
