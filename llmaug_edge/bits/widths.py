"""Sort the marks or the spaces of a pulse train into the few widths that its sender uses."""

from dataclasses import dataclass

import numpy as np

_STEPS_PER_OCTAVE, _STEPS = 16, 320
_SMOOTHING = np.array([1.0, 3, 5, 6.001, 5, 3, 1])
# No protocol asks a receiver to tell two widths apart that are closer than this many steps: 1.24 to 1.
_LEAST_STEPS_APART = 5
_MOST_KINDS = 8
# Added to every width, in samples, since an edge is never placed better than to a part of one.
_EDGE_DOUBT = 1.0


@dataclass(frozen=True)
class Widths:
    """`centres` rise. `kinds` holds, for each width, the index of the nearest, or one more than the last if it is
    far from all of them.
    """

    centres: list[float]
    counts: list[int]
    kinds: np.ndarray


def sort_widths(widths: np.ndarray) -> Widths:
    steps = (np.log2(widths + _EDGE_DOUBT) * _STEPS_PER_OCTAVE).clip(0, _STEPS - 1).astype(int)
    density = np.convolve(np.bincount(steps, minlength=_STEPS)[:-1], _SMOOTHING, "same")
    tops = ((density[1:-1] > density[:-2]) & (density[1:-1] >= density[2:])).nonzero()[0] + 1
    peaks: list[int] = []
    for step in tops[np.argsort(-density[tops])].tolist():
        if len(peaks) < _MOST_KINDS and all(abs(step - other) >= _LEAST_STEPS_APART for other in peaks):
            peaks.append(step)
    peaks.sort()
    kind_of_step = np.full(_STEPS, len(peaks))
    for kind, (before, step) in enumerate(zip([-_STEPS, *peaks], peaks, strict=False)):
        kind_of_step[max(step - _LEAST_STEPS_APART, (before + step + 1) // 2, 0) : step + _LEAST_STEPS_APART] = kind
    kind_of_step[-1] = len(peaks)
    kinds = kind_of_step[steps]
    counts = np.bincount(kinds, minlength=len(peaks) + 1)[:-1]
    sums = np.bincount(kinds, widths, len(peaks) + 1)[:-1]
    return Widths((sums / np.maximum(counts, 1)).tolist(), counts.tolist(), kinds)
