"""Faint, pure lines that never go off. Every receiver has dozens; they are not transmissions."""

from typing import NamedTuple

import numpy as np

from llmaug_edge.core.compiled import compiled
from llmaug_edge.core.dsp import TINY, block_means, mean, moving_mean, neighbourhoods, without_peaks
from llmaug_edge.core.statistics import highest, running_extreme
from llmaug_edge.detect.history import History
from llmaug_edge.detect.parts.zoom import fine_spectra

_MAX_WIDTH_BINS = 4
# A line may raise the threshold in its bins by at most this factor, so a real carrier still shows.
_MAX_RATIO = 12.0
# A line that appears later is a signal at first, and takes some seconds to be accepted as a spur.
_RISE_PER_TILE, _FALL_PER_TILE = 1.3, 0.85
# A line this strong is looked at this closely, at most once in so many tiles, to see whether it is modulated.
_LEAST_EXAMINED_RATIO, _ZOOM, _LOOKS, _TILES_PER_EXAMINATION = 2.5, 16, 8, 16
# A pure line covers this many of the fine bins. One that keeps this share of its power without them is modulated.
_PURE_BINS, _BROAD_SHARE = 5, 0.45
# So is one with this many times the variance of a tone in noise, if it is that strong: hum keys faint spurs.
_KEYED_RATIO, _LEAST_KEYED_RATIO = 2.5, 5.0


class Lines(NamedTuple):
    """By bin: how far the spurs raise the threshold now, how far they are due to, and which lines are modulated."""

    hidden: np.ndarray
    seen: np.ndarray
    is_modulated: np.ndarray


class Spurs:
    def __init__(self, history: History) -> None:
        self._history, self._age_tiles = history, _TILES_PER_EXAMINATION
        self.lines = Lines(
            np.empty(0, np.float32), np.ones(history.grid.bins, np.float32), np.zeros(history.grid.bins, bool)
        )

    def update(self, spectrum: np.ndarray, floor: np.ndarray) -> None:
        """Take in the steady power and the floor, when they have changed."""
        (lines, strongest), is_modulated = _lines(spectrum, floor), self.lines.is_modulated
        if self._age_tiles >= _TILES_PER_EXAMINATION and strongest > _LEAST_EXAMINED_RATIO:
            is_modulated, self._age_tiles = self._modulated_bins(lines), 0
        seen, self._history.spur_excess = _allowances(lines, is_modulated)
        self.lines = Lines(self.lines.hidden if len(self.lines.hidden) else seen, seen, is_modulated)

    def next_weights(self) -> np.ndarray:
        """By bin, those that hide the spurs. Call this once for each tile."""
        self._age_tiles += 1
        hidden, seen, is_modulated = self.lines
        hidden, weights = _approached(hidden, seen)
        self.lines = Lines(hidden, seen, is_modulated)
        return weights

    def _modulated_bins(self, lines: np.ndarray) -> np.ndarray:
        history = self._history
        start, stop = max(history.samples.stop - _ZOOM * _LOOKS, history.settled_frame), history.samples.stop
        if stop - start < _ZOOM * _LOOKS // 2:
            return np.zeros(history.grid.bins, bool)
        is_broad = _are_broad(history, start, stop) & (lines > _LEAST_EXAMINED_RATIO)
        is_keyed = _are_keyed(history, start, stop, lines) & (lines > _LEAST_KEYED_RATIO)
        history.is_broad_line = np.maximum.reduce(neighbourhoods(is_broad, 1, 1))
        return history.is_broad_line | np.maximum.reduce(neighbourhoods(is_keyed, 1, 1))


@compiled
def _lines(spectrum: np.ndarray, floor: np.ndarray) -> tuple[np.ndarray, float]:
    """How far each bin stands over the floor and over all that is broad; and the most of that."""
    lines = np.empty_like(spectrum)
    for place in range(len(lines)):
        lines[place] = max(spectrum[place] / floor[place], np.float32(1))
    broad = running_extreme(running_extreme(lines, _MAX_WIDTH_BINS // 2, -1.0), _MAX_WIDTH_BINS // 2, 1.0)
    for place in range(len(lines)):
        lines[place] /= broad[place]
    return lines, highest(lines)


@compiled
def _allowances(lines: np.ndarray, is_modulated: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far the spurs are to raise the threshold, and what they add to each bin's ratio."""
    seen, excess = np.empty_like(lines), np.empty_like(lines)
    for place in range(len(lines)):
        line = np.float32(1) if is_modulated[place] else lines[place]
        seen[place] = min(line * line, _MAX_RATIO)  # Squared, because a line's strength wanders.
        excess[place] = (line - 1) * (line < _LEAST_EXAMINED_RATIO * _MAX_RATIO)
    return seen, excess


@compiled
def _approached(hidden: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`hidden`, one step nearer to `seen`; and its inverse."""
    nearer, weights = np.empty_like(hidden), np.empty_like(hidden)
    for place in range(len(hidden)):
        nearer[place] = min(max(seen[place], hidden[place] * _FALL_PER_TILE), hidden[place] * _RISE_PER_TILE)
        weights[place] = np.float32(1) / nearer[place]
    return nearer, weights


def _are_broad(history: History, start: int, stop: int) -> np.ndarray:
    """By bin, whether much of its line's power lies outside pure tones, as that of slow FSK and PSK does."""
    fine = mean(fine_spectra(history, start, _ZOOM, (stop - start) // _ZOOM), 0)
    whole, broad = (block_means(each, _ZOOM) for each in (fine, without_peaks(fine, _PURE_BINS)))
    whole, broad = (moving_mean(each - without_peaks(each, 2 * _MAX_WIDTH_BINS + 1), 3) for each in (whole, broad))
    return broad > _BROAD_SHARE * whole


def _are_keyed(history: History, start: int, stop: int, lines: np.ndarray) -> np.ndarray:
    """By bin, whether it varies from frame to frame more than a tone in noise does. These frames hold plain power."""
    powers = history.ratios.rows.take(np.arange(start, stop), axis=0, mode="wrap")[:, : len(lines)]
    powers /= np.sort(powers)[:, len(lines) // 2, None] + np.float32(TINY)
    usual = mean(powers, 0) + np.float32(TINY)
    return powers.var(axis=0) * lines**2 > _KEYED_RATIO * (2 * lines - 1) * usual**2
