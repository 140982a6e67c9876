"""Decide which parts of a steady spectrum are the receiver's noise, and which are signals that are always on."""

from collections.abc import Callable

import numpy as np

from llmaug_edge.core.dsp import quantile, runs
from llmaug_edge.detect.noise.shape import HUMP_RATIO, MEDIAN_BINS, without_lines
from llmaug_edge.detect.noise.structure import LEAST_SAMPLES, Stretch

# A hump under this ratio is floor unless it proves to be a signal.
_FAINT_RATIO = 2.0
# A hump with this many independent samples is floor unless it proves to be a signal. One at the centre, where a
# channel filter would put noise, needs fewer.
_SAMPLES_TO_JUDGE, _SAMPLES_TO_JUDGE_AT_CENTRE = 20_000, 2_000
# Off the centre it also needs this long, to hold enough of the longest OFDM symbols.
_LEAST_S = 0.06
# A shelf is this share of a hump's bins within this ratio of each other. What stands further over it is not tested.
_SHELF_SHARE, _SHELF_FLATNESS, _OVER_SHELF = 0.3, 1.7, 3.0
# What lies further below a hump's top is the floor around it, or does the signal on it no harm.
_DEEPEST_SHELF = 200.0
# A filter's wall takes up this share of its hump.
_RIM_SHARE = 0.08
# No filter is bell-shaped, but the noise around DC may be, up to this ratio.
_HIGHEST_BELL = 8.0


def _shelf_of(levels: np.ndarray) -> float | None:
    """The lowest level at which many of these lie."""
    ordered, count = np.sort(levels), max(int(_SHELF_SHARE * len(levels)), 1)
    is_flat = ordered[count - 1 :] < _SHELF_FLATNESS * ordered[: len(ordered) - count + 1]
    return float(ordered[int(is_flat.argmax()) + count * 2 // 3]) if is_flat.any() else None


def _shoulders_of(spectrum: np.ndarray, hump: slice) -> float | None:
    """The level of a raised shelf that reaches both ends of a central hump, however far a signal towers over it."""
    levels = spectrum[hump]
    rim = max(int(_RIM_SHARE * len(levels)), 1)
    if abs(hump.start + hump.stop - len(spectrum)) > 2 * rim or not (shelf := _shelf_of(levels)):
        return None
    on_it = np.flatnonzero((levels > shelf / _SHELF_FLATNESS) & (levels < shelf * _SHELF_FLATNESS))
    is_raised = shelf > _HIGHEST_BELL * quantile(spectrum, 0.1)
    return shelf if is_raised and on_it[0] < 2 * rim and on_it[-1] >= len(levels) - 2 * rim else None


def noise_ceiling(
    smooth: np.ndarray,
    curve: np.ndarray,
    is_new: np.ndarray,
    frame_count: int,
    seconds: float,
    stretch: Callable[[], Stretch],
) -> np.ndarray:
    """The most of each bin that is noise: `curve`, raised to the humps that have no structure.

    `is_new` flags the bins that were seen to rise, and `stretch` gives `frame_count` frames of their samples.
    """
    ceiling, unjudged = curve.copy(), []
    for low, high in zip(*runs(smooth > HUMP_RATIO * curve, max_gap=2), strict=True):
        hump, is_central = slice(low, high), abs(low + high - len(smooth)) < high - low + 4
        needed = _SAMPLES_TO_JUDGE_AT_CENTRE if is_central else _SAMPLES_TO_JUDGE
        if (high - low) * frame_count >= needed and (is_central or (seconds >= _LEAST_S and is_new[hump].mean() < 0.5)):
            ceiling[hump] = np.maximum(curve[hump], _noise_in(hump, smooth, curve, stretch()))
        elif high - low > MEDIAN_BINS:  # A narrower one is what the median leaves of a line.
            unjudged.append(hump)
    # A notch in the floor drags the curve down, and leaves humps that are no higher than the floor elsewhere.
    usual = quantile(ceiling, 0.75)
    for hump in unjudged:
        can_test = (hump.stop - hump.start) * frame_count >= _SAMPLES_TO_JUDGE_AT_CENTRE
        if quantile(smooth[hump], 0.5) < _FAINT_RATIO ** (1 + can_test) * max(usual, curve[hump].max()):
            faint = np.minimum(smooth[hump], _FAINT_RATIO * np.maximum(curve[hump], usual))
            ceiling[hump] = np.maximum(curve[hump], _noise_in(hump, smooth, curve, stretch()) if can_test else faint)
    return ceiling


def _noise_in(hump: slice, smooth: np.ndarray, curve: np.ndarray, stretch: Stretch) -> np.ndarray | float:
    """If the hump has a shelf, that alone is tested, so that signals may stand on a channel filter's noise."""
    spectrum = without_lines(stretch.powers)
    heard, levels, tested = spectrum[hump], smooth[hump], np.zeros(len(smooth), bool)
    if shelf := _shoulders_of(spectrum, hump) or _shelf_of(heard[heard > heard.max() / _DEEPEST_SHELF]):
        tested[hump] = (heard < _OVER_SHELF * shelf) & (heard > shelf / _OVER_SHELF**2)
        levels = np.minimum(levels, _SHELF_FLATNESS**0.5 * quantile(levels[tested[hump] & (heard > shelf / 2)], 0.5))
    elif (levels > _HIGHEST_BELL * curve[hump]).any():
        return 0.0
    else:
        tested[hump] = True
    band = stretch.band(tested)
    # Whitening would blur the even envelope of a signal with a peaky spectrum.
    is_signal = (
        band.sample_count < LEAST_SAMPLES or band.is_modulated() or stretch.band(tested, whiten=False).fade_excess < 0
    )
    return 0.0 if is_signal else levels
