"""The rules by which a candidate is the receiver's own doing, and no signal. Any one of them is enough."""

from collections.abc import Callable

import numpy as np

from llmaug_edge.core.dsp import mean, power
from llmaug_edge.detect.grid import SLOT_FRAMES
from llmaug_edge.detect.parts.candidates import Candidate
from llmaug_edge.detect.parts.lobes import Span
from llmaug_edge.detect.rules.kinship import LINE_BINS

# What stands under this over the floor, and keeps that share of its power beyond its ends, never started.
_FLICKER_DENSITY, _FLICKER_SHARE = 60.0, 0.25
# The DC offset lies within this many bins, is judged over so many frames, and varies by under this share between them.
_DC_BINS, _DC_FRAMES, _DC_KEYING_SHARE = 7, 256, 0.02
# AGC reshapes the floor by up to this much. Beside a signal, the spectrum falls to under that share of it.
_SWELL_EXCESS, _FLANK_SHARE = 4.0, 0.3
# Fewer frames than this are a burst, whatever its flanks.
_LEAST_SWELL_FRAMES = 12
# What averages less than this is too faint to be told from the floor's ripple.
_LEAST_EXCESS = 0.27
# A spur stands no higher than this, with that share of its power in its line.
# A comb of them, or one that wanders, averages less than that.
_SPUR_PEAK, _LINE_SHARE, _COMB_EXCESS = 30.0, 0.6, 2.0
# A line that stands so high for so many frames, with this many times the variance of a tone, is a transmitter's.
_LEAST_KEYED_PEAK, _LEAST_KEYED_FRAMES, _KEYED_RATIO = 8.0, 256, 2.0
# A spur's usual level is at least this share of what AGC makes of it.
_SPUR_SHARE = 0.15
# A remnant is clear at this mean power over the floor if it starts or stops, and at that if it does not.
_CLEAR_EXCESS, _CLEAR_STEADY_EXCESS = 2.5, 30.0


def _mean_excess(candidate: Candidate) -> float:
    """Over the floor, within its edges. The pauses of a wide train do not count, as they may be most of it."""
    return candidate.energy / (candidate.lit_count if candidate.is_wide else candidate.frame_count) / candidate.width


def is_scattered(candidate: Candidate) -> bool:
    """Stray cells that happened to touch."""
    return _mean_excess(candidate) < _LEAST_EXCESS


def _is_keyed(candidate: Candidate) -> bool:
    """Its power changes from one frame to the next far more than that of a tone in noise."""
    keying, bins = candidate.keying, candidate.core.stop - candidate.core.start
    if len(keying) < _LEAST_KEYED_FRAMES or candidate.lobe.peak < _LEAST_KEYED_PEAK or candidate.width > LINE_BINS / 2:
        return False
    return bool(
        mean(np.square(keying[2:] - keying[:-2], dtype=float)) > 2 * _KEYED_RATIO * (2 * mean(keying) + 1) / bins
    )


def is_spur(candidate: Candidate) -> bool:
    """A faint pure line, or a comb of them, that was there before and after, however AGC moved its level."""
    lobe, history = candidate.lobe, candidate.history
    is_lines = lobe.carrier_share > _LINE_SHARE and (
        candidate.width <= LINE_BINS * 0.75 or _mean_excess(candidate) < _COMB_EXCESS
    )
    is_modulated = history.is_broad_line[int(lobe.peak_place)] and _mean_excess(candidate) > _COMB_EXCESS
    if not is_lines or lobe.peak > _SPUR_PEAK or is_modulated or _is_keyed(candidate):
        return False
    is_known = history.spur_excess[candidate.core].max() > _SPUR_SHARE * lobe.peak
    return bool(max(candidate.levels_beyond, default=1) > _FLICKER_SHARE / 2 if is_known else not candidate.has_edge)


def is_flicker(candidate: Candidate) -> bool:
    """A moment in which something faint and steady rose over the threshold."""
    is_short = candidate.frame_count < candidate.history.grid.piece_slots * SLOT_FRAMES // 8
    return (
        is_short and candidate.density < _FLICKER_DENSITY and min(candidate.levels_beyond, default=0) > _FLICKER_SHARE
    )


def is_dc_offset(candidate: Candidate) -> bool:
    """A steady value at zero frequency: the receiver's own offset, moved by a gain step."""
    history, middle = candidate.history, candidate.history.grid.bins // 2
    if int(candidate.lobe.peak_place) != middle or candidate.width > _DC_BINS:
        return False
    frames = history.samples.get(candidate.start, min(candidate.stop, candidate.start + _DC_FRAMES))
    means = frames.mean(axis=1) - history.dc_offset(candidate.start)
    keyed = 0.5 * mean(power(np.diff(means, prepend=means[0]))) - 1.5 * history.floor(candidate.start)[middle]
    return bool(
        keyed < _DC_KEYING_SHARE * mean(power(means))
        and candidate.keying.std(dtype=float) < candidate.keying.mean() + 1
    )


def is_swell(candidate: Candidate) -> bool:
    """A faint rise with no walls, where AGC has reshaped the floor."""
    own = _mean_excess(candidate)
    if (own > 1 and candidate.lobe.peak > _SWELL_EXCESS) or candidate.lit_count < _LEAST_SWELL_FRAMES:
        return False
    edges, reach = candidate.edges, max(candidate.width / 6, 3)
    flanks = Span(edges.low - reach - 1, edges.low - 1), Span(edges.high + 1, edges.high + 1 + reach)
    walls = [excess < _FLANK_SHARE * own for excess in map(candidate.excess_in, flanks) if excess is not None]
    return (own < 1 and (len(walls) < 2 or not all(walls))) or (bool(walls) and not any(walls))


def is_remnant(candidate: Candidate) -> bool:
    """What a stronger signal left unexplained is mostly scattered scraps, so it must be clear to count."""
    own = candidate.energy / candidate.lit_count / candidate.width
    return bool(candidate.hole) and (own < _CLEAR_EXCESS or (own < _CLEAR_STEADY_EXCESS and not candidate.has_edge))


RULES: tuple[Callable[[Candidate], bool], ...] = (is_scattered, is_spur, is_flicker, is_dc_offset, is_swell)
