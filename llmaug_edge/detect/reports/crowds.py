"""Part narrow channels that lie too close together for the grid's bins."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from llmaug_edge.core.dsp import mean, moving_mean, quantile, runs
from llmaug_edge.detect.grid import PAUSE_S, RESOLVED_BINS, SLOT_FRAMES
from llmaug_edge.detect.parts.candidates import Candidate
from llmaug_edge.detect.parts.lobes import Lobe, Span, read_lobe, valleys
from llmaug_edge.detect.parts.zoom import Zoom
from llmaug_edge.detect.rules.folding import fold
from llmaug_edge.detect.rules.waves import waves_of

# A fainter lobe than this is lost in the noise of a few looks, and so is one with less than that share of the
# strongest.
_LEAST_PEAK, _LEAST_SHARE = 4.0, 0.002
# So many neighbouring lobes are tested. Strangers are within this ratio of the unsteadiness that strangers should have.
_LOBES_TESTED, _STRANGERS_RATIO = 6, 1.35
# A channel has an envelope steadier than this, or a carrier with that share of its power.
_STEADY, _CARRIER_SHARE = 0.6, 0.4
# A modulated carrier has less than this share of its power in its line. So many bare lines are a comb.
_BARE_SHARE, _COMB_LINES = 0.93, 5
# A line with this share of all their power is a carrier, and the others are its sidebands.
_TOWERING_SHARE = 0.98
# A channel is on while it has this share of its power: the grid lets less than that through from its neighbours.
_ON_SHARE = 0.15


def channels_in(signal: Candidate, zoom: Zoom) -> list[Candidate]:
    """The signal itself, unless a closer look finds several channels in it."""
    factor = signal.history.grid.zoom
    if factor == 1 or signal.hole or signal.has_tones or signal.followed_count or signal.lobe.peak < _LEAST_PEAK:
        return [signal]
    margin = RESOLVED_BINS if signal.width < RESOLVED_BINS else 4 * RESOLVED_BINS
    bins = slice(
        max(signal.territory.start, signal.edges.bins.start - margin),
        min(signal.territory.stop, signal.edges.bins.stop + margin),
    )
    if bins.stop <= bins.start or (looks := zoom.looks(signal.start, signal.lit, bins, factor)) is None:
        return [signal]
    fine, count = mean(looks, 0), len(looks)
    spans = [
        Span(bins.start + low / factor, bins.start + high / factor)
        for low, high in pairwise(valleys(fine, count).tolist())
    ]

    def lobe_in(span: Span) -> Lobe:
        own = fine[round((span.low - bins.start) * factor) : round((span.high - bins.start) * factor)]
        return read_lobe(own, count, span.low, factor, signal.clipped)

    lobes = [lobe_in(span) for span in spans] if len(spans) > 1 else []
    strongest = max((lobe.power for lobe in lobes), default=0)
    heard = [
        (lobe, span)
        for lobe, span in zip(lobes, spans, strict=False)
        if lobe.power > _LEAST_SHARE * strongest and lobe.peak > _LEAST_PEAK / 2
    ]
    if _are_channels(zoom, [lobe for lobe, _ in heard], signal.start, signal.frame_count):
        channels = _unrelated([burst for lobe, span in heard for burst in _bursts_of(signal, lobe, span)], zoom)
        if len(channels) > 1:
            return channels
    return [signal]


def _unrelated(channels: list[Candidate], zoom: Zoom) -> list[Candidate]:
    """What the rules leave of them. Of a large crowd, a few neighbours speak for the rest."""
    if len(channels) <= 2 * _LOBES_TESTED:
        return fold(channels, [], zoom)
    tested = [replace(each) for each in channels[len(channels) // 2 :][:_LOBES_TESTED]]
    return channels if len(fold(tested, [], zoom)) == len(tested) else fold(channels, [], zoom)


def _bursts_of(crowd: Candidate, lobe: Lobe, span: Span) -> Iterator[Candidate]:
    """One channel of the crowd, from each pause to the next."""
    history, core = crowd.history, lobe.top.bins
    levels = moving_mean(history.excess(crowd.start, crowd.stop, core), SLOT_FRAMES)
    is_on = levels > max(_ON_SHARE * quantile(levels, 0.98), 1)
    for start, stop in zip(*(ends.tolist() for ends in runs(is_on, history.grid.frames_in(PAUSE_S))), strict=True):
        share, lit_count = float(levels[start:stop].sum() / levels[is_on].sum()), int(is_on[start:stop].sum())
        if share > _ON_SHARE:
            place = crowd.start + start, crowd.start + stop, lobe, lobe.edges, core, span.bins
            yield Candidate(
                history, crowd.patch, *place, lobe.power * crowd.lit_count * min(share, 1), lit_count, is_zoomed=True
            )


def _are_channels(zoom: Zoom, lobes: list[Lobe], start: int, frame_count: int) -> bool:
    """Whole signals that have nothing to do with each other, unlike the lines and lobes of one signal."""
    widths, weights = [lobe.edges.width for lobe in lobes], [lobe.power for lobe in lobes]
    if len(lobes) < 2 or np.average(widths, weights=weights) > RESOLVED_BINS:
        return False
    if sum(lobe.carrier_share > _BARE_SHARE for lobe in lobes) >= max(_COMB_LINES, 0.7 * len(lobes)):
        return False
    # A picture's carrier towers over lines at multiples of its line rate.
    if len(lobes) > 2 and max(weights) > _TOWERING_SHARE * sum(weights) and all(lobe.is_line for lobe in lobes):
        return False
    first = max(max(range(len(lobes)), key=lambda index: lobes[index].power) - _LOBES_TESTED // 2, 0)
    tested, stop = lobes[first : first + _LOBES_TESTED], min(start + frame_count, zoom.history.samples.stop)
    powers = np.array([zoom.history.excess(start, stop, lobe.edges.bins) * lobe.edges.width for lobe in tested])
    waves = waves_of(zoom, [lobe.edges for lobe in tested], start, powers)
    is_whole = (waves.unsteadiness < _STEADY) | np.array([lobe.carrier_share > _CARRIER_SHARE for lobe in tested])
    ratio = (waves.joint_unsteadiness + 0.05) / (waves.unsteadiness_of_strangers + 0.05)
    return bool(is_whole.mean() > 0.5 and 1 / _STRANGERS_RATIO < ratio < _STRANGERS_RATIO)
