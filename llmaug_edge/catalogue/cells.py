"""Tell LTE from 5G NR, whose symbols can be just alike, by their pilots and primary synchronisation signals."""

import math
from functools import cache

import numpy as np

from llmaug_edge.core.dsp import TINY, block_means, mean, moving_mean, oscillator, power
from llmaug_edge.core.fourier import fast_length, fft, ifft
from llmaug_edge.measure.ofdm import CLOCK_TOLERANCE, Prefix, Repeats
from llmaug_edge.recipes.symbols import primary_sync_signals

_GUARD_SHARE = 1 / 14
# LTE sends its signal every 70 symbols, and NR seldom less often than every 280.
_LTE_PERIOD_SYMBOLS, _MOST_SYMBOLS, _MOST_CELLS = 70, 300, 140_000
_LOUD_SYMBOLS, _HOPS = 10, 4
_LEAST_SURPRISE = 8.0
# A correlation this far above its neighbours is not chance.
_PILOT_RATIO = 18.0


def _comb_strength(repeats: Repeats, spacing_hz: float, step: int) -> float:
    """Pilots on one subcarrier in `step` repeat at that fraction of a symbol, and at the rest of it."""
    peaks = [repeats.peak_near(part / step / spacing_hz, CLOCK_TOLERANCE) for part in {1, step - 1}]
    return max((peak.ratio for peak in peaks if peak), default=0)


def has_lte_pilots(repeats: Repeats, spacing_hz: float) -> bool:
    """LTE's reference signals keep to every third subcarrier. NR's are every second, fourth or twelfth."""
    return _comb_strength(repeats, spacing_hz, 3) > max(_PILOT_RATIO, 4 * _comb_strength(repeats, spacing_hz, 4))


def has_nr_pilots(repeats: Repeats, spacing_hz: float) -> bool:
    """Beside NR's data they take every second subcarrier, and leave the others empty."""
    return _comb_strength(repeats, spacing_hz, 2) > max(1.5 * _PILOT_RATIO, 8 * _comb_strength(repeats, spacing_hz, 3))


class Grid:
    """The subcarriers of some symbols. Without a prefix to time them by, the loudest moments are tried instead."""

    def __init__(self, repeats: Repeats, spacing_hz: float, prefix: Prefix | None) -> None:
        lag = repeats.rate_hz / spacing_hz
        self.is_timed = prefix is not None
        starts, offsets = _timed(repeats, lag) if prefix else (_loudest(repeats.iq, lag), [0.0, 0.5])
        iq, size = repeats.at_multiple_of(spacing_hz)
        firsts = np.rint(starts * size / lag).astype(int)
        windows = np.lib.stride_tricks.sliding_window_view(iq, size)[firsts[firsts <= len(iq) - size]]
        # The carrier's own offset, in subcarriers, is taken out; the half turn puts the centre in the middle.
        self._cells = np.vstack([fft(windows * oscillator(0.5 - offset / size, size)) for offset in offsets])
        # Neighbouring subcarriers share their channel and their timing, which the product cancels.
        steps = self._cells[:, 1:] * self._cells[:, :-1].conj()
        self._steps = steps / (np.abs(steps) + TINY)

    def has_sync(self, standard: str) -> bool:
        length = _sync_steps(standard).shape[1]
        if not len(self._steps) or self._steps.shape[1] < length:
            return False
        size = fast_length(self._steps.shape[1])
        spectra, templates = fft(self._steps, size), fft(_sync_steps(standard), size).conj() * np.float32(size**0.5)
        fit = max(float(power(ifft(spectra * template)).max()) for template in templates) / length
        return fit > math.log(self._steps.size * len(templates)) + _LEAST_SURPRISE

    @property
    def would_show_lte(self) -> bool:
        """A long, clean downlink. An uplink has no sync signal, and its subcarriers vary like noise."""
        if not self.is_timed or len(self._cells) <= _LTE_PERIOD_SYMBOLS:
            return False
        powers = power(self._cells[:, : self._cells.shape[1] // 12 * 12]).reshape(-1, 12)
        levels = mean(powers, 1)
        is_loud = levels > mean(levels)
        return bool(mean(np.square(powers[is_loud] / levels[is_loud, None]).ravel()) < 1.6)


def _timed(repeats: Repeats, lag: float) -> tuple[np.ndarray, list[float]]:
    """Where each symbol's window starts, in the middle of its prefix, and the carrier's offset in subcarriers."""
    period = lag * (1 + _GUARD_SHARE)
    count = min(int(len(repeats.iq) / period), _MOST_SYMBOLS, int(_MOST_CELLS / lag))
    products = repeats.products(round(lag))[: int(count * period)]
    places = (np.arange(0, len(products) - period, period)[:, None] + np.arange(int(period))).astype(int)
    folded = moving_mean(np.tile(products[places].sum(axis=0), 3), max(int(lag * _GUARD_SHARE), 1))
    folded = folded[int(period) : 2 * int(period)]
    middle = int(np.abs(folded).argmax())
    return middle + period * np.arange(count), [float(np.angle(folded[middle])) / (2 * np.pi)]


def _loudest(iq: np.ndarray, lag: float) -> np.ndarray:
    """The sync signal opens NR's block of four symbols, and is the weakest of them."""
    hop = round(lag / _HOPS)
    levels = moving_mean(block_means(power(iq), hop), 4 * _HOPS)
    first = max(int(levels.argmax()) - _HOPS * _LOUD_SYMBOLS // 2, 0)
    return (first + np.arange(_HOPS * _LOUD_SYMBOLS)) * hop


@cache
def _sync_steps(standard: str) -> np.ndarray:
    """A mirrored spectrum reverses them, which for LTE only swaps two roots and makes one more."""
    signals = primary_sync_signals(standard)
    steps = signals[:, 1:] * signals[:, :-1].conj()
    return np.vstack([steps, steps[: 1 if standard == "lte" else None, ::-1]]).astype(np.complex64)
