"""The rules by which two candidates are parts of one signal. Any one of them is enough."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from llmaug_edge.core.compiled import compiled, inner
from llmaug_edge.core.dsp import mean, quantile
from llmaug_edge.core.traces import smoothed
from llmaug_edge.detect.parts.candidates import Candidate
from llmaug_edge.detect.parts.lobes import Span
from llmaug_edge.detect.parts.zoom import Zoom
from llmaug_edge.detect.rules.interplay import TONE_BALANCE
from llmaug_edge.detect.rules.pairs import Pair, correlation
from llmaug_edge.detect.rules.waves import Waves, waves_of

# A part with less than this share of the other's power, or of its peak, would not move the edges.
FAINTEST_SHARE = 0.02
# Parts of one signal share at least this much of their time.
_SHARED_TIME = 0.7
# No FSK has tones further apart: BLE's are 1 MHz apart at its faster rate.
_MOST_TONE_SPACING_HZ = 1.2e6
# Tones add up to a power that varies less than this; two keyed strangers' does not.
_MOST_TONE_UNEVENNESS = 0.1
# A steady carrier is no wider than this.
LINE_BINS = 8
# Below this unsteadiness a signal is FM, FSK or PSK, and whole by itself.
_STEADY = 0.33
# Lobes of one such signal are at most this share as unsteady together as strangers would be.
_STEADIER_SHARE = 0.55
# Tones are on together less than this share as often as strangers would be, and by this many standard deviations.
# Hardly ever being on together needs less proof.
_TURN_BOUNDS, _SHIFTS = ((0.62, 4.5), (0.08, 2.5)), 24
# Halves of one spectrum have peaks within this ratio.
_HALVES_BALANCE = 10.0
# A null is under this share of either half; a guard band is more. A receiver's DC notch may widen it to that share.
_NULL_SHARE, _CENTRAL_NULL_SHARE = 0.045, 0.3
# Between halves of this many bins, a null may also be as narrow as the grid can show.
_LEAST_HALF_BINS = 24
# An echo's notch is V-shaped: its foot is under this share of its mouth, which is over that share of either half.
_NOTCH_FOOT_SHARE, _NOTCH_MOUTH_SHARE = 0.45, 0.45
# A pedestal has this share of the fainter part's level, and stands that far over the floor.
_PEDESTAL_SHARE, _PEDESTAL_EXCESS = 0.08, 0.2
# An AM carrier has this share of the power, and sidebands within that ratio of each other.
_CARRIER_SHARE, _SIDEBAND_BALANCE = 0.4, 1.5
# Parted from both of them, it is a bare line with this share.
_BARE_SHARE = 0.97
# Parts swell together if their powers correlate so well, over at least so many frames.
_SWELL_CORRELATION, _LEAST_SWELL_FRAMES = 0.7, 24
# They must also miss their means by this share: chance in the floor's level moves all strong signals by less.
_SWELL_SHARE = 0.065
# Rare bursts in two bands come at the same moments if their powers correlate so well.
_SCATTER_CORRELATION = 0.4
# A flash lasts no longer than this.
_FLASH_FRAMES = 3
# So many parts are tried together, unless one has this share of their energy.
_LEAST_LINES, _MOST_LEAD_SHARE = 3, 0.8
# Their sum varies from frame to frame by less than this share of what they do apart.
_SLOW_SWING_SHARE = 0.4
# A side with less than this share of the power shows nothing.
_LEAST_SIDE_SHARE = 0.03


def _are_close(pair: Pair) -> bool:
    return pair.gap <= 2 * max(pair.strong.width, pair.weak.width, LINE_BINS)


def _may_be_tones(pair: Pair) -> bool:
    spacing_hz = pair.gap * pair.strong.history.grid.bin_hz
    is_together = pair.covers(pair.strong, _SHARED_TIME) or pair.covers(pair.weak, _SHARED_TIME)
    is_placed = 0 <= spacing_hz <= _MOST_TONE_SPACING_HZ and pair.share >= FAINTEST_SHARE and is_together
    # The closer looks are short, and in a crowd some keyed strangers take turns for that long by chance.
    return is_placed and not pair.interplay.is_independent


def _may_be_halves(pair: Pair) -> bool:
    is_together = pair.covers(pair.strong, _SHARED_TIME) and pair.covers(pair.weak, _SHARED_TIME)
    return is_together and pair.gap >= 0 and _are_close(pair) and pair.share >= FAINTEST_SHARE


def is_even(pair: Pair, candidate: Candidate) -> bool:
    return bool(pair.waves.unsteadiness[int(candidate is pair.weak)] < _STEADY)


def is_whole_alone(pair: Pair, candidate: Candidate) -> bool:
    """It has an even envelope by itself, as half of a signal has not. A bare line proves nothing."""
    return candidate.lobe.carrier_share < 0.8 and is_even(pair, candidate)


def _neither_is_whole(pair: Pair) -> bool:
    return not is_whole_alone(pair, pair.strong) and not is_whole_alone(pair, pair.weak)


def lies_within(pair: Pair) -> bool:
    """The weak one lies between the strong one's edges, as the inner tones of MFSK do."""
    return pair.strong.edges.overlap(pair.weak.edges) > 0.5 * pair.weak.width and pair.covers(pair.weak, _SHARED_TIME)


