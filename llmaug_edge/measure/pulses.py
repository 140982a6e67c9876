"""Signals that are timed by their edges: on-off keying, and FSK whose tones lie far apart."""

import numpy as np

from llmaug_edge.core.compiled import compiled, inner
from llmaug_edge.core.dsp import TINY, mean, quantile
from llmaug_edge.core.measurements import Measurements
from llmaug_edge.core.traces import crossings, smoothed
from llmaug_edge.measure.baseband import Baseband
from llmaug_edge.measure.keying import Keyed, Switching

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
    pulses = np.sort(amplitude.falls - amplitude.rises)
    usual = pulses[np.searchsorted(pulses.cumsum(), 0.4 * pulses.sum())]
    if usual * keyed.spectrum.width > _LONGEST_PULSE or not _rests_between_pulses(amplitude):
        return None
    element = shortest_element(amplitude.rises, amplitude.falls)
    if not element:
        return None
    return Measurements("ook", keyed.spectrum.width * keyed.rate_hz, keyed.rate_hz / element, levels=2)


def _rests_between_pulses(amplitude: Switching) -> bool:
    """The envelope of PSK also falls to nothing, but only in passing."""
    starts, lengths = amplitude.falls[:-1], amplitude.rises[1:] - amplitude.falls[:-1]
    inside = amplitude.trace.take((starts + lengths * np.array([[0.2], [0.8]]) - 0.5).astype(int), mode="clip")
    return bool(mean(inside.ravel()) < 0.2 or np.median(lengths) > 0.7 * np.median(amplitude.falls - amplitude.rises))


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
    deviation_hz = float(np.median(trace[trace > 0]) - np.median(trace[trace <= 0])) / 2 * hertz
    return Measurements("fsk", keyed.spectrum.width * keyed.rate_hz, keyed.rate_hz / element, 2, deviation_hz)


def edges_of(trace: np.ndarray, low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
    """`crossings`, in the one set of types for which it is compiled."""
    return crossings(np.ascontiguousarray(trace, np.float32), float(low), float(high))


def shortest_element(rises: np.ndarray, falls: np.ndarray) -> float | None:
    """In samples; None unless many highs or lows have that length, and few are just shorter or longer."""
    highs, lows = falls - rises, rises[1:] - falls[:-1]
    highs.sort()
    lows.sort()
    return _element(rises, highs, lows) or None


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
