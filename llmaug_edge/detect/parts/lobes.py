"""Read a spectrum: where one signal ends and the next begins, and where a signal's edges lie.

Spectra here are power above the floor, in units of the floor. `count` is how many values each bin averages.
"""

from typing import NamedTuple

import numpy as np

from llmaug_edge.core.compiled import compiled, inner
from llmaug_edge.core.statistics import sum_of, summit_of
from llmaug_edge.core.traces import nearby_means

# A valley parts two lobes when both stand this many times higher. No valley counts as lower than the floor's ripple.
_VALLEY_RATIO, _RIPPLE = 13.0, 0.08
# A spectrum is smoothed until each bin averages this many values, lest chance dig valleys in it.
_SMOOTH_COUNT = 24
# Edges are where the spectrum falls to this share of its peak, or into the noise, beyond the last tall lobe.
_EDGE_SHARE, _TALL_SHARE, _HIGHEST_EDGE_SHARE = 0.02, 0.08, 0.33
# A faint spectrum is smoothed until its peak stands this many standard deviations over the noise.
_CLEAR_SIGMAS, _EDGE_SIGMAS, _LEAST_EDGE_EXCESS = 14.0, 3.0, 0.5
# A line with this share of the power is a carrier, whose modulation may lie far below its peak.
_CARRIER_SHARE = 0.25
# Its sidebands are within this ratio of each other.
_TWIN_RATIO = 4.0
# The edges leave out no more than this share of the modulation's power, but always that share of the whole.
_SPILT_SHARE, _SKIRT_SHARE = 0.1, 0.05
# Clipping throws this share of the power into skirts, which reach that share of the peak unless it is a carrier's.
_CLIPPED_SKIRT_SHARE, _CLIPPED_EDGE_SHARE = 0.2, 0.08


LOBE_FIGURES = 8