def tones_hand_over(pair: Pair) -> bool:
    """Slow FSK: within each burst, one tone comes on in the frame in which the other goes off."""
    return _may_be_tones(pair) and pair.interplay.hands_over


def tones_take_turns(pair: Pair) -> bool:
    """Fast FSK: sample by sample, the two are on together far less often than if one were shifted in time."""
    if not _may_be_tones(pair):
        return False
    waves = pair.waves
    one, other = waves.powers - waves.noise[:, None].astype(np.float32)
    if waves.on_levels.max() > TONE_BALANCE * waves.on_levels.min():
        return False
    # In a clipping receiver two strangers suppress each other, though never altogether.
    bounds = _TURN_BOUNDS[int(pair.strong.clipped) :]
    # Weak tones need smoothing before their turns show.
    for smoothing in (1, 4 * waves.step):
        together, usual, spread = _coincidences(smoothed(one, smoothing), smoothed(other, smoothing), _SHIFTS)
        if usual > 0 and any(together < min(share * usual, usual - sigmas * spread) for share, sigmas in bounds):
            return True
    return False


@inner
def _dot(one: np.ndarray, other: np.ndarray) -> float:
    """Over the length of the shorter."""
    total = np.float32(0)
    for place in range(min(len(one), len(other))):
        total += one[place] * other[place]
    return float(total)


@compiled
def _coincidences(one: np.ndarray, other: np.ndarray, shift_count: int) -> tuple[float, float, float]:
    """Their product as they are, and its mean and standard deviation over shifts that wrap around."""
    total = squares = 0.0
    for index in range(1, shift_count + 1):
        shift = int(len(one) * (0.05 + 0.9 * (index * 0.618034 % 1)))
        product = _dot(one, other[shift:]) + _dot(one[len(one) - shift :], other)
        total, squares = total + product, squares + product**2
    return _dot(one, other), total / shift_count, max(squares / shift_count - (total / shift_count) ** 2, 0) ** 0.5


def _are_steadier(waves: Waves) -> bool:
    most = min(_STEADIER_SHARE * waves.unsteadiness_of_strangers, _STEADY)
    return waves.is_heard and waves.joint_unsteadiness + waves.bias < most


def are_steadier_together(pair: Pair) -> bool:
    """Lobes of one FM or FSK signal add up to an even envelope, where strangers would beat."""
    if not (_may_be_tones(pair) and pair.covers(pair.weak, _SHARED_TIME) and pair.covers(pair.strong, _SHARED_TIME)):
        return False
    if not (pair.strong.has_edge and pair.weak.has_edge) and pair.interplay.unevenness > _MOST_TONE_UNEVENNESS:
        return False
    strengths = pair.waves.strengths
    return bool(strengths.min() > FAINTEST_SHARE * strengths.max()) and _are_steadier(pair.waves)


def are_parted_by_a_null(pair: Pair) -> bool:
    """OFDM leaves its middle carriers empty, and many receivers notch their own centre."""
    one, other = pair.strong.lobe, pair.weak.lobe
    if not _may_be_halves(pair) or not 1 / _HALVES_BALANCE < one.peak / other.peak < _HALVES_BALANCE:
        return False
    centre = pair.strong.history.grid.bins / 2 + 0.5
    is_central = (one.top.middle - centre) * (other.top.middle - centre) < 0
    are_bursts = pair.strong.has_edge and pair.weak.has_edge and pair.covers(pair.strong, 0.98)
    share = _CENTRAL_NULL_SHARE if is_central or are_bursts else _NULL_SHARE
    null = max(pair.gap, min(one.top.gap_to(other.top), pair.gap + 2))
    narrower = min(pair.strong.width, pair.weak.width)
    return null <= max(share * narrower, 2 * (narrower >= _LEAST_HALF_BINS)) and _neither_is_whole(pair)


def are_parted_by_a_notch(pair: Pair) -> bool:
    """An echo cuts a V into a spectrum. Between two channels the walls are steep, or the gap is wide."""
    one, other = pair.strong.lobe, pair.weak.lobe
    if not _may_be_halves(pair):
        return False
    mouth, foot = one.top.gap_to(other.top), max(pair.gap, 0)
    is_v_shaped = foot < _NOTCH_FOOT_SHARE * mouth and mouth > _NOTCH_MOUTH_SHARE * min(one.top.width, other.top.width)
    return is_v_shaped and not one.is_line and not other.is_line and _neither_is_whole(pair)


