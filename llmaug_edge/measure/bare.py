"""Bare carriers in noise. They are the commonest stray signal, and would fail every other test at full price."""

import numpy as np

from llmaug_edge.core.compiled import compiled, inner
from llmaug_edge.core.dsp import centring_hann, equal_weights
from llmaug_edge.core.samples import Cutout
from llmaug_edge.core.spectra import frame_powers
from llmaug_edge.core.statistics import at_share, count_over, sum_of, summit_of

# The spectrum is the mean of at least so many frames, so a line in it has too few changes to be measured.
# A cutout too short for so many bins may be a packet, whose preamble is lines too.
_LEAST_FRAMES, _LEAST_BINS, _MOST_BINS = 8, 512, 8192
# The detector puts a signal within this share of the passband.
_OWN_SHARE = 0.6
# A line stands this far over the floor. So many bins from it, drift and AGC leave under that share of its peak.
_LINE_RATIO, _LINE_REACH, _SKIRT_SHARE = 60.0, 3, 0.03
# Unlike Morse, it has this share of its mean power in that share of the frames.
_ON_SHARE, _STEADY_SHARE = 0.25, 0.85
# Nothing can be measured of what stands this far over the floor in under that share of any block of so many bins.
_FAINT_RATIO, _FAINT_SHARE, _BLOCK_BINS = 2.0, 0.6, 64
# Sidebands mirror each other, so they are known where far fewer of a block's bins stand out on both sides.
_MIRRORED_SHARE = 0.15
# The noise in a cutout may lie this far over the detector's floor. Any higher, it may be a signal that fills it.
_FLOOR_ERROR = 1.3
# Further lines that lift the mean this far over the floor are tones, or a message that repeats.
_COMB_RATIO = 3.0


def is_bare(cutout: Cutout) -> bool:
    """Nothing stands over its noise but a pure line, and perhaps some faint ones."""
    bins = min(1 << max((len(cutout.iq) // _LEAST_FRAMES).bit_length() - 1, 0), _MOST_BINS)
    if bins < _LEAST_BINS:
        return False
    frames = frame_powers(cutout.iq, centring_hann(bins), bins)
    return _is_line(
        frames, equal_weights(len(frames)) @ frames, float(cutout.passband), cutout.noise_power / cutout.passband
    )


@compiled
def _is_line(frames: np.ndarray, powers: np.ndarray, passband: float, noise: float) -> bool:
    """`powers` is the mean of the frames, and `noise` the detector's floor."""
    edge = int(len(powers) * (1 - _OWN_SHARE * min(passband, 1)) / 2)
    own, summit = powers[edge : len(powers) - edge], summit_of(powers)
    floor, peak = min(at_share(own, 0.5), _FLOOR_ERROR * noise), powers[summit]
    if peak < _LINE_RATIO * floor or sum_of(own) - 2 * peak > _COMB_RATIO * floor * len(own):
        return False
    if count_over(frames[:, summit], _ON_SHARE * peak) < _STEADY_SHARE * len(frames):
        return False
    skirt, over_count = _FAINT_RATIO * floor + _SKIRT_SHARE * peak, 0
    for distance in range(_LINE_REACH, 2 * _LINE_REACH):
        over_count += (powers[summit - distance] > skirt) + (powers[(summit + distance) % len(powers)] > skirt)
    for first in range(0, len(own) - _BLOCK_BINS, _BLOCK_BINS // 2):
        if count_over(own[first : first + _BLOCK_BINS], _FAINT_RATIO * floor) > _FAINT_SHARE * _BLOCK_BINS:
            return False
    return over_count < 2 and not _has_sidebands(powers, summit, _FAINT_RATIO * floor)


@inner
def _has_sidebands(powers: np.ndarray, summit: int, limit: float) -> bool:
    for first in range(2 * _LINE_REACH, min(summit, len(powers) - summit) - _BLOCK_BINS, _BLOCK_BINS):
        count = 0
        for distance in range(first, first + _BLOCK_BINS):
            count += min(powers[summit - distance], powers[summit + distance]) > limit
        if count > _MIRRORED_SHARE * _BLOCK_BINS:
            return True
    return False
