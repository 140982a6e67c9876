"""Rates at which a signal's envelope or frequency changes in step: the candidates for its symbol rate."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from llmaug_edge.core.compiled import compiled, inner
from llmaug_edge.core.dsp import TINY, hann, mean
from llmaug_edge.core.spectra import frame_powers
from llmaug_edge.core.statistics import sum_of
from llmaug_edge.measure.baseband import Baseband
from llmaug_edge.measure.lines import find_lines, periodogram

# Symbol rates lie between these multiples of the width.
_SLOWEST, _FASTEST = 1 / 40, 1.9
_LEAST_SURPRISE = 9.0
_SEGMENT, _MOST_SAMPLES = 8192, 16_384
_TONE_WINDOW, TONE_HOP = 32, 4
_TONE_TAPER = np.sqrt(hann(_TONE_WINDOW)).astype(np.complex64)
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
    powers = frame_powers(np.pad(base.iq, _TONE_WINDOW // 2)[:-1], _TONE_TAPER, TONE_HOP, 2 * _TONE_WINDOW)
    return np.sqrt(np.einsum("tf,tf->t", powers, powers)) / (powers @ np.ones(2 * _TONE_WINDOW, np.float32) + TINY)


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


@compiled
def strobes(strength: np.ndarray, on: np.ndarray, rate: float) -> np.ndarray:
    """The times, one a symbol and between samples, at which `strength` peaks."""
    size = max(min(round(_BLOCK_SYMBOLS / rate), len(on) // 2), 1)
    total, count = np.float32(0), np.float32(0)
    for index in range(len(on)):
        total, count = total + strength[index] * np.float32(on[index]), count + np.float32(on[index])
    sums, turns, usual = np.zeros(len(on) // size, np.complex128), np.empty((2, size), np.float32), total / count
    step, phasor = np.exp(-2j * np.pi * rate), 1 + 0j
    for index in range(size):
        turns[0, index], turns[1, index], phasor = phasor.real, phasor.imag, phasor * step
    for block in range(len(sums)):
        own, flags, real, imaginary = strength[block * size :], on[block * size :], np.float32(0), np.float32(0)
        for index in range(size):
            swing = (own[index] - usual) * np.float32(flags[index])
            real, imaginary = real + swing * turns[0, index], imaginary + swing * turns[1, index]
        sums[block] = complex(real, imaginary) * np.exp(-2j * np.pi * rate * block * size)
    times, found, width = np.empty(int(len(on) * rate) + len(sums) + 2), 0, min(5, len(sums))
    lead = knot = symbol = 0.0
    for block in range(len(sums) + 1):  # Symbols are counted along straight lines between the blocks' middles.
        if block < len(sums):
            near = sum_of(sums[max(block - width // 2, 0) : block - width // 2 + width])
            turn = math.atan2(near.imag, near.real) / (2 * np.pi) - lead
            lead += turn - round(turn)
        next_knot = (block + 0.5) * size if block < len(sums) else len(on) - 1.0
        symbol, next_symbol = symbol if block else lead, next_knot * rate + lead
        for number in range(math.ceil(symbol), math.ceil(next_symbol)):
            times[found] = knot + (number - symbol) / (next_symbol - symbol) * (next_knot - knot)
            found += on[min(int(times[found]), len(on) - 1)]
        knot, symbol = next_knot, next_symbol
    return times[:found]


def values_at(values: np.ndarray, times: np.ndarray) -> np.ndarray:
    """By straight lines between samples."""
    return _between(values, times.ravel()).reshape(times.shape)


@inner
def value_at(values: np.ndarray, time: float) -> Any:
    time = min(max(time, 0.0), len(values) - 1.001)
    before = np.uint64(time)
    return values[before] + (values[before + np.uint64(1)] - values[before]) * np.float32(time - before)


@compiled
def _between(values: np.ndarray, times: np.ndarray) -> np.ndarray:
    found = np.empty(len(times), values.dtype)
    for index in range(len(times)):
        found[index] = value_at(values, times[index])
    return found