class Span(NamedTuple):
    """A stretch along the bins; bin k reaches from k to k + 1."""

    low: float
    high: float

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    @property
    def bins(self) -> slice:
        return slice(int(self.low), -int(-self.high // 1))

    def gap_to(self, other: Span) -> float:
        """Below zero if they overlap."""
        return max(self.low - other.high, other.low - self.high)

    def overlap(self, other: Span) -> float:
        return min(self.high, other.high) - max(self.low, other.low)

    def union(self, other: Span) -> Span:
        return Span(min(self.low, other.low), max(self.high, other.high))


class Lobe(NamedTuple):
    """`top` is where it stands over half of its `peak`, and `power` is its sum over the bins."""

    edges: Span
    top: Span
    peak_place: float
    peak: float
    power: float
    carrier_share: float

    @property
    def is_line(self) -> bool:
        return self.carrier_share > 2 * _CARRIER_SHARE and self.top.width <= 2


@inner
def extent(spectrum: np.ndarray, level: float) -> tuple[int, int]:
    """From the first bin that reaches `level` to just past the last."""
    low, high = 0, len(spectrum)
    while low < high - 1 and spectrum[low] < level:
        low += 1
    while high > low + 1 and spectrum[high - 1] < level:
        high -= 1
    return low, high


@inner
def peak_of(values: np.ndarray) -> float:
    return float(values[summit_of(values)])


@compiled
def on_level(powers: np.ndarray) -> float:
    """The power of something keyed while it is on, however seldom that is: their mean, each weighted by itself."""
    total = squares = 0.0
    for index in range(len(powers)):
        value = np.float64(max(powers[index], np.float32(0)))
        total, squares = total + value, squares + value * value
    return squares / max(total, 1e-30)


@compiled
def valleys(spectrum: np.ndarray, count: int) -> np.ndarray:
    """The bounds between its lobes, with 0 and its length at the ends."""
    reach = min(_SMOOTH_COUNT // count // 2, len(spectrum) // 8)
    smooth, least = nearby_means(spectrum, reach), max(_RIPPLE, 1.2 / (count * (2 * reach + 1)) ** 0.5)
    bounds, found = np.zeros(len(smooth) + 2, np.int64), 1
    wall, valley = -1.0, 0
    for place in range(len(smooth)):
        if smooth[place] < smooth[valley]:
            valley = place
        if min(wall, smooth[place]) > _VALLEY_RATIO * max(smooth[valley], least):
            bounds[found], found = valley, found + 1
            wall, valley = smooth[place], place
        elif smooth[place] > wall:
            wall, valley = smooth[place], place
    bounds[found] = len(smooth)
    return bounds[: found + 1]


@inner
def _clear_spectrum(spectrum: np.ndarray, count: int) -> tuple[np.ndarray, float]:
    """Smoothed no more than its peak needs to stand clear, with the standard deviation of the noise that is left."""
    reach = min(_SMOOTH_COUNT // count // 4, len(spectrum) // 8)
    best, best_sigma, best_sigmas = spectrum, 1.0, -np.inf
    while best_sigmas < _CLEAR_SIGMAS and reach <= len(spectrum) // 4:
        smooth, sigma = nearby_means(spectrum, reach), (count * (2 * reach + 1)) ** -0.5
        sigmas = smooth[summit_of(smooth)] / sigma
        if sigmas > 1.1 * best_sigmas:
            best, best_sigma, best_sigmas = smooth, sigma, sigmas
        reach = 2 * reach + 1
    return best, best_sigma


@inner
def _edges_by_level(smooth: np.ndarray, peak: float, sigma: float, share: float) -> tuple[int, int]:
    level = min(max(share * peak, _LEAST_EDGE_EXCESS + _EDGE_SIGMAS * sigma), _HIGHEST_EDGE_SHARE * peak)
    low, high = extent(smooth, min(max(_TALL_SHARE * peak, 1.5 * level), peak))
    while low > 0 and max(smooth[low - 1], smooth[max(low - 2, 0)]) >= level:
        low -= 1
    while high < len(smooth) and max(smooth[high], smooth[min(high + 1, len(smooth) - 1)]) >= level:
        high += 1
    return low, high


@inner
def _edges_by_power(spectrum: np.ndarray, summit: int, count: int, skirt_share: float) -> tuple[int, int, float]:
    """Those that hold nearly all of the modulation, and the carrier's share of the power."""
    reach = max(len(spectrum) // 32, 1)
    broad, least = nearby_means(spectrum, reach), 0.15 + 2 / (count * (2 * reach + 1)) ** 0.5
    real, total, line = np.zeros(len(spectrum)), 1e-9, 0.0
    for place in range(len(real)):
        real[place] = spectrum[place] * (broad[place] > least)
        total += real[place]
        line += real[place] * (abs(place - summit) <= 1 + 4 // count)
    carrier_share = min(line / total, 1.0)
    if carrier_share > _CARRIER_SHARE:  # Its sidebands lie on both sides; what lies on one is a neighbour.
        for place in range(len(real)):
            mirror = 2 * summit - place
            twin = broad[mirror] if 0 <= mirror < len(real) else np.inf
            if broad[place] > _TWIN_RATIO * twin + least and abs(place - summit) > 2 * reach:
                total, real[place] = total - real[place], 0
    spilt = max(_SPILT_SHARE * (total - line), skirt_share * total) / 2
    low, high, below, above = 0, len(real), real[0], real[-1]
    while low < summit and below <= spilt:
        low, below = low + 1, below + real[low + 1]
    while high > summit + 1 and above <= spilt:
        high, above = high - 1, above + real[high - 2]
    return low, high, carrier_share


@compiled
def lobe_figures(spectrum: np.ndarray, count: int, is_clipped: bool, figures: np.ndarray) -> tuple[int, int, float]:
    """Fill in `figures` in the order of `Lobe`'s fields, and give its edges and power."""
    smooth, sigma = _clear_spectrum(spectrum, count)
    summit = summit_of(smooth)
    peak, skirt_share = float(smooth[summit]), _CLIPPED_SKIRT_SHARE if is_clipped else _SKIRT_SHARE
    wide_low, wide_high, carrier_share = _edges_by_power(spectrum, summit, count, skirt_share)
    share = _CLIPPED_EDGE_SHARE if is_clipped and carrier_share < _CARRIER_SHARE else _EDGE_SHARE
    low, high = _edges_by_level(smooth, peak, sigma, share)
    if peak > _CLEAR_SIGMAS * sigma:
        low, high = min(low, wide_low), max(high, wide_high)
    power = max(float(sum_of(spectrum[low:high])), peak)
    figures[0], figures[1] = low, high
    figures[2], figures[3] = extent(smooth, peak / 2)
    figures[4], figures[5], figures[6], figures[7] = summit + 0.5, peak, power, carrier_share
    return low, high, power


def lobe_from(figures: list[float], first_place: float, zoom: int = 1) -> Lobe:
    """They were read from a spectrum that begins at `first_place`, and has `zoom` values for each bin."""
    low, high, top_low, top_high, summit, peak, power, carrier_share = figures
    edges = Span(first_place + low / zoom, first_place + high / zoom)
    top = Span(first_place + top_low / zoom, first_place + top_high / zoom)
    return Lobe(edges, top, first_place + summit / zoom, peak, power / zoom, carrier_share)


def read_lobe(spectrum: np.ndarray, count: int, first_place: float, zoom: int, is_clipped: bool) -> Lobe:
    figures = np.empty(LOBE_FIGURES)
    lobe_figures(spectrum, count, is_clipped, figures)
    return lobe_from(figures.tolist(), first_place, zoom)
