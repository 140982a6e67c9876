"""A signal as a train of marks and spaces, by its amplitude or by its frequency."""

from dataclasses import dataclass

import numpy as np

from llmaug_edge.core.dsp import quantiles
from llmaug_edge.core.traces import crossings
from llmaug_edge.measure.keying import Keyed
from llmaug_edge.measure.phases import frequency_of

MIN_PULSES, _MAX_PULSES = 6, 8192
# Under these, a trace has no two levels to slice.
_LEAST_AMPLITUDE_CONTRAST, _LEAST_FREQUENCY_CONTRAST = 0.2, 0.1
# A stretch of carrier is searched for tones only if this many of their changes could fit in it.
_LEAST_BURST_CHANGES = 12


@dataclass(frozen=True)
class Pulses:
    """Times are in samples. The last space is infinite, and so is one in which an FSK carrier goes off.

    `tails` gives, for each of those, how long the lower tone was sent first.
    """

    family: str
    rises: np.ndarray
    marks: np.ndarray
    spaces: np.ndarray
    tails: np.ndarray | None = None
    tone_spacing: float = 0.0

    def without_glitches(self, shortest_mark: float, shortest_space: float) -> Pulses:
        """Shorter spaces are bridged, and then shorter marks are dropped."""
        lasts = (self.spaces >= shortest_space).nonzero()[0]
        rises = self.rises[np.append(0, lasts[:-1] + 1)]
        falls = self.rises[lasts] + self.marks[lasts]
        is_kept = (falls - rises >= shortest_mark) | np.isinf(self.spaces[lasts])
        is_kept[-1] = falls[-1] - rises[-1] >= shortest_mark or self.tails is not None or not is_kept[:-1].any()
        rises, falls, lasts = rises[is_kept], falls[is_kept], lasts[is_kept]
        spaces = np.where(np.isinf(self.spaces[lasts]), np.inf, _spaces(rises, falls))
        tails = None if self.tails is None else self.tails[lasts]
        return Pulses(self.family, rises, falls - rises, spaces, tails, self.tone_spacing)


def _spaces(rises: np.ndarray, falls: np.ndarray) -> np.ndarray:
    spaces = np.empty(len(rises))
    spaces[:-1], spaces[-1] = rises[1:] - falls[:-1], np.inf
    return spaces


def amplitude_pulses(keyed: Keyed) -> Pulses | None:
    rises, falls = keyed.amplitude.rises, keyed.amplitude.falls
    if keyed.amplitude.contrast < _LEAST_AMPLITUDE_CONTRAST or not MIN_PULSES <= len(rises) <= _MAX_PULSES:
        return None
    return Pulses("ook", rises, falls - rises, _spaces(rises, falls))


def frequency_pulses(keyed: Keyed) -> Pulses | None:
    frequency = keyed.frequency
    if frequency.contrast < _LEAST_FREQUENCY_CONTRAST or len(frequency.rises) < MIN_PULSES:
        return None
    (shortest,) = quantiles(np.diff(frequency.rises), 0.2)
    starts, stops = _bursts(keyed, shortest / 2)
    if not len(starts):
        return None
    is_on = np.zeros(len(keyed.iq) - 1, bool)
    for start, stop in zip(starts.tolist(), stops.tolist(), strict=True):
        is_on[int(start) + 1 : int(stop) - 1] = True
    trace = frequency_of(keyed.iq, min(0.3 / keyed.spectrum.width, shortest / 4) - 0.5, shortest / 4)[1:]
    low, high = quantiles(trace[is_on], 0.04, 0.96)
    middle = (low + high) / 2
    trace[~is_on] = low
    rises, falls = crossings(trace, middle, middle + 0.15 * (high - low))
    if not MIN_PULSES <= len(rises) <= _MAX_PULSES:
        return None
    spaces, tails = _spaces(rises, falls), np.zeros(len(rises))
    bursts = (starts.searchsorted(rises + 1, "right") - 1).clip(0)
    lasts = np.append(bursts[1:] != bursts[:-1], True)
    spaces[lasts], tails[lasts] = np.inf, stops[bursts[lasts]] - falls[lasts]
    return Pulses("fsk", rises, falls - rises, spaces, tails, keyed.frequency.swing)


def _bursts(keyed: Keyed, unit: float) -> tuple[np.ndarray, np.ndarray]:
    """When the carrier is on. Its level dips where the tone changes, and wherever echoes weaken one tone."""
    rises, falls = keyed.amplitude.rises, keyed.amplitude.falls
    if not len(rises):
        return rises, falls
    is_break = rises[1:] - falls[:-1] > 1.5 * unit
    starts, stops = rises[np.append(True, is_break)], falls[np.append(is_break, True)]
    # What neither starts nor stops is a stream, and no packet.
    is_burst = (stops - starts > _LEAST_BURST_CHANGES * unit) & (stops - starts < len(keyed.iq) - 2 * unit)
    return starts[is_burst], stops[is_burst]
