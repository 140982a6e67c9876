"""Rates at which a signal's envelope or frequency changes in step: the candidates for its symbol rate."""

from dataclasses import dataclass

import numpy as np

from llmaug_edge.core.dsp import TINY, block_means, hann, mean, moving_mean, oscillator, power
from llmaug_edge.core.fourier import fft
from llmaug_edge.measure.baseband import Baseband
from llmaug_edge.measure.lines import find_lines, periodogram

# Symbol rates lie between these multiples of the width.
_SLOWEST, _FASTEST = 1 / 40, 1.9
_LEAST_SURPRISE = 9.0
_SEGMENT, _MOST_SAMPLES = 8192, 16_384
_TONE_WINDOW, TONE_HOP = 32, 4
# The clock's phase is followed over five blocks of this many symbols.
_BLOCK_SYMBOLS = 24


@dataclass
class Clock:
    """`rate` is in cycles per sample. The rest are its line's surprise in the envelope and in the frequency."""

    rate: float
    in_envelope: float = 0.0
    in_frequency: float = 0.0

    @property
    def surprise(self) -> float:
        return max(self.in_envelope, self.in_frequency)


def find_clocks(base: Baseband, steadied: Baseband) -> list[Clock]:
    """The strongest first."""
    count = base.samples_to_hear(_MOST_SAMPLES)
    frequency = steadied.smooth_frequency[:count]
    frequency = frequency - mean(frequency[base.on[:count]])
    spans = base.bursts_before(count)
    features = np.zeros((3, len(frequency)), np.float32)
    features[0] = base.envelope[:count]
    features[1] = np.square(frequency)
    features[2, 1:-1] = np.abs(frequency[2:] - frequency[:-2])
    clocks: list[Clock] = []
    for row, lines in enumerate(_lines(features, spans, _SLOWEST * base.width, _FASTEST * base.width)):
        for rate, surprise in lines:
            clock = next((each for each in clocks if abs(each.rate / rate - 1) < 0.002), None)
            if not clock:
                clocks.append(clock := Clock(rate))
            if row:
                clock.in_frequency = max(clock.in_frequency, surprise)
            else:
                clock.in_envelope = surprise
    return sorted(clocks, key=lambda clock: -clock.surprise)


def tone_purity(base: Baseband) -> np.ndarray:
    """How nearly each short stretch is a single tone, at every `TONE_HOP` samples. It outlasts noise."""
    padded = np.pad(base.iq, _TONE_WINDOW // 2)
    windows = np.lib.stride_tricks.sliding_window_view(padded, _TONE_WINDOW)[: len(base.iq) : TONE_HOP]
    powers = power(fft(windows * np.sqrt(hann(_TONE_WINDOW)), 2 * _TONE_WINDOW))
    return np.sqrt(np.einsum("tf,tf->t", powers, powers)) / (powers.sum(axis=1) + TINY)


def find_tone_clocks(base: Baseband, purity: np.ndarray) -> list[Clock]:
    spans = [(start // TONE_HOP, stop // TONE_HOP) for start, stop in base.bursts]
    slowest, fastest = (TONE_HOP * base.width * share for share in (_SLOWEST, 0.3))
    return [Clock(rate / TONE_HOP, 0, each) for rate, each in _lines(purity[None].copy(), spans, slowest, fastest)[0]]


def _lines(
    features: np.ndarray, spans: list[tuple[int, int]], slowest: float, fastest: float
) -> list[list[tuple[float, float]]]:
    """Each row's rates and their surprises. The rows are changed."""
    for start, stop in spans:
        features[:, start:stop] -= mean(features[:, start:stop], 1)[:, None]
    lengths = np.sort([stop - start for start, stop in spans])
    usual = int(lengths[np.searchsorted(lengths.cumsum(), 0.5 * lengths.sum())])
    powers, count, size = periodogram(features, spans, min(int(1.2 * usual), _SEGMENT))
    low = max(slowest * size, 24)
    return [
        [(line.place / size, line.surprise) for line in find_lines(row, count, low, fastest * size, _LEAST_SURPRISE, 3)]
        for row in powers
    ]


def strobes(strength: np.ndarray, on: np.ndarray, rate: float) -> np.ndarray:
    """The times, one a symbol and between samples, at which `strength` peaks."""
    size = max(min(round(_BLOCK_SYMBOLS / rate), len(on) // 2), 1)
    swing = ((strength - mean(strength[on])) * on).astype(np.float32)
    sums = moving_mean(block_means(swing * oscillator(-rate, len(on)), size), 5)
    lead = np.unwrap(np.angle(sums)) / (2 * np.pi)
    knots = np.concatenate([[0], (np.arange(len(sums)) + 0.5) * size, [len(on) - 1]])
    symbols = knots * rate + np.concatenate([lead[:1], lead, lead[-1:]])
    times = np.interp(np.arange(np.ceil(symbols[0]), symbols[-1]), symbols, knots)
    return times[on[times.astype(int)]]


def values_at(values: np.ndarray, times: np.ndarray) -> np.ndarray:
    """By straight lines between samples."""
    times = times.clip(0, len(values) - 1.001)
    before = times.astype(int)
    first = values[before]
    return first + (values[before + 1] - first) * (times - before).astype(np.float32)
