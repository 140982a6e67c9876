"""The edges of a voice signal, which leaves its carrier bare for much of the time."""

import numpy as np

from llmaug_edge.core.dsp import quantile
from llmaug_edge.detect.candidates import Candidate
from llmaug_edge.detect.lobes import Span, read_lobe

# A voice has a carrier that is on for this share of at least so many frames, and holds that share of its power.
_ON_SHARE, _LEAST_FRAMES, _CARRIER_SHARE = 0.9, 64, 0.5
# Under a fainter carrier than this, the loudest moments are those of the noise.
_LEAST_PEAK = 50.0
# It is measured in this share of its frames, in which it is widest; no voice channel is wider than that.
_LOUD_SHARE, _WIDEST_HZ = 0.1, 30e3
# The grid's window alone may widen it by this much.
_LEAKAGE_BINS = 2.5


def widen_to_speech(signal: Candidate) -> None:
    lobe, history, grid = signal.lobe, signal.history, signal.history.grid
    is_steady = signal.lit_count > max(_LEAST_FRAMES, _ON_SHARE * signal.frame_count)
    if not is_steady or lobe.carrier_share < _CARRIER_SHARE or lobe.peak < _LEAST_PEAK:
        return
    summit, reach = int(lobe.peak_place), int(_WIDEST_HZ / grid.bin_hz)
    bins = slice(max(signal.territory.start, summit - reach), min(signal.territory.stop, summit + reach + 1))
    if bins.start >= summit - 1 or bins.stop <= summit + 2:
        return
    sides = slice(bins.start, summit - 1), slice(summit + 2, bins.stop)
    spread = np.minimum(*(history.excess(signal.start, signal.stop, side) for side in sides))
    is_loud = spread >= quantile(spread, 1 - _LOUD_SHARE)
    spectrum = history.ratios.spectrum(signal.start, is_loud, bins) - 1
    edges = read_lobe(spectrum, int(np.count_nonzero(is_loud)), bins.start, 1, signal.clipped).edges
    if signal.width + _LEAKAGE_BINS < edges.width < _WIDEST_HZ / grid.bin_hz:
        signal.widen(edges)


def inherit_edges(signal: Candidate, earlier: Span) -> None:
    """A transmission is no narrower for a pause in its speech."""
    if signal.lobe.carrier_share > _CARRIER_SHARE and earlier.overlap(signal.edges) >= 0.9 * signal.width:
        signal.widen(earlier)
