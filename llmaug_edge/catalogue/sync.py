"""Find sync words in a signal that is sampled at a given symbol rate, with no need to know its timing."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from llmaug_edge.catalogue.correlation import SPARE_VALUES, best_fits, running_sums
from llmaug_edge.catalogue.words import Words
from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.dsp import TINY, mean, power
from llmaug_edge.core.traces import smoothed
from llmaug_edge.measure.baseband import Baseband
from llmaug_edge.measure.clock import value_at

_PHASES, MOST_SYMBOLS, _MOST_HITS = 4, 4096, 48
# Each word is tried either way up, at about two timings that differ.
_TRIES_PER_WORD, _ERROR_SURPRISE = 4, 3.0
# How far the swing of a word may lie from the recipe's deviation. Filters take more than they give.
_LEAST_SWING, _MOST_SWING = 0.68, 1.4
_ODD_SWING_SURPRISE, _TELLING_SYMBOLS = 3.0, 20
# A frame without its word counts against the rest: a fixed field of some other protocol would come and go.
_MISSING_WORD_SURPRISE = 1.5
# Any Manchester code has clean pairs, so beyond this ratio they say no more about which one it is.
_CHECKED_PAIRS, _CLEAN_PAIRS, _LEAST_PAIRING = 48, 5.0, 4.0


@dataclass(frozen=True)
class Sightings:
    """`surprise` is minus the natural log of the chance that other data shows as much. `swing` is the outer level."""

    count: int
    surprise: float
    swing: float


class _Hits(NamedTuple):
    """Where a word may be, the share of the variance that it explains there, its scale, and its wrong symbols."""

    places: np.ndarray
    fits: np.ndarray
    gains: np.ndarray
    wrong: np.ndarray


class Soft:
    """Each symbol's value at four timings: its amplitude, its mean frequency in hertz, or its step of phase."""

    def __init__(self, base: Baseband, family: str, symbol_rate_hz: float) -> None:
        length = base.rate_hz / symbol_rate_hz
        # A word may open the burst, and lose its first symbols to the ramp.
        first = (base.bursts[0][0] if family != "ook" else 0) - 8 * length
        count = max(min(int((len(base.iq) - first) / length) - 1, MOST_SYMBOLS), 0)
        if family == "fsk":
            planes = _frequencies(base.phase, first, length, count, symbol_rate_hz)
        else:
            planes = _points(smoothed(base.iq, 0.6 * length), first, length, count, family == "psk")
        self.base, self.family, self._count = base, family, count
        self._planes, self._sums = planes, running_sums(planes)

    def _values(self, places: np.ndarray, count: int) -> np.ndarray:
        """A row of so many symbols from each place on. The last symbol repeats."""
        symbols = np.minimum((places // _PHASES)[:, None] + np.arange(count), self._count - 1)
        parts = self._planes[:, (places % _PHASES)[:, None], symbols]
        return parts[0] if len(parts) == 1 else parts[0] + 1j * parts[1]

    def find(self, words: Words, swings: tuple[float, float] | None, is_paired: bool, levels: int) -> Sightings | None:
        """`swings` bound FSK's deviation. `is_paired` asks that Manchester data follows each word.

        `levels` is how many the signal is known to use.
        """
        if self._count <= words.length or not (hits := self._hits(words)):
            return None
        # Pairs that follow a word outside their own code confirm it, as with ADS-B, so less is asked of that word.
        is_confirmed = is_paired and not words.is_manchester
        is_good = hits.wrong[:, -words.telling :].sum(axis=1) <= max(words.telling - 10, 0) // 6 + is_confirmed
        surprises, sizes = self._surprises(words, hits, levels, is_paired and words.is_manchester), np.abs(hits.gains)
        if self.family == "ook":
            is_good &= hits.gains > 0
        if self.family == "fsk" and swings:
            is_usual = (sizes > _LEAST_SWING * swings[0]) & (sizes < _MOST_SWING * swings[1])
            # A long or recurring word outweighs a deviation that is off. Z-Wave's short one can pass for wM-Bus's.
            is_good &= is_usual | bool(words.frames or words.telling >= _TELLING_SYMBOLS)
            surprises -= _ODD_SWING_SURPRISE * ~is_usual
        if is_paired and not words.is_alphabet:
            pairing = self._pairing(hits.places + _PHASES * words.length)
            is_good &= pairing > _LEAST_PAIRING
            surprises += pairing * is_confirmed
        if not is_good.any():
            return None
        tries = _TRIES_PER_WORD * len(words.values)
        count, surprise = _best_train(hits.places[is_good] / _PHASES, surprises[is_good], words.frames, tries)
        return Sightings(count, surprise - math.log(self._count), float(np.median(sizes[is_good])))

    def _hits(self, words: Words) -> _Hits | None:
        places, fits = best_fits(self._planes, self._sums, words.patterns)
        if not len(places):
            return None
        kept = np.sort(np.argsort(-fits)[: 4 * _MOST_HITS])
        places, centred = places[kept], words.centred
        windows = self._values(places, words.length)
        products = windows @ centred.conj().T / words.norms
        which = power(products).argmax(axis=1)
        gains = products[np.arange(len(which)), which] / words.norms[which]
        misses = (windows - mean(windows, 1)[:, None]) / gains[:, None] - centred[which]
        return _Hits(places, fits[kept], gains, np.abs(misses) > 0.9 * np.maximum(np.abs(words.values[which]), 0.6))

    def _surprises(self, words: Words, hits: _Hits, levels: int, is_manchester: bool) -> np.ndarray:
        """The lesser of two: that noise fits so well, and that other data has so few errors.

        Data is seldom spread evenly over four levels, and Manchester has one bit in two symbols.
        """
        dimensions = 1.5 if self.family == "psk" and words.levels > 2 else 1
        in_noise = -dimensions * (words.length - 2) / 2 * np.log(1 - hits.fits)
        per_symbol = math.log(min(words.levels, levels, 2.6)) / (1 + is_manchester)
        return np.minimum(in_noise, words.length * per_symbol - _ERROR_SURPRISE * hits.wrong.sum(axis=1))

    def _pairing(self, places: np.ndarray) -> np.ndarray:
        """How surprising it is that the chips from each place on come in opposite pairs: their sums hardly vary."""
        chips = self._values(places, 2 * _CHECKED_PAIRS + 1)
        steps, sums = np.diff(chips), chips[:, 1:] + chips[:, :-1]
        ratios = [mean(steps[:, first::2] ** 2, 1) / (sums[:, first::2].var(axis=1) + TINY) for first in (0, 1)]
        ratio = np.maximum(*ratios).clip(1, _CLEAN_PAIRS)
        return _CHECKED_PAIRS / 2 * np.log((1 + ratio) ** 2 / (4 * ratio))


@compiled
def _frequencies(phase: np.ndarray, first: float, length: float, count: int, symbol_rate_hz: float) -> np.ndarray:
    """As `planes_of` would give them, for `count` symbols of `length` samples."""
    planes = np.zeros((1, _PHASES, count + SPARE_VALUES), np.float32)
    for timing in range(_PHASES):
        before = value_at(phase, first + timing / _PHASES * length)
        for symbol in range(count):
            after = value_at(phase, first + (symbol + 1 + timing / _PHASES) * length)
            planes[0, timing, symbol], before = (after - before) * symbol_rate_hz, after
    return planes


@compiled
def _points(iq: np.ndarray, first: float, length: float, count: int, is_psk: bool) -> np.ndarray:
    """The same for amplitudes, or for steps of phase."""
    planes = np.zeros((1 + is_psk, _PHASES, count + SPARE_VALUES), np.float32)
    for timing in range(_PHASES):
        before = value_at(iq, first + timing / _PHASES * length)
        for symbol in range(count):
            after = value_at(iq, first + (symbol + 1 + timing / _PHASES) * length)
            value, before = after * before.conjugate() if is_psk else after, after
            size = np.sqrt(value.real**2 + value.imag**2)
            if is_psk:  # The size of a step says little, and fading would let a few symbols outweigh the rest.
                gain = np.float32(1) / (np.sqrt(size) + np.float32(1e-30))
                planes[0, timing, symbol], planes[1, timing, symbol] = value.real * gain, value.imag * gain
            else:
                planes[0, timing, symbol] = size
    return planes


def _best_train(places: np.ndarray, surprises: np.ndarray, frames: tuple[int, ...], tries: int) -> tuple[int, float]:
    """The most surprising series of sightings. One that falls a whole number of frames on had few places to be."""
    kept = np.sort(np.argsort(-surprises)[:_MOST_HITS])
    places, surprises = places[kept], surprises[kept]
    distances = np.maximum(places[:, None] - places, 1)
    costs = np.log(distances * tries) + 3
    for frame in frames:
        counts = np.rint(distances / frame)
        is_in_step = (counts > 0) & (np.abs(distances - counts * frame) < 0.55 + 2e-3 * distances)
        in_step = math.log(tries * len(frames)) + _MISSING_WORD_SURPRISE * (counts - 1)
        costs = np.where(is_in_step, np.minimum(costs, in_step), costs)
    totals, counts = surprises - math.log(tries), np.ones(len(places), int)
    for index in range(1, len(places)):
        before = int(np.argmax(totals[:index] - costs[index, :index]))
        if (joined := totals[before] - costs[index, before] + surprises[index]) > totals[index]:
            totals[index], counts[index] = joined, counts[before] + 1
    return int(counts[totals.argmax()]), float(totals.max())
