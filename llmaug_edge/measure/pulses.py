"""Signals that are timed by their edges: on-off keying, and FSK whose tones lie far apart."""

import numpy as np

from llmaug_edge.core.compiled import compiled, inner
from llmaug_edge.core.dsp import TINY, mean, quantile
from llmaug_edge.core.measurements import Measurements
from llmaug_edge.core.statistics import sum_of
from llmaug_edge.core.traces import crossings, smoothed
from llmaug_edge.measure.baseband import Baseband
from llmaug_edge.measure.keying import Keyed

_LEAST_PULSES = 8
_LEAST_CONTRAST = 0.55
# Length times width. A longer pulse has room for a modulation of its own, and is a burst.
_LONGEST_PULSE = 40
# The same for a symbol of FSK. With a shorter one the edges are too blurred to time.
_SHORTEST_TONE = 4
# Durations within this ratio are of one element.
_ALIKE = 1.4


def on_off_keying(keyed: Keyed) -> Measurements | None:
    amplitude = keyed.amplitude
    if len(amplitude.rises) < _LEAST_PULSES or amplitude.contrast < _LEAST_CONTRAST:
        return None
    highs, lows = _sorted_lengths(amplitude.rises, amplitude.falls)
    if not _are_pulses(amplitude.trace, amplitude.rises, amplitude.falls, highs, lows, keyed.spectrum.width):
        return None
    if not (element := _element(amplitude.rises, highs, lows)):
        return None
    return Measurements("ook", keyed.spectrum.width * keyed.rate_hz, keyed.rate_hz / element, levels=2)


@compiled
def _are_pulses(
    trace: np.ndarray, rises: np.ndarray, falls: np.ndarray, highs: np.ndarray, lows: np.ndarray, width: float
) -> bool:
    """They are short, and it rests between them: the envelope of PSK also falls to nothing, but only in passing."""
    usual, left, resting = 0, 0.4 * sum_of(highs) - highs[0], 0.0
    while left > 0:
        usual, left = usual + 1, left - highs[usual + 1]
    for index in range(len(lows)):
        for share in (0.2, 0.8):
            place = int(falls[index] + share * (rises[index + 1] - falls[index]) - 0.5)
            resting += trace[min(place, len(trace) - 1)] / (2 * len(lows))
    return highs[usual] * width <= _LONGEST_PULSE and (resting < 0.2 or _median(lows) > 0.7 * _median(highs))


@inner
def _median(ordered: np.ndarray) -> float:
    return float(ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2


def weak_on_off_keying(base: Baseband) -> Measurements | None:
    """Within the signal's own width, pulses stand clear of noise that blurs them in the whole channel."""
    if base.spread < 0.45:
        return None
    envelope = smoothed(np.sqrt(base.power), 3)
    top = quantile(inside := envelope[base.on], 0.9) + TINY
    off, between = mean(inside < 0.33 * top), mean(np.abs(inside - 0.5 * top) < 0.17 * top)
    if off < 0.25 or between > 0.27:
        return None
    element = shortest_element(*edges_of(envelope, 0.5 * top, 0.65 * top))
    return Measurements("ook", base.band.width_hz, base.rate_hz / element, levels=2) if element else None


def wide_shift_keying(keyed: Keyed) -> Measurements | None:
    frequency = keyed.frequency
    if len(frequency.rises) < _LEAST_PULSES or frequency.contrast < 0.7:
        return None
    element = shortest_element(frequency.rises, frequency.falls)
    if not element or element * frequency.swing < _SHORTEST_TONE:
        return None
    trace, hertz = frequency.trace, frequency.swing * keyed.rate_hz
    deviation_hz = (quantile(trace[trace > 0], 0.5) - quantile(trace[trace <= 0], 0.5)) / 2 * hertz
    return Measurements("fsk", keyed.spectrum.width * keyed.rate_hz, keyed.rate_hz / element, 2, deviation_hz)


def edges_of(trace: np.ndarray, low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
    """`crossings`, in the one set of types for which it is compiled."""
    return crossings(np.ascontiguousarray(trace, np.float32), float(low), float(high))


def shortest_element(rises: np.ndarray, falls: np.ndarray) -> float | None:
    """In samples; None unless many highs or lows have that length, and few are just shorter or longer."""
    return _element(rises, *_sorted_lengths(rises, falls)) or None


def _sorted_lengths(rises: np.ndarray, falls: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    highs, lows = falls - rises, rises[1:] - falls[:-1]
    highs.sort()
    lows.sort()
    return highs, lows


@compiled
def _element(rises: np.ndarray, highs: np.ndarray, lows: np.ndarray) -> float:
    high, low = _shortest(highs), _shortest(lows)
    shorter, longer = min(high, low), max(high, low)
    # A slicer lengthens the highs by as much as it shortens the lows.
    element = (shorter + longer) / 2 if longer < 1.5 * shorter else shorter if shorter else longer
    total, counts, fit_count = 0.0, 0.0, 0
    for index in range(1, len(rises) if element else 0):
        period = rises[index] - rises[index - 1]
        count = np.rint(period / element)
        if abs(period / element - count) < 0.25 and 2 <= count <= 8:
            total, counts, fit_count = total + period, counts + count, fit_count + 1
    return total / counts if fit_count > 0.6 * max(len(rises) - 1, 0) else element


@inner
def _shortest(ordered: np.ndarray) -> float:
    """The shortest common one of these durations, or 0."""
    stop, first, most, last = 0, 0, 0, len(ordered)
    for index in range(len(ordered)):
        while stop < len(ordered) and ordered[stop] < _ALIKE * ordered[index]:
            stop += 1
        if index < last and stop - index > most and stop - index >= max(4, 0.12 * len(ordered)):
            first, most, last = index, stop - index, last if most else stop
    if not most:
        return 0.0
    length, total, count, beside = ordered[first + most // 2], 0.0, 0, 0
    for duration in ordered:
        is_alike = 0.8 * length <= duration < 1.25 * length
        total, count = total + duration * is_alike, count + is_alike
        beside += 0.55 * length <= duration < 1.6 * length and not is_alike
    return total / count if beside <= 0.35 * count and length > 0 else 0.0
