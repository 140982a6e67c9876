"""Better edges than the grid gives: for a signal of a few bins, and for one whose carrier towers over its sidebands."""

import numpy as np

from llmaug_edge.core.dsp import mean
from llmaug_edge.core.traces import nearby_means
from llmaug_edge.detect.grid import RESOLVED_BINS
from llmaug_edge.detect.parts.candidates import Candidate
from llmaug_edge.detect.parts.lobes import Span, read_lobe
from llmaug_edge.detect.parts.zoom import Zoom

# A signal whose top is this narrow, if it is steady or slowly sampled, is looked at so many times more closely.
_LINE_BINS, _LINE_ZOOM, _SLOW_RATE_HZ = 2, 8, 100e3
# A fainter signal than this is lost in the noise of a few looks.
_LEAST_PEAK = 4.0
# A steady carrier is on for this share of its frames, holds that share of the power, and stands so far over the floor.
_ON_SHARE, _CARRIER_SHARE, _LEAST_CARRIER_PEAK = 0.9, 0.4, 50.0
# Keying within frames puts its level while on further than this over its mean.
_STEADY_RATIO = 1.15
# Its line covers this many fine bins on either side.
_LINE_REACH = 3
# A voice leaves its carrier bare for much of the time, so this share of the looks, the loudest, count most.
_LOUD_SHARE = 0.2
# Sidebands count if they stand so many standard deviations over the noise, with this share of the carrier's power.
_SIDEBAND_SIGMAS, _LEAST_SIDEBAND_SHARE = 3.0, 0.002
# The edges hold this share of their power.
_HELD_SHARE = 0.9


def refine_edges(signal: Candidate, neighbours: list[Candidate], zoom: Zoom) -> None:
    if signal.hole or signal.lobe.peak < _LEAST_PEAK:
        return
    grid = signal.history.grid
    is_line = signal.lobe.top.width <= _LINE_BINS and (grid.rate_hz < _SLOW_RATE_HZ or _is_steady(signal))
    may_have_sidebands = has_carrier(signal) and signal.lobe.peak > _LEAST_CARRIER_PEAK and _is_steady(signal)
    if signal.width < RESOLVED_BINS and (is_line or grid.zoom > 1) and not signal.is_zoomed:
        _look_closer(signal, zoom, max(grid.zoom, _LINE_ZOOM * is_line))
    if may_have_sidebands and signal.lobe.carrier_share > _CARRIER_SHARE / 2:  # The closer look may have found none.
        _take_in_sidebands(signal, neighbours, zoom)


def _is_steady(signal: Candidate) -> bool:
    is_on = signal.lit_count > _ON_SHARE * signal.frame_count and not signal.clipped
    return is_on and signal.usual_loudness < _STEADY_RATIO * float(mean(signal.loudness))


def _look_closer(signal: Candidate, zoom: Zoom, factor: int) -> None:
    own, territory = signal.edges.bins, signal.territory
    bins = slice(max(own.start - 2, min(territory.start, own.start)), min(own.stop + 2, max(territory.stop, own.stop)))
    while factor > 1 and (looks := zoom.looks(signal.start, signal.lit, bins, factor)) is None:
        factor //= 2
    if factor > 1 and looks is not None:
        signal.narrow_to(read_lobe(mean(looks, 0), len(looks), bins.start, factor, signal.clipped))


def _take_in_sidebands(signal: Candidate, neighbours: list[Candidate], zoom: Zoom) -> None:
    """They are what lies alike on both sides of the carrier, short of any other signal."""
    grid, carrier = signal.history.grid, signal.lobe.peak_place
    factor = grid.zoom if grid.zoom > 1 else _LINE_ZOOM if signal.frame_count > 2 * _LINE_ZOOM**2 else 2
    gaps = [
        max(carrier - other.edges.high, other.edges.low - carrier)
        for other in neighbours
        if other.start < signal.stop and signal.start < other.stop and other is not signal
    ]
    patch_reach = min(carrier - signal.patch.bins.start, signal.patch.bins.stop - carrier)
    reach = int(min(2 * patch_reach + RESOLVED_BINS, carrier, grid.bins - carrier, *(0.5 * gap for gap in gaps)))
    bins = slice(int(carrier) - reach, int(carrier) + reach)
    if reach * factor <= 2 * _LINE_REACH or (looks := zoom.looks(signal.start, signal.lit, bins, factor)) is None:
        return
    spectrum = mean(looks, 0)
    summit = int(spectrum.argmax())
    count = min(summit, len(spectrum) - 1 - summit) - _LINE_REACH
    if count < 2:
        return
    # By look and by distance from the line.
    below, above = looks[:, : summit - _LINE_REACH][:, ::-1][:, :count], looks[:, summit + _LINE_REACH + 1 :][:, :count]
    loudest = np.argsort((below + above).clip(_SIDEBAND_SIGMAS).sum(axis=1))[-max(int(_LOUD_SHARE * len(looks)), 2) :]
    for chosen in (loudest, np.arange(len(looks))):
        sides = np.minimum(*(nearby_means(mean(side[chosen], 0), 2) for side in (below, above)))
        powers = np.cumsum(sides * (sides > _SIDEBAND_SIGMAS * (3 * len(chosen)) ** -0.5 + 0.3))
        if 2 * powers[-1] > _LEAST_SIDEBAND_SHARE * spectrum[summit - 1 : summit + 2].sum():
            middle = bins.start + (summit + 0.5) / factor
            half = (int(np.searchsorted(powers, _HELD_SHARE * powers[-1])) + _LINE_REACH + 1) / factor
            signal.widen(Span(middle - half, middle + half))


def has_carrier(signal: Candidate) -> bool:
    return signal.lobe.carrier_share > _CARRIER_SHARE


def inherit_edges(signal: Candidate, earlier: Span) -> None:
    """A transmission that `has_carrier` is no narrower for a pause in its speech."""
    if earlier.overlap(signal.edges) >= _ON_SHARE * signal.width:
        signal.widen(earlier)
