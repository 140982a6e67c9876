"""Tell a signal from noise of the same spectrum, by what only a modulator does."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from llmaug_edge.core.dsp import TINY, block_means, mean, moving_mean, neighbourhoods, power, quantile, stretched_means
from llmaug_edge.core.fourier import fast_length, fast_length_within, fft, ifft, irfft, rfft
from llmaug_edge.detect.grid import SLOT_FRAMES, Grid
from llmaug_edge.detect.history import History

# Fewer independent samples than this show nothing reliably.
LEAST_SAMPLES = 1000
# Enough to show a weak prefix, and no more than a tile at 2.4 MS/s.
_MOST_TESTED_FRAMES, _MOST_TESTED_SAMPLES = 192, 2**18
# Whitening over a narrower share of the band would also remove the ripple that a cyclic prefix makes.
_WHITENING_SHARE = 1 / 20
# A bin this far over its surroundings is a spur, whose beats and echoes would pass for structure.
_SPUR_RATIO = 12.0
# The gain is evened out over this many samples, so that AGC is not taken for keying.
_GAIN_SAMPLES = 2048
# This share of Gaussian noise has under a quarter of its median power. Impulses hardly move it.
_NOISE_FADE_SHARE = 1 - 2**-0.25
_LEAST_FADE_CHANGE, _FADE_SIGMAS = 0.025, 6.0
# Noise alone makes a line this far over its surroundings once in 10^6 spectra.
_LINE_RATIO, _SURROUNDING_BINS = 28.0, 256
# Interference leaves fainter lines than this in a receiver's own noise.
_LEAST_CLOCK_DEPTH, _SLOWEST_CLOCK = 0.01, 0.2
# The power of the squared signal's strongest stretch over its median, for sidebands that mirror each other.
_MIRROR_RATIO, _MIRROR_STRETCHES = 4.0, 256
# Pilots and frame repeats may echo more strongly than the prefix does, so several lags are tried, and short ones
# are favoured.
_LAGS_TRIED, _LEAST_LAG, _LEAST_SYMBOLS, _LAG_RATIO = 12, 48, 8, 9.0
# The shortest prefix echoes with this share of the power, at 0 dB.
_LEAST_ECHO = 0.015
# A symbol is longer than the lag by a share within these bounds: a prefix's lag is nearly all of it, and pilots' a
# third.
_PREFIX_SHARES = (0.02, 2.6)
# So many lags are timed at once, each in so many steps. A beat is set against this many rates on either side.
_SYMBOLS_PER_LOOK, _STEPS_PER_SYMBOL, _BEAT_REACH = 64, 8, 8


@dataclass(frozen=True)
class Band:
    """The whitened spectrum of some bins of a stretch of samples, with its lowest bin first.

    `size` is the length of the stretch, and `first` the place of the lowest bin in its transform, from zero frequency.
    """

    spectrum: np.ndarray
    first: int
    size: int

    @cached_property
    def sample_count(self) -> int:
        """Of independent samples."""
        return int(np.count_nonzero(self.spectrum))

    @cached_property
    def iq(self) -> np.ndarray:
        return self._evened(len(self.spectrum))

    @cached_property
    def _fine_iq(self) -> np.ndarray:
        """At twice the rate, since an echo that falls between two samples loses most of its power."""
        return self._evened(2 * len(self.spectrum))

    def _evened(self, least_count: int) -> np.ndarray:
        iq = ifft(self.spectrum, fast_length(least_count))
        levels = stretched_means(power(iq), max(len(self.spectrum) // _GAIN_SAMPLES, 1))
        # A pause is left faint, not raised to the level of the signal.
        gains = (np.maximum(levels, 0.02 * levels.max()) + TINY) ** -0.5
        return iq * gains.astype(np.float32).repeat(np.diff(np.arange(len(gains) + 1) * len(iq) // len(gains)))

    @cached_property
    def fade_excess(self) -> float:
        """Below zero if it fades less often than noise, as PSK and FM do; above, if it is keyed. Else zero."""
        powers = power(self.iq)
        excess = np.count_nonzero(powers < 0.25 * np.sort(powers)[len(powers) // 2]) / len(powers) - _NOISE_FADE_SHARE
        return excess if abs(excess) > max(_LEAST_FADE_CHANGE, _FADE_SIGMAS * 0.4 / self.sample_count**0.5) else 0.0

    @cached_property
    def has_clock(self) -> bool:
        """Its power beats at a symbol rate, which is a good share of its width. Hum beats far more slowly."""
        size, rates = 2 * len(self.iq), slice(int(_SLOWEST_CLOCK * len(self.spectrum)), len(self.spectrum))
        lines = power(rfft(power(ifft(self.spectrum, size))))
        # Noise beats at each rate in proportion to the pairs of bins that lie so far apart.
        pairs = irfft(power(rfft((self.spectrum != 0).astype(np.float32), size)), size)
        beats = lines[rates] / np.maximum(pairs[rates], 0.01 * pairs[0])
        is_sharp = beats > _LINE_RATIO * np.maximum(_surroundings(beats), quantile(beats, 0.75))
        return bool((is_sharp & (lines[rates] > _LEAST_CLOCK_DEPTH**2 * lines[0])).any())

    @cached_property
    def mirror_place(self) -> float | None:
        """Twice the place in `spectrum` about which its sidebands mirror each other, as in AM and BPSK."""
        lines = power(fft(self.iq * self.iq))
        # Unequal I and Q mirror everything, noise too, about zero frequency.
        lines[(np.arange(-8, 9) - 2 * self.first) % len(lines)] = 0
        stretches = stretched_means(lines, min(_MIRROR_STRETCHES, len(lines) // 16))
        is_mirrored = stretches.max() > _MIRROR_RATIO * quantile(stretches, 0.75)
        return (int(stretches.argmax()) + 0.5) / len(stretches) * len(lines) if is_mirrored else None

    def mirrors_about(self, cycles_per_sample: float) -> bool:
        miss = ((self.mirror_place or np.nan) - 2 * (cycles_per_sample * self.size - self.first)) / len(self.iq)
        return bool(abs((miss + 0.5) % 1 - 0.5) < 4 / _MIRROR_STRETCHES)

    def prefix_lags(self) -> Iterator[int]:
        """The lags, in samples of `_fine_iq`, at which it echoes as OFDM's cyclic prefix and pilots do."""
        everywhere = power(rfft(power(fft(self._fine_iq))))
        echoes = everywhere[_LEAST_LAG : len(self._fine_iq) // _LEAST_SYMBOLS]
        if len(echoes) < _LEAST_LAG:
            return
        peaks = echoes * (echoes > _LAG_RATIO * _surroundings(echoes))
        peaks[1:][echoes[1:] < echoes[:-1]] = peaks[:-1][echoes[:-1] < echoes[1:]] = 0
        found = np.flatnonzero(peaks)
        for lag in (found[np.argsort(-peaks[found] / (found + _LEAST_LAG))[:_LAGS_TRIED]] + _LEAST_LAG).tolist():
            # What repeats, as hum does, echoes at twice the lag too.
            if everywhere[2 * lag - 1 : 2 * lag + 2].max() < 0.4 * everywhere[lag] and self._echo_comes_and_goes(lag):
                yield lag

    def has_symbols_over(self, sample_count: float) -> bool:
        """It is OFDM whose symbols are longer than so many samples of the stream."""
        return any(lag * self.size > sample_count * len(self._fine_iq) for lag in self.prefix_lags())

    def _echo_comes_and_goes(self, lag: int) -> bool:
        """A prefix echoes for part of each symbol; a reflection or a comb of spurs, all the time."""
        step = max(lag // _STEPS_PER_SYMBOL, 1)
        products = block_means(self._fine_iq[lag:] * self._fine_iq[:-lag].conj(), step)
        size = fast_length_within(min(_SYMBOLS_PER_LOOK * lag // step, len(products)))
        looks = products[: len(products) // size * size].reshape(-1, size)
        spectrum = mean(power(fft(looks, 2 * size)), 0)
        slowest, fastest = (2 * size * step / (lag * (1 + share)) for share in _PREFIX_SHARES[::-1])
        beats, count = (spectrum[:size] + spectrum[:size:-1].take(np.arange(size) - 1, mode="clip")) / 2, 2 * len(looks)
        around = np.sort(neighbourhoods(beats, _BEAT_REACH, _BEAT_REACH), axis=0)[_BEAT_REACH * 5 // 4]
        rates = slice(int(slowest), int(fastest) + 1)
        return bool((beats[rates] > (1.3 + 4.5 / count**0.5 + 8 / count) * around[rates]).any())

    def _echo_fills_band(self, lag: int) -> bool:
        """The prefix echoes in most of the band, not in one signal among noise."""
        turns = np.exp(2j * np.pi * lag / len(self._fine_iq) * np.arange(len(self.spectrum)))
        used = self.spectrum != 0
        echoes = np.sort(np.abs(stretched_means((power(self.spectrum) * turns)[used], 8)))
        return bool(echoes[3] > max(0.15 * echoes[-1], 2.5 * (8 / self.sample_count) ** 0.5, _LEAST_ECHO))

    def is_modulated(self) -> bool:
        return self.sample_count >= LEAST_SAMPLES and bool(
            self.fade_excess or self.has_clock or self.mirror_place or any(self.prefix_lags())
        )

    def is_one_modulation(self, is_distorted: bool, carrier: float | None) -> bool:
        """The stricter test for a whole band, where impulses, hum and clipping are the receiver's and no signal."""
        if self.sample_count < LEAST_SAMPLES:
            return False
        if carrier is not None:  # Its key clicks echo across the band, however faint they are.
            return self.fade_excess > 0 and self.mirrors_about(carrier)
        return (self.fade_excess < 0 and not is_distorted) or any(map(self._echo_fills_band, self.prefix_lags()))


def _surroundings(values: np.ndarray) -> np.ndarray:
    """The mean of noise-like values near each one, judged by their median so that lines do not lift it."""
    size = min(_SURROUNDING_BINS, len(values))
    blocks = np.sort(values[: len(values) // size * size].reshape(-1, size))[:, size // 2] / np.float32(np.log(2))
    blocks = np.maximum(blocks, np.maximum(np.roll(blocks, 1), np.roll(blocks, -1)).clip(max=2 * blocks))
    return np.append(blocks, blocks[-1]).repeat(size)[: len(values)] + TINY


class Stretch:
    """Some samples, transformed once, from which any set of the grid's bins can be taken."""

    def __init__(self, iq: np.ndarray, bins: int) -> None:
        self._per_bin = 2 ** int(np.log2(len(iq) // bins))
        if len(iq) >= 1.5 * self._per_bin * bins and self._per_bin > 1:
            self._per_bin = self._per_bin * 3 // 2
        spectrum = fft(iq[: self._per_bin * bins] * np.float32(1 / max(float(np.abs(iq).max()), TINY)))
        self._spectrum = np.roll(spectrum, (len(spectrum) + self._per_bin) // 2).reshape(bins, -1)

    @property
    def powers(self) -> np.ndarray:
        """By bin of the grid."""
        return mean(power(self._spectrum), 1) + np.float32(TINY)

    def band(self, chosen: np.ndarray, whiten: bool = True) -> Band:
        """`chosen` flags the bins."""
        low, high = int(chosen.argmax()), len(chosen) - int(chosen[::-1].argmax())
        spectrum, weights = self._spectrum[low:high], chosen[low:high].astype(np.float32)
        size = self._spectrum.size
        if whiten:
            spectrum = _whitened(spectrum, weights)
        return Band((spectrum * weights[:, None]).ravel(), low * self._per_bin - (size + self._per_bin) // 2, size)


def tested_frames(grid: Grid, slot_count: int) -> int:
    return min(slot_count * SLOT_FRAMES, _MOST_TESTED_FRAMES, _MOST_TESTED_SAMPLES // grid.bins)


def stretch_of(history: History, first_slot: int, stop_slot: int) -> Stretch:
    start = first_slot * SLOT_FRAMES
    return Stretch(history.iq(start, start + tested_frames(history.grid, stop_slot - first_slot)), history.grid.bins)


def _whitened(spectrum: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(bin, part of bin) values at unit power, with the spurs left out."""
    powers, width = power(spectrum), int(len(spectrum) * _WHITENING_SHARE) | 1
    for _ in range(2):  # The second time without the spurs.
        levels = (moving_mean(mean(powers, 1) * weights, width) / (moving_mean(weights, width) + 1e-6) + TINY)[:, None]
        powers *= powers < _SPUR_RATIO * levels
    return spectrum * (levels**-0.5 * (powers > 0))
