"""OFDM, by its cyclic prefix: the end of each symbol repeats its start, one subcarrier period later."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.dsp import TINY, block_means, power
from llmaug_edge.core.fourier import fast_length, fft, ifft
from llmaug_edge.core.samples import Cutout
from llmaug_edge.core.statistics import ranked, sum_of
from llmaug_edge.measure.baseband import FITTED_CHANNEL_HZ, Band
from llmaug_edge.measure.clock import values_at
from llmaug_edge.measure.lines import Line, find_lines, floor_at, peak_place, periodogram, surprise_of

_WHITENING_BANDS = 24
# A bin this far above its band is a spur, and would correlate at every lag.
_SPUR = 6.0
_LEAST_SUBCARRIERS, _LEAST_SYMBOLS, _LEAST_FOUND_SYMBOLS = 20, 3, 8
_LEAST_GUARD, _MOST_GUARD = 0.02, 0.85
_MOST_LAGS = 6
# Sound cards are the worst.
CLOCK_TOLERANCE = 0.002
# The surprise needed of a lag that was searched for, and of one that a standard names.
_FOUND_SURPRISE, _NAMED_SURPRISE = 14.0, 4.0
# Short symbols come in packets whose timings do not agree.
_SHORT_LAG, _PACKET_SYMBOLS, _FRAME_SYMBOLS = 200, 24, 256
# No standard with closer subcarriers sends packets, and a wandering line echoes at their lags.
_LEAST_PACKET_SPACING_HZ = 50e3


@dataclass(frozen=True)
class Prefix:
    spacing_hz: float
    guard_share: float | None
    surprise: float


@compiled
def _whitened(spectrum: np.ndarray, first: int, kept: int, noise: float) -> np.ndarray:
    """`kept` bins from `first` on, with their middle at zero. Each band counts by its share that is signal."""
    band, powers = np.empty(kept, np.complex64), np.empty(kept, np.float32)
    levels, whitened = np.empty(_WHITENING_BANDS, np.float32), np.empty(kept, np.complex64)
    for place in range(kept):
        band[place] = spectrum[first + place - len(spectrum)]
    for place in range(kept):
        powers[place] = band[place].real ** 2 + band[place].imag ** 2
    for index in range(_WHITENING_BANDS):
        own = powers[index * kept // _WHITENING_BANDS : (index + 1) * kept // _WHITENING_BANDS]
        levels[index] = sum_of(own) / len(own) + 1e-30
    noise = max(noise, 0.003 * float(ranked(levels, _WHITENING_BANDS - 6)))
    for index in range(_WHITENING_BANDS):
        level = levels[index]
        share = np.float32(max(1 - noise / level, min(0.1, level / noise) ** 2))
        own = powers[index * kept // _WHITENING_BANDS : (index + 1) * kept // _WHITENING_BANDS]
        for place in range(len(own)):
            own[place] = np.sqrt(share / max(level, own[place] * np.float32(1 / _SPUR)))
    for place in range(kept):
        whitened[place - kept // 2] = complex(band[place].real * powers[place], band[place].imag * powers[place])
    return whitened


class Repeats:
    """A whitened cutout, and how strongly it repeats at each lag."""

    def __init__(self, cutout: Cutout, rate_hz: float, band: Band) -> None:
        size = fast_length(len(cutout.iq))
        # A wide channel was cut to fit its signal, whose power may be heaped on a few subcarriers.
        is_fitted = rate_hz * cutout.passband > FITTED_CHANNEL_HZ
        centre_hz, width_hz = (0, 1.1 * rate_hz * cutout.passband) if is_fitted else (band.centre_hz, 2 * band.width_hz)
        kept = min(fast_length(max(int(size * width_hz / rate_hz), 2 * _WHITENING_BANDS)), size)
        first = (round(centre_hz / rate_hz * size) - kept // 2) % size
        self._spectrum = _whitened(fft(cutout.iq, size), first, kept, cutout.noise_power / cutout.passband)
        self.rate_hz, self._width_hz = rate_hz * kept / size, band.width_hz
        self.iq = ifft(self._spectrum)

    @cached_property
    def _correlation(self) -> np.ndarray:
        return power(ifft(power(self._spectrum).astype(np.complex64))[: len(self.iq) // _LEAST_SYMBOLS])

    def peak_near(self, lag_s: float, tolerance: float) -> Line | None:
        """The highest correlation within `tolerance`, a share, of a lag. Its place is in samples."""
        lag = lag_s * self.rate_hz
        first, stop = round(lag * (1 - tolerance) - 0.3), round(lag * (1 + tolerance) + 0.3) + 1
        if first < 4 or stop >= len(self._correlation):
            return None
        index = first + int(self._correlation[first:stop].argmax())
        ratio = float(self._correlation[index]) / floor_at(self._correlation, index, 1.0)
        if self._correlation[index] < self._correlation[index - 1 : index + 2].max():
            return None
        return Line(peak_place(self._correlation, index), ratio, surprise_of(ratio, 1))

    def named_prefix(self, spacing_hz: float, guard_shares: Iterable[float]) -> Prefix | None:
        """Less is asked of a lag that a standard names. In short packets the preamble drowns the symbols' rhythm."""
        peak = self.peak_near(1 / spacing_hz, CLOCK_TOLERANCE)
        if not peak or peak.surprise < _NAMED_SURPRISE / 2:
            return None
        rhythm = self._rhythm(peak.place)
        surprise, guard_share = max((rhythm.surprise(share, 0.12, 30), share) for share in guard_shares)
        is_long = len(self.iq) > _LEAST_FOUND_SYMBOLS * min(peak.place, 2048)
        if is_long and surprise > _NAMED_SURPRISE and peak.surprise + surprise > _FOUND_SURPRISE:
            return Prefix(self.rate_hz / peak.place, guard_share, peak.surprise + surprise)
        is_packet = (
            spacing_hz > _LEAST_PACKET_SPACING_HZ and peak.place < _SHORT_LAG and peak.surprise > _FOUND_SURPRISE
        )
        return Prefix(self.rate_hz / peak.place, None, peak.surprise) if is_packet else None

    def find_prefix(self) -> Prefix | None:
        """Pilots repeat at fractions of the true lag too, and may be the stronger, so a longer lag wins."""
        shortest = _LEAST_SUBCARRIERS * self.rate_hz / self._width_hz
        longest = len(self.iq) / _LEAST_FOUND_SYMBOLS
        peaks = find_lines(self._correlation, 1, shortest, longest, _FOUND_SURPRISE, _MOST_LAGS)
        first = next(filter(None, map(self._prefix, peaks)), None)
        if not first:
            return None
        lag = self.rate_hz / first.spacing_hz
        longer = find_lines(self._correlation, 1, 1.03 * lag, min(2.05 * lag, longest), _FOUND_SURPRISE, 3)
        return next(filter(None, map(self._prefix, longer)), first)

    def _prefix(self, peak: Line) -> Prefix | None:
        rhythm = self._rhythm(peak.place)
        guard_share = rhythm.likeliest_guard()
        if not guard_share or (surprise := rhythm.surprise(guard_share, 0.4, 5)) < 7:
            return None
        return Prefix(self.rate_hz / peak.place, guard_share, peak.surprise + surprise)

    def at_multiple_of(self, spacing_hz: float) -> tuple[np.ndarray, int]:
        """The samples at a rate that is an even number of times `spacing_hz`, nearly, and that number."""
        size = fast_length(int(self.rate_hz / spacing_hz + 0.999))
        step = self.rate_hz / (size * spacing_hz)
        # A transform of that very length would be slow, so this reads between the samples at twice the rate.
        half, spectrum = len(self.iq) // 2, np.zeros(2 * len(self.iq), np.complex64)
        spectrum[:half], spectrum[-half:] = self._spectrum[:half], self._spectrum[-half:]
        return values_at(ifft(spectrum, out=spectrum), np.arange(0, len(spectrum), 2 * step)), size

    def products(self, lag: int) -> np.ndarray:
        return self.iq[lag:] * self.iq[:-lag].conj()

    def _rhythm(self, lag: float) -> _Rhythm:
        block = max(round(lag) // 12, 1)
        products = block_means(self.products(round(lag)), block)
        symbols = _PACKET_SYMBOLS if lag < _SHORT_LAG else _FRAME_SYMBOLS
        powers, count, size = periodogram(products, [(0, len(products))], int(symbols * lag / block))
        return _Rhythm(powers + np.roll(powers[::-1], 1), 2 * count, size * block / lag)


@dataclass(frozen=True)
class _Rhythm:
    """How the likeness at one lag comes and goes. A true prefix is alike once a symbol; frames and preambles are not.

    Bin `per_lag` of `powers` is one cycle in each lag.
    """

    powers: np.ndarray
    count: float
    per_lag: float

    def likeliest_guard(self) -> float | None:
        first, stop = int(self.per_lag / (1 + _MOST_GUARD)), int(self.per_lag / (1 + _LEAST_GUARD) + 0.5)
        if stop - first < 2:
            return None
        window = self.powers[first:stop]
        # Lightly loaded frames add lower lines that are nearly as strong.
        index = first + int(np.flatnonzero(window >= 0.7 * window.max())[-1])
        index += int(self.powers[index - 1 : index + 1].argmax()) - 1
        guard_share = self.per_lag / peak_place(self.powers, index) - 1
        return guard_share if _LEAST_GUARD < guard_share < _MOST_GUARD else None

    def surprise(self, guard_share: float, least: float, most: float) -> float:
        """Zero unless the line has from `least` to `most` times the power that such a prefix would give it."""
        place = self.per_lag / (1 + guard_share)
        line = float(self.powers[int(place) : int(place) + 2].max())
        floor = float(np.median(self.powers[int(0.3 * place) : int(3 * place) + 2])) + TINY
        expected = float(self.powers[:2].max()) * np.sinc(guard_share / (1 + guard_share)) ** 2
        return surprise_of(line / floor, self.count) if least < (line - floor) / (expected + TINY) < most else 0.0
