"""A signal that fills the band, and so looks like the floor."""

import numpy as np

from llmaug_edge.core.clipping import is_clipped
from llmaug_edge.core.dsp import TINY, block_means, mean, power, quantile, without_peaks
from llmaug_edge.detect.grid import SLOT_FRAMES
from llmaug_edge.detect.history import History
from llmaug_edge.detect.noise.shape import gentle_curve, without_lines
from llmaug_edge.detect.noise.structure import stretch_of

# It has at least this share of the band's power outside narrow peaks, and of its bins.
_LEAST_BROAD_SHARE = 0.25
# What is tested lies no further than this over the lowest curve, nor than that under its top.
_OVER_CURVE, _UNDER_TOP = 3.0, 10.0
# Noise that spans fewer of the converter's levels than this has an even envelope, as clipped noise has.
_LEAST_LEVELS = 24
# A peak with this share of the band's power, within that share of its width, is a carrier.
_CARRIER_SHARE, _CARRIER_REACH = 0.15, 1 / 64
# Where no pause or edge shows the noise under it, that is taken to be this share of it; and never less than that.
_UNSEEN_NOISE_SHARE, _LEAST_NOISE_SHARE = 0.25, 0.003
# A pause is this many samples long. The quietest of those lie this far under the mean of noise.
_PAUSE_SAMPLES, _QUIETEST_OVER_MEAN = 64, 0.77


def is_broad(spectrum: np.ndarray) -> bool:
    """No narrow signal rules it."""
    bands = block_means(spectrum, len(spectrum) // 64)
    return bool(without_peaks(bands, len(bands) // 5).sum() >= _LEAST_BROAD_SHARE * bands.sum())


def is_filled(history: History, first_slot: int, stop_slot: int) -> bool:
    """Whether, between these unsettled slots, the lowest part of the spectrum is modulated from edge to edge."""
    bins = history.grid.bins
    spectrum = history.slot_ratios.spectrum(first_slot, np.ones(stop_slot - first_slot, bool), slice(0, bins))
    spectrum += np.float32(TINY)
    if not is_broad(spectrum):
        return False
    smooth = without_lines(spectrum)
    curve = gentle_curve(spectrum, smooth)
    tested = (smooth < _OVER_CURVE * curve) & (smooth > quantile(curve, 0.75) / _UNDER_TOP)
    if min(tested.mean(), smooth @ tested / smooth.sum()) < _LEAST_BROAD_SHARE:
        return False
    iq = history.samples.get(first_slot * SLOT_FRAMES, (first_slot + 1) * SLOT_FRAMES)
    is_distorted = is_clipped(iq) or len(np.unique(iq.real)) < _LEAST_LEVELS
    summit, reach = int(spectrum.argmax()), int(_CARRIER_REACH * bins) + 1
    has_carrier = (spectrum - curve)[
        max(summit - reach, 0) : summit + reach + 1
    ].sum() > _CARRIER_SHARE * spectrum.sum()
    band = stretch_of(history, first_slot, stop_slot).band(tested)
    return band.is_one_modulation(is_distorted, summit / bins - 0.5 if has_carrier else None)


def noise_share(history: History, first_slot: int, stop_slot: int, spectrum: np.ndarray) -> float:
    """How much of `spectrum`, that of a signal that fills the band, is noise at most."""
    moments = block_means(power(history.iq(first_slot * SLOT_FRAMES, stop_slot * SLOT_FRAMES)), _PAUSE_SAMPLES)
    in_pauses = quantile(moments, 0.02) / _QUIETEST_OVER_MEAN / max(float(mean(spectrum)) * len(spectrum), TINY)
    at_edges = quantile(spectrum, 0.05) / quantile(spectrum, 0.75)
    return max(min(_UNSEEN_NOISE_SHARE, in_pauses, at_edges), _LEAST_NOISE_SHARE)
