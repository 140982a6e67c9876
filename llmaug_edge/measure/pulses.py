"""Signals that are timed by their edges: on-off keying, and FSK whose tones lie far apart."""

import numpy as np

from llmaug_edge.core.dsp import TINY, mean, quantile
from llmaug_edge.core.measurements import Measurements
from llmaug_edge.measure.baseband import Baseband
from llmaug_edge.measure.keying import Keyed, Switching, crossings, smoothed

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
    found = sorted(filter(None, (_shortest(falls - rises), _shortest(rises[1:] - falls[:-1]))))
    if not found:
        return None
    # A slicer lengthens the highs by as much as it shortens the lows.
    element = (found[0] + found[-1]) / 2 if found[-1] < 1.5 * found[0] else found[0]
    periods = rises[1:] - rises[:-1]
    counts = np.rint(periods / element)
    fits = (np.abs(periods / element - counts) < 0.25) & (counts >= 2) & (counts <= 8)
    return float(periods[fits].sum() / counts[fits].sum()) if fits.sum() > 0.6 * len(fits) else element


def _shortest(durations: np.ndarray) -> float | None:
    ordered = np.sort(durations)
    alike = np.searchsorted(ordered, _ALIKE * ordered) - np.arange(len(ordered))
    common = np.flatnonzero(alike >= max(4, 0.12 * len(ordered)))
    if not len(common):
        return None
    first = common[0] + int(alike[common[0] : common[0] + alike[common[0]]].argmax())
    length = float(ordered[first + alike[first] // 2])
    low, start, stop, high = np.searchsorted(ordered, length * np.array([0.55, 0.8, 1.25, 1.6])).tolist()
    is_apart = (start - low) + (high - stop) <= 0.35 * (stop - start)
    return float(mean(ordered[start:stop])) if is_apart and length > 0 else None
