"""Find the true ends and edges of a signal under the noise, of which the boxes mark only parts."""

from dataclasses import replace

import numpy as np

from llmaug_edge.core.traces import nearby_means
from llmaug_edge.detect.parts.candidates import Candidate
from llmaug_edge.detect.parts.lobes import Span

# A signal is faint under this peak, if it has at least so many frames and bins to average.
_FAINT_PEAK, _LEAST_FRAMES, _LEAST_BINS = 1.5, 24, 8
# It may reach this share further than its marks.
_REACH_SHARE = 0.5


def traced(candidate: Candidate) -> Candidate:
    if candidate.lobe.peak > _FAINT_PEAK or candidate.lit_count < _LEAST_FRAMES or candidate.width < _LEAST_BINS:
        return candidate
    history, own = candidate.history, candidate.edges.bins
    frames, bins = int(_REACH_SHARE * candidate.frame_count), int(_REACH_SHARE * candidate.width)
    first = max(candidate.start - frames, history.first_frame)
    last = min(candidate.stop + frames, history.settled_frame)
    half = candidate.energy / candidate.lit_count / candidate.width / 2
    start, stop = _best_stretch(history.excess(first, last, own) - half)
    around = slice(max(own.start - bins, 0), min(own.stop + bins, history.grid.bins))
    spectrum = (
        history.ratios.spectrum(first + start, np.ones(stop - start, bool), around) - 1 - history.spur_excess[around]
    )
    # A strong neighbour must not draw the edges to itself.
    spectrum = np.where(nearby_means(spectrum, 1) > 2 * _FAINT_PEAK, 0, spectrum)
    low, high = _best_stretch(spectrum - half)
    # Frames after the patch belong to its next piece.
    stop = min(first + stop, max(candidate.stop, candidate.patch.limit_frame))
    energy = float(spectrum[low:high].sum()) * (stop - first - start)
    edges = Span(float(around.start + low), float(around.start + high))
    if energy < candidate.energy / 2:
        return candidate
    return replace(
        candidate,
        start=first + start,
        stop=stop,
        edges=edges,
        core=edges.bins,
        energy=energy,
        lit_count=stop - first - start,
    )


def _best_stretch(gains: np.ndarray) -> tuple[int, int]:
    """The one with the greatest sum."""
    sums = np.append(0, np.cumsum(gains))
    stop = int((sums[1:] - np.minimum.accumulate(sums[:-1])).argmax()) + 1
    return int(sums[:stop].argmin()), stop
