"""OFDM, by its cyclic prefix: the end of each symbol repeats its start, one subcarrier period later."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from llmaug_edge.core.dsp import TINY, block_means, power, stretched_means
from llmaug_edge.core.fourier import fast_length, fft, ifft
from llmaug_edge.core.samples import Cutout
from llmaug_edge.measure.baseband import Band
from llmaug_edge.measure.lines import Line, find_lines, floor_of, peak_place, periodogram, surprise_of

_WHITENING_BANDS = 24
# A bin this far above its band is a spur, and would correlate at every lag.
_SPUR = 6.0
_LEAST_SUBCARRIERS, _LEAST_SYMBOLS = 20, 3
_LEAST_GUARD, _MOST_GUARD = 0.02, 0.85
_MOST_LAGS = 8
# The surprise needed of a lag that was searched for, and of one that a standard names.
_FOUND_SURPRISE, _NAMED_SURPRISE = 14.0, 5.0
# Short symbols come in packets whose timings do not agree.
_SHORT_LAG, _PACKET_SYMBOLS, _FRAME_SYMBOLS = 200, 24, 256


@dataclass(frozen=True)
class Prefix:
    spacing_hz: float
    guard_share: float
    surprise: float

    @property
    def symbol_s(self) -> float:
        return (1 + self.guard_share) / self.spacing_hz


class Repeats:
    """A whitened cutout, and how strongly it repeats at each lag."""

    def __init__(self, cutout: Cutout, rate_hz: float, band: Band) -> None:
        size = fast_length(len(cutout.iq))
        spectrum = np.roll(fft(cutout.iq, size), size // 2 - round(band.centre_hz / rate_hz * size))
        kept = min(fast_length(max(int(1.6 * size * band.width_hz / rate_hz), 2 * _WHITENING_BANDS)), size)
        spectrum = spectrum[size // 2 - kept // 2 :][:kept]
        powers = power(spectrum)
        levels = stretched_means(powers, _WHITENING_BANDS).astype(np.float32) + TINY
        noise = max(cutout.noise_power / cutout.passband, 0.003 * float(np.sort(levels)[-6]))
        shares = np.maximum(1 - noise / levels, np.minimum(0.1, levels / noise) ** 2)
        lengths = np.diff(np.arange(_WHITENING_BANDS + 1) * kept // _WHITENING_BANDS)
        spectrum *= np.sqrt(shares.repeat(lengths) / np.maximum(levels.repeat(lengths), powers / _SPUR))
        self._spectrum = np.fft.ifftshift(spectrum)
        self.rate_hz, self._width_hz = rate_hz * kept / size, band.width_hz
        self.iq = ifft(self._spectrum)

    @cached_property
    def _correlation(self) -> np.ndarray:
        return power(ifft(power(self._spectrum).astype(np.complex64))[: len(self.iq) // _LEAST_SYMBOLS])

    @cached_property
    def _floor(self) -> np.ndarray:
        return floor_of(self._correlation, 1)

    def peak_near(self, lag_s: float, tolerance: float) -> Line | None:
        """The highest correlation within `tolerance`, a share, of a lag. Its place is in samples."""
        lag = lag_s * self.rate_hz
        first, stop = round(lag * (1 - tolerance) - 0.3), round(lag * (1 + tolerance) + 0.3) + 1
        if first < 4 or stop >= len(self._correlation):
            return None
        index = first + int(self._correlation[first:stop].argmax())
        ratio = float(self._correlation[index] / self._floor[index])
        if self._correlation[index] < self._correlation[index - 1 : index + 2].max():
            return None
        return Line(peak_place(self._correlation, index), ratio, surprise_of(ratio, 1))

    def prefix_near(self, spacing_hz: float, tolerance: float) -> Prefix | None:
        peak = self.peak_near(1 / spacing_hz, tolerance)
        return self._prefix(peak) if peak and peak.surprise > _NAMED_SURPRISE else None

    def find_prefix(self) -> Prefix | None:
        """Pilots repeat at fractions of the true lag too, in step with the same symbols, so the longest lag wins."""
        shortest = _LEAST_SUBCARRIERS * self.rate_hz / self._width_hz
        peaks = find_lines(self._correlation, 1, shortest, len(self._correlation), _FOUND_SURPRISE, _MOST_LAGS)
        first = next(filter(None, map(self._prefix, peaks)), None)
        if not first:
            return None
        low, high = self.rate_hz / first.spacing_hz * 1.03, self.rate_hz * first.symbol_s / (1 + _LEAST_GUARD)
        longer = sorted(find_lines(self._correlation, 1, low, high, _FOUND_SURPRISE, 4), reverse=True)
        prefixes = filter(None, map(self._prefix, longer))
        return next((each for each in prefixes if abs(each.symbol_s / first.symbol_s - 1) < 0.01), first)

    def _prefix(self, peak: Line) -> Prefix | None:
        """A true prefix repeats for a short while once a symbol, which frames and preambles do not."""
        lag = round(peak.place)
        block = max(lag // 12, 1)
        products = block_means(self.iq[lag:] * self.iq[:-lag].conj(), block)
        symbols = _PACKET_SYMBOLS if lag < _SHORT_LAG else _FRAME_SYMBOLS
        segment = min(symbols * lag // block, len(products))
        powers, count, size = periodogram(products, [(0, len(products))], segment)
        both = powers[1 : size // 2] + powers[: -(size // 2) : -1]
        per_lag = size * block / peak.place
        first, stop = int(per_lag / (1 + _MOST_GUARD)), int(per_lag / (1 + _LEAST_GUARD) + 0.5)
        if stop - first < 2 or stop >= len(both):
            return None
        window = both[first:stop]
        # Lightly loaded frames add lower lines that are nearly as strong.
        index = first + int(np.flatnonzero(window >= 0.7 * window.max())[-1])
        index += int(both[index - 1 : index + 1].argmax()) - 1
        guard_share = per_lag / (peak_place(both, index) + 1) - 1
        expected = 2 * float(powers[[0, 1, -1]].max()) * np.sinc(guard_share / (1 + guard_share)) ** 2
        floor = float(np.median(both[first // 2 : 3 * stop]))
        surprise = surprise_of(float(both[index]) / (floor + TINY), 2 * count)
        if surprise < 7 or not 0.25 * expected < both[index] - floor < 3 * expected or guard_share < _LEAST_GUARD:
            return None
        return Prefix(self.rate_hz / peak.place, guard_share, peak.surprise + surprise)
