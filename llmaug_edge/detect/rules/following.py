"""Know the next piece of a steady signal. The rules have told it from its steady neighbours, and need not again."""

from bisect import bisect_left

from llmaug_edge.detect.grid import SLOT_FRAMES
from llmaug_edge.detect.parts.candidates import Candidate

# After so many pieces it is judged afresh, so that no mistake lasts.
_MOST_FOLLOWED_PIECES = 7
# The two pieces share this much of their joint band, and their powers are within this ratio.
_LEAST_SHARED_BAND, _POWER_RATIO = 0.6, 2.0


def follow(candidates: list[Candidate], reported: list[Candidate]) -> None:
    """Each signal that continues has at most one successor."""
    earlier = sorted((each for each in reported if each.continues), key=lambda each: each.lobe.peak_place)
    for candidate in candidates if earlier else ():
        edges, grid = candidate.edges, candidate.history.grid
        index = bisect_left(earlier, edges.low, key=lambda each: each.lobe.peak_place)
        if index == len(earlier) or not (known := (piece := earlier[index]).coarse_edges):
            continue
        is_next = abs(candidate.start - piece.stop) <= grid.pause_slots * SLOT_FRAMES
        is_alike = known.overlap(edges) >= _LEAST_SHARED_BAND * known.union(edges).width
        if is_next and is_alike and 1 / _POWER_RATIO < candidate.strength / piece.strength < _POWER_RATIO:
            candidate.followed_count = (piece.followed_count + 1) % (_MOST_FOLLOWED_PIECES + 1)
            del earlier[index]