def share_a_pedestal(pair: Pair) -> bool:
    """Between the busy parts of a cell, its pilots keep the spectrum off the floor, as no guard band does."""
    narrower = min(pair.strong.width, pair.weak.width)
    if not (_may_be_halves(pair) and pair.gap >= 2 and narrower >= _LEAST_HALF_BINS and pair.strong.is_wide):
        return False
    lower, upper = sorted([pair.strong.edges, pair.weak.edges])
    between = slice(int(lower.high), int(upper.low))
    spectrum = pair.strong.history.ratios.spectrum(pair.frames.start, np.ones(pair.overlap, bool), between) - 1
    least = max(
        _PEDESTAL_SHARE * min(each.strength / each.width for each in (pair.strong, pair.weak)), _PEDESTAL_EXCESS
    )
    return quantile(spectrum, 0.25) > least and _neither_is_whole(pair)


def is_other_sideband(pair: Pair) -> bool:
    """What lies beside an AM carrier lies on its other side too."""
    has_carrier = pair.strong.lobe.carrier_share > _CARRIER_SHARE > pair.weak.lobe.carrier_share
    if not (has_carrier and _may_be_halves(pair) and pair.in_one_patch and pair.gap < pair.weak.width):
        return False
    holds_twin = (
        pair.strong.edges.low < 2 * pair.strong.lobe.peak_place - pair.weak.edges.middle < pair.strong.edges.high
    )
    is_mirrored = 1 / _SIDEBAND_BALANCE < pair.mirror_share < _SIDEBAND_BALANCE
    return is_mirrored and (holds_twin or pair.strong.lobe.carrier_share > _BARE_SHARE)


def swell_together(pair: Pair) -> bool:
    """The formants of a voice, and the carriers of a lightly loaded cell, grow loud and soft together."""
    if not (_may_be_halves(pair) and pair.in_one_patch and pair.density_share > 0.1):
        return False
    if pair.overlap < _LEAST_SWELL_FRAMES or correlation(*(each[1:-1] for each in pair.powers)) <= _SWELL_CORRELATION:
        return False
    return all(_swells(each[1:-1]) for each in pair.powers) and _neither_is_whole(pair)


def _swells(powers: np.ndarray) -> bool:
    return bool(mean(np.abs(powers - mean(powers))) > _SWELL_SHARE * mean(powers))


def flash_together(pair: Pair) -> bool:
    """A burst of a frame or two has a ragged spectrum, and two such bursts at one moment are rare."""
    is_brief = max(pair.strong.frame_count, pair.weak.frame_count) <= _FLASH_FRAMES
    return is_brief and _may_be_halves(pair) and _neither_is_whole(pair)


def swing_as_one(group: tuple[list[Candidate], Zoom]) -> bool:
    """The many lines of FM or MFSK add up to an even envelope, though no two of them do.

    Wherever they are parted, the two sides must be steadier together, or they may be two such signals.
    The strongest part comes first.
    """
    parts, zoom = group
    lead = parts[0]
    if len(parts) < _LEAST_LINES or lead.clipped or lead.energy > _MOST_LEAD_SHARE * sum(part.energy for part in parts):
        return False
    start, stop = min(part.start for part in parts), max(part.stop for part in parts)
    bands = sorted(part.edges for part in parts)
    bands = [
        Span(low, high)
        for low, high in pairwise([bands[0].low, *(band.low for band in bands[1:]), max(band.high for band in bands)])
        if high - low >= 1
    ]
    powers = np.array(
        [lead.history.excess(start, stop, slice(round(band.low), round(band.high))) * band.width for band in bands]
    )
    # Slow swings show from frame to frame, and fast ones from sample to sample.
    below = powers[:, 1:-1].cumsum(axis=0, dtype=float)
    if below.shape[1] >= _LEAST_SWELL_FRAMES:
        apart = below[:-1].var(axis=1) + (below[-1] - below[:-1]).var(axis=1)
        if (below[-1].var() < _SLOW_SWING_SHARE * apart).all():
            return True
    waves = waves_of(zoom, bands, start, powers)
    return all(_are_steadier(sides) for sides in waves.sides(_LEAST_SIDE_SHARE) or [waves])


def are_one_scatter(pair: Pair) -> bool:
    """Rare wide bursts make a ragged mean spectrum. They are told apart later, by a closer look in time."""
    are_rare, is_wide = pair.strong.is_sparse and pair.weak.is_sparse, pair.strong.is_wide or pair.weak.is_wide
    if not (pair.in_one_patch and are_rare and is_wide and pair.share >= FAINTEST_SHARE):
        return False
    is_near = pair.gap < min(pair.strong.width, pair.weak.width) / 2
    return pair.gap <= LINE_BINS or (is_near and correlation(*pair.powers) > _SCATTER_CORRELATION)


TONE_RULES = (tones_hand_over, are_steadier_together, tones_take_turns)
RULES: tuple[Callable[[Pair], bool], ...] = (
    lies_within,
    *TONE_RULES,
    are_parted_by_a_null,
    are_parted_by_a_notch,
    share_a_pedestal,
    is_other_sideband,
    swell_together,
    flash_together,
    are_one_scatter,
)
